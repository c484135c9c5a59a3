"""How the text rules write their patterns and word lists."""

import re
from functools import cache
from typing import cast


class _LazyPattern:
    def __init__(self, source: str, flags: int) -> None:
        self._source = source
        self._flags = flags

    def __getattr__(self, name: str) -> object:
        found = getattr(re.compile(self._source, self._flags), name)
        setattr(self, name, found)
        return found


def lazy_pattern(source: str, flags: int = re.NOFLAG) -> re.Pattern[str]:
    """`re.compile`, put off until the first use, since a command uses few of the patterns that it imports.

    Each class of Chinese characters takes milliseconds to compile.
    """
    return cast("re.Pattern[str]", _LazyPattern(source, flags))


@cache
def pattern(source: str) -> re.Pattern[str]:
    """Verbose and case-blind. ASCII, so that a word boundary lies between a word and a Chinese character."""
    return lazy_pattern(source, re.ASCII | re.IGNORECASE | re.VERBOSE)


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


def one_of(choices: str) -> str:
    """A group for `pattern` from choices that commas separate. Their spaces count."""
    return "(?:" + "|".join(choice.strip().replace(" ", r"\ ") for choice in choices.split(",")) + ")"
