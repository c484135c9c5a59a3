"""How close each memory is to a query in meaning."""

import json
import sqlite3
from typing import TYPE_CHECKING

import numpy as np

from fake_server.search.arrays import Floats, Mask, Slots
from fake_server.search.index import Index

if TYPE_CHECKING:
    from fake_server.embed.encoder import Encoder

# The sum of n models' errors spreads by n to this power: 0.5 if they were independent, and 1 if they were
# the same. Set by hand between the two.
_SHARED_ERROR = 0.8
# Set by hand. A small store is read as if it had this many more memories, all unrelated to the query.
_PRIOR_MEMORIES = 10


class MeaningMatch:
    """`closeness` is in standard deviations of what chance gives, and 0 where nothing is known.

    It starts as an estimate for every slot. `refine` makes it exact for some, and marks those as `known`.
    It also gives those their `commonness`: how close each is to the others, on the same scale.
    """

    def __init__(self, index: Index, encoder: "Encoder | None", vector: Floats | None) -> None:
        self._index, self._encoder, self._vector = index, encoder, vector
        self.closeness = np.zeros(index.count, np.float32)
        self.commonness = np.zeros(index.count, np.float32)
        self.known = np.zeros(index.count, np.bool_)
        self.readers = 0  # how many models could read the query
        if encoder and vector is not None:
            estimates = list(index.rough_cosines(vector.astype(np.float32)))
            self.readers = len(estimates)
            for number, cosines in estimates:
                self.closeness += cosines / (encoder.models[number].spread * len(estimates) ** _SHARED_ERROR)

    def typical(self, visible: Mask) -> float:
        """The closeness of the average memory. A prompt about code is somewhat close to all talk of code."""
        return float(self.closeness.sum(where=visible) / (np.count_nonzero(visible) + _PRIOR_MEMORIES))

    def refine(self, db: sqlite3.Connection, slots: Slots) -> None:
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
        closeness = np.zeros(len(rows), np.float32)
        commonness = np.zeros(len(rows), np.float32)
        readers = np.zeros(len(rows), np.float32)
        for model, part in zip(self._encoder.models, self._encoder.parts, strict=True):
            if self._vector[part].any():
                lengths = np.sqrt(np.einsum("ij,ij->i", vectors[:, part], vectors[:, part]))
                units = vectors[:, part] / (lengths[:, None] + np.float32(1e-9))
                closeness += np.einsum("ij,j->i", units, self._vector[part]) / model.spread
                commonness += _mean_cosines_with_others(units) / model.spread
                readers[lengths > 0] += 1
        found = self._index.slots(np.array(docs))
        scale = np.maximum(readers, 1) ** _SHARED_ERROR
        self.closeness[found] = closeness / scale
        self.commonness[found] = commonness / scale
        self.known[found] = readers > 0


def _mean_cosines_with_others(units: Floats) -> Floats:
    with_others: Floats = np.einsum("ij,ij->i", units, units.sum(axis=0) - units)
    return with_others / (len(units) + _PRIOR_MEMORIES)
