"""What a search needs of every memory, in arrays that follow the store.

A memory has a slot in each array. Slot 0 is nobody's, and stands for "no neighbour".
"""

import sqlite3
from collections import OrderedDict
from collections.abc import Iterator
from enum import IntEnum
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fake_server.search.arrays import Slots

_CHUNK = 2000
_CACHED_POSTINGS = 1_000_000  # 8 MB
_POSTING_OVERHEAD = 50  # what an empty entry costs, in postings
_COLUMNS = {
    "doc": np.int64,
    "scope": np.intp,
    "said": np.int64,
    "size": np.float32,
    "turn": np.int64,
    "speaker": np.int32,
    "traits": np.uint8,
    "kind": np.uint8,
    "thread": np.int64,
    "before": np.int32,
    "after": np.int32,
}


class Kind(IntEnum):
    """A kind that another client made up counts as a fact."""

    FACT = 0
    RULE = 1
    EPISODE = 2
    CHATTER = 3


_KINDS = {kind.name.lower(): kind for kind in Kind}
# The columns that can change while a memory keeps its doc.
_REVISABLE = "said, size, traits, kind, coalesce(speaker, '') AS speaker"


def integers(db: sqlite3.Connection, query: str, params: tuple[Any, ...] = ()) -> NDArray[np.int64]:
    """The one column of `query`, named n. As one string it reaches Python far faster than as rows."""
    text = db.execute(f"SELECT group_concat(n) FROM ({query})", params).fetchone()[0]
    return np.fromstring(text or "", np.int64, sep=",")


