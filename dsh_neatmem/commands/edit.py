"""The user's own writes, and taking memories out of use."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

from ..errors import InputError
from .browse import TRASH_IS_LOCAL, list_
from .common import ID, IDS, PROJECT, SESSION, begin, changed, conversation_of, count, finish, in_project
from .table import Call, Result, arg, command, text

if TYPE_CHECKING:
    from ..context import Context
    from ..curation.entries import Entry
    from ..model.scopes import View

_SCOPES = ["user", "project", "session"]
_YES = arg("--yes", "do not ask", action="store_true")


async def found(call: Call, ids: list[str]) -> tuple[Context, list[Entry]]:
    from ..curation.catalog import find

    context, view = await begin(call)
    return context, await find(context, view, ids)


async def _target(
    call: Call, scope: str | None, project: str | None, session: str | None
) -> tuple[Context, View]:
    context, view = await begin(call)
    view = await in_project(call, context, view, project)
    return context, replace(
        view, session=conversation_of(call, context, session).id
    ) if scope == "session" else view


def _masking(stored: str, typed: str) -> str:
    return " A secret in it was masked." if stored.count("[secret]") > typed.count("[secret]") else ""


@command(
    "remember",
    "Store a memory as you write it",
    arg("--scope", "by default user for what is about you, else project", choices=_SCOPES),
    PROJECT,
    SESSION,
    arg("--pin", "pin it too", action="store_true"),
    text("text", "what to remember"),
)
async def remember(
    call: Call, text: str, scope: str | None, project: str | None, session: str | None, pin: bool
) -> Result:
    from ..curation import edits
    from ..model.scopes import label

    scope = scope or ("session" if session else "project" if project else None)
    context, view = await _target(call, scope, project, session)
    entry, is_new = await edits.remember(context, view, text, scope)
    if entry.record.state != "active":
        raise InputError(f"{entry.record.note} It is kept as pending memory {entry.id[:8]}.")
    if pin:
        await edits.pin(context, [entry], True)
        entry.record.pinned = True
    await finish(call)
    said = f"{'Remembered' if is_new else 'Already remembered'} as {entry.id[:8]} ({label(entry.owner)})."
    return Result(entry.as_json(), said + _masking(entry.record.text, text))


@command("edit", "Replace a memory's text", ID, text("text", "the new text"))
async def edit(call: Call, id: str, text: str) -> Result:
    from ..curation import edits

    context, [entry] = await found(call, [id])
    stored = await edits.edit(context, entry, text)
    await finish(call)
    return Result({"id": entry.id, "text": stored}, f"Changed {entry.id[:8]}.{_masking(stored, text)}")


@command("revert", "Undo the last change of a memory's text", ID)
async def revert(call: Call, id: str) -> Result:
    from ..curation import edits

    context, [entry] = await found(call, [id])
    edits.require([entry], "active", "pending", "archived")
    stored = await edits.revert(context, entry)
    await finish(call)
    return Result({"id": entry.id, "text": stored}, f"{entry.id[:8]} says again: {stored}")


async def _pin(call: Call, ids: list[str], pinned: bool) -> Result:
    from ..curation import edits

    context, entries = await found(call, ids)
    await edits.pin(context, entries, pinned)
    await finish(call)
    return changed(entries, "Pinned {}." if pinned else "Unpinned {}.")


@command("pin", "Put memories in every conversation's briefing", IDS)
async def pin(call: Call, ids: list[str]) -> Result:
    return await _pin(call, ids, True)


@command("unpin", "Take memories out of the briefing", IDS)
async def unpin(call: Call, ids: list[str]) -> Result:
    return await _pin(call, ids, False)


@command(
    "scope",
    "Move memories to another scope",
    arg("ids", "ids, or unique prefixes", nargs="*", metavar="id"),
    arg("scope", "where to", choices=_SCOPES),
    arg("--unowned", "move all that have no owner", action="store_true"),
    PROJECT,
    SESSION,
)
async def scope(
    call: Call, ids: list[str], scope: str, unowned: bool, project: str | None, session: str | None
) -> Result:
    from ..curation import catalog, edits
    from ..model.scopes import View, label

    if bool(ids) == unowned:
        raise InputError("Give either ids or --unowned.")
    context, view = await _target(call, scope, project, session)
    owner, entries = edits.owner_for(view, scope), await catalog.find(context, view, ids)
    for state in ("active", "pending") if unowned else ():
        entries += await catalog.every(context, catalog.Where(View(everything=True), state, "unowned"))
    await edits.rescope(context, entries, owner, call.progress)
    await finish(call, is_bulk=unowned)
    return changed(entries, f"Moved {{}} to {label(owner)}.")


async def change_state(call: Call, ids: list[str], operation: str, sentence: str) -> Result:
    from ..curation import edits

    context, entries = await found(call, ids)
    await getattr(edits, operation)(context, entries, call.progress)
    await finish(call)
    return changed(entries, sentence)


@command("archive", "Take memories out of use, and keep them", IDS)
async def archive(call: Call, ids: list[str]) -> Result:
    return await change_state(call, ids, "archive", "Archived {}. `restore` undoes it.")


@command("delete", "Move memories to the trash", IDS)
async def delete(call: Call, ids: list[str]) -> Result:
    return await change_state(call, ids, "trash", "Moved {} to the trash. `restore` undoes it.")


@command("restore", "Bring memories back from the archive or the trash", IDS)
async def restore(call: Call, ids: list[str]) -> Result:
    return await change_state(call, ids, "restore", "Restored {}.")


@command(
    "trash list",
    "List the trash",
    arg("--limit", "how many", type=int, default=50),
    arg("--cursor", "go on from an earlier page"),
)
async def trash_list(call: Call, limit: int, cursor: str | None) -> Result:
    from ..curation.catalog import kept_counts

    if call.session is None:
        return await list_(call, limit, cursor, state="trashed", scope=None, project=None)
    number = kept_counts(*await begin(call))["trashed"]
    return Result({"count": number}, f"The trash holds {count(number)} of this scope. {TRASH_IS_LOCAL}")


async def _erase(call: Call, context: Context, entries: list[Entry], yes: bool) -> Result:
    from ..curation.edits import require
    from ..curation.erase import erase

    require(entries, "trashed")
    question = f"Delete {count(len(entries))} for good?"
    if entries and not (yes or call.confirm(question)):
        raise InputError(f"{question} Nothing was deleted. To confirm, run it again with --yes.")
    remarks = await erase(context, entries)
    said = f"Deleted {count(len(entries))} for good." if entries else "The trash is empty."
    return Result({"ids": [entry.id for entry in entries], "remarks": remarks}, " ".join([said, *remarks]))


@command("trash delete", "Delete memories in the trash for good", IDS, _YES)
async def trash_delete(call: Call, ids: list[str], yes: bool) -> Result:
    return await _erase(call, *await found(call, ids), yes)


@command("trash empty", "Delete all in the trash for good", _YES)
async def trash_empty(call: Call, yes: bool) -> Result:
    from ..curation.catalog import Where, every

    context, view = await begin(call)
    return await _erase(call, context, await every(context, Where(view, "trashed")), yes)
