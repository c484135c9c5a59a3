"""One search: narrow all memories to a few candidates cheaply, then weigh those with care."""

import json
import sqlite3
import threading
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from fake_server.judge.judge import judge_prompt
from fake_server.search import candidates, ranking
from fake_server.search.arrays import Floats, Mask, Slots
from fake_server.search.hits import Hit, in_order, with_newer_first, with_recurrences, with_successors
from fake_server.search.index import Index, Kind, integers
from fake_server.search.meaning_match import MeaningMatch
from fake_server.search.query import Query, read_query
from fake_server.search.signs import Signs, gather
from fake_server.search.word_match import WordMatch
from fake_server.store import memories
from fake_server.store.database import Database
from fake_server.store.filters import Filter
from fake_server.store.memories import Json

if TYPE_CHECKING:
    from fake_server.embed.encoder import Encoder

# Set by hand, for speed.
_CANDIDATES = 80
_RERANKED = 20
_SPARE_ROWS = 3  # a newer fact just below the cut may yet lead
_ENOUGH_PASSED = 0.75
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
        """The best hits first, each with its own score."""
        query = read_query(text)
        if query.is_follow_up and threshold > 0:
            return []
        with self._database.read() as db:
            docs, signs = self.examine(db, query, wanted, top_k)
            if not len(docs):
                return []
            odds = ranking.FITTED.odds(signs, query)
            count = max(top_k + _SPARE_ROWS, _RERANKED) if rerank else top_k + _SPARE_ROWS
            leading = np.lexsort((-docs, -odds))[:count]
            hits = with_recurrences(_read_hits(db, docs[leading], odds[leading]), query)
            if not hits or hits[0].score < threshold:
                return []
            if rerank and self.encoder:
                from fake_server.search.rerank import reranked

                hits = reranked(self.encoder, query.text, hits[:_RERANKED]) + hits[_RERANKED:]
            hits = with_newer_first(in_order(hits), query)
            hits = with_successors(hits, partial(_find, db, wanted))
        return [memories.to_json(hit.row, hit.score) for hit in hits[:top_k] if hit.score >= threshold]

    def examine(
        self, db: sqlite3.Connection, query: Query, wanted: Filter, top_k: int
    ) -> tuple[Slots, Signs]:
        """The candidates' docs and their signs. `db` must not have read yet: the index may be ahead of it."""
        encoder, index = self.encoder, self._index
        embedding = encoder.start_embedding(query.text) if encoder and query.has_meaning else None
        with self._lock:
            for _ in index.catch_up(db):
                pass
            visible = self._visible(db, wanted)
            words = WordMatch(db, index, query, visible)
            vector = embedding() if embedding and encoder is self.encoder else None
            meaning = MeaningMatch(index, encoder, vector)

            def choose(allowed: Mask) -> Slots:
                return candidates.choose(index, query, allowed, words, meaning, max(_CANDIDATES, 2 * top_k))

            slots = self._filtered(db, wanted, visible, choose)
            meaning.refine(db, slots)
            wants = judge_prompt(query.text, encoder, vector)
            return index["doc"][slots], gather(index, query, wants, visible, words, meaning, slots)

    def _visible(self, db: sqlite3.Connection, wanted: Filter) -> Mask:
        """The memories of the filter's scopes. Chatter is among them only if the filter names a kind."""
        scopes = db.execute("SELECT coalesce(max(scope), 0) + 1 FROM scopes").fetchone()[0]
        admitted = np.zeros(scopes, np.bool_)
        admitted[integers(db, f"SELECT scope AS n FROM ({wanted.scope_query})", wanted.scopes.params)] = True
        visible: Mask = admitted[self._index["scope"]]
        if "kind" not in wanted.rows.fields:
            visible &= self._index["kind"] != Kind.CHATTER
        return visible

    def _filtered(
        self, db: sqlite3.Connection, wanted: Filter, visible: Mask, choose: Callable[[Mask], Slots]
    ) -> Slots:
        """The candidates that pass the rest of the filter."""
        slots = choose(visible)
        if not wanted.rows.fields:
            return slots
        # Most such filters turn few memories away, so the candidates are tried before all rows are.
        passed = self._passing(db, wanted, _AMONG, (json.dumps(self._index["doc"][slots].tolist()),))
        if len(passed) >= _ENOUGH_PASSED * len(slots):
            return passed
        allowed = np.zeros_like(visible)
        allowed[self._passing(db, wanted, f"scope IN ({wanted.scope_query})", wanted.scopes.params)] = True
        return choose(allowed & visible)

    def _passing(
        self, db: sqlite3.Connection, wanted: Filter, among: str, params: tuple[object, ...]
    ) -> Slots:
        query = f"SELECT doc AS n FROM memories WHERE {among} AND {wanted.rows.sql}"
        return self._index.slots(integers(db, query, (*params, *wanted.rows.params)))


def _read_hits(db: sqlite3.Connection, docs: Slots, odds: Floats) -> list[Hit]:
    odds_of = dict(zip(docs.tolist(), odds.tolist(), strict=True))
    rows = db.execute(f"SELECT * FROM memories WHERE {_AMONG}", (json.dumps(list(odds_of)),))
    return in_order([Hit(row, odds_of[row["doc"]]) for row in rows])


def _find(db: sqlite3.Connection, wanted: Filter, memory_id: str) -> sqlite3.Row | None:
    row: sqlite3.Row | None = db.execute(
        f"SELECT * FROM memories WHERE id = ? AND +scope IN ({wanted.scope_query}) AND {wanted.rows.sql}",
        (memory_id, *wanted.scopes.params, *wanted.rows.params),
    ).fetchone()
    return row
