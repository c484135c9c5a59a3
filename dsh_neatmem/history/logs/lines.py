"""A log as a stream of JSON objects, whether it is compressed, cut off or damaged."""

import json
import sys
from collections.abc import Iterator
from dataclasses import dataclass, field
from io import BufferedIOBase
from pathlib import Path
from typing import Any

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

# Room for a message with several screenshots in it. A longer line is never held in memory.
_LONGEST_LINE = 32 * 2**20
_COMPRESSED = (".zst", ".zstd")


@dataclass
class Damage:
    """What could not be read, and was skipped."""

    lines: int = 0  # cut off, or of a form that we do not know
    files: dict[Path, str] = field(default_factory=dict)  # each with its reason


def json_lines(path: Path, damage: Damage) -> Iterator[dict[str, Any] | None]:
    """Each line as an object that has a `type`, or None in place of a line that is no such thing."""
    try:
        with zstd.open(path) if path.suffix in _COMPRESSED else path.open("rb") as file:
            for line in _lines(file):
                if line.strip():
                    yield _parsed(line)
    except (EOFError, zstd.ZstdError):  # the writer was stopped in the middle of a frame
        yield None
    except OSError as error:
        damage.files[path] = error.strerror or "it cannot be read"


def _lines(file: BufferedIOBase) -> Iterator[bytes]:
    """Of a line that is too long, only the start."""
    while line := file.readline(_LONGEST_LINE):
        rest = line
        while len(rest) == _LONGEST_LINE and not rest.endswith(b"\n"):
            rest = file.readline(_LONGEST_LINE)
        yield line


def _parsed(line: bytes) -> dict[str, Any] | None:
    try:
        parsed = json.loads(line)
    except (ValueError, RecursionError):
        return None
    if isinstance(parsed, dict) and isinstance(parsed.get("type"), str):
        return parsed
    return None
