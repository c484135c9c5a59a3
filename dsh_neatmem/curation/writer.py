"""The ledger's half of a change to memories: one transaction that records all that is meant to happen."""

import sqlite3
from dataclasses import dataclass, field, replace
from typing import Any

from ..context import Context
from ..errors import InputError
from ..ledger import leaving
from ..ledger.conflicts import ConflictRow, ConflictRows
from ..ledger.memories import MemoryRows
from ..ledger.tombstones import TombstoneRow
from ..ledger.undo import Aftermath, ChangeSet
from ..model.memories import Record
from ..text.similar import digest
from .entries import Entry, ensure_row, with_event


def aftermath_of(record: Record) -> Aftermath:
    return Aftermath(record.state, record.owner or "", digest(record.text), record.pinned)


def changed_elsewhere(entry: Entry) -> InputError:
    return InputError(f"Memory {entry.id[:8]} has just been changed elsewhere. Look again.")


@dataclass
class SyncWriter:
    """Writes to the ledger, and notes what it changes so that the change can be undone."""

    context: Context
    db: sqlite3.Connection
    changes: ChangeSet | None = None  # None for a change that cannot be undone
    arriving: list[str] = field(default_factory=list)
    # These two are known after the block.
    named: dict[str, str] = field(default_factory=dict)  # the ids that new memories got
    token: int | None = None  # undoes the action

    @property
    def memories(self) -> MemoryRows:
        return MemoryRows(self.context.user_ledger)

    @property
    def conflicts(self) -> ConflictRows:
        return ConflictRows(self.context.user_ledger)

    def put(self, record: Record) -> None:
        """Add a memory, with the conflicts that it names. An active one goes on to the server."""
        self._keep(record)
        self.note(None, record)
        if record.conflict_with == record.id:
            self.add_conflict(ConflictRow(record.id, record.id, "replacement"))
        elif record.conflict_with:
            self.add_conflict(ConflictRow(record.id, record.conflict_with, "contradiction"))
        if record.outdated_by and record.outdated_by != record.id:
            self.add_conflict(ConflictRow(record.outdated_by, record.id, "outdated"))

    def move(self, entry: Entry, event: str, **changes: Any) -> None:
        """Give a `loaded` entry another state or owner, and write `event` in its history."""
        self.replace(entry, with_event(replace(entry.record, **changes), event))

    def replace(self, entry: Entry, record: Record) -> None:
        """Put `record` in the place of a `loaded` entry. Its conflicts stay."""
        self._require_unmoved(entry)
        self._keep(record)
        self.conflicts.set_unsent(self.db, entry.id)
        self._remove_from_server(entry)
        self.note(entry.record, record)

    def discard(self, entry: Entry) -> None:
        """Keep nothing of a memory but its id."""
        ensure_row(self.db, self.context, entry)
        self.memories.erase(self.db, entry.id)
        self.conflicts.delete_all_of(self.db, entry.id)
        self._remove_from_server(entry)

    def pin(self, entry: Entry, pinned: bool) -> None:
        """For an entry that this transaction does not move."""
        record = replace(entry.record, pinned=pinned)
        ensure_row(self.db, self.context, entry)
        self.memories.set_pinned(self.db, entry.id, pinned)
        if entry.memory:
            self.memories.set_written(self.db, record, digest(record.text))
        self.note(entry.record, record)

    def add_tombstone(self, text: str, entry: Entry, ban: str | None = None) -> None:
        added = self.context.tombstones.add(self.db, TombstoneRow.of_text(text, entry.owner, entry.id, ban))
        if self.changes:
            self.changes.tombstones_added.append(added)

    def release_tombstones(self, tombstones: list[TombstoneRow]) -> None:
        self.context.tombstones.release(self.db, tombstones)
        if self.changes:
            self.changes.tombstones_released += tombstones

    def add_conflict(self, row: ConflictRow) -> None:
        self.conflicts.put(self.db, row)
        if self.changes:
            self.changes.conflicts_added.append(row)

    def close_conflict(self, row: ConflictRow) -> None:
        self.conflicts.delete(self.db, row)
        if self.changes:
            self.changes.conflicts_closed.append(row)

    def note(self, before: Record | None, after: Record) -> None:
        """Note a change for `undo`. A new memory has no `before`."""
        if self.changes is None:
            return
        if before and after.id not in self.changes.after:
            self.changes.before[after.id] = before
        self.changes.after[after.id] = aftermath_of(after)

    def _keep(self, record: Record) -> None:
        self.memories.put(self.db, record)
        if record.state == "active":
            self.arriving.append(record.id)

    def _require_unmoved(self, entry: Entry) -> None:
        row = self.memories.get(entry.id)
        if row is None:
            return
        if row.state != entry.record.state:
            raise changed_elsewhere(entry)
        known_as = entry.row.server_id if entry.row else entry.id
        if row.server_id != known_as:
            raise changed_elsewhere(entry)

    def _remove_from_server(self, entry: Entry) -> None:
        if entry.memory:
            copy = leaving.LeavingCopy(entry.memory.id, digest(entry.memory.text))
            leaving.add(self.db, self.context.user_ledger, copy)
