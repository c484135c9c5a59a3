"""Secrets known by their column's heading: in Markdown, CSV, a terminal's table, or an SQL INSERT."""

import re
from bisect import bisect_left
from collections.abc import Iterator

from ...text.patterns import pattern
from .arguments import read_arguments
from .names import Labelled, NameKind, kind_of_name
from .talk import spoken_length
from .values import (
    Span,
    is_name,
    is_placeholder,
    is_random,
    is_reference,
    looks_like_a_password,
    may_be_secret,
)

# What a cell is, for each way of parting cells. The first that gives a secret's heading is taken.
_CELLS = (
    re.compile(r"(?:^|(?<=[|│┃])(?![|│┃]))[^|│┃]*"),  # some wikis double the bars of a heading
    re.compile(r"(?:^|(?<=\t))[^\t]*"),
    re.compile(r'(?:^|(?<=,))(?: ?"[^"]*"|[^,]*)'),
    re.compile(r'(?:^|(?<=;))(?: ?"[^"]*"|[^;]*)'),
    re.compile(r"(?:^|(?<=，))[^，]*"),
    re.compile(r"\S+(?: \S+)*"),
    re.compile(r"\S+"),
)
_RULE = re.compile(r"[\s|+:=─-╿-]*-{2,}[\s|+:=─-╿-]*|[\s─-╿=]+")
_HEADING = re.compile(r"""[\s*`"'#]*(?:[^\W\d][\w ./()（）-]{0,40})?[\s*`"']*""")
_ACCOUNT = pattern(r"user|login|account|e-?mail|ssid|host|[账帐][号户]|用户")
_STATEMENT = pattern(r"\s*(?:select|from|import|return|const|let|var)\ ")  # its commas list names
_LONGEST_LINE = 1000
_INSERT = pattern(r"""
    \b(?:insert|replace)\ into\ [\w.`"\[\]]{1,80}+\s{0,9}\((?P<columns>[^()]{1,600}+)\)\s{0,9}values\s{0,9}\(
""")
_NEXT_ROW = re.compile(r"\)\s{0,20},\s{0,20}\(")
_DECORATION = " \t\r*`\"'"


def scan(labelled: Labelled) -> Iterator[Span]:
    text = labelled.text
    if not labelled.labels and not labelled.foreign_labels:
        return
    if "\n" in text:
        yield from _in_text_tables(labelled)
    for insert in _INSERT.finditer(text):
        yield from _in_insert(insert)


class _Table:
    """The way that a heading line parts its cells, and which of its columns hold secrets."""

    def __init__(self, cell: re.Pattern[str], headings: list[str], kinds: dict[int, NameKind]) -> None:
        self.cell = cell
        self.width = len(headings)
        self.kinds = kinds
        # A list of accounts may have plain words as passwords. A table about passwords has other words there.
        is_plainly_parted = cell in _CELLS[:4]
        self.lists_accounts = is_plainly_parted and any(_ACCOUNT.search(heading) for heading in headings)


def _in_text_tables(labelled: Labelled) -> Iterator[Span]:
    label_starts = sorted(label.start() for label in (*labelled.labels, *labelled.foreign_labels))
    table: _Table | None = None
    for line in re.finditer(r"^.*", labelled.text, re.MULTILINE):
        if len(line[0]) > _LONGEST_LINE or not line[0].strip():
            table = None
            continue
        if table and _RULE.fullmatch(line[0]):
            continue
        cells = list(table.cell.finditer(line[0])) if table else []
        if table and len(cells) == table.width + 1 and cells[0][0].isdigit():  # a data frame numbers its rows
            del cells[0]
        if not table or len(cells) != table.width:
            has_label = bisect_left(label_starts, line.start()) < bisect_left(label_starts, line.end())
            table = _table_headed_by(line[0]) if has_label else None
            continue
        for column, kind in table.kinds.items():
            cell = cells[column]
            value = cell[0].strip(_DECORATION)
            if _suits(kind, value, may_be_a_word=table.lists_accounts):
                start = line.start() + cell.start() + cell[0].index(value)
                yield "password", start, start + len(value)


def _table_headed_by(line: str) -> _Table | None:
    if _STATEMENT.match(line):
        return None
    for cell in _CELLS:
        headings = cell.findall(line)
        named_columns = sum(bool(heading.strip()) for heading in headings)
        if named_columns < 2 or not all(_HEADING.fullmatch(heading) for heading in headings):
            continue
        if cell is _CELLS[-1] and not (len(headings) <= 6 and _ACCOUNT.search(line)):  # it is a sentence
            continue
        if kinds := _secret_columns(headings):
            return _Table(cell, headings, kinds)
    return None


def _secret_columns(headings: list[str]) -> dict[int, NameKind]:
    kinds = {column: kind_of_name(heading) for column, heading in enumerate(headings)}
    return {column: kind for column, kind in kinds.items() if kind}


def _in_insert(insert: re.Match[str]) -> Iterator[Span]:
    text = insert.string
    kinds = _secret_columns([name.strip() for name in insert["columns"].split(",")])
    row: re.Match[str] | None = insert
    while kinds and row:
        values, end = read_arguments(text, row.end())
        for column, value in enumerate(values):
            if column in kinds and value.literal and _suits(kinds[column], value.literal, may_be_a_word=True):
                yield "password", value.start, value.start + len(value.literal)
        row = _NEXT_ROW.match(text, end)


def _suits(kind: NameKind, value: str, *, may_be_a_word: bool) -> bool:
    if kind == "code":
        return value.isdigit() and 4 <= len(value) <= 8
    if kind == "verb" and may_be_a_word:  # "Pass" beside "Login"
        kind = "password"
    if kind != "password":
        return may_be_secret(value) and (is_random(value) or looks_like_a_password(value))
    if may_be_secret(value):
        return True
    if not may_be_a_word or is_placeholder(value) or is_reference(value) or is_name(value):
        return False
    return value.isascii() and spoken_length(value, 0) == len(value)
