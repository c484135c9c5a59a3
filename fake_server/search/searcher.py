"""Keyword search."""

from fake_server.store import memories
from fake_server.store.database import Database
from fake_server.store.filters import Filter
from fake_server.store.memories import Json
from fake_server.text.terms import index_terms


class Searcher:
    def __init__(self, database: Database) -> None:
        self._database = database

    def search(self, query: str, wanted: Filter, top_k: int, threshold: float, rerank: bool) -> list[Json]:
        terms = set(index_terms(query)[:200])
        sql = f"SELECT * FROM memories WHERE scope IN ({wanted.scope_query}) AND {wanted.rows.sql}"
        params = (*wanted.scopes.params, *wanted.rows.params)
        if threshold > 0:
            sql += " AND doc IN (SELECT rowid FROM words WHERE words MATCH ?)"
            params += (" OR ".join(f'"{term}"' for term in terms) or '""',)
        with self._database.read() as db:
            rows = db.execute(sql, params).fetchall()
        scored = [((len(terms & set(row["terms"].split())) / (len(terms) or 1)) ** 0.5, row) for row in rows]
        scored.sort(key=lambda pair: (pair[0], pair[1]["doc"]), reverse=True)
        return [memories.to_json(row, score) for score, row in scored[:top_k] if score >= threshold]
