"""Undoing one of the user's last actions."""

from dataclasses import dataclass, replace

from ..context import Context
from ..errors import InputError
from ..ledger import notes
from ..ledger import undo as undo_log
from ..ledger.undo import ChangeSet
from ..model.memories import Record
from ..model.scopes import View
from . import catalog
from .catalog import Progress, quietly
from .entries import Entry
from .metadata import metadata_of
from .states import ready_to_move
from .sync import SyncWriter, rewrite, syncing
from .writer import aftermath_of


@dataclass(frozen=True)
class LastAction:
    token: int
    name: str


def last_action(context: Context, view: View) -> LastAction:
    token = undo_log.last_token(context.user_ledger)
    if token is None:
        raise InputError("There is nothing to undo.")
    parts = list(undo_log.of_action(context.user_ledger, token).values())
    if not all(view.sees(after.owner) for part in parts for after in part.after.values()):
        raise InputError("The last action was in another scope. Undo it with dsh-neatmem in a shell.")
    return LastAction(token, parts[0].action)


async def undo(context: Context, token: int, progress: Progress = quietly) -> list[str]:
    """Put back all that the action changed, the blacklist too. Returns the memories' ids."""
    parts = undo_log.of_action(context.user_ledger, token)
    if not parts:
        raise InputError("That can no longer be undone.")
    latest = ChangeSet("")
    for part in reversed(parts.values()):
        latest.after |= part.after
    if len(parts) > 1:  # Undo all of it or none.
        await _as_left(context, latest)
    for seq, part in parts.items():
        await _undo_part(context, seq, part, progress)
    return list(latest.after)


async def _as_left(context: Context, changes: ChangeSet) -> list[Entry]:
    entries = []
    for memory_id, aftermath in changes.after.items():
        entry = await catalog.get(context, memory_id)
        if entry is None or aftermath_of(entry.record) != aftermath:
            raise InputError(f"Memory {memory_id[:8]} has changed since, so nothing was undone.")
        entries.append(entry)
    return entries


def _stays_on_server(entry: Entry, before: Record) -> bool:
    """Whether the server's copy can be kept, and with it the memory's source exchange."""
    if entry.memory is None or aftermath_of(before) != aftermath_of(entry.record):
        return False
    # An action that moved nothing has not read the history.
    return not before.history or before.history == entry.record.history


async def _undo_part(context: Context, seq: int, changes: ChangeSet, progress: Progress) -> None:
    entries = await ready_to_move(context, await _as_left(context, changes), progress)
    for entry in entries:
        before = changes.before.get(entry.id)
        if before and _stays_on_server(entry, before) and metadata_of(before) != metadata_of(entry.record):
            await rewrite(context, entry, replace(before, pinned=entry.record.pinned))
    async with syncing(context, progress) as writer:
        for entry in entries:
            _put_back(writer, entry, changes)
        context.tombstones.release(writer.db, changes.tombstones_added)
        for tombstone in changes.tombstones_released:
            context.tombstones.add(writer.db, tombstone)
        for row in changes.conflicts_added:
            writer.close_conflict(row)
        for row in changes.conflicts_closed:
            writer.add_conflict(replace(row, on_server=False))
        undo_log.delete(writer.db, seq)
        if changes.action == "forget":
            context.user_ledger.put_note(writer.db, notes.FORGOT_ALL, False)


def _put_back(writer: SyncWriter, entry: Entry, changes: ChangeSet) -> None:
    before = changes.before.get(entry.id)
    if before is None and changes.action == "remember":  # No other memory has this text.
        writer.move(entry, "DELETE", state="trashed")
        return
    if before is None:
        writer.discard(entry)
        return
    before = replace(before, recalled=entry.record.recalled)
    if before.pinned == changes.after[entry.id].pinned:  # The pin was not this action's doing.
        before = replace(before, pinned=entry.record.pinned)
    if not _stays_on_server(entry, before):
        writer.replace(entry, before)
    elif before.pinned != entry.record.pinned:
        writer.pin(replace(entry, record=before), before.pinned)
