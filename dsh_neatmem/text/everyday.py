"""Whether an English word is so common that finding it in two texts does not link them."""

from collections.abc import Iterator

from .stopwords import STOP_WORDS
from .vocabulary import EVERYDAY_WORDS

_ENDINGS = ("", "s", "es", "d", "ed", "ing", "ly", "er", "est")


def is_everyday(word: str) -> bool:
    """`word` is in lower case, and may be inflected."""
    return word in STOP_WORDS or not EVERYDAY_WORDS.isdisjoint(_base_forms(word))


def _base_forms(word: str) -> Iterator[str]:
    for ending in _ENDINGS:
        if not word.endswith(ending):
            continue
        base = word.removesuffix(ending)
        yield base
        yield base + "e"  # making
        if base.endswith("i"):  # tried
            yield base[:-1] + "y"
        if base[-1:] == base[-2:-1]:  # stopped
            yield base[:-1]
