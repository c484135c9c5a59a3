"""Pending memories, conflicts, junk and near-duplicates."""

import re

from ..errors import InputError
from .common import IDS, begin, changed, count, finish, short
from .edit import change_state, found
from .table import Call, Result, Table, arg, command, text

_SHOWN = 50


@command("confirm", "Accept pending memories", IDS)
async def confirm(call: Call, ids: list[str]) -> Result:
    return await change_state(call, ids, "confirm", "Confirmed {}.")


@command(
    "reject",
    "Archive and blacklist memories",
    arg("--reason", "why"),
    text("ids", "ids, then a reason if you like"),
)
async def reject(call: Call, ids: str, reason: str | None) -> Result:
    from ..curation import edits

    first, *rest = ids.split() or [""]
    # "bad" is hexadecimal too, so a later word is an id only if it has a digit or is long enough.
    end = next(
        (n for n, word in enumerate(rest) if not re.fullmatch(r"(?i)(?=.*\d|.{8})[0-9a-f-]{4,}", word)),
        len(rest),
    )
    context, entries = await found(call, [first, *rest[:end]])
    await edits.reject(context, entries, reason or " ".join(rest[end:]), call.progress)
    await finish(call)
    return changed(entries, "Archived and blacklisted {}. `restore` undoes it.")


@command(
    "conflict",
    "List conflicts, or settle them",
    arg("choice", "which text stays", nargs="?", choices=["keep-new", "keep-old", "keep-both"]),
    arg("ids", "ids, or unique prefixes", nargs="*", metavar="id"),
    arg("--all", "every conflict", action="store_true"),
)
async def conflict(call: Call, choice: str | None, ids: list[str], all: bool) -> Result:
    from ..curation import catalog, conflicts
    from ..curation.reconcile import reconcile

    context, view = await begin(call)
    await reconcile(context)
    if choice is None:
        disputes = await conflicts.waiting(context, view, _SHOWN)
        rows = [[each.new.id[:8], short(each.old_text), short(each.new.record.text)] for each in disputes]
        total = catalog.kept_counts(context, view)["conflicts"]
        hint = f"{total:,} in all. Settle with `conflict keep-new|keep-old|keep-both <id>`."
        data = {"conflicts": [each.as_json() for each in disputes], "total": total}
        return Result(data, Table(["id", "old", "new"], rows), hint if total else "No conflicts.")
    if bool(ids) == all:
        raise InputError("Give either ids or --all.")
    named = await catalog.find(context, view, ids)
    disputes = await (conflicts.waiting(context, view) if all else conflicts.of(context, named))
    await conflicts.resolve(context, disputes, choice, call.progress)
    await finish(call, is_bulk=all)
    return changed([each.new for each in disputes], f"Settled the conflicts of {{}}: {choice}.")


@command(
    "purge",
    "Archive and blacklist junk",
    arg("action", "put the last purge back", nargs="?", choices=["undo"]),
    arg("--dry-run", "only show it", action="store_true"),
)
async def purge(call: Call, action: str | None, dry_run: bool) -> Result:
    from ..curation import cleanup

    context, view = await begin(call)
    if action and dry_run:
        raise InputError("--dry-run does not go with undo.")
    if action:
        restored = await cleanup.undo_purge(context, view, call.progress)
        await finish(call, is_bulk=True)
        return changed(restored, "Restored {}.")
    junk = await cleanup.find_junk(context, view, call.progress)
    said = f"Found {count(len(junk))} to purge." if junk else "No junk found."
    if junk and not dry_run:
        await cleanup.purge(context, junk, call.progress)
        await finish(call, is_bulk=True)
        said = f"Archived and blacklisted {count(len(junk))}. `purge undo` puts them back."
    rows = [[each.entry.id[:8], each.reason, short(each.entry.record.text)] for each in junk[:_SHOWN]]
    data = {"junk": [{"id": each.entry.id, "reason": each.reason} for each in junk], "purged": not dry_run}
    return Result(data, Table(["id", "why", "text"], rows), said)


@command(
    "integrate",
    "Preview groups of near-duplicates, or merge them",
    arg("action", "merge them", nargs="?", choices=["run"]),
)
async def integrate(call: Call, action: str | None) -> Result:
    from ..curation import cleanup

    context, view = await begin(call)
    groups = await cleanup.find_groups(context, view, call.progress)
    number = count(len(groups), "group", "groups")
    said = (
        f"{number}. `integrate run` merges each and archives the originals."
        if groups
        else "No near-duplicates."
    )
    if groups and action:
        await cleanup.integrate(context, groups, call.progress)
        await finish(call, is_bulk=True)
        said = f"Merged {number}, and archived the originals."
    shown = [
        "\n".join(
            [
                *(f"{each.id[:8]}  {short(each.record.text)}" for each in group.entries[:10]),
                f"becomes   {short(group.merged)}",
            ]
        )
        for group in groups[:_SHOWN]
    ]
    data = [{"ids": [each.id for each in group.entries], "text": group.merged} for group in groups]
    return Result({"groups": data, "merged": bool(action)}, *shown, said)
