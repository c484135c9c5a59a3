"""Links each memory to the later one that outdates it. No text is ever overwritten."""

import logging
import sqlite3
from collections.abc import Callable, Iterable, Iterator

from dsh_neatmem.text.contradiction import Closeness, outdates
from fake_server.extract.exchange import ASSISTANT, USER
from fake_server.extract.models import Models
from fake_server.store import links, memories, queues, rivals
from fake_server.store.database import Database

log = logging.getLogger("fake_server")

_BATCH = 25


class Outdating:
    """Works through the store's queue of uncompared memories. Several processes may do so at once."""

    def __init__(self, database: Database, models: Models) -> None:
        self._database = database
        self._models = models

    def compare_next(self, give_way: Callable[[], None]) -> bool:
        """Compare a batch of the queue. False if it was empty."""
        with self._database.read() as db:
            docs = queues.next_uncompared(db, _BATCH)
        self.compare(docs, give_way)
        return bool(docs)

    def compare(self, docs: Iterable[int], give_way: Callable[[], None]) -> None:
        """Compare those of these memories that wait for it. The store is locked only to write the links."""
        compared = []
        clashes: list[tuple[sqlite3.Row, sqlite3.Row]] = []
        for doc in docs:
            give_way()
            with self._database.read() as db:
                row = queues.uncompared_memory(db, doc)
                if row is None:
                    continue
                candidates = [] if row["outdated_by"] else rivals.candidates(db, row)
            compared.append(doc)
            if not candidates:
                continue
            closeness = self._models.understanding().closeness
            try:
                clashes += _clashes(row, candidates, closeness)
            except Exception as error:  # One memory must not hold up the rest.
                log.warning("Memory %s could not be compared with others: %s", row["id"], type(error))
        if not compared:
            return
        with self._database.write(durable=False) as db:
            # The nearest successor first, so that links form a chain in the order of what was said.
            for earlier, later in sorted(clashes, key=lambda pair: _order(pair[1])):
                _link_if_unchanged(db, earlier, later)
            queues.remove_uncompared(db, compared)


def _order(row: sqlite3.Row) -> tuple[int, int]:
    return links.last_said(row), row["doc"]


def _clashes(
    row: sqlite3.Row, candidates: Iterable[sqlite3.Row], closeness: Closeness | None
) -> Iterator[tuple[sqlite3.Row, sqlite3.Row]]:
    """Each earlier memory with the later one that outdates it. `row` may be either, if it came late."""
    place = _order(row)
    for other in candidates:
        earlier, later = (other, row) if _order(other) < place else (row, other)
        if not _may_outdate(later, earlier):
            continue
        announced = bool(later["announces_change"])
        if outdates(later["text"], earlier["text"], announced=announced, closeness=closeness):
            yield earlier, later


def _may_outdate(later: sqlite3.Row, earlier: sqlite3.Row) -> bool:
    if later["turn"] == earlier["turn"] and later["said"] == earlier["said"]:  # They were said in one breath.
        return False
    if later["expires"] and not earlier["expires"]:  # What holds for a while is an exception, not a change.
        return False
    speakers = later["speaker"] or USER, earlier["speaker"] or USER
    if speakers == (ASSISTANT, USER):
        # The user's word stands, unless the assistant reports a change that it made in a task.
        is_outcome = bool(later["turn"] and later["announces_change"])
        return is_outcome and earlier["kind"] != "rule"
    return speakers == (USER, ASSISTANT) or speakers[0] == speakers[1]


def _link_if_unchanged(db: sqlite3.Connection, earlier: sqlite3.Row, later: sqlite3.Row) -> None:
    earlier_now, later_now = memories.find(db, earlier["id"]), memories.find(db, later["id"])
    if earlier_now is None or later_now is None or earlier_now["outdated_by"]:
        return
    is_edited = (earlier_now["doc"], later_now["doc"]) != (earlier["doc"], later["doc"])
    if not is_edited and not links.was_undone(db, earlier["id"], later["id"]):
        links.link(db, earlier_now, later["id"])
        _pass_on_the_rule(db, earlier_now, later["id"])


def _pass_on_the_rule(db: sqlite3.Connection, earlier: sqlite3.Row, later_id: str) -> None:
    """When the user changes a rule, as with "back to npm", the change is a rule too, however worded."""
    later = memories.get(db, later_id)
    is_users_change = later["speaker"] == USER and later["announces_change"]
    metadata = memories.metadata_of(later)
    if earlier["kind"] != "rule" or later["kind"] == "rule" or not is_users_change:
        return
    if not memories.has_chosen_kind(metadata):
        strength = memories.metadata_of(earlier).get("strength")
        memories.set_metadata(db, later, metadata | {"kind": "rule", "strength": strength})
