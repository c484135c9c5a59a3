"""The running server: its store, its searcher, and the work it does between requests."""

import logging
import sqlite3
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from fake_server import clock
from fake_server.embed.embedder import Embedder
from fake_server.priority import Priority
from fake_server.store import messages
from fake_server.store.database import Database
from fake_server.store.memories import Json
from fake_server.store.scopes import Owner

if TYPE_CHECKING:
    from fake_server.search.searcher import Searcher

log = logging.getLogger("fake_server")

BATCH_SIZE = 10
BATCH_DEADLINE_S = 30
POLL_S = 2


class Service:
    def __init__(self, folder: Path, model: str) -> None:
        self.database = Database(folder)
        self._closing = threading.Event()
        self.priority = Priority()
        self._searcher: Searcher | None = None
        self._creating = threading.Lock()
        self.embedder = Embedder(
            self.database, model.strip(", "), self.priority, lambda *loaded: self.searcher.use(*loaded)
        )
        self._scheduler = threading.Thread(target=self._schedule, name="memory-extraction", daemon=True)
        self._scheduler.start()

    def close(self) -> None:
        self._closing.set()
        self.embedder.close()
        self._scheduler.join()
        self.database.close()

    @property
    def searcher(self) -> "Searcher":
        with self._creating:
            if self._searcher is None:
                from fake_server.search.searcher import Searcher

                self._searcher = Searcher(self.database)
            return self._searcher

    def let_others_write(self) -> None:
        """Call between the transactions of a long job: nobody queues for SQLite's lock, they only retry."""
        self._closing.wait(0.002)

    def extract(self, db: sqlite3.Connection, batch: Sequence[sqlite3.Row], metadata: Json) -> list[Json]:
        from fake_server.extract.extractor import extract

        results: list[Json] = []
        for message in batch:
            self.priority.give_way()
            results += extract(db, message, metadata)
            db.execute("UPDATE messages SET pending = 0 WHERE seq = ?", (message["seq"],))
        return results

    def flush(self, owner: Owner) -> Json:
        batches = count = written = 0
        while not self._closing.is_set():
            with self.database.write() as db:
                batch = messages.pending(db, owner, BATCH_SIZE)
                if not batch:
                    break
                written += len(self.extract(db, batch, {}))
                messages.mark_processed(db, owner, batch[-1]["seq"])
            batches, count = batches + 1, count + len(batch)
            if len(batch) == BATCH_SIZE:
                self.let_others_write()
        self.embedder.await_new(written)
        with self.database.read() as db:
            return {
                "batches": batches,
                "extracted_count": count,
                "last_processed_seq": messages.cursor(db, owner),
            }

    def stats(self, user_id: str, check: bool) -> Json:
        integrity = {"integrity": self.database.check()} if check else {}
        with self.database.read() as db:
            scopes = db.execute(
                "SELECT nullif(agent_id, '') AS agent_id, facts, episodes FROM scopes"
                " WHERE user_id = ? AND facts + episodes ORDER BY 1",
                (user_id,),
            )
            days = db.execute(
                "SELECT day, tokens, bytes FROM encoding WHERE user_id = ? ORDER BY day", (user_id,)
            )
            return {
                "scopes": [dict(row) for row in scopes],
                "pending_messages": sum(t["count"] for t in messages.backlog(db) if t["user_id"] == user_id),
                "search": self.embedder.status(db),
                "encoding": {"days": [dict(row) for row in days]},
                **integrity,
            }

    def _schedule(self) -> None:
        # A one-off command is gone before the first round, and so pays for none of this.
        pause = 0.3
        while not self._closing.wait(pause):
            pause = POLL_S
            due: list[Owner] = []
            with self._surviving("Reading the store"):
                while not self._closing.is_set() and self.searcher.warm():
                    pass
                with self.database.read() as db:
                    overdue = clock.now() - BATCH_DEADLINE_S * clock.SECOND
                    due = [
                        Owner(*ids)
                        for *ids, n, oldest in messages.backlog(db)
                        if n >= BATCH_SIZE or oldest <= overdue
                    ]
            for owner in due:
                with self._surviving("Extraction"):
                    self.flush(owner)

    @contextmanager
    def _surviving(self, job: str) -> Iterator[None]:
        try:
            yield
        except Exception as error:  # One conversation's failure must not end extraction for all the others.
            if not (isinstance(error, sqlite3.Error) and self.database.heal(error)):
                log.warning("%s failed and will be tried again: %r", job, error)
