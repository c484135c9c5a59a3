"""The running server: its store, and the parts that search it and extract into it."""

import threading
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from fake_server import clock
from fake_server.embed.embedder import Embedder
from fake_server.priority import Priority
from fake_server.scheduler import BackgroundWork
from fake_server.store import counts, messages, retention, upkeep
from fake_server.store.database import Database
from fake_server.store.memories import Json
from fake_server.store.messages import Backlog
from fake_server.store.scopes import Owner, find_thread

if TYPE_CHECKING:
    from fake_server.extract.pipeline import Pipeline
    from fake_server.search.searcher import Searcher

# After this, messages no longer wait for a download. They are read without the model, and again with it.
DOWNLOAD_PATIENCE_S = 300


class Service:
    """Its parts are made on first use, so that a quick command does not pay for their imports."""

    def __init__(self, folder: Path, model: str) -> None:
        self.database = Database(folder)
        self.closing = threading.Event()
        self.priority = Priority()
        self._model = model.strip(", ")
        self._searcher: Searcher | None = None
        self._creating = threading.Lock()
        self.embedder = Embedder(
            self.database, self._model, self.priority, lambda *loaded: self.searcher.use(*loaded)
        )
        self._scheduler = BackgroundWork(self)
        self._scheduler.start()

    def close(self) -> None:
        self.closing.set()
        self.database.stop_waiting()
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

    @cached_property
    def pipeline(self) -> "Pipeline":
        from fake_server.extract.pipeline import Pipeline

        return Pipeline(self.database, self.embedder, self.priority, has_model=bool(self._model))

    def let_others_write(self) -> None:
        """Call between the transactions of a long job: nobody queues for SQLite's lock, they only retry."""
        self.closing.wait(0.002)

    def backlogs(self) -> list[Backlog]:
        with self.database.read() as db:
            return messages.backlogs(db)

    def extract(self, backlogs: list[Backlog]) -> Json:
        """Extract these threads' pending messages, unless they should wait for the model."""
        exchange_count = 0
        message_count = 0
        memory_count = 0
        for backlog in backlogs:
            if self._waits_for_model(backlog):
                continue
            while not self.closing.is_set():
                extracted, added = self.pipeline.extractor.extract_next(backlog.owner)
                if not extracted:
                    break
                exchange_count += 1
                message_count += extracted
                memory_count += added
        self.embedder.await_new(memory_count)
        return {"batches": exchange_count, "extracted_count": message_count}

    def flush(self, owner: Owner) -> Json:
        """Extract one thread. Clients ask for this when a conversation ends or rests."""
        extracted = self.extract([backlog for backlog in self.backlogs() if backlog.owner == owner])
        with self.database.write(durable=False) as db:
            thread = find_thread(db, owner)
            if thread and not any(messages.pending(db, owner)):
                retention.release_thread(db, thread["thread"], is_resting=True)
            return extracted | {"last_processed_seq": messages.cursor(db, owner)}

    def _waits_for_model(self, backlog: Backlog) -> bool:
        is_patient = clock.now() - backlog.oldest < DOWNLOAD_PATIENCE_S * clock.SECOND
        return self.pipeline.models.is_on_its_way() and is_patient

    def stats(self, user_id: str, check: bool) -> Json:
        findings: Json = {}
        if check:
            integrity = upkeep.check(self.database)
            findings = {"integrity": integrity, "locked": integrity == upkeep.LOCKED}
        with self.database.read() as db:
            return counts.of_user(db, user_id) | {"search": self.embedder.status(db)} | findings
