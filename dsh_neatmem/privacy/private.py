"""Keep private text out when it is quoted later, by keyed hashes of its telling parts."""

import hashlib
import heapq
import re
import unicodedata
from collections.abc import Iterable, Iterator, Set
from itertools import pairwise

from ..text.characters import HAN
from ..text.everyday import is_everyday
from ..text.patterns import lazy_pattern
from ..text.sentences import split
from ..text.stopwords import STOP_WORDS
from ..text.vocabulary import EVERYDAY_CHINESE

MAX_FINGERPRINTS = 20_000  # bounds the rows that one pasted file adds to the ledger

_TOKEN = lazy_pattern(rf"[{HAN}]|[^\W_{HAN}]++(?:'(?!s\b)[a-z]{{1,2}}\b)?")
_POSSESSIVE = lazy_pattern(r"'s\b")
_NUMBER = lazy_pattern(r"\d++(?:[,. -]\d++)*+")
_HAN_RUN = lazy_pattern(rf"[{HAN}]{{2,}}")
_EVERYDAY_CHINESE = lazy_pattern("|".join(sorted(EVERYDAY_CHINESE, key=lambda word: (-len(word), word))))
_CODE_WORD = lazy_pattern(
    r"(?:word|name|code|phrase|answer) is:? \W?(\w+)|(?:called|named) \W?(\w+)", re.IGNORECASE
)
_HAN_FUNCTION_WORDS = frozenset("的了是在我你您")
# A run is three words or six Chinese characters in a row. Shorter ones also recur by chance.
_WORD_WEIGHT = 2
_RUN = 6
# In a long text rare words are too many to be telling, and only names, numbers and runs count.
_SHORT_SPAN = 2_000


def fingerprints(spans: Iterable[str], key: bytes) -> set[int]:
    """Keyed 63-bit hashes of the telling parts of `spans`: an even sample if there are too many."""
    parts: set[str] = set()
    runs: set[str] = set()
    for span in map(_plain, spans):
        parts.update(_telling_parts(span))
        for sentence in split(span):
            content = _content(sentence)
            runs.update(_runs(content))
            if _is_telling_whole(content, alone=len(sentence) == len(span)):
                parts.add(" ".join(content))
    room_for_runs = min(len(runs), MAX_FINGERPRINTS // 2)
    chosen = heapq.nsmallest(MAX_FINGERPRINTS - room_for_runs, _hashes(parts, key))
    return {*chosen, *heapq.nsmallest(MAX_FINGERPRINTS - len(chosen), _hashes(runs, key))}


def drop_quotes(text: str, fingerprints: Set[int], key: bytes) -> str:
    """`text` without the sentences that quote a private span, in whole or in a telling part."""
    if not fingerprints:
        return text
    return "".join(
        sentence
        for sentence in split(text)
        if fingerprints.isdisjoint(_hashes(_all_parts(_plain(sentence)), key))
    )


def _plain(text: str) -> str:
    return _POSSESSIVE.sub("", unicodedata.normalize("NFKC", text).replace("’", "'").replace("\u200b", ""))


def _content(text: str) -> list[str]:
    """Without function words, so that "my sister" is found in "your sister"."""
    tokens = _TOKEN.findall(text.casefold())
    return [token for token in tokens if token not in STOP_WORDS and token not in _HAN_FUNCTION_WORDS]


def _weight(token: str) -> int:
    is_chinese_character = "\u3400" <= token <= "\u9fff"
    return 1 if is_chinese_character else _WORD_WEIGHT


def _phrases(content: list[str]) -> Iterator[tuple[str, bool]]:
    """Each run and each start of one, and whether it is a full run."""
    for start in range(len(content)):
        weight = 0
        for end in range(start, min(start + _RUN, len(content))):
            weight += _weight(content[end])
            yield " ".join(content[start : end + 1]), weight >= _RUN
            if weight >= _RUN:
                break


def _runs(content: list[str]) -> Iterator[str]:
    return (phrase for phrase, full in _phrases(content) if full)


def _is_telling_whole(content: list[str], *, alone: bool) -> bool:
    """Too short for a run. One ordinary word counts only when it is all that the user hid."""
    least = _WORD_WEIGHT if alone else 2 * _WORD_WEIGHT
    return least <= sum(map(_weight, content)) < _RUN


def _telling_parts(span: str) -> Iterator[str]:
    """The numbers, names and rare words, each of which gives the span away by itself."""
    is_short = len(span) <= _SHORT_SPAN
    yield from _numbers(span)
    for match in _CODE_WORD.finditer(span):
        yield from (word for word in _content(match[1] or match[2]) if _weight(word) == _WORD_WEIGHT)
    for match in _TOKEN.finditer(span):
        if form := _telling_form(match, is_short=is_short):
            yield form
    if is_short:  # Chinese has no spaces, so each pair of characters outside everyday words counts
        for run in _HAN_RUN.findall(_EVERYDAY_CHINESE.sub(" ", span)):
            yield from (f"{first} {second}" for first, second in pairwise(run))


def _telling_form(match: re.Match[str], *, is_short: bool) -> str | None:
    token, word = match[0], match[0].casefold()
    if len(word) < 2 or word in STOP_WORDS:
        return None
    if not word.isalpha():  # an identifier, such as zx81b
        return word if len(word) >= 3 and not _is_year(word) else None
    if not is_everyday(word):
        is_rare_word = is_short and len(word) >= 3
        return word if is_rare_word or not token.islower() else None
    # An everyday word is a name, such as Bill, if it has a capital inside a sentence. It counts only so.
    follows_a_word = match.string[max(0, match.start() - 2) : match.start()].rstrip(" ").isalpha()
    return token if token.istitle() and follows_a_word else None


def _all_parts(sentence: str) -> set[str]:
    phrases = (phrase for phrase, _ in _phrases(_content(sentence)))
    return {*phrases, *_numbers(sentence), *filter(str.istitle, _TOKEN.findall(sentence))}


def _numbers(text: str) -> Iterator[str]:
    """Without separators, since 185,000 may come back as 185000."""
    digits = (re.sub(r"\D", "", number) for number in _NUMBER.findall(text))
    return (number for number in digits if len(number) >= 3 and not _is_year(number))


def _is_year(word: str) -> bool:
    return len(word) == 4 and "2020" <= word <= "2039"


def _hashes(parts: Iterable[str], key: bytes) -> Iterator[int]:
    keyed = hashlib.blake2b(key=hashlib.sha256(key).digest(), digest_size=8)
    for part in parts:
        hasher = keyed.copy()
        hasher.update(part.encode())
        yield int.from_bytes(hasher.digest()) >> 1
