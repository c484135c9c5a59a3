"""Pending memories, conflicts, junk and near-duplicates, and undoing what was done about them."""

from __future__ import annotations

import hashlib
import itertools
import json
import time
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from ..errors import InputError
from .common import IDS, begin, changed, count, finish, found, looks_like_id, short
from .table import Call, Result, Table, arg, command, text

if TYPE_CHECKING:
    from ..context import Context
    from ..curation.cleanup import Group
    from ..curation.conflicts import Dispute
    from ..curation.entries import Entry
    from ..ledger.notes import NoteKey, Preview

_CONFLICTS_SHOWN = 50
# Whoever acts this soon after a preview means what it showed.
_PREVIEW_HOLDS_S = 3600
_EXCEPT = arg("--except", "leave these ids alone", nargs="+", default=[], metavar="id", dest="spared")


@command("confirm", "Accept pending memories, or ones that the model wrote, as your own word", IDS)
async def confirm(call: Call, ids: list[str]) -> Result:
    from ..curation import states

    context, entries = await found(call, ids)
    await states.confirm(context, entries, call.progress)
    await finish(call)
    return changed(entries, "Confirmed {}.")


@command(
    "reject",
    "Archive and blacklist memories",
    arg("--reason", "why"),
    text("ids", "ids, then a reason if you like"),
)
async def reject(call: Call, ids: str, reason: str | None) -> Result:
    from ..curation import states

    first, *rest = ids.split() or [""]
    more_ids = list(itertools.takewhile(looks_like_id, rest))
    context, entries = await found(call, [first, *more_ids])
    await states.reject(context, entries, reason or " ".join(rest[len(more_ids) :]), call.progress)
    await finish(call)
    return changed(entries, "Archived and blacklisted {}. `restore` undoes it.")


def _meant(entry: Entry, disputes: Sequence[Dispute], named: set[str]) -> list[Dispute]:
    """Which of a memory's conflicts the user means by naming it."""
    own = [each for each in disputes if entry.id in (each.row.new_id, each.row.old_id)]
    if not own:
        raise InputError(f"Memory {entry.id[:8]} is in no conflict.")
    pairs = [each for each in own if each.old and {each.row.new_id, each.row.old_id} <= named]
    # The list shows a conflict under the id of its new side.
    as_new = [each for each in own if each.row.new_id == entry.id]
    if pairs or as_new or len(own) == 1:
        return pairs or as_new or own
    raise InputError(f"Memory {entry.id[:8]} is in several conflicts. Give the id of the other side too.")


async def _list_conflicts(call: Call) -> Result:
    from ..curation import conflicts
    from ..curation.counts import kept_counts

    context, view = await begin(call)
    disputes = await conflicts.waiting(context, view, _CONFLICTS_SHOWN)
    counts = kept_counts(context, view)
    total = counts["conflicts"] + counts["outdated"]
    rows = [
        [each.new.id[:8], each.kind, short(each.new.record.text), each.row.old_id[:8], short(each.old_text)]
        for each in disputes
    ]
    summary = f"{total:,} in all. Settle with `conflict keep-new|keep-old|keep-both <id>`."
    data = {"conflicts": [each.as_json() for each in disputes], "total": total}
    return Result(
        data, summary if total else "No conflicts.", Table(["id", "how", "new", "old id", "old"], rows)
    )


@command(
    "conflict",
    "List conflicts and what was outdated, or settle them",
    arg("choice", "which text stays", nargs="?", choices=["keep-new", "keep-old", "keep-both"]),
    arg("ids", "ids, or unique prefixes; give both sides to settle one of several", nargs="*", metavar="id"),
    arg("--all", "every conflict", action="store_true"),
)
async def conflict(call: Call, choice: str | None, ids: list[str], all: bool) -> Result:
    from ..curation import catalog, conflicts

    if choice is None:
        return await _list_conflicts(call)
    if bool(ids) == all:
        raise InputError("Give either ids or --all.")
    context, view = await begin(call)
    if all:
        disputes = await conflicts.waiting(context, view)
    else:
        entries = await catalog.find(context, view, ids)
        theirs, named = await conflicts.of(context, entries), {entry.id for entry in entries}
        disputes = list(
            {each.row: each for entry in entries for each in _meant(entry, theirs, named)}.values()
        )
    await conflicts.resolve(context, disputes, choice, call.progress)
    await finish(call, is_bulk=all)
    said = f"Settled {count(len(disputes), 'conflict', 'conflicts')}: {choice}. `undo` takes it back."
    return Result({"ids": [each.new.id for each in disputes]}, said)


