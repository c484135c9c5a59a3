"""How the text rules write their patterns and word lists."""

import re
from functools import cache

from .characters import BASIC_HAN

HAN = BASIC_HAN


@cache
def pattern(source: str) -> re.Pattern[str]:
    """Verbose and case-blind. ASCII, so that a word boundary lies between a word and a Chinese character."""
    return re.compile(source, re.ASCII | re.IGNORECASE | re.VERBOSE)


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


def one_of(choices: str) -> str:
    """A group for `pattern` from choices that commas separate. Their spaces count."""
    return "(?:" + "|".join(choice.strip().replace(" ", r"\ ") for choice in choices.split(",")) + ")"
