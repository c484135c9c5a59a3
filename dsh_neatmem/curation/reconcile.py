"""Learn what the server has extracted since we last looked."""

import time
from contextlib import suppress

from ..account import Account
from ..client import iso
from ..errors import NotFound
from ..text.gate import verdict
from . import edits
from .entries import Entry, annotate, describe, earlier_text, is_held, with_history
from .moves import mark_changed, moves_lock, moving

# NeatMem stamps a memory before it stores it, so a slow write can land behind the cursor.
_OVERLAP_S = 120
_FIRST_LOOK_S = 86400
_CHUNK = 200


def _stamp(entry: Entry) -> str:
    return entry.memory.changed_at.isoformat() if entry.memory else ""


async def _take_back(account: Account, entry: Entry) -> None:
    """Undo the extraction of something that the user had deleted or rejected."""
    earlier = earlier_text((await with_history(account, entry)).record)
    if earlier and not account.holds.blocks(earlier, entry.owner, 0):
        await edits.edit(account, entry, earlier)
        return
    async with moving(account) as mover:
        mover.remove(entry)
        annotate(mover.db, account, entry, state="erased", server_id=None, past=None, conflict=None, pinned=0)
        account.realm.count(mover.db, rejections=1)


async def _record(account: Account, entries: list[Entry]) -> None:
    replaced = set()
    for entry in entries:
        with suppress(NotFound):
            if earlier_text((await with_history(account, entry)).record) not in (None, entry.record.text):
                replaced.add(entry.id)
    async with account.ledger.transaction() as db:
        for entry in entries:
            conflict = {"conflict": entry.id, "changed_at": time.time()} if entry.id in replaced else {}
            annotate(
                db, account, entry, seen=_stamp(entry), verdict=verdict(entry.record.text)[1], **conflict
            )
        account.realm.count(db, writes=len(entries))
        mark_changed(db, account)


async def reconcile(account: Account) -> None:
    realm = account.realm
    now = time.time()
    last = realm.note("reconciled") or {"cursor": realm.note("first used", now) - _FIRST_LOOK_S, "moved": now}
    cursor = last["cursor"]
    may_be_late = last["moved"] and not await account.client.supports("paging")
    filters = {"updated_at": {"gte": iso(cursor - (_OVERLAP_S if may_be_late else 0))}}
    memories = [memory async for memory in account.client.memories(filters=filters, page_size=_CHUNK)]
    for start in range(0, len(memories), _CHUNK):
        async with moves_lock(account):
            news = [
                entry
                for entry in describe(account, memories[start : start + _CHUNK])
                if not entry.is_users_own and not (entry.row and entry.row["seen"] == _stamp(entry))
            ]
            held = {entry.id: entry for entry in news if is_held(account, entry)}
            if kept := [entry for entry in news if entry.id not in held]:
                await _record(account, kept)
        for entry in held.values():
            with suppress(NotFound):
                await _take_back(account, entry)
    # Capped by our own clock, so that one memory dated in the future cannot hide those after it.
    newest = max((memory.changed_at.timestamp() for memory in memories), default=cursor)
    if newest > cursor:
        await realm.save_note("reconciled", {"cursor": min(newest, time.time()), "moved": time.time()})
    else:  # once the cursor has rested for the overlap, every slow write has landed and been seen
        await realm.save_note("reconciled", last | ({"moved": 0} if now - last["moved"] > _OVERLAP_S else {}))
