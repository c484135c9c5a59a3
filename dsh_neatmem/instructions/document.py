"""From the bytes of a store or an export to the JSON object that holds the instructions."""

import json
import math
import re
from typing import Any

from ..errors import InputError
from . import values
from .model import KINDS

# A store with every field at its limit, in Chinese, has about 4.5 MB.
MAX_BYTES = 16 * 1024 * 1024
MAX_DEPTH = 32
REPEATED = " (repeated)"
_ALIASES = {"scenario": "when", "scenarios": "when", "budget": "budgetChars", "set": "setId"}


class Unreadable(InputError):
    """The message is a clause: it follows the name of the file."""


class Unsupported(Unreadable):
    """The file may be sound, so it must not be replaced."""


def read_document(data: bytes) -> dict[str, Any]:
    """The store's object. It has a key for each of the three lists, which may hold None."""
    document = _decode(data)
    _check_depth(document)
    return _unwrap(document)


def plain_key(key: str) -> str:
    """A key without case and separators, or the one that it is another word for."""
    folded = re.sub(r"[\s_-]", "", values.fold(key))
    return _ALIASES.get(folded, folded).lower()


def spelling(raw: dict[str, Any], key: str) -> str:
    """How `raw` spells `key`, or "" if it has no such key."""
    if key in raw:
        return key
    return next((candidate for candidate in raw if plain_key(candidate) == key.lower()), "")


def show(value: Any) -> str:
    """A value of the file, short enough for a message."""
    shown = values.text(json.dumps(value, ensure_ascii=False))
    return shown if len(shown) <= 40 else shown[:39] + "…"


def _decode(data: bytes) -> Any:
    if len(data) > MAX_BYTES:
        raise Unsupported(f"is larger than {MAX_BYTES // 2**20} MiB")
    if not data.strip():
        raise Unreadable("is empty")
    try:
        # Not strict: a line break typed inside a string has only one meaning.
        return json.loads(
            data, strict=False, object_pairs_hook=_keep_repeats, parse_float=_finite, parse_constant=_finite
        )
    except json.JSONDecodeError as error:
        raise Unreadable(
            f"is not valid JSON (line {error.lineno}, column {error.colno}: {error.msg})"
        ) from None
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise Unreadable(f"is not saved as UTF-8 (line {line})") from None
    except ValueError as error:
        raise Unreadable(f"is not valid JSON ({error})") from None
    except RecursionError:
        raise Unreadable(f"is nested more than {MAX_DEPTH} levels deep") from None


def _check_depth(document: Any) -> None:
    level = [document]
    for _ in range(MAX_DEPTH):
        below: list[Any] = []
        for each in level:
            if isinstance(each, dict):
                below.extend(each.values())
            elif isinstance(each, list):
                below.extend(each)
        level = below
    if level:
        raise Unsupported(f"is nested more than {MAX_DEPTH} levels deep")


def _finite(literal: str) -> float:
    number = float(literal)
    if not math.isfinite(number):
        raise ValueError(f"{literal} is not a number that JSON allows")
    return number


def _keep_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """The last of two equal keys wins, as in JavaScript, and the others stay under another name."""
    found: dict[str, Any] = {}
    for key, value in pairs:
        if key in found and found[key] != value:
            if not isinstance(found.get(key + REPEATED), list):
                found[key + REPEATED] = []
            found[key + REPEATED].append(found[key])
        found[key] = value
    return found


def _unwrap(document: Any) -> dict[str, Any]:
    """Return the store inside an export, or the one that a bare list of entries stands for."""
    if isinstance(document, list):
        document = {"entries": document}
    if not isinstance(document, dict):
        raise Unreadable("does not hold instructions: it should be an object with an entries list")
    _check_version(document)
    lists = [kind.LIST for kind in KINDS]
    inner = document.get(spelling(document, "data"))
    if isinstance(inner, dict) and not any(spelling(document, key) for key in lists):
        document = inner
        _check_version(document)
    only_settings = document.keys() <= {"version", "enabled", "$schema"}
    if not only_settings and not any(spelling(document, key) for key in [*lists, "budgetChars", "rev"]):
        raise Unreadable("does not hold instructions: it has no entries list")
    found = {key: document.pop(spelling(document, key) or key, None) for key in lists}
    return {**document, **found}


def _check_version(document: dict[str, Any]) -> None:
    version = document.get(spelling(document, "version") or "version")
    if version is not None and str(version).strip().removesuffix(".0") not in ("1", "2"):
        raise Unsupported(f"has format version {show(version)}, and this release reads versions 1 and 2")
