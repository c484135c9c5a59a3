"""A memory as users know it: what the server holds, joined with what the ledger adds."""

import sqlite3
import time
import uuid
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any

from ..capture.deleted import without_deleted
from ..client import Memory
from ..context import Context
from ..ledger import leaving
from ..ledger.conflicts import ConflictRows
from ..ledger.memories import MemoryRow, MemoryRows
from ..model.memories import Record, Revision
from ..model.scopes import project_name, scope_of
from ..text.similar import digest
from .metadata import TICKET, record_of

# No one has seen such an id yet, so the memory takes the server's when it arrives.
UNNAMED = "new:"


@dataclass(frozen=True)
class Entry:
    """A memory, with the two things that it was put together from."""

    record: Record
    memory: Memory | None = None  # None while the ledger holds the text
    row: MemoryRow | None = None  # None for an active memory that the ledger has nothing to add to

    @property
    def id(self) -> str:
        return self.record.id

    @property
    def owner(self) -> str:
        return self.record.owner or ""

    @property
    def score(self) -> float | None:
        if self.memory is None or not self.memory.score:  # A listing gives every memory 0.
            return None
        return self.memory.score

    @property
    def has_kind(self) -> bool:
        """Whether anyone chose its kind. NeatMem's extraction knows no kinds, and leaves a plain fact."""
        record = self.record
        if record.kind != "fact" or record.strength is not None:
            return True
        # Nobody vouches for a file's or a model's text, however it is worded.
        return (record.source or "").startswith(("import", "distillation"))

    @property
    def was_written_here(self) -> bool:
        """We gave the server just this text, or the user pinned it."""
        if self.row is None or self.row.written is None:
            return False
        return self.row.written == digest(self.record.text)

    @property
    def is_news(self) -> bool:
        """The server has extracted this text, and we have not yet checked it against the deletions."""
        if self.memory is None or self.was_written_here:
            return False
        if self.row is None or self.row.seen is None:
            return True
        return self.memory.was_overwritten and self.row.seen != self.memory.changed_at.isoformat()

    @property
    def was_changed(self) -> bool:
        """Its text may have changed on the server. One that we wrote with an old date only looks so."""
        if self.memory is None or not self.memory.was_replaced:
            return False
        is_as_it_arrived = self.memory.metadata.get(TICKET) and self.was_written_here
        return not is_as_it_arrived or (self.row is not None and self.row.seen is not None)

    def as_json(self) -> dict[str, Any]:
        shown = asdict(self.record) | {"project": project_name(self.owner) or None}
        del shown["folder"]
        return shown | {"score": self.score}


def new_record(text: str, owner: str, source: str, *, at: float | None = None) -> Record:
    """An active memory, which takes its id from the server."""
    at = at or time.time()
    return Record(
        f"{UNNAMED}{uuid.uuid4()}",
        text,
        scope=scope_of(owner),
        owner=owner or None,
        created_at=at,
        updated_at=at,
        source=source,
    )


def named(record: Record) -> Record:
    """A new record with an id that lasts, for one that is referred to before the server has it."""
    return replace(record, id=record.id.removeprefix(UNNAMED))


def _with_conflicts(context: Context, entries: list[Entry]) -> list[Entry]:
    conflicts, ids = ConflictRows(context.user_ledger), [entry.id for entry in entries]
    rivals, successors = conflicts.rivals(ids), conflicts.successors(ids)
    for entry in entries:
        entry.record.conflict_with = rivals.get(entry.id)
        entry.record.outdated_by = successors.get(entry.id, entry.record.outdated_by)
    return entries


def from_rows(context: Context, rows: Sequence[MemoryRow]) -> list[Entry]:
    """The memories that the ledger holds whole."""
    entries = []
    for row in rows:
        if row.record:
            record = replace(
                row.record, id=row.id, pinned=row.pinned, recalled=row.recalled, outdated_by=None
            )
            entries.append(Entry(record, row=row))
    return _with_conflicts(context, entries)


