"""True deletion: afterwards the text is in none of our files."""

import sqlite3
from collections.abc import Sequence

from ..backups import erasing
from ..capture.erase import scrub_queues, take_in_spool
from ..context import Context
from ..errors import NeatMemError
from ..ledger import notes, recalls, records, undo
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
    originals = _originals_of(context, entries)
    texts = {text for entry in [*entries, *originals] for text in every_text(entry.record)}
    ids = {entry.id for entry in [*entries, *originals]}
    is_all = _completes_forgetting_all(context, ids)
    async with erasing(context, ids, texts, is_all=is_all) as backups:
        async with sync_lock(context):
            _require_unmoved(context, [*entries, *originals])
            await _add_tombstones(context, originals)
            async with context.ledger.transaction() as db:
                _erase_from_ledger(db, context, [*entries, *originals], texts)
        await projections.drop_lines(context, ids, texts)
        on_server = await _erase_from_server(context, ids, texts)
        in_ledger = await context.ledger.scrub(thorough=is_all)

    remarks = []
    if not (in_ledger and backups.are_clean) or on_server is False:
        remarks.append(NOT_SCRUBBED)
    elif is_all:
        await context.user_ledger.save_note(notes.FORGOT_ALL, False)
    if on_server is None:
        remarks.append(KEPT_BY_NEATMEM)
    return [*remarks, KEPT_BY_DSH]


def _completes_forgetting_all(context: Context, ids: set[str]) -> bool:
    """Whether this empties the trash after `forget --all`. Backups may hold memories that no trash has."""
    if not context.user_ledger.note(notes.FORGOT_ALL):
        return False
    return MemoryRows(context.user_ledger).ids_in("trashed") <= ids


async def _erase_from_server(context: Context, ids: set[str], texts: set[str]) -> bool | None:
    """Whether the texts are out of the server's files. None from a server that cannot remove them."""
    try:
        await remove_returned_of(context, sorted(ids))
        return await context.client.scrub(sorted(texts))
    except NeatMemError:
        return False


def _require_unmoved(context: Context, entries: Sequence[Entry]) -> None:
    rows = MemoryRows(context.user_ledger).by_id([entry.id for entry in entries])
    for entry in entries:
        if rows[entry.id].state != entry.record.state:
            raise changed_elsewhere(entry)


def _was_merged_into(original: Record, merged: Record) -> bool:
    for text in every_text(merged):
        if same_claim(original.text, text):
            return True
        # An earlier release also merged a text into one that said more.
        if merged.source == "integrate" and words(original.text) <= words(text):
            return True
    return original.id[:8] in (merged.note or "")


def _originals_of(context: Context, entries: Sequence[Entry]) -> list[Entry]:
    """The archived memories that these were merged from, which say the same."""
    rows = [row for row in MemoryRows(context.user_ledger).with_event("MERGE") if row.state == "archived"]
    return [
        archived
        for archived in from_rows(context, rows)
        if [change.event for change in archived.record.history[-1:]] == ["MERGE"]
        if any(_was_merged_into(archived.record, entry.record) for entry in entries)
    ]


async def _add_tombstones(context: Context, originals: Sequence[Entry]) -> None:
    """A merge left none, and it is by their tombstones that texts are found in the queues."""
    if not originals:
        return
    async with context.ledger.transaction() as db:
        for original in originals:
            for text in every_text(original.record):
                SyncWriter(context, db).add_tombstone(text, original)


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
