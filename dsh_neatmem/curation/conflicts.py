"""Pairs of memories that disagree, and the user's choice between them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from ..context import Context
from ..errors import InputError
from ..ledger.conflicts import ConflictKind, ConflictRow, ConflictRows
from ..model.memories import Record, Revision
from ..model.scopes import View
from . import catalog, states
from .catalog import Progress, quietly
from .entries import Entry, earlier_text, named, new_record, with_history
from .sync import SyncWriter, loaded, set_link, syncing

CHOICES = ("keep-new", "keep-old", "keep-both")
_OVERRULED = "the old text was kept"


@dataclass(frozen=True)
class Dispute:
    """An open conflict, with its two sides."""

    row: ConflictRow
    new: Entry
    old_text: str
    old: Entry | None = None  # None when the server wrote over it

    @property
    def kind(self) -> ConflictKind:
        return self.row.kind

    def as_json(self) -> dict[str, Any]:
        return self.new.as_json() | {
            "conflict": self.kind,
            "old_text": self.old_text,
            "old_id": self.row.old_id,
        }


async def _dispute(context: Context, row: ConflictRow) -> Dispute | None:
    """None if a side has gone behind the ledger's back."""
    new = await catalog.get(context, row.new_id)
    if new is None:
        return None
    if row.kind == "replacement":
        new = await with_history(context, new)
        earlier = earlier_text(new.record)
        return Dispute(row, new, earlier) if earlier else None
    old = await catalog.get(context, row.old_id)
    return Dispute(row, new, old.record.text, old) if old else None


async def _disputes(context: Context, rows: Sequence[ConflictRow], limit: int | None = None) -> list[Dispute]:
    found: list[Dispute] = []
    for row in rows:
        if len(found) == limit:
            break
        if dispute := await _dispute(context, row):
            found.append(dispute)
        else:
            async with context.ledger.transaction() as db:
                ConflictRows(context.user_ledger).delete(db, row)
    return found


async def waiting(context: Context, view: View, limit: int | None = None) -> list[Dispute]:
    """Newest first, with those that need a decision before those that are merely outdated."""
    every = ConflictRows(context.user_ledger).all_open()
    rows = [each.row for each in every if all(map(view.sees, each.owners))]
    return await _disputes(context, sorted(rows, key=lambda row: row.kind == "outdated"), limit)


async def of(context: Context, entries: Sequence[Entry]) -> list[Dispute]:
    """The open conflicts of these memories, on either side."""
    rows = ConflictRows(context.user_ledger).open_of([entry.id for entry in entries])
    return await _disputes(context, rows)


async def outdated_by(context: Context, entries: Sequence[Entry]) -> dict[str, list[Entry]]:
    """For each of these, by its id, the active memories that it outdates."""
    earlier: dict[str, list[Entry]] = {entry.id: [] for entry in entries}
    for row in ConflictRows(context.user_ledger).open_of(list(earlier)):
        if row.kind != "outdated" or row.new_id not in earlier:
            continue
        if old := await catalog.get(context, row.old_id):
            earlier[row.new_id].append(old)
    return earlier


async def _between(context: Context, new_id: str, old_id: str) -> Dispute | None:
    for row in ConflictRows(context.user_ledger).open_of([new_id]):
        if (row.new_id, row.old_id) == (new_id, old_id):
            return await _dispute(context, row)
    return None


async def between(context: Context, new_id: str, old_id: str) -> Dispute:
    if dispute := await _between(context, new_id, old_id):
        return dispute
    raise InputError(f"The conflict of memory {new_id[:8]} has been settled already.")


def hand_over_conflicts(writer: SyncWriter, heirs: Mapping[str, str]) -> None:
    """Give the conflicts of the memories that are keys to those that stand for them from now on."""
    for row in writer.conflicts.all_of(list(heirs)):
        new_id, old_id = heirs.get(row.new_id, row.new_id), heirs.get(row.old_id, row.old_id)
        if new_id != old_id:
            writer.close_conflict(row)
            writer.add_conflict(replace(row, new_id=new_id, old_id=old_id, on_server=False))


