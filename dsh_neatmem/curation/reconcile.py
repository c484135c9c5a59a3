"""Learn what the server has extracted since we last looked."""

import time
from contextlib import suppress

from ..client import iso
from ..context import Context
from ..errors import NotFound
from ..ledger import notes
from ..text.gate import verdict
from . import edits
from .entries import Entry, annotate, describe, earlier_text, is_tombstoned, with_history
from .sync import mark_changed, sync_lock, syncing

# NeatMem stamps a memory before it stores it, so a slow write can land behind the cursor.
_OVERLAP_S = 120
_FIRST_LOOK_S = 86400
_CHUNK = 200


def _stamp(entry: Entry) -> str:
    return entry.memory.changed_at.isoformat() if entry.memory else ""


async def _take_back(context: Context, entry: Entry) -> None:
    """Undo the extraction of something that the user had deleted or rejected."""
    earlier = earlier_text((await with_history(context, entry)).record)
    if earlier and not context.tombstones.blocks(earlier, entry.owner, 0):
        await edits.edit(context, entry, earlier)
        return
    async with syncing(context) as writer:
        writer.remove(entry)
        annotate(
            writer.db, context, entry, state="erased", server_id=None, past=None, conflict=None, pinned=0
        )
        context.user_ledger.count(writer.db, rejections=1)


async def _record(context: Context, entries: list[Entry]) -> None:
    replaced = set()
    for entry in entries:
        with suppress(NotFound):
            if earlier_text((await with_history(context, entry)).record) not in (None, entry.record.text):
                replaced.add(entry.id)
    async with context.ledger.transaction() as db:
        for entry in entries:
            conflict = {"conflict": entry.id, "changed_at": time.time()} if entry.id in replaced else {}
            annotate(
                db, context, entry, seen=_stamp(entry), verdict=verdict(entry.record.text)[1], **conflict
            )
        context.user_ledger.count(db, writes=len(entries))
        mark_changed(db, context)


async def reconcile(context: Context) -> None:
    user_ledger = context.user_ledger
    now = time.time()
    last = user_ledger.note(notes.RECONCILED) or {
        "cursor": (user_ledger.note(notes.FIRST_USED) or now) - _FIRST_LOOK_S,
        "moved": now,
    }
    cursor = last["cursor"]
    may_be_late = last["moved"] and not await context.client.supports("paging")
    filters = {"updated_at": {"gte": iso(cursor - (_OVERLAP_S if may_be_late else 0))}}
    memories = [memory async for memory in context.client.memories(filters=filters, page_size=_CHUNK)]
    for start in range(0, len(memories), _CHUNK):
        async with sync_lock(context):
            news = [
                entry
                for entry in describe(context, memories[start : start + _CHUNK])
                if not entry.is_users_own and not (entry.row and entry.row["seen"] == _stamp(entry))
            ]
            held = {entry.id: entry for entry in news if is_tombstoned(context, entry)}
            if kept := [entry for entry in news if entry.id not in held]:
                await _record(context, kept)
        for entry in held.values():
            with suppress(NotFound):
                await _take_back(context, entry)
    # Capped by our own clock, so that one memory dated in the future cannot hide those after it.
    newest = max((memory.changed_at.timestamp() for memory in memories), default=cursor)
    if newest > cursor:
        await user_ledger.save_note(
            notes.RECONCILED, notes.Reconciled(cursor=min(newest, time.time()), moved=time.time())
        )
    else:  # once the cursor has rested for the overlap, every slow write has landed and been seen
        await user_ledger.save_note(
            notes.RECONCILED,
            notes.Reconciled(cursor=cursor, moved=0 if now - last["moved"] > _OVERLAP_S else last["moved"]),
        )
