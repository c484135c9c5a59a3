"""The running server: its store, its searcher, and the work it does between requests."""

import logging
import sqlite3
import threading
from pathlib import Path

from fake_server import clock
from fake_server.extract.extractor import extract
from fake_server.search.searcher import Searcher
from fake_server.store import messages
from fake_server.store.database import Database
from fake_server.store.memories import Json
from fake_server.store.scopes import Owner

log = logging.getLogger("fake_server")

BATCH_SIZE = 10
BATCH_DEADLINE_S = 30
POLL_S = 2


class Service:
    def __init__(self, folder: Path, model: str) -> None:
        self.database = Database(folder)
        self.searcher = Searcher(self.database)
        self.model = model
        self._closing = threading.Event()
        self._scheduler = threading.Thread(target=self._schedule, name="memory-extraction", daemon=True)
        self._scheduler.start()

    def close(self) -> None:
        self._closing.set()
        self._scheduler.join()
        self.database.close()

    def flush(self, owner: Owner) -> Json:
        batches = count = 0
        while not self._closing.is_set():
            with self.database.write() as db:
                batch = messages.pending(db, owner, BATCH_SIZE)
                if not batch:
                    break
                extract(db, batch, {})
                messages.mark_processed(db, owner, batch[-1]["seq"])
            batches, count = batches + 1, count + len(batch)
        with self.database.read() as db:
            return {
                "batches": batches,
                "extracted_count": count,
                "last_processed_seq": messages.cursor(db, owner),
            }

    def stats(self, user_id: str, check: bool) -> Json:
        with self.database.read() as db:
            scopes = db.execute(
                "SELECT nullif(agent_id, '') AS agent_id, facts, episodes FROM scopes"
                " WHERE user_id = ? AND facts + episodes ORDER BY 1",
                (user_id,),
            )
            days = db.execute(
                "SELECT day, tokens, bytes FROM encoding WHERE user_id = ? ORDER BY day", (user_id,)
            )
            stats: Json = {
                "scopes": [dict(row) for row in scopes],
                "pending_messages": sum(t["count"] for t in messages.backlog(db) if t["user_id"] == user_id),
                "search": {"mode": "words", "model": self.model, "detail": "no model", "unembedded": 0},
                "encoding": {"days": [dict(row) for row in days]},
            }
            if check:
                stats["integrity"] = db.execute("PRAGMA integrity_check(1)").fetchone()[0]
        return stats

    def _schedule(self) -> None:
        while not self._closing.wait(POLL_S):
            try:
                with self.database.read() as db:
                    threads = messages.backlog(db)
                for *ids, count, oldest in threads:
                    if count >= BATCH_SIZE or clock.now() - oldest >= BATCH_DEADLINE_S * clock.SECOND:
                        self.flush(Owner(*ids))
            except sqlite3.Error as error:
                log.warning("Extraction failed and will be tried again: %s", error)
