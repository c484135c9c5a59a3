"""Which of a query's terms each memory has."""

import sqlite3
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fake_server.search.arrays import Floats, Mask, Slots
from fake_server.search.index import Index
from fake_server.search.query import Query
from fake_server.store import words
from fake_server.text.terms import PAIR, Term

Marks = NDArray[np.uint64]

_MARKED_TERMS = 64  # a bit for each
# Set by hand. A small store says little of how rare a word is, so it is read as if it had this many more.
_PRIOR_MEMORIES = 30
# Set by hand: how often two neighbouring characters that no memory has are a word all the same.
_PAIR_IS_WORD = 0.4
# Set by hand, and only for choosing candidates: a term of a memory's context against one of its own.
_CONTEXT_WORTH = 0.5


class _TermMatch(NamedTuple):
    term: Term
    worth: float
    slots: Slots


class WordMatch:
    """A term's worth is its weight times its rarity, which is judged among the visible memories alone.

    `own` and `context` mark, for each slot, the terms in its text and in the context that it answers.
    `total` is the worth of the whole query, and `rough` each slot's part of that.
    """

    def __init__(self, db: sqlite3.Connection, index: Index, query: Query, visible: Mask) -> None:
        def having(token: str) -> Slots:
            slots = index.postings(db, token)
            return slots[visible[slots]]

        size = np.count_nonzero(visible) + _PRIOR_MEMORIES
        found: list[_TermMatch] = []
        self.total = 1e-9
        for term in query.terms:
            slots = having(words.token(term.text))
            worth = term.weight * _rarity(len(slots), int(size))
            if len(slots) or not term.optional:
                self.total += worth
                found.append(_TermMatch(term, worth, slots))
            elif term.weight == PAIR:
                self.total += worth * _PAIR_IS_WORD
        specific = [each for each in found if each.term.text in query.specific]
        self.unknown = sum(each.term.weight for each in specific if not len(each.slots))

        found.sort(key=lambda each: (len(each.slots) > 0, each.worth), reverse=True)
        del found[_MARKED_TERMS:]
        self.worths = np.array([each.worth for each in found], np.float32)
        self.weights = np.array([each.term.weight for each in found], np.float32)
        self.specific_worths = np.where([each.term.text in query.specific for each in found], self.worths, 0)
        self.own: Marks = np.zeros(index.count, np.uint64)
        self.context: Marks = np.zeros(index.count, np.uint64)
        self.rough = np.zeros(index.count, np.float32)
        for bit, (term, worth, slots) in enumerate(found):
            self.own[slots] |= np.uint64(1 << bit)
            self.rough[slots] += worth / self.total
            answering = having(words.context_token(term.text))
            self.context[answering] |= np.uint64(1 << bit)
            self.rough[answering] += _CONTEXT_WORTH * worth / self.total

    def share(self, marks: Marks) -> Floats:
        """The part of the query's worth that the marked terms have."""
        return summed(marks, self.worths) / self.total


def _rarity(having: int, among: int) -> float:
    """Inverse document frequency, scaled so that a term of one memory alone has 1."""
    return float(np.log(among / (max(having, 1) + 0.5)) / np.log(among / 1.5))


def summed(marks: Marks, values: Floats) -> Floats:
    """For each of `marks`, the sum of the values of its terms."""
    bits = np.unpackbits(marks.astype("<u8").view(np.uint8).reshape(-1, 8), axis=1, bitorder="little")
    total: Floats = bits[:, : len(values)].astype(np.float32) @ values
    return total
