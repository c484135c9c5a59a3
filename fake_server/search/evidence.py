"""The signs that a memory bears on a query, each on a scale that does not depend on the query."""

import json
import sqlite3
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from fake_server import clock
from fake_server.search.index import Index, Slots
from fake_server.search.query import Query
from fake_server.store.words import context_token, token
from fake_server.text.terms import PAIR
from fake_server.text.traits import Trait

if TYPE_CHECKING:
    from fake_server.embed.encoder import Encoder

Floats = NDArray[np.floating[Any]]
Signs = dict[str, Floats]
Mask = NDArray[np.bool_]

# A small store says little of how rare a word is, so it is read as if it had this many other memories.
_PRIOR_MEMORIES = 30
_MARKED_TERMS = 64
_REACH = 5
_PAIR_IS_WORD = 0.4


def best(values: Floats, among: Slots, count: int) -> Slots:
    return among if len(among) <= count else among[np.argpartition(values[among], -count)[-count:]]


class Words:
    """Which of the query's terms each visible memory has. Rarity is judged among those memories alone."""

    def __init__(self, db: sqlite3.Connection, index: Index, query: Query, visible: Mask) -> None:
        size = np.count_nonzero(visible) + _PRIOR_MEMORIES
        found: list[tuple[float, float, Slots, str]] = []
        self.total = 1e-9

        def having(term: str) -> Slots:
            slots = index.postings(db, term)
            return slots[visible[slots]]

        for term in query.terms:
            slots = having(token(term.text))
            worth = term.weight * np.log(size / (max(len(slots), 1) + 0.5)) / np.log(size / 1.5)
            if len(slots) or not term.optional:
                self.total += worth
                found.append((worth, term.weight, slots, term.text))
            elif term.weight == PAIR:
                # It may be a word, and then its characters are here only as parts of other words.
                self.total += worth * _PAIR_IS_WORD
        found.sort(key=lambda entry: (len(entry[2]) > 0, entry[0]), reverse=True)
        del found[_MARKED_TERMS:]
        self.worths, self.weights = (np.array([entry[at] for entry in found], np.float32) for at in (0, 1))
        self.own, self.asked = np.zeros(index.count, np.uint64), np.zeros(index.count, np.uint64)
        self.rough = np.zeros(index.count, np.float32)
        for bit, (worth, _, slots, text) in enumerate(found):
            self.own[slots] |= np.uint64(1 << bit)
            self.rough[slots] += worth
            answers = having(context_token(text))
            self.asked[answers] |= np.uint64(1 << bit)
            self.rough[answers] += worth / 2

    def sum(self, marks: NDArray[np.uint64], values: Floats) -> Floats:
        bits = np.unpackbits(marks.astype("<u8").view(np.uint8).reshape(-1, 8), axis=1, bitorder="little")
        total: Floats = bits[:, : len(values)].astype(np.float32) @ values
        return total


class Meaning:
    """Closeness to the query, in standard deviations of what chance gives; 0 where nothing is known."""

    def __init__(self, index: Index, encoder: "Encoder | None", vector: Floats | None) -> None:
        self._index, self._encoder, self._vector = index, encoder, vector
        self.closeness = np.zeros(index.count, np.float32)
        self.known = np.zeros(index.count, np.bool_)
        if encoder and vector is not None:
            estimates = list(index.rough_cosines(vector.astype(np.float32)))
            for number, cosines in estimates:
                self.closeness += cosines / _spread(encoder.models[number].spread, len(estimates))

    def refine(self, db: sqlite3.Connection, slots: Slots) -> None:
        """Replace the estimates for `slots` by exact values."""
        if self._encoder is None or self._vector is None:
            return
        rows = db.execute(
            "SELECT doc, vector FROM vectors WHERE doc IN (SELECT value FROM json_each(?)) AND model = ?"
            " AND length(vector) = ?",
            (json.dumps(self._index["doc"][slots].tolist()), self._index.model, self._encoder.width),
        ).fetchall()
        if not rows:
            return
        docs, blobs = zip(*rows, strict=True)
        vectors = np.frombuffer(b"".join(blobs), np.int8).reshape(len(rows), -1).astype(np.float32)
        total, voices = np.zeros(len(rows), np.float32), np.zeros(len(rows), np.float32)
        for model, part in zip(self._encoder.models, self._encoder.parts, strict=True):
            if self._vector[part].any():
                lengths = np.sqrt(np.einsum("ij,ij->i", vectors[:, part], vectors[:, part]))
                total += (
                    np.einsum("ij,j->i", vectors[:, part], self._vector[part])
                    / (lengths + 1e-9)
                    / model.spread
                )
                voices += lengths > 0
        found = self._index.slots(np.array(docs))
        self.closeness[found] = total / _spread(1, np.maximum(voices, 1))
        self.known[found] = voices > 0


