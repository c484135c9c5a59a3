"""Reading and writing the files of import and export, with errors that name the file and the cause."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from ..errors import InputError
from ..files import write_private
from ..text.terminal import without_escapes

MAX_BYTES = 512 * 2**20
_SNIFFED_CHARS = 8


def load_text(path: Path) -> str:
    try:
        if not path.is_file():
            raise InputError(f"{path} is not a file." if path.exists() else f"{path} does not exist.")
        if path.stat().st_size > MAX_BYTES:
            raise InputError(f"{path} is larger than {MAX_BYTES // 2**20} MiB, the most that import reads.")
        text = path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise InputError(f"{path}, line {line}: this is not UTF-8 text. Save the file as UTF-8.") from None
    if "\0" in text[:_SNIFFED_CHARS]:  # UTF-16 without a byte order mark passes for UTF-8
        raise InputError(f"{path}, line 1: this is not UTF-8 text. Save the file as UTF-8.")
    return without_escapes(text)  # before it is parsed, since a colour code may stand before a bullet


def save(path: Path, chunks: Iterable[str]) -> None:
    try:
        write_private(path, chunks)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}.") from error


def parse_json(path: Path, text: str) -> Any:
    try:
        return json.loads(text, parse_constant=_refuse)
    except json.JSONDecodeError as error:
        place = f"line {error.lineno}, column {error.colno}"
        raise InputError(f"{path}, {place}: this is not valid JSON ({error.msg}).") from None
    except (RecursionError, ValueError):
        raise InputError(
            f"{path} is nested too deeply, or holds NaN, Infinity or an endless number."
        ) from None


def first_problem(error: ValidationError) -> str:
    """The place and the fault, without the value, which may be a secret."""
    problem = error.errors()[0]
    place = "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in problem["loc"])
    unknown = problem["type"] in ("extra_forbidden", "unexpected_keyword_argument")
    return f"{place.lstrip('.')}: {'there is no such field' if unknown else problem['msg']}"


def _refuse(constant: str) -> None:
    """Python reads NaN and Infinity, but no server would take them."""
    raise ValueError(constant)
