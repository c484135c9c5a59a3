"""A prompt, read for searching."""

import re
from dataclasses import dataclass, replace
from datetime import date, datetime, time

from dsh_neatmem.text import stopwords
from dsh_neatmem.text.dates import find_period
from fake_server import clock
from fake_server.text.ends import list_ends, text_ends
from fake_server.text.terms import Term, analyse, topical
from fake_server.text.traits import ASKS_ADVICE, ASKS_WHEN, Trait, traits_of

_MAX_CHARS = 4000
_MAX_TERMS = 300


_RECALLING = {term.text for term in analyse("discuss decide chat 聊 讨论 发生 干 谈 事情 决定")}


@dataclass(frozen=True)
class Query:
    """`period` is the first and last instant it names; `only_period`, that it names nothing else."""

    text: str
    terms: list[Term]
    has_topic: bool
    period: tuple[int, int] | None = None
    only_period: bool = False

    @property
    def has_meaning(self) -> bool:
        """ "Go on" has none, and would be close to every other such phrase. "Who am I?" has."""
        return self.has_topic or bool(traits_of(self.text) & Trait.OF_SPEAKER)

    @property
    def asks_when(self) -> bool:
        return bool(ASKS_WHEN.search(self.text))

    @property
    def asks_advice(self) -> bool:
        return bool(ASKS_ADVICE.search(self.text))

    def names(self, speaker: str) -> bool:
        name, text = speaker.lower(), self.text.lower()
        if name in ("", "user", "assistant") or name not in text:
            return False
        return bool(re.search(rf"(?<![a-z]){re.escape(name)}(?![a-z])", text))


def _instant(day: date, at: time) -> int:
    return int(datetime.combine(max(day, date(1971, 1, 1)), at).timestamp()) * clock.SECOND


def _terms(text: str) -> list[Term]:
    found = analyse(text)
    terms = [term for term in found if term.weight]
    if not terms and len(text.split()) == 1 and 0 < len(found) <= 3:
        # Nobody types one stop word but to look for it.
        word = max(found, key=lambda term: len(term.text)).text
        return [] if word in stopwords.CHATTER | stopwords.HAN_CHATTER else [Term(word, 1)]
    return list_ends(terms, _MAX_TERMS)


def read_query(text: str) -> Query:
    text = text_ends(text, _MAX_CHARS)
    terms, today = _terms(text), date.today()
    query = Query(text, terms, bool(topical(text) or (terms and len(text.split()) == 1 and text.isascii())))
    period = find_period(text, today)
    if period is None:
        return query
    # A memory of that day need not spell the date out.
    dating = {term.text for term in analyse(period.phrase)}
    return replace(
        query,
        terms=[term._replace(optional=True) if term.text in dating else term for term in query.terms],
        period=(_instant(period.first, time.min), _instant(period.last, time.max)),
        only_period=period.first < today and topical(text) <= dating | _RECALLING,
    )
