"""Marks of a sentence that tells something, as against one that only reacts."""

import re
from enum import IntFlag

from dsh_neatmem.text.patterns import lazy_pattern


class Trait(IntFlag):
    """Stored with each memory, so the values are part of the store's format."""

    SAYS_WHEN = 1
    OF_SPEAKER = 2
    NAMES_SOMETHING = 4


_SIGNS = {
    Trait.SAYS_WHEN: lazy_pattern(
        r"\b(?:yesterday|today|tonight|tomorrow|ago|recently|since|(?:last|next|this) \w+|(?:19|20)\d\d"
        r"|[a-z]+days?"
        r"|days?|weeks?|weekend|months?|years?|\d\d?(?::\d\d|[ap]m))\b|[昨今明前后]天|[年月周号点]|星期|最近",
        re.IGNORECASE,
    ),
    Trait.OF_SPEAKER: lazy_pattern(r"\b(?:i|me|my|we|our)\b|我|咱", re.IGNORECASE),
    Trait.NAMES_SOMETHING: lazy_pattern(r'[a-z] [A-Z][a-z]|["“《]'),
}
ASKS_WHEN = lazy_pattern(
    r"^\W*when\b|\bhow long\b|\b(?:what|which) (?:year|month|date|day|time)\b|什么时候|何时|多久|哪一?[年天]"
    r"|几[点号月]",
    re.IGNORECASE,
)


def traits_of(text: str) -> int:
    return sum(trait for trait, sign in _SIGNS.items() if sign.search(text))
