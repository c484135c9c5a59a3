"""How the text rules write their patterns and word lists."""

import re
from functools import cache
from typing import cast


class _LazyPattern:
    """Compiled at its first use. A command uses few of the patterns that it imports."""

    def __init__(self, source: str) -> None:
        self._source = source

    def __getattr__(self, name: str) -> object:
        found = getattr(re.compile(self._source, re.ASCII | re.IGNORECASE | re.VERBOSE), name)
        setattr(self, name, found)
        return found


@cache
def pattern(source: str) -> re.Pattern[str]:
    """Verbose and case-blind. ASCII, so that a word boundary lies between a word and a Chinese character."""
    return cast("re.Pattern[str]", _LazyPattern(source))


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


def one_of(choices: str) -> str:
    """A group for `pattern` from choices that commas separate. Their spaces count."""
    return "(?:" + "|".join(choice.strip().replace(" ", r"\ ") for choice in choices.split(",")) + ")"
