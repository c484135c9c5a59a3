"""Read a file that is to be imported, or say why not."""

import json
from pathlib import Path
from typing import Any

from ..errors import InputError

MAX_BYTES = 512 * 2**20


def load_text(path: Path) -> str:
    try:
        if not path.is_file():
            raise InputError(f"{path} is not a file." if path.exists() else f"{path} does not exist.")
        if path.stat().st_size > MAX_BYTES:
            raise InputError(f"{path} is larger than {MAX_BYTES // 2**20} MiB, the most that import reads.")
        return path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise InputError(f"{path}, line {line}: this is not UTF-8 text. Save the file as UTF-8.") from None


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


def _refuse(constant: str) -> None:
    """Python reads NaN and Infinity, but no server would take them."""
    raise ValueError(constant)
