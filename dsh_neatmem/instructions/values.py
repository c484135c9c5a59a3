"""Read one value as a person would type it, in the file or in a command.

Each reader returns the stored form, or raises ValueError saying what it expected.
"""

import re
import unicodedata
from collections.abc import Callable, Mapping
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any, TypeVar

T = TypeVar("T")

PRIORITY_NAMES = ("low", "normal", "high")
LAST_INSTANT_MS = 253_402_000_000_000  # Late in 9999, where datetime ends.


def length(text: str) -> int:
    """Count UTF-16 units, as dsh-instruction-memory and browsers do."""
    return len(text.encode("utf-16-le", "surrogatepass")) // 2


def shorten(text: str, limit: int) -> str:
    return text.encode("utf-16-le")[: 2 * limit].decode("utf-16-le", "ignore").strip()


def fold(text: str) -> str:
    """The form in which names and keywords are compared."""
    return unicodedata.normalize("NFKC", text).casefold()


def text(value: Any) -> str:
    if isinstance(value, list) and all(isinstance(part, str) for part in value):
        value = "\n".join(value)
    if isinstance(value, bool) or not isinstance(value, str | int | float):
        raise ValueError("text")
    # Half an emoji, left by a cut in JavaScript, cannot be encoded on the way to the model.
    whole = str(value).encode("utf-16-le", "surrogatepass").decode("utf-16-le", "replace")
    return re.sub(r"\r\n?", "\n", whole).strip()


def line(value: Any) -> str:
    return " ".join(part.strip() for part in text(value).splitlines() if part.strip())


def tags(value: Any) -> tuple[str, ...]:
    parts = value if isinstance(value, list | tuple) else re.split("[,，、;；]", line(value))
    return tuple(dict.fromkeys(filter(None, map(line, parts))))


def number(value: Any) -> int:
    with suppress(ValueError):
        digits = fold(line(value))
        if re.fullmatch(r"\d{1,3}([, _]\d{3})+", digits):
            digits = re.sub(r"\D", "", digits)
        if re.fullmatch(r"\d{1,18}(\.00?)?", digits):
            return int(digits.partition(".")[0])
    raise ValueError("a whole number")


def instant(value: Any) -> int:
    """Epoch milliseconds. A date without a zone is UTC, so that every host orders entries alike."""
    with suppress(ValueError):
        milliseconds = number(round(value) if isinstance(value, float) else value)
        if 10**9 <= milliseconds < 10**10:  # Seconds, from `date +%s`: nobody means early 1970.
            return milliseconds * 1000
        if milliseconds <= LAST_INSTANT_MS:
            return milliseconds
    with suppress(ValueError):
        moment = datetime.fromisoformat(line(value))
        return number(round(moment.replace(tzinfo=moment.tzinfo or UTC).timestamp() * 1000))
    raise ValueError("epoch milliseconds or an ISO date")


def _one_of(expected: str, spellings: Mapping[T, str]) -> Callable[[Any], T]:
    meanings = {word: meaning for meaning, words in spellings.items() for word in words.split()}

    def read(value: Any) -> T:
        word = re.sub(r"\s|(?<=[a-z])[_-]|\.0?$", "", fold(str(value)).strip())
        if word not in meanings:
            raise ValueError(expected)
        return meanings[word]

    return read


switch = _one_of(
    "true or false",
    {True: "true yes y on enabled 1 是 开 启用", False: "false no n off disabled 0 否 关 停用 禁用"},
)
priority = _one_of(
    "high (2), normal (1) or low (0)", {2: "2 high 高", 1: "1 normal medium 普通 中", 0: "0 low 低"}
)
mode = _one_of("always or auto", {"always": "always 始终", "auto": "auto ondemand 按需"})
