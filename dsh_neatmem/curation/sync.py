"""Moves between the server and the ledger, safe against a crash at any point.

One transaction records the whole intent: a memory bound for the server is `arriving`, with its text, a copy
to delete is `leaving`, and a link to make is unsent. The server is then made to agree, as often as it takes.
"""

import sqlite3
import time
import uuid
from collections import Counter
from collections.abc import AsyncIterator, Sequence
from contextlib import AbstractAsyncContextManager, asynccontextmanager, suppress
from dataclasses import replace

from ..capture.flush import make_room, note_writes
from ..context import Context
from ..errors import NeatMemError, NotFound, ServerFault, Unreachable
from ..ledger import leaving, notes, undo
from ..ledger.conflicts import ConflictRows
from ..ledger.memories import MemoryRows
from ..model.memories import Record
from ..text.similar import digest
from . import catalog
from .catalog import Progress, quietly
from .entries import UNNAMED, Entry, ensure_row, from_rows, named, new_record, with_history
from .metadata import TICKET, as_note, metadata_of
from .writer import SyncWriter as SyncWriter
from .writer import changed_elsewhere

# How many memories go between two commits of the ledger. NeatMem takes a request for each.
_BULK_ARRIVALS = 400
_SINGLE_ARRIVALS = 20
_DEPARTURES = 100
_BAD_MEMORY = (400, 413, 422)


def sync_lock(context: Context) -> AbstractAsyncContextManager[None]:
    return context.ledger.exclusive(f"moves-{context.user_ledger.id}")


def mark_changed(db: sqlite3.Connection, context: Context) -> None:
    """Tells the projections and the panel that they are out of date."""
    context.user_ledger.put_note(db, notes.CHANGED, time.time_ns())


async def loaded(context: Context, entries: Sequence[Entry], progress: Progress = quietly) -> list[Entry]:
    """The entries with all that the server knows of them, which a move must carry.

    It refuses one whose text or state is no longer what the caller saw.
    """
    whole: list[Entry] = []
    for entry in entries:
        if entry.row and entry.row.state == "arriving":
            await finish_sync(context)
        fresh = await catalog.get(context, entry.id)
        if fresh is None or (fresh.record.text, fresh.record.state) != (
            entry.record.text,
            entry.record.state,
        ):
            raise changed_elsewhere(entry)
        whole.append(await with_history(context, fresh))
        progress("Reading histories", len(whole), len(entries))
    return whole


@asynccontextmanager
async def writing(
    context: Context, *, action: str | None = None, token: int | None = None
) -> AsyncIterator[SyncWriter]:
    """A transaction that changes memories. Await nothing inside it.

    With the name of an `action` it can be undone. With a `token` it is one more part of that action.
    """
    async with context.ledger.transaction() as db:
        writer = SyncWriter(context, db, undo.ChangeSet(action) if action else None, token=token)
        yield writer
        if writer.changes and writer.changes.after:
            writer.token = undo.add(db, context.user_ledger, writer.changes, token)
        mark_changed(db, context)


@asynccontextmanager
async def syncing(
    context: Context, progress: Progress = quietly, *, action: str | None = None, token: int | None = None
) -> AsyncIterator[SyncWriter]:
    """`writing`, after which the server is brought into line."""
    async with sync_lock(context):
        async with writing(context, action=action, token=token) as writer:
            yield writer
        try:
            writer.named = await _sync(context, writer.arriving, progress)
        except (Unreachable, ServerFault) as error:
            raise type(error)(f"{error} The change is saved, and is finished when it is back.") from error


async def rewrite(context: Context, entry: Entry, record: Record) -> None:
    """Change the text, kind or speaker of a `loaded` entry where it is."""
    if entry.memory is None:
        async with syncing(context) as writer:
            writer.replace(entry, record)
        return
    # An update is laid over the metadata that is there, so what no longer applies is set to None.
    metadata = dict.fromkeys(metadata_of(entry.record)) | metadata_of(record)
    if record.text != entry.record.text:
        metadata[TICKET] = ""
    async with sync_lock(context):
        await context.client.update(entry.memory.id, record.text, metadata=metadata)
        async with context.ledger.transaction() as db:
            ensure_row(db, context, entry)
            MemoryRows(context.user_ledger).set_written(db, record, digest(record.text))
            mark_changed(db, context)


async def finish_sync(context: Context, progress: Progress = quietly) -> None:
    """Finish the moves that a crash or an outage left."""
    rows = MemoryRows(context.user_ledger)
    if rows.count_in("arriving") or leaving.every(context.user_ledger) or await _has_links_to_send(context):
        async with sync_lock(context):
            await _sync(context, rows.oldest_first("arriving"), progress)


