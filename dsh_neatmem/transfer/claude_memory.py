"""The notes that Claude Code keeps for each project: a Markdown file for each fact, and an index of them."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from ..privacy.tags import strip_private
from .bundle import Bundle
from .loading import load_text
from .markdown import add_pieces, front_matter, read_pieces
from .pieces import NotePiece

_INDEX = "MEMORY.md"
_LINK_TO_NOTE = re.compile(r"\[[^\]]*\]\([^():]+\.md\)")
# A fact with its reason and how to apply it. A longer file is a page of notes, and is cut into pieces.
_LONGEST_FACT = 1000
_NOT_IN_FOLDER_NAMES = re.compile(r"[^A-Za-z0-9]")


def find_folders(path: Path) -> list[Path]:
    """The memory folders at or under `path`."""
    if path.name == "memory" or (path / _INDEX).is_file():
        return [path]
    patterns = ("memory", "*/memory", "projects/*/memory")
    return sorted(folder for pattern in patterns for folder in path.glob(pattern) if folder.is_dir())


def project_folder(encoded: str) -> Path | None:
    """The one folder on this machine that Claude Code would name so, with a dash for each separator."""
    root = Path(Path.home().anchor)
    prefix = _NOT_IN_FOLDER_NAMES.sub("-", str(root))
    found = list(_folders_named(root, encoded.removeprefix(prefix))) if encoded.startswith(prefix) else []
    return found[0] if len(found) == 1 else None


def _folders_named(parent: Path, rest: str) -> Iterator[Path]:
    with suppress(OSError):
        for child in parent.iterdir():
            name = _NOT_IN_FOLDER_NAMES.sub("-", child.name)
            if name == rest and child.is_dir():
                yield child
            elif rest.startswith(f"{name}-"):
                yield from _folders_named(child, rest.removeprefix(f"{name}-"))


def read_note(path: Path, project: Path | None) -> Bundle:
    """One file's memories, dated by the file. They are facts, since a model wrote them."""
    text, _ = strip_private(load_text(path))
    fields, _ = front_matter(text)
    pieces = read_pieces(path, text)
    if path.name == _INDEX:
        pieces = [piece for piece in pieces if not _LINK_TO_NOTE.match(piece.own)]
    else:
        pieces = _as_one_fact(pieces, fields)
    bundle = Bundle("markdown")
    add_pieces(bundle, path, pieces)
    for record in bundle.records:
        record.id += f" {project}"  # the same note may be kept for several projects
        record.pinned = False
        record.created_at = max(path.stat().st_mtime, 1)
        record.folder = str(project) if project else None
        if _type_of(fields) == "user":
            record.scope = "user"
    return bundle


def _as_one_fact(pieces: list[NotePiece], fields: dict[str, Any]) -> list[NotePiece]:
    description = fields.get("description")
    if not description or not isinstance(description, str):
        return pieces
    whole = "\n".join(piece.text for piece in pieces) or description
    if len(whole) <= _LONGEST_FACT:
        return [NotePiece(1, whole)]
    return [replace(piece, above=(description, *piece.above)) for piece in pieces]


def _type_of(fields: dict[str, Any]) -> str | None:
    match fields:
        case {"metadata": {"type": str(kind)}} | {"type": str(kind)}:
            return kind
    return None
