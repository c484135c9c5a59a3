"""Cut a Markdown tree into pieces that each make sense alone, by keeping what stands above them."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from markdown_it.tree import SyntaxTreeNode

from ..text import sentences
from ..text.characters import HAN
from .markup import PIN

# About two sentences. A longer lead-in would drown each item that it is put in front of.
_LONGEST_LEAD_IN = 200
# Editors wrap at 72 columns or more, so a line this short was ended on purpose.
_SHORT_LINE = 50

_LISTS = ("bullet_list", "ordered_list")
_CODE = ("fence", "code_block")
_COLONS = (":", "：")
_SENTENCE_ENDS = tuple(".!?;。！？；")
_HAN = re.compile(f"[{HAN}]")
_WIDE = re.compile(f"[{HAN}，。；：、！？）]")
_ALL_BOLD = re.compile(r"(\*\*|__)(?P<title>[^*_\n]{1,80}?)\1[:：]?")
_POINTS_AHEAD = re.compile(r"\b(?:following|these|below)\b|以下|下列|下面|如下|这些", re.IGNORECASE)
_TASK_BOX = re.compile(r"\[(?P<tick>[ xX])\](?:\s++|$)")
_NEXUS_SLOT = re.compile(
    r"\[(?:personal|feedback|project|reference|user|fact|decision|preference|lesson|episode)\](?!\()\s*+"
)
_BOLD_HEADING_LEVEL = 7  # below every real heading


@dataclass(frozen=True)
class NotePiece:
    line: int
    own: str  # its own words
    above: tuple[str, ...] = ()  # the headings and lead-ins that it stands under, outermost first
    label: str = ""  # its number in a list, or whether it is done
    is_item: bool = False
    is_pinned: bool = False

    @property
    def text(self) -> str:
        context = "".join(map(_leading_in, self.above)) + self.label
        if context and self.own.startswith(("```", "~~~")):
            return f"{context.rstrip()}\n{self.own}"
        return context + self.own


def pieces_of(tree: SyntaxTreeNode) -> Iterator[NotePiece]:
    """In the order of the file."""
    headings: list[tuple[int, str]] = []
    sections = _sections(tree.children)
    for index, section in enumerate(sections):
        headings = [(level, title) for level, title in headings if level < section.level]
        has_subsection = index + 1 < len(sections) and sections[index + 1].level > section.level
        if section.title and not section.blocks and not has_subsection:
            # With nothing under it, the heading is itself the note.
            yield NotePiece(section.line, section.title, _path(headings))
        if section.title:
            headings.append((section.level, section.title))
        yield from _blocks(section.blocks, _path(headings))


@dataclass
class _Section:
    line: int
    level: int
    title: str
    blocks: list[SyntaxTreeNode]


def _sections(blocks: Sequence[SyntaxTreeNode]) -> list[_Section]:
    sections = [_Section(1, 0, "", [])]
    for block in blocks:
        if block.type == "heading":
            sections.append(_Section(_line(block), int(block.tag[1]), _words(block), []))
        elif title := _bold_title(block):
            sections.append(_Section(_line(block), _BOLD_HEADING_LEVEL, title, []))
        elif block.type != "hr":
            sections[-1].blocks.append(block)
    return sections


def _bold_title(block: SyntaxTreeNode) -> str:
    """A paragraph that is all bold, and is no sentence, serves as a heading."""
    bold = _ALL_BOLD.fullmatch(_words(block)) if block.type == "paragraph" else None
    if bold is None or bold["title"].endswith(_SENTENCE_ENDS):
        return ""
    return bold["title"]


def _path(headings: Sequence[tuple[int, str]]) -> tuple[str, ...]:
    titles = [title.rstrip(":： ") for _, title in headings]
    return (" > ".join(titles),) if titles else ()


def _blocks(blocks: Sequence[SyntaxTreeNode], above: tuple[str, ...]) -> Iterator[NotePiece]:
    """A paragraph takes in the code after it, and leads in to the lists and tables after it."""
    paragraph: NotePiece | None = None
    lead_in: tuple[str, ...] = ()
    for block in blocks:
        if paragraph and block.type in _CODE:
            paragraph = replace(paragraph, own=f"{paragraph.own}\n{_code(block)}")
            continue
        if paragraph and block.type == "paragraph" and _ends_with_colon(paragraph.own):
            paragraph = replace(paragraph, own=f"{paragraph.own} {_words(block)}")
            continue
        if paragraph and block.type != "paragraph" and _introduces(paragraph.own):
            lead_in = (_lead_in(paragraph.own),)
            if lead_in != (paragraph.own,):
                yield paragraph
        elif paragraph:
            yield paragraph
        paragraph = None
        if block.type == "paragraph":
            paragraph, lead_in = NotePiece(_line(block), _words(block), above), ()
        else:
            yield from _structure(block, above + lead_in)
    if paragraph:
        yield paragraph


def _structure(block: SyntaxTreeNode, above: tuple[str, ...]) -> Iterator[NotePiece]:
    if block.type in _LISTS:
        for position, item in enumerate(block.children, int(block.attrs.get("start", 1))):
            # Steps are stored apart, so each keeps its place among them.
            is_step = block.type == "ordered_list" and bool(above)
            yield from _item(item, above, f"{position}. " if is_step else "")
    elif block.type == "table":
        yield from _rows(block, above)
    elif block.type == "blockquote":
        yield from _blocks(block.children, above)
    elif block.type in _CODE:
        yield NotePiece(_line(block), _code(block), above)
    elif block.type == "heading":
        yield NotePiece(_line(block), _words(block), above)


def _item(item: SyntaxTreeNode, above: tuple[str, ...], number: str) -> Iterator[NotePiece]:
    """An item with others under it is put in front of each of them."""
    parts: list[str] = []
    nested: list[SyntaxTreeNode] = []
    for block in item.children:
        if block.type in _CODE:
            parts.append(_code(block))
        elif block.type in ("paragraph", "heading"):
            parts.append(_words(block))
        else:
            nested.append(block)
    piece = _with_marks_read(NotePiece(_line(item), "\n".join(parts), above, number, is_item=True))
    under = list(above)
    if piece.own:
        under.append(piece.label + _lead_in(piece.own))
    children = [child for block in nested for child in _structure(block, tuple(under))]
    if not children or piece.is_pinned or _lead_in(piece.own) != piece.own:
        yield piece
    yield from children


def _with_marks_read(piece: NotePiece) -> NotePiece:
    own, label = piece.own.removeprefix(f"{PIN} "), piece.label
    is_pinned = own != piece.own
    if box := _TASK_BOX.match(own):
        own = own[box.end() :]
        label += _task_label(own, is_done=box["tick"] != " ")
    if slot := _NEXUS_SLOT.match(own):
        own = own[slot.end() :]
    return replace(piece, own=own, label=label, is_pinned=is_pinned)


def _task_label(task: str, *, is_done: bool) -> str:
    if _HAN.search(task):
        return "已完成：" if is_done else "尚未完成："
    return "Done: " if is_done else "Not done yet: "


def _rows(table: SyntaxTreeNode, above: tuple[str, ...]) -> Iterator[NotePiece]:
    """Each row, with its column's name before each cell."""
    head, *rows = [row for part in table.children for row in part.children]
    names = [_words(cell) for cell in head.children]
    if not rows:
        yield NotePiece(_line(head), "; ".join(filter(None, names)), above)
    for row in rows:
        cells = zip(names, map(_words, row.children), strict=True)
        named = [_leading_in(name) + cell if name else cell for name, cell in cells if cell]
        yield NotePiece(_line(row), "; ".join(named), above)


