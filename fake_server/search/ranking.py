"""Evidence to an order and to scores. `python -m benchmarks.server.fit` prints the weights.

Two questions are answered apart: which memory is best, and whether it bears on the query at all.
"""

import sqlite3
from collections.abc import Mapping

import numpy as np

from fake_server.search.evidence import Floats, Signs
from fake_server.search.query import Query
from fake_server.text.terms import meaningful

# sign: (its weight with vectors, its weight by words alone)
MERIT = {
    "share": (4.71, 6.05),
    "matched": (1.05, 3.52),
    "asked": (2.7, 3.36),
    "nearby": (2.31, 2.76),
    "around": (1.97, 4.18),
    "closeness": (1.9, 0.0),
    "name_closeness": (-1.59, 0.0),
    "thread": (0.71, 0.0),
    "speaker": (2.11, 2.5),
    "timely": (4.39, 4.73),
    "says_when": (1.93, 1.87),
    "of_speaker": (0.61, 0.26),
    "names": (0.64, 0.39),
}
BEARING = {
    "closeness": (2.0, 0.0),
    "covered": (0.0, 2.59),
    "matched": (0.83, 0.88),
    "explained": (2.89, 4.34),
    "speaker": (1.58, 3.63),
    "advises": (2.05, 0.0),
    "crowd": (-0.54, -0.35),
    "one": (-6.5, -2.32),
}
_BY_WORDS_DISCOUNT = 2.5
_TRUSTED = 5
_MOST_LENT = 4.0
_MOST_GAINED = 2.0
_RIVALS_WITHIN = 1.5
_RIVALS_AMONG = 8


def _weighed(weights: Mapping[str, tuple[float, float]], signs: Signs, by_words: bool) -> Floats:
    total: Floats = np.array([pair[by_words] for pair in weights.values()]) @ [
        signs[name] for name in weights
    ]
    return total


def merit(signs: Signs) -> Floats:
    """Higher is better. Differences are in log odds."""
    if not signs["embedded"].any():
        return _weighed(MERIT, signs, True)
    # A memory that has no vector yet is taken to be as close in meaning as it is in words.
    guessed = np.where(signs["embedded"], signs["closeness"], 6 * signs["share"])
    return _weighed(MERIT, {**signs, "closeness": guessed}, False)


def scores(signs: Signs, merits: Floats, query: Query) -> Floats:
    """From 0 to 1 and falling, for signs and merits that are in order of merit."""
    by_words = _weighed(BEARING, signs, True)
    by_both = np.maximum(_weighed(BEARING, signs, False), by_words - _BY_WORDS_DISCOUNT)
    odds = np.where(signs["embedded"], by_both, by_words)
    # Whatever has all that was asked for is found, however many others have it too.
    if query.has_topic:
        odds = np.maximum(odds, 20 * (signs["covered"] - 1))
    if query.only_period:
        odds = np.maximum(odds, 20 * (signs["timely"] - 1))
    # When the best clearly bear on the query, so do those that are nearly as good.
    lent = min(odds[:_TRUSTED].max(), _MOST_LENT) + merits - merits[0]
    odds += (lent - odds).clip(0, _MOST_GAINED)
    chances: Floats = 1 / (1 + np.exp(-np.sort(odds)[::-1].clip(-50, 50)))
    return chances


def newer_first(rows: list[sqlite3.Row], merits: Floats, query: Query) -> list[sqlite3.Row]:
    """Of two like facts that suit the query about equally, the later may have outdated the earlier."""
    top = rows[:_RIVALS_AMONG]
    asked = {term.text for term in query.terms}
    terms = [meaningful(row["text"]) if row["kind"] != "episode" else set() for row in top]

    def outdates(new: int, old: int) -> bool:
        return (
            (top[new]["said"], top[new]["doc"]) > (top[old]["said"], top[old]["doc"])
            and merits[old] - merits[new] < _RIVALS_WITHIN
            and 3 * len(terms[new] & terms[old]) >= len(terms[new] | terms[old])
            and set() < terms[old] & asked <= terms[new]
        )

    order: list[int] = []
    for new in range(len(top)):
        order.insert(next((at for at, old in enumerate(order) if outdates(new, old)), len(order)), new)
    return [top[at] for at in order] + rows[_RIVALS_AMONG:]
