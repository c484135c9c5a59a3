"""Leaving out the assistant's repeats of what it was just told or shown."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import lru_cache

from ..model.block import texts_in
from ..text import sentences
from ..text.similar import repeats, words
from .turns import Said

# These only bound the work on a long answer. A repeat has all its words from its source, but for an
# opening such as "According to my memory".
_LEAST_SHARED = 1 / 3
_TEXTS_COMPARED = 8
_TEXTS_PER_WORD = 50

_Parts = list[tuple[str, tuple[str, ...]]]


def _parts_of(text: str) -> _Parts:
    """The text and each of its sentences, with their words."""
    return [(part, tuple(words(part))) for part in {text, *sentences.split(text)}]


@lru_cache(maxsize=300)  # the recalls of a few long conversations
def _parts_of_block(block: str) -> _Parts:
    """Each turn comes with all the blocks of its conversation, of which only the last is new."""
    return [part for text in texts_in(block) for part in _parts_of(text)]


class _KnownTexts:
    def __init__(self) -> None:
        self._by_word: dict[str, list[str]] = defaultdict(list)

    def add(self, parts: _Parts) -> None:
        for known, its_words in parts:
            for word in its_words:
                self._by_word[word].append(known)

    def has(self, sentence: str) -> bool:
        its_words = words(sentence)
        shared_words: Counter[str] = Counter()
        for word in its_words:
            shared_words.update(self._by_word.get(word, [])[-_TEXTS_PER_WORD:])
        close = [known for known, count in shared_words.items() if count >= len(its_words) * _LEAST_SHARED]
        close.sort(key=lambda known: (-shared_words[known], len(known)))
        return any(repeats(sentence, known) for known in close[:_TEXTS_COMPARED])


def without_repeats(messages: Sequence[Said], recalled: Iterable[str]) -> list[Said]:
    """`recalled` holds our blocks and tool results that the model could see."""
    known = _KnownTexts()
    for block in recalled:
        known.add(_parts_of_block(block))
    kept = []
    for message in messages:
        if message.role == "user":
            known.add(_parts_of(message.text))
            kept.append(message)
            continue
        news = "".join(sentence for sentence in sentences.split(message.text) if not known.has(sentence))
        if news.strip():
            kept.append(replace(message, text=news.strip()))
    return kept
