"""A prompt, read for searching."""

import re
from dataclasses import dataclass
from datetime import date, datetime, time
from functools import cache, cached_property

from dsh_neatmem.text import sentences, stopwords
from dsh_neatmem.text.characters import HAN
from dsh_neatmem.text.dates import find_period
from dsh_neatmem.text.vocabulary import EVERYDAY_CHINESE, EVERYDAY_WORDS
from fake_server import clock
from fake_server.judge.judge import Judge
from fake_server.judge.labels import Chances, Label
from fake_server.text import lexicon
from fake_server.text.ends import list_ends, text_ends
from fake_server.text.terms import Term, analyse, topical
from fake_server.text.traits import ASKS_WHEN, Trait, traits_of

_MAX_CHARS = 4000
_MAX_TERMS = 300
_JUDGED_SENTENCES = 4
_TERMS_OF_ONE_WORD = 3  # two Chinese characters, and their pair
ROLES = ("", "user", "assistant", "pasted")
_RECALLING = {term.text for term in analyse("discuss decide chat 聊 讨论 发生 干 谈 事情 决定")}
_EVERYDAY_CHINESE = re.compile("|".join(sorted(EVERYDAY_CHINESE, key=len, reverse=True)))
_ASKS = re.compile(r"\b(?:wh\w+|how)\b|什么|哪|谁|几|多少", re.IGNORECASE)
_JOINING_CHARACTER = re.compile(f"(?<= )[{HAN}](?= )")  # what stood between two urgings, as in 检查并解决
_judge = Judge(None)


@cache
def _everyday_terms() -> set[str]:
    return {term.text for term in analyse(" ".join(EVERYDAY_WORDS))}


@dataclass(frozen=True)
class Query:
    """`period` is the first and last instant that it names; `only_period`, that it names nothing else."""

    text: str
    terms: list[Term]
    has_topic: bool
    period: tuple[int, int] | None = None
    only_period: bool = False
    is_follow_up: bool = False

    @property
    def has_meaning(self) -> bool:
        """False for "go on", which would be close to every other such phrase, but not for "who am I?"."""
        if self.is_follow_up:
            return False
        return self.has_topic or self.is_personal

    @cached_property
    def is_personal(self) -> bool:
        """Whether it speaks of the one who asks."""
        return bool(traits_of(self.text) & Trait.OF_SPEAKER)

    @cached_property
    def specific(self) -> set[str]:
        """Its terms that are no everyday words."""
        rest = _EVERYDAY_CHINESE.sub(" ", self.text)
        return {term.text for term in analyse(rest)} - _everyday_terms()

    @cached_property
    def _chances(self) -> list[Chances]:
        judged = list_ends(sentences.split(self.text), _JUDGED_SENTENCES)
        return [_judge.glance(sentence.strip(), "user") for sentence in judged]

    @property
    def reaction(self) -> float:
        """From 0 to 1: how much of it only accepts or rejects what the assistant last did."""
        reacting = [each.of(Label.ACCEPTANCE, Label.REJECTION) for each in self._chances]
        return sum(reacting) / max(len(reacting), 1)

    @property
    def asks_when(self) -> bool:
        return bool(ASKS_WHEN.search(self.text))

    def names(self, speaker: str) -> bool:
        name, text = speaker.lower(), self.text.lower()
        if name in ROLES or name not in text:
            return False
        return bool(re.search(rf"(?<![a-z]){re.escape(name)}(?![a-z])", text))


def _instant(day: date, at: time) -> int:
    earliest = date(1971, 1, 1)  # Windows has no timestamp for a local time before 1970
    return int(datetime.combine(max(day, earliest), at).timestamp()) * clock.SECOND


def _is_one_word(text: str) -> bool:
    return len(text.split()) == 1


def _terms(text: str) -> list[Term]:
    found = analyse(text)
    terms = [term for term in found if term.weight]
    if not terms and _is_one_word(text) and 0 < len(found) <= _TERMS_OF_ONE_WORD:
        # Nobody types one stop word but to look for it.
        word = max(found, key=lambda term: len(term.text)).text
        return [] if word in stopwords.CHATTER | stopwords.HAN_CHATTER else [Term(word, 1)]
    return list_ends(terms, _MAX_TERMS)


def _only_urges_on(text: str) -> bool:
    """Whether it is "go ahead", "try again" or the like, whose subject lies in the conversation."""
    rest, urgings = lexicon.URGING.subn(" ", text)
    return urgings > 0 and not topical(_JOINING_CHARACTER.sub("", rest)) and not _ASKS.search(text)


def read_query(text: str) -> Query:
    text = text_ends(text, _MAX_CHARS)
    if _only_urges_on(text):
        return Query(text, [], has_topic=False, is_follow_up=True)
    terms, topic, today = _terms(text), topical(text), date.today()
    is_keyword = bool(terms) and _is_one_word(text) and text.isascii()
    has_topic = bool(topic) or is_keyword
    period = find_period(text, today)
    if period is None:
        return Query(text, terms, has_topic)
    # A memory of that day need not spell the date out.
    dating = {term.text for term in analyse(period.phrase)}
    return Query(
        text,
        [term._replace(optional=True) if term.text in dating else term for term in terms],
        has_topic,
        period=(_instant(period.first, time.min), _instant(period.last, time.max)),
        only_period=period.first < today and topic <= dating | _RECALLING,
    )
