"""Which of the options an answer picks: by its place, such as "the second one", or by its name."""

import re
from collections.abc import Sequence

from dsh_neatmem.text.patterns import pattern
from fake_server.text.terms import meaningful

_DESCRIPTION = re.compile(r": |：| [-–—] | ?[(（]")


def _ordinal(words: str, marks: str) -> re.Pattern[str]:
    return pattern(rf"""
        \bthe\ (?:{words})(?=\ one|\ option|\ approach|\ please|\W*$|[,.]) | \b(?:{words})\ (?:one|option)
      | (?:\boption\ |\bnumber\ |\#|方案\ ?|选项?\ ?)[{marks}](?!\w|\.\d) | 第[{marks}][个种条]
      | ^(?:{words})\W*$ | ^(?:(?:let'?s\ )?(?:go\ with|do)\ )?[{marks}](?:[.。!\s]*$|[,，.。)]\D)
    """)


_ORDINALS = [
    _ordinal("first|former|1st|前者", "1a一"),
    _ordinal("second|2nd", "2b二"),
    _ordinal("third|3rd", "3c三"),
    _ordinal("fourth|4th", "4d四"),
]
_LAST = pattern(r"\bthe\ (?:latter|last(?=\ one|\ option|\W*$))|后者|最后[一那][个种]")


def by_place(answer: str, options: Sequence[str]) -> str | None:
    if options and _LAST.search(answer):
        return options[-1]
    for ordinal, option in zip(_ORDINALS, options, strict=False):
        if ordinal.search(answer):
            return option
    return None


def by_name(answer: str, options: Sequence[str]) -> list[str]:
    """The options whose own words the answer has. Words that all of them share pick none."""
    names = [meaningful(_DESCRIPTION.split(option)[0] or option) for option in options]
    shared = set.intersection(*names) if names else set()
    said = meaningful(answer)
    return [option for option, name in zip(options, names, strict=True) if (name - shared) & said]
