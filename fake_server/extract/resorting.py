"""Sorts the memories of an earlier release anew, each by the message that it came from.

Only a memory's kind, speaker, strength and expiry change. One with no source stays as it is.
"""

import logging
import sqlite3
from collections.abc import Callable

from fake_server.extract.exchange import ASSISTANT, USER, Verdict
from fake_server.extract.models import Models
from fake_server.extract.storing import filing
from fake_server.extract.verdicts import judge_memory
from fake_server.judge.judge import Judge
from fake_server.store import exchanges, memories, queues, rivals, sources
from fake_server.store.database import Database

log = logging.getLogger("fake_server")

_BATCH = 10


class Resorting:
    def __init__(self, database: Database, models: Models) -> None:
        self._database = database
        self._models = models
        self._has_users_own = True

    def sort_next(self, give_way: Callable[[], None]) -> bool:
        """Sort a batch. False if there is none to sort now."""
        with self._database.read() as db:
            if not queues.any_unsorted(db):
                return False
        if self._models.is_on_its_way():
            return False
        understanding = self._models.understanding()
        rows = self._next_batch(has_model=not understanding.lacks_model)
        if not rows:
            return False
        verdicts = []
        for row in rows:
            give_way()
            verdicts.append(self._judge(row, understanding.judge))
        with self._database.write(durable=False) as db:
            for row, verdict in zip(rows, verdicts, strict=True):
                _file(db, row, verdict, awaits_model=understanding.lacks_model)
        return True

    def _next_batch(self, *, has_model: bool) -> list[sqlite3.Row]:
        """The user's own words come first, since the briefing waits for them."""
        with self._database.read() as db:
            if self._has_users_own:
                if rows := queues.next_unsorted(db, _BATCH, has_model=has_model, users_own=True):
                    return rows
                self._has_users_own = False
            return queues.next_unsorted(db, _BATCH, has_model=has_model, users_own=False)

    def _judge(self, row: sqlite3.Row, judge: Judge) -> Verdict | None:
        # The turn of a quoted conversation was known for one by messages that are no longer kept.
        if row["speaker"] not in (USER, ASSISTANT) or not row["turn"]:
            return None
        with self._database.read() as db:
            exchange = exchanges.gather(db, sources.of(db, row["id"]))
        try:
            return judge_memory(row["text"], row["speaker"], exchange.as_read() if exchange else None, judge)
        except Exception as error:  # One memory must not hold up the rest.
            log.warning("Memory %s could not be sorted, and stays as it is: %s", row["id"], type(error))
            return None


def _file(db: sqlite3.Connection, row: sqlite3.Row, verdict: Verdict | None, *, awaits_model: bool) -> None:
    if not queues.remove_unsorted(db, row["doc"]):
        return  # The user, or another process, has dealt with it meanwhile.
    if verdict:
        current = memories.get(db, row["id"])
        memories.set_metadata(db, current, memories.metadata_of(current) | filing(verdict))
    rivals.enrol(db, memories.get(db, row["id"]))
    if verdict and awaits_model:
        queues.sort_again_with_model(db, row["doc"])
