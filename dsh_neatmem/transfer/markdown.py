"""Markdown lists such as MEMORY.md: each item is a memory."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from ..errors import InputError
from ..model.memories import Bundle, Record, Scope, Skipped
from ..text.similar import digest

VIEW_MARK = "<!-- dsh-neatmem view"

_ITEM = re.compile(
    r"""(?P<pin>★\s*+)?
        (?: (?:[-*+–—－]|\d{1,9}[.)])(?:\s++|$) | [•·●◦▪]\s*+ | \d{1,9}[、）．]\s*+
          | (?:-|\d{1,9}\.)(?=[^\x00-\x7f]|[A-Z][a-z\ ]) )   # typed without the space
        (?:\[[ xX]\](?:\s++|$))?
        (?:\[(?:personal|feedback|project|reference|user|fact|decision|preference|lesson|episode)\](?!\()\s*+)?
    """,
    re.VERBOSE,
)
_LAYOUT = re.compile(r"#.*|(?:[-*_=]\s*+){3,}+")
_FENCE = re.compile(r"`{3,}+(?=[^`]*+$)|~{3,}+")
_FRONT_MATTER = re.compile(r"---[ \t]*\n\w[\w-]*+:.*+\n(?:\S.*+\n|[ \t]++\S.*+\n){0,200}?---[ \t]*\n")
_NEXUS_HEADER = re.compile(r"\s*+(\[\d+% — \d+/\d+ chars\])")
_NEXUS_WEIGHT = re.compile(r"（\d\d?）$")
_LONGEST_LEAD_IN = 200


@dataclass
class _Item:
    line: int
    indent: int
    pinned: bool
    lines: list[str] = field(default_factory=list)


def parse(path: Path, text: str) -> Bundle:
    if text.lstrip().startswith(VIEW_MARK):
        raise InputError(
            f"{path} is a view that dsh-neatmem wrote, without states or owners. "
            "To move memories, import the file that `dsh-neatmem export` writes."
        )
    scope: Scope = "user" if path.name.lower() == "user.md" else "unowned"
    bundle = Bundle("markdown")
    header = _NEXUS_HEADER.match(text)
    items = list(_items(path, text.replace(header[1], "", 1) if header else text, bundle.skipped))
    if not items and not header:
        raise InputError(f'{path} holds no list item. Start each memory on a new line with "- ".')
    first_lines: dict[str, int] = {}
    for item, said in _with_lead_ins(items, bundle.skipped):
        said = _NEXUS_WEIGHT.sub("", said) if header else said
        record_id = "md_" + digest(f"{scope} {said}")[:16]
        if not said:
            bundle.skipped.append(Skipped(f"line {item.line}", "it has no text"))
        elif first_lines.setdefault(record_id, item.line) != item.line:
            bundle.skipped.append(Skipped(f"line {item.line}", f"it repeats line {first_lines[record_id]}"))
        else:
            bundle.records.append(Record(record_id, said, scope=scope, pinned=item.pinned, source=path.name))
    return bundle


def _items(path: Path, text: str, skipped: list[Skipped]) -> Iterator[_Item]:
    """Yields each item at its first line, and adds the later lines to it as they come."""
    item: _Item | None = None
    after_gap = True
    for number, line, is_code in _lines(path, text):
        content = line.strip()
        indent = len(line[: len(line) - len(line.lstrip())].expandtabs(4))
        if not content:
            after_gap = True
            continue
        if not is_code and _LAYOUT.fullmatch(content) and not (item and indent > item.indent):
            item, after_gap = None, True
            continue
        if not is_code and (marker := _ITEM.match(content)):
            item = _Item(number, indent, bool(marker["pin"]), [content[marker.end() :]])
            yield item
        elif item and (indent > item.indent or not (after_gap or is_code)):
            item.lines.append(
                "\n" + line[min(indent, item.indent + 2) :].rstrip() if is_code else " " + content
            )
        elif item or after_gap:
            item = None
            skipped.append(Skipped(f"line {number}", "it is not a list item"))
        after_gap = False


def _lines(path: Path, text: str) -> Iterator[tuple[int, str, bool]]:
    """Each line outside front matter and comments: its number, its text, and whether it is fenced code."""
    front = _FRONT_MATTER.match(text)
    start = front[0].count("\n") if front else 0
    closer, opened = "", 0
    for number, line in enumerate(text.split("\n")[start:], start + 1):
        content = line.strip()
        if not closer and content.startswith("<!--"):
            closer, opened = "-->", number
        if closer == "-->":
            _, closed, rest = line.partition(closer)
            if closed:
                closer = ""
                yield number, rest.lstrip(), False
        elif closer:
            closer = "" if content.startswith(closer) and not content.strip(closer[0]) else closer
            yield number, line, True
        else:
            if fence := _FENCE.match(content):
                closer, opened = fence[0], number
            yield number, line, bool(fence)
    if closer:
        raise InputError(f"{path}, line {opened}: this block is never closed with {closer[:8]}.")


def _with_lead_ins(items: list[_Item], skipped: list[Skipped]) -> Iterator[tuple[_Item, str]]:
    """Under "- Staging:", the item "port 8412" becomes "Staging: port 8412"."""
    lead_ins: list[tuple[int, str]] = []
    for index, item in enumerate(items):
        while lead_ins and lead_ins[-1][0] >= item.indent:
            lead_ins.pop()
        own = "".join(item.lines).strip()
        said = f"{lead_ins[-1][1]} {own}" if lead_ins and own else own
        has_children = index + 1 < len(items) and items[index + 1].indent > item.indent
        if has_children and own.rstrip("*").endswith((":", "：")) and len(said) <= _LONGEST_LEAD_IN:
            lead_ins.append((item.indent, said))
            skipped.append(Skipped(f"line {item.line}", "it was put in front of each item under it"))
        else:
            yield item, said