def _ends_with_colon(text: str) -> bool:
    return text.rstrip("*_ ").endswith(_COLONS)


def _introduces(paragraph: str) -> bool:
    """Whether the list or table after it needs it to be understood."""
    if paragraph.endswith(("```", "~~~")):
        return False
    if not paragraph.rstrip("*_ ").endswith(_SENTENCE_ENDS):
        return True
    return bool(_POINTS_AHEAD.search(sentences.split(paragraph)[-1]))


def _lead_in(text: str) -> str:
    """All of a short text, and of a long one the sentence that its items most depend on."""
    if len(text) <= _LONGEST_LEAD_IN and "```" not in text:
        return text
    parts = sentences.split(text.partition("\n```")[0])
    return (parts[-1] if _introduces(text) else parts[0]).strip()[:_LONGEST_LEAD_IN]


def _leading_in(text: str) -> str:
    """With the punctuation that joins it to what follows."""
    if not text.rstrip("*_ ").endswith(_COLONS + _SENTENCE_ENDS):
        text += "：" if _HAN.match(text[-1:]) else ":"
    return text if _WIDE.match(text[-1]) else f"{text} "


def _words(block: SyntaxTreeNode) -> str:
    """The text of a paragraph, heading or cell, with wrapped lines joined again."""
    first, *others = [line.strip() for line in block.children[0].content.split("\n")]
    joined, previous = [first], first
    for line in others:
        joined += [_joint(previous, line), line]
        previous = line
    return "".join(joined)


def _joint(line: str, following: str) -> str:
    if len(line) < _SHORT_LINE and not following[:1].islower():
        return "\n"
    if _WIDE.match(line[-1:]) and _WIDE.match(following):
        return ""
    return " "


def _code(block: SyntaxTreeNode) -> str:
    fence = block.markup or "```"
    return f"{fence}{block.info.strip()}\n{block.content.rstrip()}\n{fence}"


def _line(block: SyntaxTreeNode) -> int:
    return block.map[0] + 1 if block.map else 0
