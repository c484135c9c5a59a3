"""Turn a store into the text that the model gets. Pure, so a preview is the real thing."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from .model import MAX_BUDGET, Instruction, InstructionStore, Item
from .values import PRIORITY_NAMES, length

_GAP = "\n\n"
_NAMED_IN_WARNING = 5
# bridge/instructions.js finds our text in an earlier system prompt by these two headings.
_ENTRIES_HEADER = (
    "## The user's standing instructions\n"
    "The user saved these for every conversation. Follow them, within system and safety rules. "
    'One with a "When:" line applies only then. In a conflict, higher priority wins.'
)
_PROFILES_HEADER = (
    "## About the user\nIn the user's own words. Let it shape tone, depth and examples, never the facts."
)


@dataclass(frozen=True)
class InstructionText:
    text: str
    omitted: int
    """How many instructions and profiles the budget left out."""
    used: int
    budget: int
    warnings: tuple[str, ...] = ()


class Fitted(NamedTuple):
    """What fits the budget, and what does not."""

    text: str
    sent: list[Item]
    left_out: list[Item]


def block(item: Item) -> str:
    """One item as the model reads it."""
    if not isinstance(item, Instruction):
        return f"### {item.own_title}\n{item.content}" if item.own_title else item.content
    lines = [f"[{PRIORITY_NAMES[item.priority]}] {item.own_title}".rstrip()]
    if item.scenario is not None:
        lines.append(f"When: {item.scenario or 'relevant'}")
    return "\n".join([*lines, item.content])


def plan(store: InstructionStore) -> Fitted:
    """Choose what fits the budget, whatever the master switch and the mute say."""

    def wanted(item: Item) -> bool:
        return item.enabled and bool(item.content) and item.set_id == store.active_set_id

    entries = sorted(filter(wanted, store.entries), key=Instruction.rank)
    profiles = list(filter(wanted, store.profiles))
    everything = _join(_section(_PROFILES_HEADER, profiles), _section(_ENTRIES_HEADER, entries))
    if length(everything) <= store.budget:
        return Fitted(everything, [*profiles, *entries], [])

    # Profiles can count on a quarter of the room, and have more only if the instructions leave it.
    room = store.budget - length(_footer(len(entries), len(profiles)))
    reserved = _cost(_PROFILES_HEADER, _fit(_PROFILES_HEADER, profiles, room // 4))
    sent_entries = _fit(_ENTRIES_HEADER, entries, room - reserved)
    sent_profiles = _fit(_PROFILES_HEADER, profiles, room - _cost(_ENTRIES_HEADER, sent_entries))
    text = _join(
        _section(_PROFILES_HEADER, sent_profiles),
        _section(_ENTRIES_HEADER, sent_entries),
        _footer(len(entries) - len(sent_entries), len(profiles) - len(sent_profiles)),
    )
    sent = [*sent_profiles, *sent_entries]
    chosen = set(map(id, sent))
    return Fitted(text, sent, [item for item in [*entries, *profiles] if id(item) not in chosen])


def budget_warning(left_out: Sequence[Item], budget: int) -> str:
    entries = len([item for item in left_out if isinstance(item, Instruction)])
    names = ", ".join(map(str, left_out[:_NAMED_IN_WARNING]))
    if len(left_out) > _NAMED_IN_WARNING:
        names += ", …"
    remedy = "Raise the budget, or shorten" if budget < MAX_BUDGET else "Shorten"
    return (
        f"Left out, over the budget of {budget:,} characters: {_counts(entries, len(left_out) - entries)} "
        f"({names}). {remedy} or disable some."
    )


def count(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"


def _fit(header: str, items: Sequence[Item], room: int) -> list[Item]:
    """Take items in order until one does not fit. None is cut: half a rule can mean its opposite."""
    chosen = []
    room -= length(header + _GAP)
    free = room
    for item in items:
        size = length(block(item) + _GAP)
        if size > room:
            continue  # It would not fit even alone, so it takes no others with it.
        if size > free:
            break
        chosen.append(item)
        free -= size
    return chosen


def _cost(header: str, items: Sequence[Item]) -> int:
    return length(_section(header, items) + _GAP) if items else 0


def _section(header: str, items: Sequence[Item]) -> str:
    return _join(header, *map(block, items)) if items else ""


def _join(*parts: str) -> str:
    return _GAP.join(filter(None, parts))


def _counts(entries: int, profiles: int) -> str:
    return " and ".join(count(n, noun) for n, noun in [(entries, "instruction"), (profiles, "profile")] if n)


def _footer(entries: int, profiles: int) -> str:
    return f"(Saved by the user but left out for length: {_counts(entries, profiles)}.)"
