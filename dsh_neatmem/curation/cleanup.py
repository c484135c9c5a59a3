"""Junk and near-duplicates."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

import anyio

from ..context import Context
from ..errors import InputError
from ..ledger import notes
from ..model.scopes import View
from ..text.junk import junk_reason
from ..text.similar import merge, near_duplicate_groups
from . import edits
from .catalog import Progress, Where, active_chunks, every, quietly
from .entries import Entry, from_row
from .sync import loaded, syncing


@dataclass(frozen=True)
class Junk:
    entry: Entry
    reason: str


@dataclass(frozen=True)
class Group:
    entries: list[Entry]
    merged: str


def junk_among(entries: Sequence[Entry]) -> list[Junk]:
    """What the user pinned or asked to remember is never junk."""
    open_to_doubt = (each for each in entries if not each.record.pinned and each.record.source != "remember")
    return [Junk(entry, reason) for entry in open_to_doubt if (reason := junk_reason(entry.record.text))]


async def find_junk(context: Context, view: View, progress: Progress = quietly) -> list[Junk]:
    active = active_chunks(context, Where(view), progress)
    found = [junk async for chunk in active for junk in junk_among(chunk)]
    return found + junk_among(await every(context, Where(view, "pending")))


async def purge(context: Context, junk: Sequence[Junk], progress: Progress = quietly) -> None:
    if not junk:
        return
    reasons = {each.entry.id: each.reason for each in junk}
    entries = await loaded(context, [each.entry for each in junk], progress)
    async with syncing(context, progress) as writer:
        for entry in entries:
            edits.retire(writer, entry, "archived", "PURGE", f"junk: {reasons[entry.id]}")
        context.user_ledger.put_note(
            writer.db, notes.LAST_PURGE, {entry.id: entry.record.state for entry in entries}
        )


async def undo_purge(context: Context, view: View, progress: Progress = quietly) -> list[Entry]:
    """Put back, each in the state it had, those of the last purge that are still in the archive."""
    states = context.user_ledger.note(notes.LAST_PURGE)
    sql = "SELECT * FROM memories WHERE realm = ? AND id = ? AND state = 'archived'"
    entries = [
        from_row(row)
        for each in states
        for row in context.user_ledger.rows(sql, each)
        if view.sees(row["owner"])
    ]
    if not entries:
        raise InputError("There is no purge to undo.")
    async with syncing(context, progress) as writer:
        for entry in entries:
            edits.activate(writer, entry, "RESTORE", states[entry.id])
    return entries


def _groups(entries: Sequence[Entry]) -> list[Group]:
    by_owner: dict[str, list[Entry]] = defaultdict(list)
    for entry in entries:
        by_owner[entry.owner].append(entry)
    found = [
        [scoped[index] for index in indexes]
        for scoped in by_owner.values()
        for indexes in near_duplicate_groups([entry.record.text for entry in scoped])
    ]
    return [Group(members, merge([entry.record.text for entry in members])) for members in found]


async def find_groups(context: Context, view: View, progress: Progress = quietly) -> list[Group]:
    """Near-duplicates, never across scopes."""
    return await anyio.to_thread.run_sync(_groups, await every(context, Where(view), progress))


async def integrate(context: Context, groups: Sequence[Group], progress: Progress = quietly) -> None:
    """Replace each group by its merged text, and archive the originals."""
    for start in range(0, len(groups), 100):
        progress("Merging", start, len(groups))
        whole = [
            (group.merged, await loaded(context, group.entries)) for group in groups[start : start + 100]
        ]
        async with syncing(context) as writer:
            for text, entries in whole:
                records = [entry.record for entry in entries]
                newest = max(record.updated_at or 0 for record in records)
                merged = replace(
                    edits.new_record(text, entries[0].owner, "integrate", at=newest),
                    created_at=min(record.created_at or newest for record in records),
                    kind="fact" if any(record.kind == "fact" for record in records) else "episode",
                    pinned=any(record.pinned for record in records),
                    recalled=sum(record.recalled for record in records),
                    note=f"merged from {', '.join(record.id[:8] for record in records[:20])}",
                )
                writer.put(merged)
                for entry in entries:
                    writer.move(entry, "MERGE", state="archived", note="merged with its near-duplicates")