async def resolve(
    context: Context, disputes: Sequence[Dispute], choice: str, progress: Progress = quietly
) -> int | None:
    """Returns the token that undoes it."""
    if choice not in CHOICES:
        raise InputError(f"The choice is {choice!r}; it must be one of {', '.join(CHOICES)}.")
    sides = {side.id: side for dispute in disputes for side in (dispute.new, dispute.old) if side}
    await states.ready_to_move(context, list(sides.values()))
    token = None
    winners: dict[str, str] = {}  # by the id of the memory that lost

    def standing_for(memory_id: str) -> str:
        while memory_id in winners:
            memory_id = winners[memory_id]
        return memory_id

    for done, row in enumerate(sorted((dispute.row for dispute in disputes), key=lambda row: row.at)):
        progress("Resolving", done, len(disputes))
        # Settling one conflict may have handed this one to another memory, or ended it.
        dispute = await _between(context, standing_for(row.new_id), standing_for(row.old_id))
        if dispute is None:
            continue
        if dispute.old is None:
            token = await _settle_replacement(context, dispute, choice, token)
            continue
        token = await _settle_pair(context, dispute, dispute.old, choice, token)
        if choice == "keep-new":
            winners[dispute.old.id] = dispute.new.id
        elif choice == "keep-old":
            winners[dispute.new.id] = dispute.old.id
    return token


async def _settle_pair(
    context: Context, dispute: Dispute, old: Entry, choice: str, token: int | None
) -> int | None:
    new, old = await loaded(context, [dispute.new, old])
    is_accepted = new.record.state == "pending" and choice != "keep-old"
    accepted = await states.as_accepted(context, new.record) if is_accepted else None
    if dispute.row.on_server and old.memory and choice == "keep-both":
        await set_link(context, old.memory.id, None)
    async with syncing(context, action=choice, token=token) as writer:
        writer.close_conflict(dispute.row)
        if choice == "keep-both":
            writer.add_conflict(ConflictRow(new.id, old.id, "kept both"))
            writer.note(old.record, old.record)
            if accepted:
                states.accept(writer, new, accepted)
        elif choice == "keep-new":
            _defeat(writer, old, new, "SUPERSEDE")
            if accepted:
                states.accept(writer, new, replace(accepted, pinned=accepted.pinned or old.record.pinned))
            elif old.record.pinned:
                writer.pin(new, True)
        else:
            _defeat(writer, new, old, "REJECT", ban=_OVERRULED)
            if new.record.pinned:
                writer.pin(old, True)
    return writer.token


def _defeat(writer: SyncWriter, loser: Entry, winner: Entry, event: str, ban: str | None = None) -> None:
    """Archive the loser. What disagreed with it now has the winner to disagree with."""
    writer.note(loser.record, loser.record)  # With its pin, which goes to the winner.
    states.retire(writer, replace(loser, record=replace(loser.record, pinned=False)), "archived", event, ban)
    for row in writer.conflicts.open_of([loser.id]):
        if winner.id in (row.new_id, row.old_id) or row.kind == "replacement":
            continue
        if row.old_id == loser.id:
            writer.close_conflict(row)
            writer.add_conflict(replace(row, old_id=winner.id, on_server=False))
        elif ban is None:  # What a rejected text has outdated or contradicted stands again.
            writer.close_conflict(row)
            writer.add_conflict(replace(row, new_id=winner.id, on_server=False))


def _alone(record: Record, text: str, at: float | None) -> Record:
    """One side of a replacement, with no trace of the other, so that each can be erased by itself."""
    return replace(record, text=text, updated_at=at, history=[Revision(at, "ADD", None, text)])


async def _settle_replacement(
    context: Context, dispute: Dispute, choice: str, token: int | None
) -> int | None:
    [entry] = await loaded(context, [dispute.new])
    record = entry.record
    other = replace(named(new_record("", entry.owner, "conflict")), speaker=record.speaker)
    async with syncing(context, action=choice, token=token) as writer:
        writer.close_conflict(dispute.row)
        writer.note(record, record)
        if choice == "keep-old":
            writer.replace(entry, _alone(record, dispute.old_text, record.created_at))
            # The overruled text can be found, and restored, in the archive.
            overruled = _alone(other, record.text, record.updated_at)
            writer.put(replace(overruled, state="archived", note=_OVERRULED))
            writer.add_tombstone(overruled.text, Entry(overruled), _OVERRULED)
        elif choice == "keep-both":
            writer.replace(entry, _alone(record, record.text, record.updated_at))
            earlier = _alone(other, dispute.old_text, record.created_at)
            writer.put(replace(earlier, created_at=record.created_at))
            writer.add_conflict(ConflictRow(record.id, other.id, "kept both"))
    return writer.token
