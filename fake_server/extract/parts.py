"""A message's prose as the parts that are judged: sentences, and lists with the words that lead into them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from textwrap import dedent

from dsh_neatmem.text.characters import has_han
from dsh_neatmem.text.sentences import split
from dsh_neatmem.text.structure import Form, TextLine, read_lines
from fake_server.extract import grammar
from fake_server.text.ends import list_ends, text_ends

READ_CHARS = 100_000
_READ_LINES = 400
_READ_PARTS = 200

COLONS = (":", "：")
LISTED = (Form.ITEM, Form.SETTING)
# Shorter quotations are names and values, which are the speaker's own.
_LONG_QUOTATION = re.compile(
    r'"(?:[^"\s]+ ){3,}[^"]*"|“(?:[^”\s]+ ){3,}[^”]*”|[“「"][^\x00-\x7f]{8}[^”」"]*[”」"]'
)


@dataclass(frozen=True)
class Part:
    """A sentence. If it leads into a list, `items` are that list's."""

    text: str
    paragraph: int
    items: Sequence[str] = ()
    is_item: bool = False
    lists_settings: bool = False


def with_colon(lead_in: str) -> str:
    if lead_in.endswith(COLONS):
        return lead_in
    return lead_in.rstrip(".。") + ("：" if has_han(lead_in) else ":")


# A reply is read for its outcome, its outline and its closing question.
@lru_cache(maxsize=8)
def lines_of(message: str) -> Sequence[TextLine]:
    """The lines of a message, or of its two ends if it is very long."""
    return list_ends(read_lines(dedent(text_ends(message, READ_CHARS, "\n\n"))), _READ_LINES)


def sentences_of(line: str) -> list[str]:
    """The line's sentences. A quotation stays in one piece with the words that introduce it."""
    quotations = [found.span() for found in _LONG_QUOTATION.finditer(line)]
    sentences = []
    start = end = 0
    for sentence in split(line):
        end += len(sentence)
        if not any(opens < end < closes for opens, closes in quotations):
            sentences.append(line[start:end].strip())
            start = end
    return [sentence for sentence in sentences if sentence]


def without_quotations(sentence: str) -> str:
    """The sentence as it is judged: what it quotes is someone else's word."""
    return _LONG_QUOTATION.sub('"…"', sentence)


def parts_of(lines: Sequence[TextLine]) -> list[Part]:
    parts: list[Part] = []
    position = 0
    while position < len(lines):
        line = lines[position]
        position += 1
        if line.form in (Form.MACHINE, Form.QUOTATION):
            continue
        *sentences, last = sentences_of(line.text)
        items = _items_under(line, lines[position:])
        lists_settings = bool(items) and lines[position].form is Form.SETTING
        position += len(items)
        is_item = line.form is Form.ITEM
        parts += [Part(sentence, line.paragraph, is_item=is_item) for sentence in sentences]
        if items or line.form is not Form.HEADING:
            parts.append(Part(last, line.paragraph, items, is_item, lists_settings))
    return list_ends(parts, _READ_PARTS)


def _items_under(lead_in: TextLine, following: Sequence[TextLine]) -> list[str]:
    if not following or not _leads_in(lead_in, following[0]):
        return []
    items = []
    for line in following:
        if not _is_under(lead_in, line, first=following[0]):
            break
        items.append(line.text)
    return items


def _leads_in(line: TextLine, first: TextLine) -> bool:
    if line.text.endswith(COLONS) or line.form is Form.HEADING:
        return True
    if line.form is not Form.PROSE or first.form not in LISTED:
        return False
    return line.text[-1].isalnum() or grammar.points_ahead(line.text)


def _is_under(lead_in: TextLine, line: TextLine, first: TextLine) -> bool:
    if lead_in.form is Form.ITEM:
        return line.form in LISTED and line.indent > lead_in.indent
    if first.form in LISTED:
        return line.form is first.form
    # Plain lines straight under a colon are a list too, up to the next lead-in.
    is_plain = line.form is Form.PROSE and not line.text.endswith(COLONS)
    return is_plain and lead_in.form is Form.PROSE and line.paragraph == lead_in.paragraph
