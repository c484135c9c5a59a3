"""Moves between the server and the ledger, safe against a crash at any point.

One transaction records the whole intent: a memory bound for the server is `arriving`, with its text,
and a server copy to delete is in `leaving`. `settle` then makes the server agree, and can be run again.
"""

import json
import sqlite3
import time
import uuid
from collections import Counter
from collections.abc import AsyncIterator, Sequence
from contextlib import AbstractAsyncContextManager, asynccontextmanager, suppress
from dataclasses import asdict, dataclass, field, replace

from ..capture.flush import make_room, note_writes
from ..context import Context
from ..errors import InputError, NeatMemError, NotFound, ServerFault, Unreachable
from ..ledger import notes
from ..model.memories import Record, Revision
from ..text.similar import digest
from .catalog import Progress, quietly
from .entries import TICKET, Entry, as_note, describe, dump_record, from_row, with_history

# No one has seen such an id yet, so the memory takes the server's when it arrives.
_UNNAMED = "new:"


def new_id() -> str:
    return f"{_UNNAMED}{uuid.uuid4()}"


def sync_lock(context: Context) -> AbstractAsyncContextManager[None]:
    return context.ledger.exclusive(f"moves-{context.user_ledger.id}")


def mark_changed(db: sqlite3.Connection, context: Context) -> None:
    """Tells the projections and the panel that they are out of date."""
    context.user_ledger.put_note(db, notes.CHANGED, time.time_ns())


@dataclass
class SyncWriter:
    context: Context
    db: sqlite3.Connection
    arriving: list[str] = field(default_factory=list)
    named: dict[str, str] = field(default_factory=dict)  # after the block: the ids that new memories got

    def put(self, record: Record) -> None:
        """Keep a memory in the ledger; an active one goes on to the server."""
        state = "arriving" if record.state == "active" else record.state
        self.db.execute(
            "INSERT OR IGNORE INTO memories (realm, id) VALUES (?, ?)",
            (self.context.user_ledger.id, record.id),
        )
        self.db.execute(
            "UPDATE memories SET server_id = NULL, past = NULL, ticket = NULL, state = ?, owner = ?,"
            " record = ?, pinned = ?, recalled = ?, conflict = ?, changed_at = ? WHERE realm = ? AND id = ?",
            (
                *(state, record.owner or "", dump_record(record), record.pinned, record.recalled),
                *(record.conflict_with, time.time(), self.context.user_ledger.id, record.id),
            ),
        )
        if state == "arriving":
            self.arriving.append(record.id)

    def move(self, entry: Entry, event: str, **changes: object) -> None:
        """Give a `loaded` entry another state or owner, and write `event` in its history."""
        row = self.db.execute(
            "SELECT state, server_id FROM memories WHERE realm = ? AND id = ?",
            (self.context.user_ledger.id, entry.id),
        ).fetchone()
        if row and tuple(row) != (entry.record.state, entry.memory and entry.memory.id):
            raise InputError(f"Memory {entry.id[:8]} has just been changed elsewhere. Look again.")
        history = [*entry.record.history, Revision(time.time(), event)]
        fields: dict[str, object] = {"history": history, "conflict_with": None} | changes
        self.put(replace(entry.record, **fields))  # type: ignore[arg-type]
        self.remove(entry)

    def remove(self, entry: Entry) -> None:
        """Delete the server's copy."""
        if entry.memory:
            row = (self.context.user_ledger.id, entry.memory.id, digest(entry.memory.text))
            self.db.execute("REPLACE INTO leaving VALUES (?, ?, ?)", row)


async def loaded(context: Context, entries: Sequence[Entry], progress: Progress = quietly) -> list[Entry]:
    """The entries with all that the server knows of them, which a move must carry."""
    whole: list[Entry] = []
    for entry in entries:
        server_id = entry.memory and entry.memory.id
        if entry.row and entry.row["state"] == "arriving":
            async with sync_lock(context):
                await _sync(context, [entry.id], quietly)
            server_id = context.user_ledger.value(
                "SELECT server_id FROM memories WHERE realm = ? AND id = ?", entry.id
            )
        fresh = describe(context, [await context.client.get(server_id)]) if server_id else [entry]
        whole += [await with_history(context, each) for each in fresh]
        progress("Reading histories", len(whole), len(entries))
    return whole


@asynccontextmanager
async def syncing(context: Context, progress: Progress = quietly) -> AsyncIterator[SyncWriter]:
    """A transaction, after which the server is brought into line. Await nothing inside it."""
    async with sync_lock(context):
        async with context.ledger.transaction() as db:
            writer = SyncWriter(context, db)
            yield writer
            mark_changed(db, context)
        try:
            writer.named = await _sync(context, writer.arriving, progress)
        except (Unreachable, ServerFault) as error:
            raise type(error)(f"{error} The change is saved, and is finished when it is back.") from error


