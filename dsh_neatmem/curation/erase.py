"""True deletion: afterwards the text is in none of our files."""

import json
import sqlite3
from collections.abc import Sequence
from contextlib import suppress

from ..capture.outbox import without_deleted
from ..context import Context
from ..errors import NeatMemError
from ..text.similar import digest
from . import projections
from .edits import require
from .entries import Entry
from .sync import finish_sync, mark_changed, sync_lock

KEPT_BY_DSH = "DSH's own session logs still hold what was said and recalled."
KEPT_BY_NEATMEM = "NeatMem still keeps the text in its history, its stored messages and its log."
NOT_SCRUBBED = "A busy or unreachable store may still hold old copies. Run `trash empty` again later."


def _scrub_queues(db: sqlite3.Connection, context: Context) -> None:
    for table in ("outbox", "transcripts"):
        for row in db.execute(f"SELECT * FROM {table} WHERE realm = ?", (context.user_ledger.id,)).fetchall():
            kept = without_deleted(
                context.tombstones, row["role"], row["content"], row["owner"], row["said_at"]
            )
            if not kept:
                db.execute(f"DELETE FROM {table} WHERE seq = ?", (row["seq"],))
            elif kept != row["content"]:
                db.execute(f"UPDATE {table} SET content = ? WHERE seq = ?", (kept, row["seq"]))


def _scrub_histories(db: sqlite3.Connection, context: Context, texts: set[str]) -> None:
    """Another memory may have said the same before it was changed."""
    sql = (
        "SELECT id, record, past FROM memories INDEXED BY memories_with_text"
        " WHERE realm = ? AND (record IS NOT NULL OR past IS NOT NULL)"
    )
    for row in db.execute(sql, (context.user_ledger.id,)).fetchall():
        column = "record" if row["record"] else "past"
        stored = json.loads(row[column])
        history = stored["history"] if row["record"] else stored
        if found := [
            (change, side) for change in history for side in ("old", "new") if change[side] in texts
        ]:
            for change, side in found:
                change[side] = None
            values = (json.dumps(stored, ensure_ascii=False), context.user_ledger.id, row["id"])
            db.execute(f"UPDATE memories SET {column} = ? WHERE realm = ? AND id = ?", values)


async def erase(context: Context, entries: Sequence[Entry]) -> list[str]:
    """Returns sentences on what is still kept elsewhere."""
    require(entries, "trashed")
    user_ledger = context.user_ledger
    texts = {entry.record.text for entry in entries}
    texts |= {change.old for entry in entries for change in entry.record.history if change.old}
    same = "SELECT * FROM holds WHERE realm = ? AND digest = ?"
    async with sync_lock(context), context.ledger.transaction() as db:
        _scrub_queues(db, context)
        tombstones = [tombstone for text in texts for tombstone in user_ledger.rows(same, digest(text))]
        context.tombstones.keep_digests_only(
            db, tombstones + [tombstone for entry in entries for tombstone in context.tombstones.of(entry.id)]
        )
        db.executemany(
            "UPDATE memories SET state = 'erased', record = NULL, pinned = 0, written = NULL"
            " WHERE realm = ? AND id = ? AND state = 'trashed'",
            [(user_ledger.id, entry.id) for entry in entries],
        )
        _scrub_histories(db, context, texts)
        # Any prompt may have put it in other words, so none is kept.
        db.execute("UPDATE recalls SET query = NULL WHERE query IS NOT NULL")
        mark_changed(db, context)
    await projections.drop_lines(context, {entry.id for entry in entries})
    on_server: bool | None = False
    with suppress(NeatMemError):
        await finish_sync(context)
        on_server = await context.client.scrub()
    is_clean = await context.ledger.scrub() and on_server is not False
    return [
        *([] if is_clean else [NOT_SCRUBBED]),
        *([KEPT_BY_NEATMEM] if on_server is None else []),
        KEPT_BY_DSH,
    ]
