"""Text to search terms: stems for spaced scripts, and characters and their pairs for the others."""

import hashlib
import re
import threading
import unicodedata
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

import Stemmer

from dsh_neatmem.text import stopwords
from dsh_neatmem.text.characters import HAN, ZERO_WIDTH
from dsh_neatmem.text.patterns import lazy_pattern
from fake_server.text import lexicon

_UNSPACED = f"{HAN}\u3041-\u30fa\u30fc\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\uac00-\ud7af"
_LETTER = rf"(?:[^\W_{_UNSPACED}]|[\u0900-\u0963\u0966-\u0dff])"
_TOKEN = lazy_pattern(
    rf"([{_UNSPACED}]+)|({_LETTER}+(?:(?:[-./:@']|_+){_LETTER}+)*(?:(?<=[A-Za-z])(?:\+\+|#))?)"
    "|([\U0001f300-\U0001faff])"
)
_PART_BREAK = lazy_pattern(r"[-./:@'_]+|(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
_CLITIC = lazy_pattern(r"'(?:s|m|d|re|ve|ll)$", re.IGNORECASE)
_ACCENTS = lazy_pattern(f"[\u0300-\u036f\u0591-\u05c7\u064b-\u065f{ZERO_WIDTH}]")
_HAN_STOP_WORDS = lazy_pattern(
    "|".join(sorted(stopwords.HAN_STOP_WORDS, key=lambda word: (-len(word), word)))
)
_LONGEST_TERM = 80
# Weights against a whole topical word's 1, set by hand. A Chinese word of two characters sums to about 1.
_LIGHT = 0.35
_CHARACTER = 0.35
PAIR = 0.6
_PAIR_WITH_STOP_WORD = 0.15
_stemmers = threading.local()


class Term(NamedTuple):
    """`weight` is 1 for a whole topical word and 0 for a stop word.

    An `optional` term is a guess, such as two characters that may not be a word: it counts for a text
    that has it, and against the others only when some text has it.
    """

    text: str
    weight: float
    optional: bool = False


def _stem(word: str) -> str:
    if not hasattr(_stemmers, "english"):
        _stemmers.english = Stemmer.Stemmer("english", 0)
    return str(_stemmers.english.stemWord(lexicon.BASE_FORMS.get(word, word)))[:_LONGEST_TERM]


_LIGHT_STEMS = frozenset(map(_stem, lexicon.LIGHT))


def _word(word: str) -> Term:
    word = word.casefold()
    if word in stopwords.STOP_WORDS or word in stopwords.CHATTER:
        return Term(word.replace("'", ""), 0)
    stem = _stem(word.replace("'", ""))
    return Term(stem, _LIGHT if stem in _LIGHT_STEMS or (len(stem) == 1 and stem.isalpha()) else 1)


@lru_cache(maxsize=20_000)
def _spaced(token: str) -> tuple[Term, ...]:
    token = _CLITIC.sub("", token)
    parts = _PART_BREAK.split(token)
    if len(parts) == 1 or token.casefold() in stopwords.STOP_WORDS:
        return (_word(token),)
    # So that getUserById finds get_user_by_id, and a.py finds src/a.py.
    whole = _word(re.sub("[-_]", "", token))
    if token.replace("-", "").isalpha() and "-" in token:
        return (*(Term(t.text, t.weight * 0.7) for t in map(_word, parts)), Term(whole.text, 0.5, True))
    pieces = [*parts, *(re.sub("[-_]", "", name) for name in token.split("/") if name not in (token, *parts))]
    return (whole, *(Term(t.text, t.weight / len(pieces), True) for t in map(_word, pieces)))


def _character_weight(character: str) -> float:
    if character == " " or character in stopwords.HAN_STOP_CHARACTERS:
        return 0
    return _LIGHT if character in lexicon.HAN_LIGHT else 1


def _unspaced(run: str) -> Iterator[Term]:
    """Each character, and each pair of neighbours, since nothing marks where a word ends."""
    masked = _HAN_STOP_WORDS.sub(lambda match: " " * len(match[0]), run)
    weights = [_character_weight(character) for character in masked]
    for at, character in enumerate(run):
        yield Term(character, _CHARACTER * weights[at])
        if at:
            pair = weights[at - 1 : at + 1]
            worth = PAIR if min(pair) else _PAIR_WITH_STOP_WORD
            yield Term(run[at - 1 : at + 1], worth * max(pair), optional=True)


def fold(text: str) -> str:
    """Without accents, width variants and invisible characters. Case is kept."""
    if text.isascii():
        return text
    return unicodedata.normalize("NFC", _ACCENTS.sub("", unicodedata.normalize("NFKD", text))).replace(
        "’", "'"
    )


def analyse(text: str) -> list[Term]:
    """Each term once, in order of first appearance."""
    found: dict[str, Term] = {}
    for run, token, emoji in _TOKEN.findall(fold(text)):
        for term in _unspaced(run) if run else _spaced(token[: 4 * _LONGEST_TERM] or emoji):
            if term.text and (term.text not in found or term.weight > found[term.text].weight):
                found[term.text] = term
    return list(found.values())


def topical(text: str) -> set[str]:
    """The terms that say what a text is about."""
    return {
        t.text for t in analyse(text) if not t.optional and t.weight > (_LIGHT if t.text.isascii() else 0.2)
    }


def meaningful(text: str) -> set[str]:
    """All terms but stop words and guesses."""
    return {term.text for term in analyse(text) if term.weight and not term.optional}


def gist(text: str) -> bytes:
    """Equal for texts that differ only in case, spacing and the punctuation between words."""
    plain = re.sub(r"(?<![.,!;])[.,!;]++(?:\s+|$)|[,、。](?!\d)|\s+", " ", fold(text).casefold())
    return hashlib.sha256(" ".join(plain.split()).encode()).digest()[:12]
