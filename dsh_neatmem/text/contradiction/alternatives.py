"""Whether two words are choices for one place, so that choosing one drops the other."""

from collections.abc import Callable
from functools import cache
from pathlib import Path

from ..characters import has_han

Closeness = Callable[[str, str], float]
"""The cosine of two short texts' embeddings."""

# Measured with the default models. Opposites and colours score above the first (dark and light, 0.55), and
# qualities that go together below it (slow and big, 0.35). A value and a quality stay below the second.
CLOSE = 0.5
RELATED = 0.3
_SHARED_LETTERS = 3
_INFLECTIONS = ("ing", "ed", "ly", "ions", "ion", "ers", "er", "ble", "ive", "es", "ts")


@cache
def _families() -> dict[str, str]:
    lines = Path(__file__).with_name("rivals.txt").read_text("utf-8").splitlines()
    rows = [line.partition(": ") for line in lines if line and not line.startswith("#")]
    return {member: family for family, _, members in rows for member in members.split(", ")}


def family_of(name: str) -> str | None:
    """The job that a well-known tool or convention does."""
    return _families().get(name)


def are_known_rivals(one: str, other: str) -> bool | None:
    """None unless both are well known."""
    families = family_of(one), family_of(other)
    if None in families:
        return None
    return families[0] == families[1]


def share_a_head(one: str, other: str) -> bool:
    """A compound ends in what it is a kind of: MySQL and PostgreSQL, 深色 and 浅色."""
    if has_han(one):
        return one[-1] == other[-1] and len(one) == len(other)
    if one.endswith("abled") and other.endswith("abled"):
        return True
    ending = one[-_SHARED_LETTERS:]
    return len(ending) == _SHARED_LETTERS and other.endswith(ending) and not ending.endswith(_INFLECTIONS)
