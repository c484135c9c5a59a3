"""Learn what the server has extracted since we last looked, and put right what it should not have done."""

import sqlite3
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

import anyio

from ..capture import catch_up
from ..client import Memory, Watermark
from ..context import Context
from ..errors import InputError, LedgerError, NeatMemError, NotFound
from ..ledger import notes
from ..ledger.conflicts import ConflictRow, ConflictRows
from ..ledger.memories import MemoryRows
from . import catalog, corrections
from .catalog import Progress, quietly
from .entries import Entry, describe, earlier_text, ensure_row, is_tombstoned, with_history
from .sync import finish_sync, mark_changed, set_link, sync_lock

# On a server that was in use before the plugin, older memories are taken as they are.
_FIRST_LOOK_S = 86400
_CHUNK = 200
_PATIENCE_S = 5  # A read must not hang with a server that it may not even need.


async def bring_up_to_date(context: Context, progress: Progress = quietly) -> None:
    """Before a read: let it see all that was said and done before it, as far as the stores allow."""
    with suppress(NeatMemError, LedgerError):
        await finish_sync(context, progress)
        if await catch_up(context):
            with anyio.move_on_after(_PATIENCE_S):
                await reconcile(context)


async def reconcile(context: Context) -> None:
    user_ledger = context.user_ledger
    await context.tombstones.correct_future_dates()
    first_look = (user_ledger.note(notes.FIRST_USED) or time.time()) - _FIRST_LOOK_S
    last = user_ledger.note(notes.RECONCILED) or notes.Reconciled(cursor=first_look, moved=time.time())
    memories, mark = await context.client.changes(Watermark(last["cursor"], last["moved"]))
    for start in range(0, len(memories), _CHUNK):
        await _reconcile_chunk(context, memories[start : start + _CHUNK])
    await user_ledger.save_note(notes.RECONCILED, notes.Reconciled(cursor=mark.cursor, moved=mark.moved))


def _has_work(context: Context, entries: Sequence[Entry]) -> bool:
    if any(entry.is_news or entry.record.outdated_by for entry in entries):
        return True
    return bool(ConflictRows(context.user_ledger).all_of([entry.id for entry in entries]))


async def _reconcile_chunk(context: Context, memories: Sequence[Memory]) -> None:
    # Before most reads the server has only told us again of its newest memory.
    if not _has_work(context, describe(context, memories)):
        return
    async with sync_lock(context):
        entries = describe(context, memories)
        news = [entry for entry in entries if entry.is_news]
        unwanted = {entry.id: entry for entry in news if is_tombstoned(context, entry)}
        wanted = [entry for entry in news if entry.id not in unwanted]
        overwritten = await _overwritten(context, wanted)
        guarded = {entry.id: entry for entry in overwritten if entry.row and entry.row.guard}
        await _record(
            context,
            [entry for entry in wanted if entry.id not in guarded],
            [entry for entry in overwritten if entry.id not in guarded],
        )
        await _copy_links(context, entries)
    # One that someone else has changed meanwhile comes up again as news.
    for entry in unwanted.values():
        with suppress(NotFound, InputError):
            await corrections.take_back(context, entry)
    for entry in guarded.values():
        with suppress(NotFound, InputError):
            await corrections.undo_overwrite(context, entry)


async def _overwritten(context: Context, entries: Sequence[Entry]) -> list[Entry]:
    """Those whose earlier text the server has written over."""
    found = []
    for entry in entries:
        if entry.memory and entry.memory.was_overwritten:
            with suppress(NotFound):
                if earlier_text((await with_history(context, entry)).record):
                    found.append(entry)
    return found


async def _record(context: Context, news: Sequence[Entry], replaced: Sequence[Entry]) -> None:
    if not news:
        return
    from ..text.gate import verdict  # Its patterns take long to compile, and most reads find no news.

    rows = MemoryRows(context.user_ledger)
    async with context.ledger.transaction() as db:
        for entry in news:
            assert entry.memory
            ensure_row(db, context, entry)
            rows.set_seen(db, entry.id, entry.memory.changed_at.isoformat(), entry.owner)
            rows.set_verdict(db, entry.id, verdict(entry.record.text)[1])
        for entry in replaced:
            ConflictRows(context.user_ledger).put(db, ConflictRow(entry.id, entry.id, "replacement"))
        context.user_ledger.count(db, writes=len(news))
        mark_changed(db, context)


async def _copy_links(context: Context, entries: Sequence[Entry]) -> None:
    """Keep the server's links in the ledger too, where they can be listed and outlast a move."""
    conflicts = ConflictRows(context.user_ledger)
    by_id = {entry.id: entry for entry in entries}
    known = {(row.new_id, row.old_id): row for row in conflicts.all_of(list(by_id)) if row.old_id in by_id}
    ended = [
        row for row in known.values() if row.on_server and by_id[row.old_id].record.outdated_by != row.new_id
    ]
    newly_linked = []
    for entry in entries:
        if not (entry.memory and entry.memory.outdated_by and entry.record.outdated_by):
            continue
        row = known.get((entry.record.outdated_by, entry.id))
        if await _were_both_kept(context, entry, row):
            with suppress(NotFound):
                await set_link(context, entry.memory.id, None)
        elif row is None:
            newly_linked.append(entry)
    if ended or newly_linked:
        async with context.ledger.transaction() as db:
            for row in ended:
                conflicts.delete(db, row)
            for entry in newly_linked:
                _add_link(db, context, entry)
            mark_changed(db, context)


async def _were_both_kept(context: Context, old: Entry, row: ConflictRow | None) -> bool:
    """The server links such a pair again when one of the two has moved, since it takes that for new."""
    if row:
        return row.kind == "kept both"
    # An earlier release left no row, but stored the old side anew after the successor was said.
    if old.record.source != "conflict" or old.row is None:
        return False
    successor = await catalog.get(context, old.record.outdated_by or "")
    return successor is not None and (successor.record.updated_at or 0) < old.row.changed_at


def _add_link(db: sqlite3.Connection, context: Context, entry: Entry) -> None:
    assert entry.memory and entry.memory.outdated_by and entry.record.outdated_by
    successor = entry.record.outdated_by
    ensure_row(db, context, entry)
    MemoryRows(context.user_ledger).ensure(db, successor, entry.memory.outdated_by, entry.owner)
    link = ConflictRow(successor, entry.id, "outdated", on_server=True)
    ConflictRows(context.user_ledger).put(db, replace(link, at=entry.memory.changed_at.timestamp()))
