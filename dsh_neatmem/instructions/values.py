"""The types of the file's values. Each reads what a person would type, in the file or in a command.

A reader returns the stored form, or raises ValueError saying what it expected.
"""

import re
import unicodedata
from contextlib import suppress
from datetime import UTC, datetime
from typing import Annotated, Any

from pydantic import BeforeValidator

PRIORITY_NAMES = ("low", "normal", "high")
LAST_INSTANT_MS = 253_402_000_000_000  # Late in 9999, where datetime ends.

_ON = {"true", "yes", "y", "on", "enabled", "1", "是", "开", "启用"}
_OFF = {"false", "no", "n", "off", "disabled", "0", "否", "关", "停用", "禁用"}
_PRIORITIES = ({"0", "low", "低"}, {"1", "normal", "medium", "普通", "中"}, {"2", "high", "高"})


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


def _tags(value: Any) -> list[str]:
    parts = value if isinstance(value, list | tuple) else re.split("[,，、;；]", line(value))
    return list(dict.fromkeys(filter(None, map(line, parts))))


def _number(value: Any) -> int:
    with suppress(ValueError):
        digits = fold(line(value))
        if re.fullmatch(r"\d{1,3}([, _]\d{3})+", digits):
            digits = re.sub(r"\D", "", digits)
        if re.fullmatch(r"\d{1,18}(\.00?)?", digits):
            return int(digits.partition(".")[0])
    raise ValueError("a whole number")


def _instant(value: Any) -> int:
    """Epoch milliseconds. A date without a zone is UTC, so that every host orders entries alike."""
    with suppress(ValueError):
        milliseconds = _number(round(value) if isinstance(value, float) else value)
        if 10**9 <= milliseconds < 10**10:  # Seconds, from `date +%s`: nobody means early 1970.
            return milliseconds * 1000
        if milliseconds <= LAST_INSTANT_MS:
            return milliseconds
    with suppress(ValueError):
        moment = datetime.fromisoformat(line(value))
        return _number(round(moment.replace(tzinfo=moment.tzinfo or UTC).timestamp() * 1000))
    raise ValueError("epoch milliseconds or an ISO date")


def _keyword(value: Any) -> str:
    """Without case, spaces, a dash inside it, or a final full stop."""
    return re.sub(r"\s|(?<=[a-z])[_-]|\.0?$", "", fold(str(value)).strip())


def _switch(value: Any) -> bool:
    if _keyword(value) in _ON:
        return True
    if _keyword(value) in _OFF:
        return False
    raise ValueError("true or false")


def _priority(value: Any) -> int:
    for priority, spellings in enumerate(_PRIORITIES):
        if _keyword(value) in spellings:
            return priority
    raise ValueError("high (2), normal (1) or low (0)")


def _mode(value: Any) -> str:
    if _keyword(value) in ("always", "始终"):
        return "always"
    if _keyword(value) in ("auto", "ondemand", "按需"):
        return "auto"
    raise ValueError("always or auto")


Text = Annotated[str, BeforeValidator(text)]
OneLine = Annotated[str, BeforeValidator(line)]
Tags = Annotated[list[str], BeforeValidator(_tags)]
Number = Annotated[int, BeforeValidator(_number)]
Instant = Annotated[int, BeforeValidator(_instant)]
Switch = Annotated[bool, BeforeValidator(_switch)]
Priority = Annotated[int, BeforeValidator(_priority)]
Applies = Annotated[str, BeforeValidator(_mode)]