async def _is_as_previewed(
    context: Context, key: NoteKey[Preview | None], shown: Sequence[Mapping[str, str]], *, is_preview: bool
) -> bool:
    """Whether a command may act on `shown`. If it may not, `shown` is the preview from now on."""
    groups = sorted(sorted(group.items()) for group in shown)
    digest = hashlib.sha256(json.dumps(groups).encode()).hexdigest()
    last = context.user_ledger.note(key)
    is_stale = last is not None and last["digest"] != digest and time.time() - last["at"] < _PREVIEW_HOLDS_S
    if is_preview or is_stale:
        preview: Preview | None = {"at": time.time(), "digest": digest}
        await context.user_ledger.save_note(key, preview)
        return False
    await context.user_ledger.save_note(key, None)
    return True


_CHANGED_SINCE = "That has changed since the preview, so nothing was done. Check this, and run it again."


@command(
    "purge",
    "Archive junk, and the chatter that an earlier release stored",
    arg("action", "put the last purge back", nargs="?", choices=["undo"]),
    arg("--dry-run", "only show it", action="store_true"),
    _EXCEPT,
)
async def purge(call: Call, action: str | None, dry_run: bool, spared: list[str]) -> Result:
    from ..curation import catalog, cleanup
    from ..ledger.notes import PURGE_PREVIEW

    if action and (dry_run or spared):
        raise InputError("--dry-run and --except do not go with undo.")
    context, view = await begin(call)
    if action:
        restored = await cleanup.undo_purge(context, view, call.progress)
        await finish(call, is_bulk=True)
        return changed(restored, "Restored {}.")
    spared_ids = {entry.id for entry in await catalog.find(context, view, spared)}
    junk = await cleanup.find_junk(context, view, call.progress)
    previewed = [{each.entry.id: each.entry.record.text} for each in junk]
    may_act = await _is_as_previewed(context, PURGE_PREVIEW, previewed, is_preview=dry_run)
    junk = [each for each in junk if each.entry.id not in spared_ids]
    if not junk:
        said = "No junk found."
    elif may_act:
        await cleanup.purge(context, {each.entry.id: each.entry.record.text for each in junk}, call.progress)
        await finish(call, is_bulk=True)
        said = f"Archived {count(len(junk))}. `purge undo` puts them back."
    else:
        said = f"Found {count(len(junk))} to purge." if dry_run else _CHANGED_SINCE
    rows = [[each.entry.id[:8], each.reason, short(each.entry.record.text)] for each in junk]
    data = {"junk": [{"id": each.entry.id, "reason": each.reason} for each in junk], "purged": may_act}
    return Result(data, said, Table(["id", "why", "text"], rows), failed=said == _CHANGED_SINCE)


def _preview(group: Group) -> str:
    members = [f"{entry.id[:8]}  {short(entry.record.text)}" for entry in group.entries]
    return "\n".join([*members, f"becomes   {short(group.merged)}"])


@command(
    "integrate",
    "Preview groups of memories that say the same, or merge them",
    arg("action", "merge them", nargs="?", choices=["run"]),
    _EXCEPT,
)
async def integrate(call: Call, action: str | None, spared: list[str]) -> Result:
    from ..curation import catalog, cleanup
    from ..ledger.notes import MERGE_PREVIEW

    context, view = await begin(call)
    spared_ids = {entry.id for entry in await catalog.find(context, view, spared)}
    groups = await cleanup.find_groups(context, view, call.progress)
    previewed = [group.shown for group in groups]
    may_act = await _is_as_previewed(context, MERGE_PREVIEW, previewed, is_preview=action is None)
    groups = [group for group in groups if spared_ids.isdisjoint(group.shown)]
    number = count(len(groups), "group", "groups")
    if not groups:
        said = "No near-duplicates."
    elif may_act:
        await cleanup.integrate(context, [group.shown for group in groups], call.progress)
        await finish(call, is_bulk=True)
        said = f"Merged {number}, and archived the originals. `undo` takes it back."
    elif action:
        said = _CHANGED_SINCE
    else:
        said = f"{number}. `integrate run` merges each and archives the originals."
    data = {
        "groups": [{"ids": list(group.shown), "text": group.merged} for group in groups],
        "merged": may_act,
    }
    return Result(data, said, *map(_preview, groups), failed=said == _CHANGED_SINCE)


@command("undo", "Take back the last change that you or the model made to memories")
async def undo(call: Call) -> Result:
    from ..curation import undo

    context, view = await begin(call)
    last = undo.last_action(context, view)
    ids = await undo.undo(context, last.token, call.progress)
    await finish(call)
    return Result(
        {"action": last.name, "ids": ids}, f"Took back `{last.name}`, which changed {count(len(ids))}."
    )
