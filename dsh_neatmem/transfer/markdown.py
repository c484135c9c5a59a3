"""Notes such as CLAUDE.md, AGENTS.md and MEMORY.md, as memories."""

import re
from dataclasses import replace
from pathlib import Path
from typing import Any

import yaml

from ..errors import InputError
from ..model.memories import Record, Scope
from ..model.projects import repository_root
from ..privacy.tags import strip_private
from ..text.similar import digest
from . import sharing
from .bundle import Bundle, Skipped
from .markup import parse_blocks
from .pieces import NotePiece, pieces_of

VIEW_MARK = "<!-- dsh-neatmem view"
SUFFIXES = (".md", ".markdown", ".mdc")

_FRONT_MATTER = re.compile(r"---[ \t]*\n(?P<yaml>\w[\w-]*+:.*+\n(?:.*+\n){0,200}?)---[ \t]*(?:\n|$)")
_NEXUS_HEADER = re.compile(r"\s*+(\[\d+% — \d+/\d+ chars\])")
_NEXUS_WEIGHT = re.compile(r"（\d\d?）$")
_TITLE = re.compile(r"\s*+(?P<line># (?P<title>.*))")
# A title of these words alone says what the file is, and nothing about any note in it.
_FILE_WORDS = re.compile(
    r"\b(?:md|my|notes?|memory|memories|project|repository|guidelines|instructions)\b|项目|笔记|记忆|说明|指南",
    re.IGNORECASE,
)


def parse(path: Path, text: str) -> Bundle:
    """Every piece is a fact: someone else, or a model, may have written the file."""
    if text.lstrip().startswith(VIEW_MARK):
        raise InputError(
            f"{path} is a view that dsh-neatmem wrote, without states or owners. "
            "To move memories, import the file that `dsh-neatmem export` writes."
        )
    bundle = Bundle("markdown", folder=repository_root(path.parent))
    # Before it is cut up, since a private block may hold many pieces.
    text, private_spans = strip_private(text)
    bundle.skipped += [Skipped("a <private> block", "it is private") for _ in private_spans]
    if shared := sharing.parse(path, text):
        pieces = [*shared.rules, *shared.facts, *pieces_of(parse_blocks(path, shared.rest))]
        add_pieces(bundle, path, pieces)
        rules = {piece.text for piece in shared.rules}
        bundle.called_rules = {record.id for record in bundle.records if record.text in rules}
    elif header := _NEXUS_HEADER.match(text):
        pieces = read_pieces(path, text.replace(header[1], "", 1))
        add_pieces(bundle, path, [replace(each, own=_NEXUS_WEIGHT.sub("", each.own)) for each in pieces])
    else:
        pieces = read_pieces(path, text)
        if not private_spans:
            _require_notes(path, pieces)
        add_pieces(bundle, path, pieces)
    return bundle


def front_matter(text: str) -> tuple[dict[str, Any], str]:
    """The YAML that opens the text, and the text with empty lines in its place."""
    found = _FRONT_MATTER.match(text)
    if found is None:
        return {}, text
    try:
        fields = yaml.load(found["yaml"], yaml.BaseLoader)
    except (yaml.YAMLError, RecursionError):
        fields = {}  # models and editors write front matter that is not quite YAML
    blank = "\n" * found[0].count("\n")
    return fields if isinstance(fields, dict) else {}, blank + text[found.end() :]


def read_pieces(path: Path, text: str) -> list[NotePiece]:
    fields, text = front_matter(text)
    pieces = list(pieces_of(parse_blocks(path, _without_plain_title(path, text))))
    # Claude Code and Cursor keep the files that a note applies to in its front matter.
    files = fields.get("paths") or fields.get("globs")
    if isinstance(files, list):
        files = ", ".join(each for each in files if isinstance(each, str))
    if files and isinstance(files, str):
        return [replace(piece, above=(f"For {files}", *piece.above)) for piece in pieces]
    return pieces


def add_pieces(bundle: Bundle, path: Path, pieces: list[NotePiece]) -> None:
    # A file that came with a repository may not reach beyond it, nor pin itself into the briefing.
    is_users_own = bundle.folder is None
    scope: Scope = "user" if is_users_own and path.name.lower() == "user.md" else "unowned"
    first_lines: dict[str, int] = {}
    for piece in pieces:
        place, record_id = f"line {piece.line}", "md_" + digest(f"{scope} {piece.text}")[:16]
        if not piece.own:
            bundle.skipped.append(Skipped(place, "it has no text"))
        elif record_id in first_lines:
            bundle.skipped.append(Skipped(place, f"it repeats line {first_lines[record_id]}"))
        else:
            first_lines[record_id] = piece.line
            is_pinned = piece.is_pinned and is_users_own
            bundle.records.append(Record(record_id, piece.text, scope=scope, pinned=is_pinned))
            if piece.is_item and piece.own != piece.text:
                bundle.bare_texts[record_id] = piece.own


def _without_plain_title(path: Path, text: str) -> str:
    found = _TITLE.match(text)
    if found is None:
        return text
    title = found["title"].casefold()
    for name in path.stem, path.parent.name:
        title = re.sub(rf"\b{re.escape(name.casefold())}\b", "", title)
    if re.search(r"\w", _FILE_WORDS.sub("", title)):
        return text
    return text.replace(found["line"], "", 1)


def _require_notes(path: Path, pieces: list[NotePiece]) -> None:
    if not pieces:
        raise InputError(f"{path} holds no notes.")
    # Any text is valid Markdown, so a file of another type must at least look like a list.
    if path.suffix.lower() not in SUFFIXES and not any(piece.is_item for piece in pieces):
        raise InputError(f"{path} holds no list item. If it is Markdown, end its name with .md.")