def _sign_bits(vectors: NDArray[Any]) -> NDArray[np.uint64]:
    """A bit for each dimension. The share of bits in which two vectors differ estimates their angle."""
    packed = np.packbits(vectors > 0, axis=-1)
    padded = np.zeros((*packed.shape[:-1], -(-packed.shape[-1] // 8) * 8), np.uint8)
    padded[..., : packed.shape[-1]] = packed
    return padded.view(np.uint64)


def _grown(array: NDArray[Any], size: int) -> NDArray[Any]:
    """With room for `size` along the last axis."""
    if size <= array.shape[-1]:
        return array
    return np.pad(array, [(0, 0)] * (array.ndim - 1) + [(0, size * 3 // 2 - array.shape[-1])])


class Index:
    """The memories' properties, their terms' postings, and their vectors' sign bits. Not thread-safe."""

    def __init__(self) -> None:
        self.count = 1
        self.speakers: dict[str, int] = {"": 0}
        self._columns: dict[str, NDArray[Any]] = {name: np.zeros(1, kind) for name, kind in _COLUMNS.items()}
        self._thread_ends: dict[int, int] = {}
        self._last_removal: int | None = None
        self._last_revision = 0
        self._postings: OrderedDict[str, tuple[int, Slots]] = OrderedDict()
        self._postings_size = self._schema = 0
        self.use_model(0, [])

    def __getitem__(self, column: str) -> NDArray[Any]:
        return self._columns[column][: self.count]

    def use_model(self, model: int, parts: list[slice]) -> None:
        self.model, self._parts, self._last_vector = model, parts, 0
        self._signs = [np.zeros((-(-(part.stop - part.start) // 64), 1), np.uint64) for part in parts]
        self._embedded = np.zeros((len(parts), 1), np.bool_)

    def slots(self, docs: NDArray[np.int64]) -> Slots:
        """0 for a doc that the index does not hold."""
        slots = np.minimum(np.searchsorted(self["doc"], docs), self.count - 1)
        return np.where(self["doc"][slots] == docs, slots, 0)

    def catch_up(self, db: sqlite3.Connection) -> Iterator[None]:
        """Read what changed, pausing after each chunk. It may be abandoned at any pause."""
        if self._last_removal is None:
            self._last_removal = db.execute("SELECT coalesce(max(seq), 0) FROM removed").fetchone()[0]
            self._last_revision = db.execute("SELECT coalesce(max(seq), 0) FROM revised").fetchone()[0]
        schema = db.execute("PRAGMA schema_version").fetchone()[0]
        if schema != self._schema:  # Another process may have rebuilt a damaged word index.
            self._schema = schema
            self._forget_postings()
        while self._read_memories(db):
            yield
        while self._read_revisions(db):
            yield
        for seq, doc in db.execute("SELECT seq, doc FROM removed WHERE seq > ?", (self._last_removal,)):
            self["scope"][self.slots(np.array([doc]))] = 0
            self._last_removal = seq
        self._signs = [_grown(bits, self.count) for bits in self._signs]
        self._embedded = _grown(self._embedded, self.count)
        while self._parts and self._read_vectors(db):
            yield

    def _as_columns(self, rows: list[sqlite3.Row]) -> dict[str, tuple[Any, ...]]:
        read = dict(zip(rows[0].keys(), zip(*rows, strict=True), strict=True))
        read["speaker"] = tuple(
            self.speakers.setdefault(name, len(self.speakers)) for name in read["speaker"]
        )
        read["kind"] = tuple(_KINDS.get(name, Kind.FACT) for name in read["kind"])
        return read

    def _read_revisions(self, db: sqlite3.Connection) -> bool:
        rows = db.execute(
            f"SELECT seq, doc, {_REVISABLE} FROM revised JOIN memories USING (doc) WHERE seq > ?"
            " ORDER BY seq LIMIT ?",
            (self._last_revision, _CHUNK),
        ).fetchall()
        if not rows:
            return False
        read = self._as_columns(rows)
        self._last_revision = read.pop("seq")[-1]
        slots = self.slots(np.array(read.pop("doc")))
        for name, column in read.items():
            self[name][slots] = column
        self._forget_postings()  # its terms may have changed too
        return True

    def _read_memories(self, db: sqlite3.Connection) -> bool:
        rows = db.execute(
            f"SELECT doc, scope, turn, thread, {_REVISABLE} FROM memories WHERE doc > ? ORDER BY doc LIMIT ?",
            (int(self["doc"][-1]), _CHUNK),
        ).fetchall()
        if not rows:
            return False
        first, self.count = self.count, self.count + len(rows)
        self._columns = {name: _grown(column, self.count) for name, column in self._columns.items()}
        read = self._as_columns(rows)
        for name, column in read.items():
            self[name][first:] = column
        before, after = self["before"], self["after"]
        for slot, (turn, thread) in enumerate(zip(read["turn"], read["thread"], strict=True), first):
            if turn:
                if earlier := self._thread_ends.get(thread):
                    before[slot], after[earlier] = earlier, slot
                self._thread_ends[thread] = slot
        return True

    def _read_vectors(self, db: sqlite3.Connection) -> bool:
        rows = db.execute(
            "SELECT seq, doc, vector FROM vectors WHERE seq > ? AND +model = ? AND length(vector) = ?"
            " ORDER BY seq LIMIT ?",
            (self._last_vector, self.model, self._parts[-1].stop, _CHUNK),
        ).fetchall()
        if not rows:
            return False
        seqs, docs, blobs = zip(*rows, strict=True)
        slots, vectors = (
            self.slots(np.array(docs)),
            np.frombuffer(b"".join(blobs), np.int8).reshape(len(rows), -1),
        )
        for number, part in enumerate(self._parts):
            self._signs[number][:, slots] = _sign_bits(vectors[:, part]).T
            self._embedded[number, slots] = vectors[:, part].any(axis=1)
        self._last_vector = seqs[-1]
        return True

    def _forget_postings(self) -> None:
        self._postings.clear()
        self._postings_size = 0

    def postings(self, db: sqlite3.Connection, token: str) -> Slots:
        """The slots that the word index has under `token`, deleted ones included."""
        last_doc = int(self["doc"][-1])
        if token not in self._postings:
            self._postings[token] = 0, np.zeros(0, np.intp)
            self._postings_size += _POSTING_OVERHEAD
        read_up_to, slots = self._postings[token]
        if read_up_to < last_doc:
            query = "SELECT rowid AS n FROM words WHERE words MATCH ? AND rowid > ?"
            added = self.slots(integers(db, query, (f'"{token}"', read_up_to)))
            slots = np.concatenate([slots, added])
            self._postings[token] = last_doc, slots
            self._postings_size += len(added)
        self._postings.move_to_end(token)
        while self._postings_size > _CACHED_POSTINGS:
            _, (_, dropped) = self._postings.popitem(last=False)
            self._postings_size -= len(dropped) + _POSTING_OVERHEAD
        return slots

    def rough_cosines(self, vector: NDArray[np.float32]) -> Iterator[tuple[int, NDArray[np.float32]]]:
        """For each model that read the query: its number, and an estimate for every slot."""
        for number, part in enumerate(self._parts):
            if vector[part].any():
                differing = np.zeros(self.count, np.uint16)
                for row, word in zip(self._signs[number], _sign_bits(vector[part]), strict=True):
                    differing += np.bitwise_count(row[: self.count] ^ word)
                angle = differing.astype(np.float32) * np.float32(np.pi / (part.stop - part.start))
                yield number, (np.float32(np.pi / 2) - angle) * self._embedded[number, : self.count]
