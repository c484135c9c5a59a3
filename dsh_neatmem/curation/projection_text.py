"""The Markdown of MEMORY.md and USER.md."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from datetime import date
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from ..model.memories import Record
from ..model.scopes import USER, label

_ESCAPED = str.maketrans({char: f"\\{char}" for char in "<["})
_ID_AT_END = re.compile(r"<!-- (\S+) -->$")
_LOST_HEADING = "## Missing from the store"
_LOST_REMARK = (
    "The memory store no longer has these, and they were not deleted here. `dsh-neatmem doctor` says how to"
    " get them back. If you do not want them, delete this file: it is then written anew."
)
# For more ids than this, one pass over the lines is quicker than a search for each.
_SEARCHED_SINGLY = 20


class ProjectedLine(NamedTuple):
    """A memory's line, with what it is sorted by. Whole entries would take several times the memory."""

    is_rule: bool
    is_pinned: bool
    said_at: float
    text: str


class ListedLine(NamedTuple):
    """A line of a file that was written earlier."""

    id: str
    heading: str
    text: str
    is_lost: bool  # it stood among the lost ones already


def _inert(text: str) -> str:
    return " ".join(text.split()).translate(_ESCAPED)


def line_of(record: Record) -> ProjectedLine:
    said_at = record.updated_at or 0
    remarks = [str(date.fromtimestamp(max(said_at, 86400)))]  # Windows cannot show the first day of 1970.
    if record.speaker not in (None, "user"):
        remarks.append(_inert(record.speaker or ""))
    if record.outdated_by:
        remarks.append("earlier")
    if record.has_ended:
        remarks.append("ended")
    star = "★ " if record.pinned else ""
    text = f"- {star}{_inert(record.text)} ({', '.join(remarks)}) <!-- {record.id} -->\n"
    return ProjectedLine(record.kind == "rule", record.pinned, said_at, text)


def _section(lines: Sequence[ProjectedLine], level: str) -> Iterator[str]:
    """Rules stand apart, before the facts. In each part pins come first, then the newest."""
    ordered = sorted(lines, reverse=True)
    has_rules = any(line.is_rule for line in lines)
    for is_rule, part in groupby(ordered, key=lambda line: line.is_rule):
        if has_rules:
            yield f"\n{level} {'Rules' if is_rule else 'Facts'}\n"
        yield "\n"
        yield from (line.text for line in part)


def document(
    marker: str, title: str, by_owner: Mapping[str, Sequence[ProjectedLine]], lost: Sequence[ListedLine]
) -> Iterator[str]:
    yield f"{marker}# {title}\n"
    for owner in sorted(by_owner, key=label):
        if owner == USER:
            yield from _section(by_owner[owner], "##")
        else:
            yield f"\n## {_inert(label(owner))}\n"
            yield from _section(by_owner[owner], "###")
    if lost:
        yield f"\n{_LOST_HEADING}\n\n{_LOST_REMARK}\n"
    for heading, lines in groupby(lost, key=lambda line: line.heading):
        yield f"\n### {heading}\n\n"
        yield from (f"{line.text}\n" for line in lines)


def absent_lines(path: Path, present: Set[str]) -> tuple[list[ListedLine], int]:
    """The lines of a file whose ids are not `present`, and how many of the others it has."""
    absent: list[ListedLine] = []
    others = 0
    if not path.exists():
        return absent, others
    heading, is_lost = "", False
    with path.open(encoding="utf-8", errors="replace") as file:
        for line in map(str.rstrip, file):
            if line == _LOST_HEADING:
                is_lost = True
            elif line.startswith(("# ", "## ")) or (is_lost and line.startswith("### ")):
                heading = line.lstrip("# ")
            elif line.startswith("- ") and (found := _ID_AT_END.search(line)):
                if found[1] not in present:
                    absent.append(ListedLine(found[1], heading, line, is_lost))
                else:
                    others += 1
    return absent, others


def _spans(content: bytes, ids: Set[str]) -> Iterator[tuple[int, int]]:
    """Where the lines of these memories start and end. In a memory's text "<" follows a backslash."""
    if len(ids) <= _SEARCHED_SINGLY:
        places = [content.find(f" <!-- {memory_id} -->".encode()) for memory_id in ids]
    else:
        marks = re.finditer(rb" <!-- (\S+) -->", content)
        places = [mark.start() for mark in marks if mark[1].decode(errors="replace") in ids]
    for place in places:
        if place >= 0:
            yield content.rfind(b"\n", 0, place) + 1, content.index(b"-->", place) + len(b"-->")


def _lost_with_text(content: bytes, texts: Iterable[str]) -> set[str]:
    """The user may have written a lost memory again, and erased that."""
    lost = content.partition(f"\n{_LOST_HEADING}\n".encode())[2].decode(errors="replace")
    if not lost:
        return set()
    shown = [f" {_inert(text)} (" for text in texts]
    lines = [line for line in lost.splitlines() if any(text in line for text in shown)]
    return {found[1] for found in map(_ID_AT_END.search, lines) if found}


def blank_lines(path: Path, ids: Set[str], texts: Iterable[str]) -> None:
    """Write spaces over these memories' lines, which is quick however long the file is."""
    with path.open("r+b") as file:
        content = file.read()
        spans = list(_spans(content, {*ids, *_lost_with_text(content, texts)}))
        for start, end in spans:
            file.seek(start)
            file.write(b" " * (end - start))
        if spans:
            file.flush()
            os.fsync(file.fileno())
