"""Parse notes as people type them: Markdown, with bullets and tags that CommonMark does not know."""

import re
from pathlib import Path

from markdown_it import MarkdownIt
from markdown_it.common.html_blocks import block_names
from markdown_it.tree import SyntaxTreeNode

from ..errors import InputError

PIN = "★"

_PARSER = MarkdownIt("commonmark", {"html": False, "maxNesting": 100}).enable("table")
# A link definition would vanish from the tree, and pieces keep their inline markup as it was typed.
_PARSER.disable(["reference", "inline"])

_TYPED_BULLET = re.compile(
    r"""^(\s*+) (?: [•·●◦▪]\s*+ | [–—－]\s++
                  | -(?=[^\x00-\x7f]|[A-Z][a-z\ ]) )   # typed without the space
    """,
    re.VERBOSE,
)
_TYPED_NUMBER = re.compile(r"^(\s*+)(\d{1,9})(?:[、）．]\s*+|\.(?=[^\x00-\x7f]|[A-Z][a-z ]))")
_PINNED_ITEM = re.compile(rf"^(\s*+){PIN}\s*+[-*+]\s++")  # as dsh-nexus writes it
_TAG_LINE = re.compile(r"\s*+<(?P<closing>/?)(?P<name>[a-z][\w-]*+)(?:\s[^<>]*+)?/?>\s*+", re.IGNORECASE)
_SUMMARY_LINE = re.compile(r"\s*+(?:<details[^<>]*+>\s*+)?<summary>(.*)</summary>\s*+", re.IGNORECASE)
_LAYOUT_TAGS = frozenset([*block_names, "a", "br", "img", "picture", "span"])
_CODE_SPAN_OR_COMMENT = re.compile(r"`[^`]*+`|(?P<comment><!--.*?(?:(?P<end>-->)|$))")
_INNERMOST_HEADING = "######"


def parse_blocks(path: Path, text: str) -> SyntaxTreeNode:
    """The tree of `text`'s blocks, with its own line numbers and without its comments."""
    lines = text.split("\n")
    code = {number for first, end in _fences(text) for number in range(first, end)}
    comment_start: int | None = None
    for number, line in enumerate(lines):
        if comment_start is not None:
            _, end, line = line.partition("-->")
            if end:
                comment_start = None
        elif number in code:
            continue
        line, is_open = _without_comments(line)
        if is_open:
            comment_start = number
        lines[number] = _as_commonmark(line)
    if comment_start is not None:
        raise InputError(f"{path}, line {comment_start + 1}: this block is never closed with -->.")
    tree = SyntaxTreeNode(_PARSER.parse("\n".join(lines).rstrip() + "\n"))
    _require_closed_fence(path, tree)
    return tree


def _fences(text: str) -> list[list[int]]:
    return [token.map for token in _PARSER.parse(text) if token.type == "fence" and token.map]


def _without_comments(line: str) -> tuple[str, bool]:
    """The line, and whether a comment goes on past its end."""
    comments = [found for found in _CODE_SPAN_OR_COMMENT.finditer(line) if found["comment"]]
    for found in reversed(comments):
        line = line[: found.start()] + line[found.end() :]
    return line, any(not found["end"] for found in comments)


def _as_commonmark(line: str) -> str:
    line = line.replace("\N{NO-BREAK SPACE}", " ")  # as text that was copied from a page has them
    if summary := _SUMMARY_LINE.fullmatch(line):
        return f"{_INNERMOST_HEADING} {summary[1]}"
    if tag := _TAG_LINE.fullmatch(line):
        return _tag_as_heading(tag["name"], is_closing=bool(tag["closing"]))
    line = _PINNED_ITEM.sub(rf"\1- {PIN} ", line)
    line = _TYPED_BULLET.sub(r"\1- ", line)
    return _TYPED_NUMBER.sub(r"\1\2. ", line)


def _tag_as_heading(name: str, *, is_closing: bool) -> str:
    """Notes for a model often use a tag, such as <never>, as a heading. An empty heading ends it."""
    if is_closing and name.lower() == "details":
        return _INNERMOST_HEADING
    if name.lower() in _LAYOUT_TAGS:
        return ""
    if is_closing:
        return _INNERMOST_HEADING
    return f"{_INNERMOST_HEADING} {name}"


def _require_closed_fence(path: Path, tree: SyntaxTreeNode) -> None:
    """CommonMark would take the whole rest of the file for code."""
    if not tree.children or tree.children[-1].type != "fence":
        return
    fence = tree.children[-1]
    first, end = fence.map or (0, 0)
    opening_and_content = 1 + fence.content.count("\n")
    if end - first == opening_and_content:
        raise InputError(f"{path}, line {first + 1}: this block is never closed with {fence.markup[:8]}.")
