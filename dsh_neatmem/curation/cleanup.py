"""Junk and near-duplicates. Each change acts on just what the user was shown."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import anyio

from ..context import Context
from ..errors import InputError
from ..ledger import notes
from ..ledger.conflicts import ConflictRow
from ..ledger.memories import MemoryRows
from ..model.memories import Record
from ..model.scopes import View
from ..text.junk import junk_reason
from ..text.similar import merge, near_duplicate_groups
from . import catalog, states
from .catalog import Progress, Where, active_chunks, every, quietly
from .conflicts import hand_over_conflicts
from .entries import Entry, from_rows, named, new_record
from .reconcile import reconcile
from .sync import SyncWriter, loaded, syncing

CHATTER = "chatter"
Shown = Mapping[str, str]  # the texts that the user saw, by id
_GROUPS_AT_ONCE = 100


@dataclass(frozen=True)
class Junk:
    entry: Entry
    reason: str


@dataclass(frozen=True)
class Group:
    entries: list[Entry]
    merged: str

    @property
    def shown(self) -> dict[str, str]:
        return {entry.id: entry.record.text for entry in self.entries}


def _why_junk(record: Record) -> str | None:
    # What the user pinned, wrote or accepted is never junk.
    if record.pinned or record.confirmed or record.source == "remember":
        return None
    if reason := junk_reason(record.text):
        return reason
    return CHATTER if record.kind == "chatter" else None


def junk_among(entries: Sequence[Entry]) -> list[Junk]:
    return [Junk(entry, reason) for entry in entries if (reason := _why_junk(entry.record))]


async def find_junk(context: Context, view: View, progress: Progress = quietly) -> list[Junk]:
    """Machine text, and the chatter that an earlier release stored."""
    active = active_chunks(context, Where(view), progress)
    found = [junk async for chunk in active for junk in junk_among(chunk)]
    return found + junk_among(await every(context, Where(view, "pending")))


def _stale() -> InputError:
    return InputError(
        "Some of these memories have changed since they were shown, so nothing was done. Look again."
    )


async def _as_shown(context: Context, shown: Shown) -> list[Entry]:
    entries = []
    for memory_id, text in shown.items():
        entry = await catalog.get(context, memory_id)
        if entry is None or entry.record.text != text or entry.record.state not in ("active", "pending"):
            raise _stale()
        entries.append(entry)
    return entries


async def purge(context: Context, shown: Shown, progress: Progress = quietly) -> int | None:
    """Archive this junk, and blacklist the machine text. Returns the token that undoes it."""
    junk = junk_among(await states.ready_to_move(context, await _as_shown(context, shown), progress))
    if len(junk) < len(shown):
        raise _stale()
    if not junk:
        return None
    async with syncing(context, progress, action="purge") as writer:
        for each in junk:
            # Chatter was told by a guess, and is never stored again anyway.
            ban = None if each.reason == CHATTER else f"junk: {each.reason}"
            states.retire(writer, each.entry, "archived", "PURGE", ban)
        purged = {each.entry.id: each.entry.record.state for each in junk}
        context.user_ledger.put_note(writer.db, notes.LAST_PURGE, purged)
    return writer.token


async def undo_purge(context: Context, view: View, progress: Progress = quietly) -> list[Entry]:
    """Put back, each in the state it had, those of the last purge that are still in the archive."""
    purged = context.user_ledger.note(notes.LAST_PURGE)
    rows = MemoryRows(context.user_ledger).by_id(list(purged)).values()
    entries = from_rows(context, [row for row in rows if row.state == "archived" and view.sees(row.owner)])
    if not entries:
        raise InputError("There is no purge to undo.")
    entries = await states.ready_to_move(context, entries, progress)
    async with syncing(context, progress, action="purge undo") as writer:
        for entry in entries:
            states.bring_back(writer, entry, as_pending=purged[entry.id] == "pending")
    return entries


def _authority(record: Record) -> tuple[bool, bool, bool]:
    """Ranks the user's own word highest, so that a merge never puts other words in their mouth."""
    return record.confirmed, record.kind == "rule", record.speaker == "user"


def _merged_text(records: Sequence[Record]) -> str:
    highest = max(map(_authority, records))
    return merge([record.text for record in records if _authority(record) == highest])


def _groups(entries: Sequence[Entry]) -> list[Group]:
    # The same words say different things in two scopes, or when only one of the two still holds.
    comparable: dict[tuple[str, str | None, float | None], list[Entry]] = defaultdict(list)
    for entry in entries:
        comparable[entry.owner, entry.record.outdated_by, entry.record.expires_at].append(entry)
    groups = []
    for candidates in comparable.values():
        for indexes in near_duplicate_groups([entry.record.text for entry in candidates]):
            members = [candidates[index] for index in indexes]
            groups.append(Group(members, _merged_text([member.record for member in members])))
    return groups


async def find_groups(context: Context, view: View, progress: Progress = quietly) -> list[Group]:
    """Memories that say the same, never across scopes."""
    groups = await anyio.to_thread.run_sync(_groups, await every(context, Where(view), progress))
    # Now with their speakers, which NeatMem leaves out of a listing.
    memories = [entry.memory for group in groups for entry in group.entries if entry.memory]
    return _groups(await catalog.visible(context, Where(view), await context.client.whole(memories)))


async def integrate(context: Context, shown: Sequence[Shown], progress: Progress = quietly) -> int | None:
    """Replace each group by its merged text, and archive the originals. Returns the token that undoes it."""
    await reconcile(context)
    groups = [await _as_shown(context, each) for each in shown]
    for members in groups:
        if [len(group.entries) for group in _groups(members)] != [len(members)]:
            raise _stale()
        states.require(members, "active")
    token = None
    for start in range(0, len(groups), _GROUPS_AT_ONCE):
        progress("Merging", start, len(groups))
        whole = [await loaded(context, members) for members in groups[start : start + _GROUPS_AT_ONCE]]
        async with syncing(context, action="integrate", token=token) as writer:
            heirs: dict[str, str] = {}
            for members in whole:
                merged_id = _merge(writer, members)
                heirs |= {member.id: merged_id for member in members}
            hand_over_conflicts(writer, heirs)
        token = writer.token
    return token


def _merge(writer: SyncWriter, members: Sequence[Entry]) -> str:
    """Returns the id of the merged memory."""
    records = [member.record for member in members]
    text = _merged_text(records)
    model = max(records, key=lambda record: (_authority(record), record.kind == "fact", record.text == text))
    newest = max(record.updated_at or 0 for record in records)
    merged = replace(
        named(new_record(text, members[0].owner, "integrate", at=newest)),
        created_at=min(record.created_at or newest for record in records),
        session=model.session,
        kind=model.kind,
        speaker=model.speaker,
        # A strength marks a kind that was chosen, and must not be lost with an import's source.
        strength=0.0 if model.strength is None and Entry(model).has_kind else model.strength,
        confirmed=model.confirmed,
        expires_at=model.expires_at,
        pinned=any(record.pinned for record in records),
        recalled=sum(record.recalled for record in records),
        repeats=sum(record.repeats for record in records),
        note=f"merged from {', '.join(record.id[:8] for record in records[:20])}",
    )
    # What the server wrote over is known from the history alone.
    if replaced := next((record for record in records if record.conflict_with == record.id), None):
        merged.history = replaced.history
        writer.add_conflict(ConflictRow(merged.id, merged.id, "replacement"))
    writer.put(merged)
    for member in members:
        writer.move(member, "MERGE", state="archived", pinned=False, note="merged with its near-duplicates")
    return merged.id
