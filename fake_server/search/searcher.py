"""One search: narrow all memories to a few candidates cheaply, then weigh those with care."""

import json
import sqlite3
import threading
from typing import TYPE_CHECKING

import numpy as np

from fake_server.search import evidence, ranking
from fake_server.search.evidence import Floats, Mask, Meaning, Signs, Words, best
from fake_server.search.index import Index, Slots, integers
from fake_server.search.query import Query, read_query
from fake_server.store import memories
from fake_server.store.database import Database
from fake_server.store.filters import Filter
from fake_server.store.memories import Json

if TYPE_CHECKING:
    from fake_server.embed.encoder import Encoder

_CANDIDATES = 80
_FOLLOWED = 12
_RERANKED = 20
_AMONG = "doc IN (SELECT value FROM json_each(?))"


class Searcher:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._index = Index()
        self._lock = threading.Lock()
        self.encoder: Encoder | None = None

    def use(self, encoder: "Encoder", model: int) -> None:
        with self._lock:
            self._index.use_model(model, encoder.parts)
            self.encoder = encoder

    def warm(self) -> bool:
        """Read one more chunk of the store into the index. False when none was left."""
        with self._lock, self._database.read() as db:
            return next(self._index.catch_up(db), False) is None

    def search(self, text: str, wanted: Filter, top_k: int, threshold: float, rerank: bool) -> list[Json]:
        query = read_query(text)
        with self._database.read() as db:
            docs, signs = self.examine(db, query, wanted, top_k)
            if not len(docs):
                return []
            merits = ranking.merit(signs)
            order = np.lexsort((-docs, -merits))
            merits = merits[order]
            scores = ranking.scores({name: sign[order] for name, sign in signs.items()}, merits, query)
            count = min(top_k, int(np.count_nonzero(scores >= threshold)))
            if not count:
                return []
            read = docs[order[: max(count + 3, _RERANKED * rerank)]].tolist()
            found = {
                row["doc"]: row
                for row in db.execute(f"SELECT * FROM memories WHERE {_AMONG}", (json.dumps(read),))
            }
        rows = [found[doc] for doc in read]
        if rerank and self.encoder:
            from fake_server.search.rerank import second_opinion

            top = rows[:_RERANKED]
            revised = merits[: len(top)] + second_opinion(
                self.encoder, query.text, [row["text"] for row in top]
            )
            order = np.argsort(-revised, kind="stable")
            rows[: len(top)], merits[: len(top)] = [top[at] for at in order], revised[order]
        rows = ranking.newer_first(rows, merits, query)
        return [
            memories.to_json(row, round(score, 6))
            for row, score in zip(rows, scores[:count].tolist(), strict=False)
        ]

    def examine(
        self, db: sqlite3.Connection, query: Query, wanted: Filter, top_k: int
    ) -> tuple[Slots, Signs]:
        """The candidates' docs and their signs. `db` must not have read yet: the index may be ahead of it."""
        encoder = self.encoder
        vector = encoder.start_embedding(query.text)() if encoder and query.has_meaning else None
        with self._lock:
            for _ in self._index.catch_up(db):
                pass
            return self._weigh(db, query, vector if encoder is self.encoder else None, wanted, top_k)

    def _weigh(
        self, db: sqlite3.Connection, query: Query, vector: Floats | None, wanted: Filter, top_k: int
    ) -> tuple[Slots, Signs]:
        index, count = self._index, max(_CANDIDATES, 2 * top_k)
        admitted = np.zeros(
            db.execute("SELECT coalesce(max(scope), 0) + 1 FROM scopes").fetchone()[0], np.bool_
        )
        admitted[integers(db, f"SELECT scope AS n FROM ({wanted.scope_query})", wanted.scopes.params)] = True
        visible = admitted[index["scope"]]
        words, meaning = Words(db, index, query, visible), Meaning(index, self.encoder, vector)
        slots = self._candidates(query, visible, words, meaning, count)
        if wanted.rows.fields:
            # Most such filters turn few memories away, so the candidates are tried before all rows are.
            passed = self._passing(db, wanted, _AMONG, (json.dumps(index["doc"][slots].tolist()),))
            if len(passed) * 4 < len(slots) * 3:
                allowed = np.zeros_like(visible)
                allowed[
                    self._passing(db, wanted, f"scope IN ({wanted.scope_query})", wanted.scopes.params)
                ] = True
                passed = self._candidates(query, allowed, words, meaning, count)
            slots = passed
        meaning.refine(db, slots)
        return index["doc"][slots], evidence.gather(index, query, visible, words, meaning, slots)

    def _passing(
        self, db: sqlite3.Connection, wanted: Filter, among: str, params: tuple[object, ...]
    ) -> Slots:
        query = f"SELECT doc AS n FROM memories WHERE {among} AND {wanted.rows.sql}"
        return self._index.slots(integers(db, query, (*params, *wanted.rows.params)))

    def _candidates(self, query: Query, visible: Mask, words: Words, meaning: Meaning, count: int) -> Slots:
        """The most promising by words, by meaning and by both, and the turns around the very best."""
        index, everyone = self._index, np.flatnonzero(visible)
        if len(everyone) <= count:
            return everyone
        # Among equals the newer wins, and no two being equal keeps selection fast.
        by_words = words.rough / np.float32(words.total) + np.linspace(0, 0.01, index.count, dtype=np.float32)
        if query.period:
            by_words[everyone] += evidence.timeliness(index, query, everyone) / 2
        by_both = meaning.closeness + 4 * by_words
        chosen = best(by_both, everyone, count)
        near = best(by_both, chosen, _FOLLOWED)
        for _ in range(2):
            near = np.concatenate([near, index["before"][near], index["after"][near]])
        found: Slots = np.unique(np.concatenate([chosen, near, best(by_words, everyone, count // 3)]))
        return np.extract(visible[found], found)
