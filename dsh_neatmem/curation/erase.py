"""True deletion: afterwards the text is in none of our files."""

import sqlite3
from collections.abc import Sequence
from contextlib import suppress

from ..capture.erase import scrub_queues, take_in_spool
from ..context import Context
from ..errors import NeatMemError
from ..ledger import recalls, records, undo
from ..ledger.memories import MemoryRows
from ..model.memories import Record
from ..text.similar import same_claim, words
from . import projections
from .entries import Entry, every_text, from_rows, history_without
from .returned import remove_returned_of
from .states import require
from .sync import SyncWriter, mark_changed, sync_lock
from .writer import changed_elsewhere

KEPT_BY_DSH = "DSH's own session logs still hold what was said and recalled."
KEPT_BY_NEATMEM = "NeatMem still keeps the text in its history, its stored messages and its log."
NOT_SCRUBBED = "A busy or unreachable store may still hold old copies. Run `trash empty` again later."


async def erase(context: Context, entries: Sequence[Entry]) -> list[str]:
    """Returns sentences on what is still kept elsewhere."""
    require(entries, "trashed")
    await take_in_spool(context)
    async with sync_lock(context):
        _require_still_trashed(context, entries)
        originals = await _entomb_originals(context, entries)
        entries = [*entries, *originals]
        texts = {text for entry in entries for text in every_text(entry.record)}
        async with context.ledger.transaction() as db:
            _erase_from_ledger(db, context, entries, texts)
    await projections.drop_lines(context, {entry.id for entry in entries}, texts)

    on_server: bool | None = False
    with suppress(NeatMemError):
        await remove_returned_of(context, [entry.id for entry in entries])
        on_server = await context.client.scrub(sorted(texts))
    is_clean = await context.ledger.scrub() and on_server is not False
    remarks = [KEPT_BY_DSH]
    if on_server is None:
        remarks.insert(0, KEPT_BY_NEATMEM)
    if not is_clean:
        remarks.insert(0, NOT_SCRUBBED)
    return remarks


def _require_still_trashed(context: Context, entries: Sequence[Entry]) -> None:
    rows = MemoryRows(context.user_ledger).by_id([entry.id for entry in entries])
    for entry in entries:
        if rows[entry.id].state != "trashed":
            raise changed_elsewhere(entry)


def _was_merged_into(original: Record, merged: Record) -> bool:
    for text in every_text(merged):
        if same_claim(original.text, text):
            return True
        # An earlier release also merged a text into one that said more.
        if merged.source == "integrate" and words(original.text) <= words(text):
            return True
    return original.id[:8] in (merged.note or "")


async def _entomb_originals(context: Context, entries: Sequence[Entry]) -> list[Entry]:
    """The archived memories that these were merged from, which say the same. Each gets its tombstones."""
    rows = [row for row in MemoryRows(context.user_ledger).with_event("MERGE") if row.state == "archived"]
    originals = [
        archived
        for archived in from_rows(context, rows)
        if archived.record.history[-1].event == "MERGE"
        if any(_was_merged_into(archived.record, entry.record) for entry in entries)
    ]
    if originals:
        async with context.ledger.transaction() as db:
            for original in originals:
                for text in every_text(original.record):
                    SyncWriter(context, db).add_tombstone(text, original)
    return originals


def _erase_from_ledger(
    db: sqlite3.Connection, context: Context, entries: Sequence[Entry], texts: set[str]
) -> None:
    user_ledger, tombstones = context.user_ledger, context.tombstones
    scrub_queues(db, context, texts)
    records.drop_mentions(db, user_ledger, texts)
    recalls.forget_queries(db)
    undo.delete_all(db, user_ledger)
    _scrub_histories(db, context, texts)
    for text in texts:
        tombstones.keep_digests_only(db, tombstones.of_text(text))
    for entry in entries:
        tombstones.keep_digests_only(db, tombstones.of_memory(entry.id))
        SyncWriter(context, db).discard(entry)
    mark_changed(db, context)


def _scrub_histories(db: sqlite3.Connection, context: Context, texts: set[str]) -> None:
    """Another memory may have said the same before it was changed."""
    memory_rows = MemoryRows(context.user_ledger)
    for row in memory_rows.with_event("UPDATE"):
        history = row.record.history if row.record else row.past
        scrubbed = history_without(history, texts)
        if scrubbed != history:
            memory_rows.set_history(db, row, scrubbed)