def rows_of(context: Context, server_ids: Sequence[str]) -> dict[str, MemoryRow]:
    """By server id. A store that was put back to an older state has memories under their first ids again."""
    memory_rows = MemoryRows(context.user_ledger)
    rows = memory_rows.by_server_id(server_ids)
    return memory_rows.by_id([server_id for server_id in server_ids if server_id not in rows]) | rows


def describe(context: Context, memories: Sequence[Memory]) -> list[Entry]:
    """Leaves out the copies that the server should no longer have."""
    server_ids = [memory.id for memory in memories]
    server_ids += [memory.outdated_by for memory in memories if memory.outdated_by]
    rows = rows_of(context, server_ids)
    gone = leaving.among(context.user_ledger, server_ids)
    gone |= {server_id for server_id, row in rows.items() if row.state != "active"}
    ids = {server_id: row.id for server_id, row in rows.items()}
    entries = []
    for memory in memories:
        if memory.id in gone:
            continue
        record, row = record_of(memory, ids.get(memory.id, memory.id)), rows.get(memory.id)
        if row:
            record.pinned, record.recalled = row.pinned, row.recalled
        if memory.outdated_by and memory.outdated_by not in gone:
            record.outdated_by = ids.get(memory.outdated_by, memory.outdated_by)
        entries.append(Entry(record, memory, row))
    return _with_conflicts(context, entries)


def ensure_row(db: sqlite3.Connection, context: Context, entry: Entry) -> None:
    """Give an active memory its ledger row, before something is noted on it."""
    if entry.memory and not entry.row:
        MemoryRows(context.user_ledger).ensure(db, entry.id, entry.memory.id, entry.owner)


def is_tombstoned(context: Context, entry: Entry) -> bool:
    """The server has extracted again what the user deleted or rejected.

    All that is there is reconciled before a deletion, so no clock decides that a memory came after it.
    """
    memory = entry.memory
    if memory is None or not entry.is_news:
        return False
    said_at = memory.said_at.timestamp()
    stored_at = memory.changed_at if memory.was_overwritten else memory.created_at or memory.changed_at
    if context.tombstones.blocks(memory.text, entry.owner, said_at, stored_at.timestamp()):
        return True
    if memory.was_overwritten or not context.tombstones.between(entry.owner, said_at, stored_at.timestamp()):
        return False
    role = "assistant" if memory.speaker == "assistant" else "user"
    return not without_deleted(context.tombstones, role, memory.text, entry.owner, said_at)


def _unless_erased(context: Context, text: str | None, present: str) -> str | None:
    """NeatMem cannot take a text out of a history, so we leave it out."""
    if text is None or text == present:
        return text
    is_erased = any(tombstone.text is None for tombstone in context.tombstones.of_text(text))
    return None if is_erased else text


async def with_history(context: Context, entry: Entry) -> Entry:
    memory, record = entry.memory, entry.record
    if memory is None:
        return entry
    updates = []
    for change in await context.client.history(memory) if entry.was_changed else []:
        # A change of kind alone is an update to NeatMem.
        if change.event == "UPDATE" and change.old != change.new:
            at = change.updated_at or change.created_at or memory.changed_at
            old, new = (_unless_erased(context, text, record.text) for text in (change.old, change.new))
            updates.append(Revision(at.timestamp(), "UPDATE", old, new))
    if entry.row and entry.row.past:
        past = entry.row.past
    else:
        past = [Revision(record.created_at, "ADD", None, updates[0].old if updates else record.text)]
    return replace(entry, record=replace(record, history=[*past, *updates]))


def with_event(record: Record, event: str) -> Record:
    """The record with one more step in its history, taken now."""
    return replace(record, history=[*record.history, Revision(time.time(), event)])


def earlier_text(record: Record) -> str | None:
    """What the memory said before its last change."""
    return next((change.old for change in reversed(record.history) if change.event == "UPDATE"), None)


def every_text(record: Record) -> set[str]:
    """All that the memory has ever said."""
    return {record.text} | {change.old for change in record.history if change.old}


def history_without(history: Sequence[Revision], texts: set[str]) -> list[Revision]:
    def kept(text: str | None) -> str | None:
        return None if text in texts else text

    return [replace(change, old=kept(change.old), new=kept(change.new)) for change in history]
