"""Read whatever `import` is given. Nothing here masks secrets or changes anything."""

import re
from pathlib import Path

from ..errors import InputError
from . import archive, markdown, nexus
from .bundle import Bundle
from .loading import load_text, parse_json

_JSON_OBJECT_START = re.compile(r'\s*+\{ *+["\n\t]')
_ACCEPTED = "Import takes a dsh-neatmem export, a DSH home with a nexus store, or Markdown notes."


def read(path: Path) -> Bundle:
    """Our export, a nexus store in either layout or a folder above it, or Markdown notes."""
    try:
        if store := nexus.find_folder(path):
            return nexus.read_folder(store)
        return _read_file(_file_in(path) if path.is_dir() else path)
    except OSError as error:
        raise InputError(f"Cannot read {error.filename or path}: {error.strerror}.") from error


def _file_in(folder: Path) -> Path:
    for name in ("storages/nexus_memory.json", "nexus_memory.json"):
        if (folder / name).is_file():
            return folder / name
    if folder.name == "instruction-memory":
        raise _holds_instructions(folder / "memory.json")
    raise InputError(f"{folder} holds no nexus store (storages/nexus_memory). {_ACCEPTED}")


def _read_file(path: Path) -> Bundle:
    text = load_text(path)
    if path.suffix.lower() != ".json" and not _JSON_OBJECT_START.match(text):
        return markdown.parse(path, text)
    document = parse_json(path, text)
    if isinstance(document, dict):
        if document.get("format") == archive.FORMAT:
            return archive.parse(path, document)
        if "tables" in document:
            return nexus.parse(path, document)
        if document.get("app") == "dsh-instruction-memory" or document.keys() & {"entries", "profiles"}:
            raise _holds_instructions(path)
    raise InputError(
        f'{path} is JSON, but has neither "format": "{archive.FORMAT}" nor "tables". {_ACCEPTED}'
    )


def _holds_instructions(path: Path) -> InputError:
    return InputError(f"{path} holds standing instructions. Use `dsh-neatmem instructions import` for it.")
