"""Undoing what a server's extraction did against the user's wishes."""

from dataclasses import replace

from ..context import Context
from ..ledger.conflicts import ConflictRow
from ..model.memories import Record
from ..model.scopes import View
from ..text.similar import digest, same_claim
from . import catalog
from .catalog import Where
from .entries import Entry, earlier_text, named, new_record
from .sync import loaded, syncing

SAID_AGAIN = "You rejected this before, and have said it again."


async def take_back(context: Context, entry: Entry) -> None:
    """The server has extracted something that the user had deleted or rejected."""
    [entry] = await loaded(context, [entry])
    earlier = earlier_text(entry.record)
    needs_review = await _needs_review(context, entry)
    async with syncing(context) as writer:
        if earlier and not context.tombstones.blocks(earlier, entry.owner, 0):
            writer.replace(entry, _as_it_was(entry))
        else:
            writer.discard(entry)
        if needs_review:
            writer.put(replace(_statement_in(entry), state="pending", note=SAID_AGAIN))
        context.user_ledger.count(writer.db, **{"pending" if needs_review else "rejections": 1})


async def undo_overwrite(context: Context, entry: Entry) -> None:
    """NeatMem has written over what the user wrote or pinned. Keep both, as the bundled server does."""
    [entry] = await loaded(context, [entry])
    latest = await _end_of_chain(context, entry)
    async with syncing(context) as writer:
        writer.replace(entry, _as_it_was(entry))
        if latest is not entry and digest(latest.record.text) == digest(entry.record.text):
            return
        successor = _statement_in(entry)
        writer.put(successor)
        writer.add_conflict(ConflictRow(successor.id, latest.id, "outdated"))


async def _end_of_chain(context: Context, entry: Entry) -> Entry:
    """What now stands in the place of `entry`. NeatMem may write over a memory that is outdated already."""
    latest, seen = entry, {entry.id}
    while (successor_id := latest.record.outdated_by) and successor_id not in seen:
        seen.add(successor_id)
        latest = await catalog.get(context, successor_id) or latest
    return latest


async def _needs_review(context: Context, entry: Entry) -> bool:
    """Whether the user has made a rejected claim again. It stays out, but must not vanish without a word."""
    record = entry.record
    if record.speaker not in (None, "user"):
        return False
    bans = [
        tombstone for tombstone in context.tombstones.on_claim(record.text, entry.owner) if tombstone.banned
    ]
    if not bans or any(ban.is_of_junk or ban.at >= (record.updated_at or 0) for ban in bans):
        return False
    pending = await catalog.every(context, Where(View(everything=True), "pending", owners=(entry.owner,)))
    return not any(same_claim(record.text, each.record.text) for each in pending)


def _statement_in(entry: Entry) -> Record:
    """The entry's present text as a memory of its own."""
    record = entry.record
    statement = named(new_record(record.text, entry.owner, "conversation", at=record.updated_at))
    if earlier_text(record):  # The rest is the overwritten memory's.
        return replace(statement, speaker=record.speaker)
    return replace(record, id=statement.id, conflict_with=None, outdated_by=None)


def _place_of_overwrite(entry: Entry) -> int:
    """The step of its history that is to be undone."""
    history = entry.record.history
    updates = [place for place, change in enumerate(history) if change.event == "UPDATE"]
    if entry.row and entry.row.guard:
        # The user's text may have been written over several times since we looked.
        for place in reversed(updates):
            if digest(history[place].old or "") == entry.row.written:
                return place
    return updates[-1]


def _as_it_was(entry: Entry) -> Record:
    """The memory before the server wrote over it."""
    record, row = entry.record, entry.row
    place = _place_of_overwrite(entry)
    earlier = replace(
        record,
        text=record.history[place].old or record.text,
        history=record.history[:place],
        updated_at=record.history[place - 1].at,
    )
    # The guard of a memory that an earlier release wrote is empty.
    if row is None or row.guard is None or row.guard.updated_at is None:
        return earlier
    return replace(
        row.guard,
        id=record.id,
        text=earlier.text,
        history=earlier.history,
        pinned=record.pinned,
        recalled=record.recalled,
    )