def _spread(each: float, models: Any) -> Any:
    """Of the sum of several models' errors, which are partly shared."""
    return each * models**0.8


def timeliness(index: Index, query: Query, slots: Slots) -> Floats:
    """1 inside the period asked about. It fades over the next days: people tell of things afterwards."""
    if query.period is None:
        return np.zeros(len(slots), np.float32)
    said, (first, last) = index["said"][slots], query.period
    fading: Floats = np.exp(
        -np.maximum((first - said) / clock.DAY, (said - last) / (5 * clock.DAY)).clip(0, 50)
    )
    return fading


def gather(index: Index, query: Query, visible: Mask, words: Words, meaning: Meaning, slots: Slots) -> Signs:
    """A value of each sign for each of `slots`. A share is of the query's words, weighted by rarity.

    share, matched   what the memory has of the query: as a share, and as an amount
    explained        what the query has of the memory
    asked            the share in the question that the memory answers; `covered`, in either
    nearby, around   the share that the turns within two, and five, places add to it
    closeness        in meaning; `thread`, how its conversation's closest compares with the closest of all
    name_closeness   closeness when the query names a speaker, which draws any short line with that name
    speaker, timely  the query names who said it, and when
    advises          the query asks for advice, and the memory is a fact about the speaker
    crowd            how many memories had the chance to match by accident
    """

    def share(marks: NDArray[np.uint64]) -> Floats:
        return words.sum(marks, words.worths) / words.total

    def has(trait: Trait) -> Floats:
        return np.where(index["traits"][slots] & trait.value, 1.0, 0.0)

    rings, before, after = [], slots, slots
    for _ in range(_REACH):
        before, after = index["before"][before], index["after"][after]
        rings += [before * visible[before], after * visible[after]]
    around, speaker, turn = np.array(rings), index["speaker"], index["turn"]
    # Lines that one person sends in a row are often about different things, and a fact stands alone.
    in_dialogue = ((speaker[around] != speaker[slots]) & (around > 0)).any(axis=0)
    in_dialogue &= ~index["fact"][slots]
    theirs = words.own[around * (in_dialogue | (turn[around] == turn[slots]))]
    own, closeness = words.own[slots], meaning.closeness[slots] * meaning.known[slots]
    named = [code for name, code in index.speakers.items() if query.names(name)]
    threads, thread_of = np.unique(index["thread"][slots], return_inverse=True)
    closest = np.zeros(len(threads))
    np.maximum.at(closest, thread_of, closeness)
    return {
        "share": share(own),
        "matched": np.log1p(words.sum(own, words.worths)),
        "covered": share(own | words.asked[slots]),
        "explained": np.minimum(words.sum(own, words.weights) / np.maximum(index["size"][slots], 1), 1),
        "asked": share(words.asked[slots]),
        "nearby": share(np.bitwise_or.reduce(theirs[:4]) & ~own),
        "around": share(np.bitwise_or.reduce(theirs) & ~own),
        "closeness": closeness,
        "thread": (closest[thread_of] - closest.max(initial=0)) * in_dialogue,
        "name_closeness": closeness * bool(named),
        "speaker": np.isin(speaker[slots], named) * 1.0,
        "timely": timeliness(index, query, slots),
        "says_when": has(Trait.SAYS_WHEN) * query.asks_when,
        "of_speaker": has(Trait.OF_SPEAKER),
        "advises": has(Trait.OF_SPEAKER) * index["fact"][slots] * query.asks_advice,
        "names": has(Trait.NAMES_SOMETHING),
        "crowd": np.full(len(slots), np.log(np.count_nonzero(visible) + 1)),
        "embedded": meaning.known[slots] * 1.0,
        "one": np.ones(len(slots)),
    }
