"""Classes of characters, each written to stand between the brackets of a regular expression."""

from .patterns import lazy_pattern

# The digests that tombstones keep are made with BASIC_HAN and ZERO_WIDTH, so those two must not change.
BASIC_HAN = "\u3400-\u9fff"
HAN = f"{BASIC_HAN}\uf900-\ufaff\U00020000-\U0003134f"

ZERO_WIDTH = "\x00\xad\u200b-\u200f\u2060\ufeff"
_DIRECTION_CONTROLS = "\u202a-\u202e\u2066-\u2069"
INVISIBLE = f"{ZERO_WIDTH}{_DIRECTION_CONTROLS}\u180e\u2061-\u2064"
# The invisible characters that emoji and some scripts need in order to be shown rightly.
SHAPING = "\xad\u180e\u200c-\u200f"

_HAN = lazy_pattern(f"[{HAN}]")
_INVISIBLE = lazy_pattern(f"[{INVISIBLE}]")


def count_han(text: str) -> int:
    return len(_HAN.findall(text))


def has_han(text: str) -> bool:
    return _HAN.search(text) is not None


def without_invisible(text: str) -> str:
    return _INVISIBLE.sub("", text)
