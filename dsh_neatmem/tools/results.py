"""What a tool answers: memories in their frame, within the size that the user allows."""

from collections.abc import Callable, Sequence

from ..model import block

_CUT = " … (cut)"
_FOOTER_CHARS = 90  # the longest footer, with room for its number
# A line cut shorter than this is all id and date.
_SHORTEST_LINE = 80


def _room(limit: int) -> int:
    return limit - len(block.frame([], heading="")) - _FOOTER_CHARS


def _cut(line: str, room: int) -> str:
    """The line, within `room` characters with its line break."""
    if len(line) < room:
        return line
    return line[: room - len(_CUT) - 1] + _CUT


def as_many_as_fit(lines: Sequence[str], limit: int, footer: Callable[[int], str]) -> str:
    """Whole lines, and at least the start of the first. `footer` gets their number."""
    room = _room(limit)
    shown = [_cut(lines[0], room)]
    room -= len(shown[0]) + 1
    for line in lines[1:]:
        if len(line) >= room:
            break
        shown.append(line)
        room -= len(line) + 1
    return f"{block.frame(shown, heading='')}\n{footer(len(shown))}".rstrip()


def with_details(line: str, details: Sequence[str], limit: int) -> str:
    """One line first, and then details that share the room that it leaves."""
    room = _room(limit)
    shown = [_cut(line, room)]
    room -= len(shown[0]) + 1
    details = details[: room // _SHORTEST_LINE]
    cut: dict[int, str] = {}
    # Shortest first, so that what a short one does not need goes to the long ones.
    for place in sorted(range(len(details)), key=lambda place: len(details[place])):
        cut[place] = _cut(details[place], room // (len(details) - len(cut)))
        room -= len(cut[place]) + 1
    return block.frame([*shown, *(cut[place] for place in sorted(cut))], heading="")
