"""A project's rules and facts as Markdown that is fit to commit, and that reads back unchanged."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from ..errors import InputError
from ..model.memories import Record
from .pieces import NotePiece

VERSION = 1
_MARK = re.compile(r"\s*+<!-- dsh-neatmem notes (?P<version>\d{1,9})\b")
_RULES, _FACTS = "## Rules", "## Facts"
_BULLET, _INDENT = "- ", "  "


@dataclass
class SharedNotes:
    rules: list[NotePiece]
    facts: list[NotePiece]
    rest: str  # what someone added in another form, on the lines where it stood


def render(project: str, records: Iterable[Record]) -> Iterator[str]:
    """In the order of the texts and with no dates, so that the file changes only where a memory did."""
    kinds = {record.text: record.kind for record in sorted(records, key=lambda each: each.kind == "rule")}
    yield f"<!-- dsh-neatmem notes {VERSION}: `dsh-neatmem import` reads this file -->\n\n# {project}\n"
    for heading, kind in (_RULES, "rule"), (_FACTS, "fact"):
        texts = [text for text in kinds if kinds[text] == kind]
        if texts:
            yield f"\n{heading}\n\n"
        for text in sorted(texts, key=lambda text: (text.casefold(), text)):
            first, *others = re.split(r"\r\n?|\n", text)
            yield f"{_BULLET}{first}\n"
            yield from (f"{_INDENT}{line}\n" if line else "\n" for line in others)


def parse(path: Path, text: str) -> SharedNotes | None:
    """None unless `render` wrote the file.

    It is read by lines, since a Markdown parser would take a memory's own bullets and fences for structure.
    """
    mark = _MARK.match(text)
    if mark is None:
        return None
    if int(mark["version"]) > VERSION:
        raise InputError(f"{path} is from a newer dsh-neatmem. Upgrade this one to import it.")
    items: dict[str, list[tuple[int, list[str]]]] = {_RULES: [], _FACTS: []}
    rest: list[str] = []
    section: str | None = None
    item: list[str] | None = None
    has_title = False
    for number, line in enumerate(text.split("\n"), 1):
        rest.append("")
        if item is not None and (not line or line.startswith((_INDENT, "\t"))):
            item.append(line.removeprefix(_INDENT))
            continue
        item = None
        if line.rstrip() in items:
            section = line.rstrip()
            rest[-1] = "#"  # an empty heading ends the one before it
        elif section and line.startswith(_BULLET):
            item = [line.removeprefix(_BULLET)]
            items[section].append((number, item))
        elif line.startswith("# ") and not has_title:
            has_title = True
        else:
            rest[-1] = line
            if line.startswith("#"):
                section = None
    return SharedNotes(_pieces(items[_RULES]), _pieces(items[_FACTS]), "\n".join(rest))


def _pieces(items: list[tuple[int, list[str]]]) -> list[NotePiece]:
    return [NotePiece(number, "\n".join(lines).strip()) for number, lines in items]