async def _sync(context: Context, ids: Sequence[str], progress: Progress) -> dict[str, str]:
    new_ids: dict[str, str] = {}
    size = _BULK_ARRIVALS if ids and await context.client.supports("bulk") else _SINGLE_ARRIVALS
    for start in range(0, len(ids), size):
        new_ids |= await _arrive(context, ids[start : start + size])
        progress("Writing memories", min(start + size, len(ids)), len(ids))
    copies = leaving.every(context.user_ledger)
    for start in range(0, len(copies), _DEPARTURES):
        await _leave(context, copies[start : start + _DEPARTURES])
        progress("Removing memories", start, len(copies))
    if await _has_links_to_send(context):
        await _send_links(context)
    return new_ids


async def _arrive(context: Context, ids: Sequence[str]) -> dict[str, str]:
    """Returns the id that each of them is known by afterwards."""
    memory_rows = MemoryRows(context.user_ledger)
    rows = [row for row in memory_rows.by_id(ids).values() if row.state == "arriving"]
    records = [entry.record for entry in from_rows(context, rows)]
    tickets = {row.id: row.ticket or uuid.uuid4().hex for row in rows}
    server_ids = await _already_there(context, [row.ticket for row in rows if row.ticket])
    missing = [record for record in records if tickets[record.id] not in server_ids]
    await _prepare_to_send(context, missing, tickets)
    try:
        added = await context.client.add_many([as_note(record, tickets[record.id]) for record in missing])
    except NeatMemError as error:
        if error.status not in _BAD_MEMORY:
            raise
        return await _arrive_singly(context, records, error)
    for record, server_id in zip(missing, added, strict=True):
        server_ids[tickets[record.id]] = server_id
    new_ids = {}
    async with context.ledger.transaction() as db:
        for record in records:
            server_id = server_ids[tickets[record.id]]
            new_ids[record.id] = server_id if record.id.startswith(UNNAMED) else record.id
            memory_rows.set_arrived(db, record, new_ids[record.id], server_id, digest(record.text))
        mark_changed(db, context)
    return new_ids


async def _already_there(context: Context, tickets: Sequence[str]) -> dict[str, str]:
    """The server ids, by ticket, of the memories whose answer we lost."""
    if not tickets:
        return {}
    found = context.client.memories(filters={"AND": [{TICKET: {"in": list(tickets)}}]})
    return {memory.metadata[TICKET]: memory.id async for memory in found}


async def _prepare_to_send(context: Context, records: Sequence[Record], tickets: dict[str, str]) -> None:
    owners = Counter(record.owner or "" for record in records)
    for owner, count in owners.items():
        await make_room(context, owner, count)
    async with context.ledger.transaction() as db:
        for record in records:
            MemoryRows(context.user_ledger).set_ticket(db, record.id, tickets[record.id])
        for owner, count in owners.items():
            note_writes(db, context, owner, count)


async def _arrive_singly(
    context: Context, records: Sequence[Record], refusal: NeatMemError
) -> dict[str, str]:
    """Find the one that the server will never take. It becomes pending, where the user can mend it."""
    if len(records) > 1:
        new_ids: dict[str, str] = {}
        for record in records:
            new_ids |= await _arrive(context, [record.id])
        return new_ids
    [refused] = records
    pending = replace(named(refused), state="pending", note=str(refusal))
    async with context.ledger.transaction() as db:
        MemoryRows(context.user_ledger).delete(db, refused.id)
        MemoryRows(context.user_ledger).put(db, pending)
    return {refused.id: pending.id}


async def _leave(context: Context, copies: Sequence[leaving.LeavingCopy]) -> None:
    for copy in copies:
        with suppress(NotFound):
            memory = await context.client.get(copy.server_id)
            if digest(memory.text) != copy.digest:  # The server merged something new into it meanwhile.
                news = new_record(
                    memory.text, memory.agent_id or "", "conversation", at=memory.said_at.timestamp()
                )
                async with context.ledger.transaction() as db:
                    MemoryRows(context.user_ledger).put(db, news)
                    leaving.add(db, context.user_ledger, replace(copy, digest=digest(memory.text)))
                await _arrive(context, [news.id])
            await context.client.delete(copy.server_id)
    async with context.ledger.transaction() as db:
        leaving.remove(db, context.user_ledger, copies)


async def _has_links_to_send(context: Context) -> bool:
    """NeatMem knows no links, so there they stay in the ledger."""
    if not ConflictRows(context.user_ledger).unsent_links():
        return False
    return await context.client.supports("outdating")


async def _send_links(context: Context) -> None:
    conflicts = ConflictRows(context.user_ledger)
    links = conflicts.unsent_links()
    for link in links:
        with suppress(NotFound):
            await set_link(context, link.old_server_id, link.new_server_id)
    async with context.ledger.transaction() as db:
        for link in links:
            conflicts.put(db, replace(link.row, on_server=True))


async def set_link(context: Context, server_id: str, successor: str | None) -> None:
    """Tell the server which memory outdates this one, or that none does."""
    memory = await context.client.get(server_id)
    if memory.outdated_by != successor:
        await context.client.update(server_id, memory.text, metadata={"outdated_by": successor})
