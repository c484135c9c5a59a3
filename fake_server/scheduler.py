"""The work that the server does between requests."""

import logging
import sqlite3
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import TYPE_CHECKING

from fake_server import clock
from fake_server.priority import Urgency
from fake_server.store import queues, retention, upkeep, words

if TYPE_CHECKING:
    from fake_server.service import Service

log = logging.getLogger("fake_server")

# Messages are extracted once this many wait, or the oldest has waited this long.
BATCH_SIZE = 10
BATCH_DEADLINE_S = 30
POLL_S = 2
_FIRST_PAUSE_S = 0.3  # A one-off command is gone by then, and so pays for none of this.
_BUSY_PAUSE_S = 0.002  # Other processes only retry for SQLite's lock, so they need a gap.


class BackgroundWork(threading.Thread):
    def __init__(self, service: "Service") -> None:
        super().__init__(name="memory-scheduler", daemon=True)
        self._service = service
        self._database = service.database

    def run(self) -> None:
        pause = _FIRST_PAUSE_S
        while not self._service.closing.wait(pause):
            pause = _BUSY_PAUSE_S if self._round() else POLL_S

    def _round(self) -> bool:
        """A short step of each job. True if one has more to do."""
        has_more = False
        for job in (
            self._warm_search,
            self._release_texts,
            self._extract,
            self._sort_and_compare,
            self._merge,
        ):
            with self._surviving(job.__name__):
                if not self._service.closing.is_set() and job():
                    has_more = True
        return has_more

    def _warm_search(self) -> bool:
        return self._service.searcher.warm()

    def _release_texts(self) -> bool:
        with self._database.read() as db:
            is_due = bool(retention.overdue(db))
        if is_due:
            with self._database.write() as db:
                retention.release_overdue(db)
        return False

    def _extract(self) -> bool:
        with self._database.read() as db:
            can_read_again = self._service.embedder.encoder is not None and retention.any_awaits_model(db)
        if can_read_again:
            with self._database.write() as db:
                retention.queue_for_model(db)
        overdue = clock.now() - BATCH_DEADLINE_S * clock.SECOND
        for backlog in self._service.backlogs():
            with self._surviving("_extract"):
                if can_read_again:  # Those conversations have long been resting.
                    self._service.flush(backlog.owner)
                elif backlog.size >= BATCH_SIZE or backlog.oldest <= overdue:
                    self._service.extract([backlog])
        return False

    def _sort_and_compare(self) -> bool:
        with self._database.read() as db:
            has_work = queues.has_work(db)
        if not has_work:
            return False
        # Sorting comes first: until then, pasted text passes for the user's word.
        pipeline = self._service.pipeline
        give_way = partial(self._service.priority.give_way, Urgency.REQUEST)
        return pipeline.resorting.sort_next(give_way) or pipeline.outdating.compare_next(give_way)

    def _merge(self) -> bool:
        """Finish dropping deleted entries from the word index, which a scrub has begun."""
        with self._database.read() as db:
            if not words.is_merging(db):
                return False
        with self._database.write(durable=False) as db:
            words.go_on_merging(db)
            has_more = words.is_merging(db)
        if not has_more:
            self._database.empty_log()
        return has_more

    @contextmanager
    def _surviving(self, job: str) -> Iterator[None]:
        try:
            yield
        except Exception as error:  # One job's failure must not end the others.
            is_healed = isinstance(error, sqlite3.Error) and upkeep.heal(self._database, error)
            if not is_healed and not self._service.closing.is_set():
                log.warning("The job %s failed and will be tried again: %r", job.strip("_"), error)
