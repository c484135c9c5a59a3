"""The user's own writes, and the changes of state."""

import time
from collections.abc import Sequence
from dataclasses import replace

from ..client import iso
from ..context import Context
from ..errors import InputError
from ..model.memories import Record, Revision, State
from ..model.scopes import USER, View, scope_of, session_owner
from ..privacy.sanitize import memory_text
from ..text.personal import partition
from ..text.similar import digest
from .catalog import Progress, Where, find, quietly, search
from .entries import TICKET, Entry, annotate, earlier_text
from .sync import SyncWriter, loaded, mark_changed, new_id, sync_lock, syncing

_NAMES = {"active": "active", "pending": "pending", "archived": "archived", "trashed": "in the trash"}


def require(entries: Sequence[Entry], *states: State) -> None:
    for entry in entries:
        if entry.record.state not in states:
            wanted = " or ".join(_NAMES[state] for state in states)
            raise InputError(f"Memory {entry.id[:8]} is {_NAMES[entry.record.state]}, not {wanted}.")


def owner_for(view: View, scope: str) -> str:
    """Where a memory of this scope goes."""
    if view.fixed:
        raise InputError("agentId is set, so all memories share one scope. Unset it to use scopes.")
    if scope == "user":
        return USER
    if scope == "project" and view.project:
        return view.project[0]
    if scope == "session" and view.session:
        return session_owner(view.session)
    raise InputError(
        f"Say which {scope}." if scope in ("project", "session") else f"{scope!r} is not a scope."
    )


def new_record(text: str, owner: str, source: str, *, at: float | None = None) -> Record:
    at = at or time.time()
    return Record(
        new_id(),
        text,
        scope=scope_of(owner),
        owner=owner or None,
        created_at=at,
        updated_at=at,
        source=source,
    )


async def remember(context: Context, view: View, text: str, scope: str | None = None) -> tuple[Entry, bool]:
    """The memory, and whether it is new. With no scope it goes where capture would put it."""
    text = memory_text(text)
    if scope or not view.fixed:
        owner = owner_for(
            view, scope or ("project" if view.project and partition(text)[1].strip() else "user")
        )
    else:
        owner = view.fixed
    everything = replace(view, everything=True)
    for entry in await search(context, Where(everything, owners=(owner,)), text, 5, 0):
        if digest(entry.record.text) == digest(text):
            return entry, False
    record = replace(new_record(text, owner, "remember"), speaker="user")
    tombstones = [
        tombstone for tombstone in context.tombstones.matching(text, owner) if tombstone["owner"] == owner
    ]
    async with syncing(context) as writer:
        writer.put(record)
        context.tombstones.release(writer.db, tombstones)
        context.user_ledger.count(writer.db, writes=1)
    return (await find(context, everything, [writer.named[record.id]]))[0], True


async def edit(context: Context, entry: Entry, text: str) -> str:
    """Returns the text as it is stored. The old one stays in the history."""
    text, now = memory_text(text), time.time()
    [entry] = await loaded(context, [entry])
    if text == entry.record.text:
        return text
    if entry.memory is None:
        history = [*entry.record.history, Revision(now, "UPDATE", entry.record.text, text)]
        async with syncing(context) as writer:
            kept = entry.record.conflict_with
            writer.move(entry, "UPDATE", text=text, updated_at=now, history=history, conflict_with=kept)
        return text
    async with sync_lock(context):
        async with context.ledger.transaction() as db:  # first, or it would pass for the server's replacement
            annotate(db, context, entry, written=digest(text))
        await context.client.update(entry.memory.id, text, metadata={"timestamp": iso(now), TICKET: ""})
        async with context.ledger.transaction() as db:
            annotate(db, context, entry, conflict=None)
            mark_changed(db, context)
    return text


async def revert(context: Context, entry: Entry) -> str:
    [entry] = await loaded(context, [entry])
    if (earlier := earlier_text(entry.record)) is None:
        raise InputError(f"Memory {entry.id[:8]} has no earlier text.")
    return await edit(context, entry, earlier)


async def pin(context: Context, entries: Sequence[Entry], pinned: bool) -> None:
    if pinned:
        require(entries, "active", "pending")
    async with context.ledger.transaction() as db:
        for entry in entries:
            annotate(db, context, entry, pinned=pinned, changed_at=time.time())
        mark_changed(db, context)


async def rescope(
    context: Context, entries: Sequence[Entry], owner: str, progress: Progress = quietly
) -> None:
    entries = await loaded(context, [entry for entry in entries if entry.owner != owner], progress)
    async with syncing(context, progress) as writer:
        for entry in entries:
            writer.move(
                entry, "SCOPE", owner=owner, scope=scope_of(owner), conflict_with=entry.record.conflict_with
            )


def retire(writer: SyncWriter, entry: Entry, state: State, event: str, ban: str | None = None) -> None:
    """Take a `loaded` entry out of use. `ban` is the reason for blacklisting it."""
    context, record = writer.context, entry.record
    writer.move(entry, event, state=state, note=ban or record.note)
    context.tombstones.add(writer.db, record.text, entry.owner, entry.id, banned=ban is not None, reason=ban)
    for text in {change.old for change in record.history if change.old} - {record.text}:
        context.tombstones.add(writer.db, text, entry.owner, entry.id)
    context.user_ledger.count(writer.db, rejections=ban is not None)


def activate(writer: SyncWriter, entry: Entry, event: str, state: State = "active") -> None:
    writer.move(entry, event, state=state, note=None)
    tombstones = writer.context.tombstones
    alike = [
        tombstone
        for tombstone in tombstones.matching(entry.record.text, entry.owner)
        if tombstone["owner"] == entry.owner
    ]
    tombstones.release(writer.db, tombstones.of(entry.id) + alike)


async def _retire_all(
    context: Context, entries: Sequence[Entry], state: State, event: str, ban: str | None, progress: Progress
) -> None:
    entries = await loaded(context, entries, progress)
    async with syncing(context, progress) as writer:
        for entry in entries:
            retire(writer, entry, state, event, ban)


async def archive(context: Context, entries: Sequence[Entry], progress: Progress = quietly) -> None:
    require(entries, "active", "pending", "trashed")
    await _retire_all(context, entries, "archived", "ARCHIVE", None, progress)


async def trash(context: Context, entries: Sequence[Entry], progress: Progress = quietly) -> None:
    require(entries, "active", "pending", "archived")
    await _retire_all(context, entries, "trashed", "DELETE", None, progress)


async def reject(
    context: Context, entries: Sequence[Entry], reason: str = "", progress: Progress = quietly
) -> None:
    require(entries, "active", "pending", "archived")
    ban = memory_text(reason) if reason.strip() else "rejected"
    await _retire_all(context, entries, "archived", "REJECT", ban, progress)


async def restore(context: Context, entries: Sequence[Entry], progress: Progress = quietly) -> None:
    require(entries, "archived", "trashed")
    async with syncing(context, progress) as writer:
        for entry in entries:
            activate(writer, entry, "RESTORE")


async def confirm(context: Context, entries: Sequence[Entry], progress: Progress = quietly) -> None:
    require(entries, "pending")
    async with syncing(context, progress) as writer:
        for entry in entries:
            activate(writer, entry, "CONFIRM")
        context.user_ledger.count(writer.db, writes=len(entries))