async def finish_sync(context: Context, progress: Progress = quietly) -> None:
    """Finish the moves that a crash or an outage left."""
    waiting = "SELECT id FROM memories WHERE realm = ? AND state = 'arriving' ORDER BY changed_at"
    if context.user_ledger.value(waiting) or context.user_ledger.value(
        "SELECT 1 FROM leaving WHERE realm = ?"
    ):
        async with sync_lock(context):
            await _sync(context, [row[0] for row in context.user_ledger.rows(waiting)], progress)


async def _sync(context: Context, ids: Sequence[str], progress: Progress) -> dict[str, str]:
    named: dict[str, str] = {}
    size = 400 if ids and await context.client.supports("bulk") else 20
    for start in range(0, len(ids), size):
        named |= await _arrive(context, ids[start : start + size])
        progress("Writing memories", min(start + size, len(ids)), len(ids))
    leaving = context.user_ledger.rows("SELECT server_id, digest FROM leaving WHERE realm = ?")
    for start in range(0, len(leaving), 100):
        await _leave(context, leaving[start : start + 100])
        progress("Removing memories", start, len(leaving))
    return named


async def _arrive(context: Context, ids: Sequence[str]) -> dict[str, str]:
    user_ledger, client = context.user_ledger, context.client
    rows = user_ledger.rows(
        "SELECT memories.* FROM json_each(?2) CROSS JOIN memories ON realm = ?1 AND memories.id = value"
        " WHERE state = 'arriving'",
        json.dumps(ids),
    )
    tickets = {row["id"]: row["ticket"] or uuid.uuid4().hex for row in rows}
    found: dict[str, str] = {}
    if tried := [row["ticket"] for row in rows if row["ticket"]]:
        filters = {"AND": [{TICKET: {"in": tried}}]}
        found = {memory.metadata[TICKET]: memory.id async for memory in client.memories(filters=filters)}
    records = [from_row(row).record for row in rows]
    missing = [record for record in records if tickets[record.id] not in found]
    owners = Counter(record.owner or "" for record in missing)
    for owner, count in owners.items():
        await make_room(context, owner, count)
    async with context.ledger.transaction() as db:
        sql = "UPDATE memories SET ticket = ? WHERE realm = ? AND id = ?"
        db.executemany(sql, [(ticket, user_ledger.id, memory_id) for memory_id, ticket in tickets.items()])
        for owner, count in owners.items():
            note_writes(db, context, owner, count)
    try:
        added = await client.add_many([as_note(record, tickets[record.id]) for record in missing])
    except NeatMemError as error:
        if error.status not in (400, 413, 422):
            raise
        if len(rows) > 1:
            return {old: new for row in rows for old, new in (await _arrive(context, [row["id"]])).items()}
        return await _keep_pending(context, records[0], error)
    found |= {tickets[record.id]: server_id for record, server_id in zip(missing, added, strict=True)}
    async with context.ledger.transaction() as db:
        named = {record.id: _arrived(db, context, record, found[tickets[record.id]]) for record in records}
        mark_changed(db, context)
    return named


def _arrived(db: sqlite3.Connection, context: Context, record: Record, server_id: str) -> str:
    memory_id = server_id if record.id.startswith(_UNNAMED) else record.id
    is_plain = [change.event for change in record.history] in ([], ["ADD"])
    past = None if is_plain else json.dumps([asdict(change) for change in record.history], ensure_ascii=False)
    # OR REPLACE: a recall may have met the server's copy first, and given it a row of its own.
    db.execute(
        "UPDATE OR REPLACE memories SET id = ?, server_id = ?, state = 'active', record = NULL,"
        " seen = NULL, ticket = NULL, past = ?, written = ? WHERE realm = ? AND id = ?",
        (memory_id, server_id, past, digest(record.text), context.user_ledger.id, record.id),
    )
    return memory_id


async def _keep_pending(context: Context, record: Record, refusal: NeatMemError) -> dict[str, str]:
    """The server will never take it, so it waits where the user can mend it."""
    kept = replace(record, id=record.id.removeprefix(_UNNAMED), state="pending", note=str(refusal))
    async with context.ledger.transaction() as db:
        db.execute("DELETE FROM memories WHERE realm = ? AND id = ?", (context.user_ledger.id, record.id))
        SyncWriter(context, db).put(kept)
    return {record.id: kept.id}


async def _leave(context: Context, rows: Sequence[sqlite3.Row]) -> None:
    for server_id, copied in rows:
        with suppress(NotFound):
            memory = await context.client.get(server_id)
            if digest(memory.text) != copied:  # the server merged something new into it meanwhile
                said_at = memory.said_at.timestamp()
                news = Record(
                    new_id(), memory.text, owner=memory.agent_id, created_at=said_at, updated_at=said_at
                )
                async with context.ledger.transaction() as db:
                    SyncWriter(context, db).put(news)
                    db.execute(
                        "REPLACE INTO leaving VALUES (?, ?, ?)",
                        (context.user_ledger.id, server_id, digest(memory.text)),
                    )
                await _arrive(context, [news.id])
            await context.client.delete(server_id)
    async with context.ledger.transaction() as db:
        sql = "DELETE FROM leaving WHERE realm = ? AND server_id = ?"
        db.executemany(sql, [(context.user_ledger.id, row["server_id"]) for row in rows])
