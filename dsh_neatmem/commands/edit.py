"""The user's own writes: a memory's text, kind, pin and scope."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from ..errors import InputError
from .common import ID, IDS, PROJECT, SESSION, begin, changed, conversation_of, finish, found, in_project
from .table import Call, Result, arg, command, text

if TYPE_CHECKING:
    from ..context import Context
    from ..curation.entries import Entry
    from ..model.memories import Kind
    from ..model.scopes import View

_SCOPES = ["user", "project", "session"]
_KINDS = ["rule", "fact", "episode"]


async def _target(
    call: Call, scope: str | None, project: str | None, session: str | None
) -> tuple[Context, View]:
    context, view = await begin(call)
    view = await in_project(call, context, view, project)
    if scope == "session":
        view = replace(view, session=conversation_of(call, context, session).id)
    return context, view


def _with_omissions(said: str, typed: str) -> str:
    from ..privacy.sanitize import what_was_left_out

    return f"{said} {what_was_left_out(typed)}".rstrip()


async def _room_warning(call: Call, context: Context, pinned: Sequence[Entry]) -> str:
    from ..recall.room import pins_left_out

    lines = await pins_left_out(context, context.view(call.cwd, call.session), pinned)
    if not lines:
        return ""
    ids = ", ".join(line.id[:8] for line in lines)
    return (
        f"The briefing has no room for the pinned {ids}, so it is not sent."
        " Shorten it, unpin another, or raise briefingMaxChars."
    )


@command(
    "remember",
    "Store a memory as you write it",
    arg("--rule", "make it a rule, which every conversation's briefing has", action="store_true"),
    arg("--scope", "by default user for what is about you, else project", choices=_SCOPES),
    PROJECT,
    SESSION,
    arg("--pin", "pin it too", action="store_true"),
    text("text", "what to remember"),
)
async def remember(
    call: Call, text: str, rule: bool, scope: str | None, project: str | None, session: str | None, pin: bool
) -> Result:
    from ..curation import edits
    from ..model.scopes import label

    if scope is None and session:
        scope = "session"
    if scope is None and project:
        scope = "project"
    context, view = await _target(call, scope, project, session)
    entry, is_new = await edits.remember(context, view, text, scope, "rule" if rule else None)
    if entry.record.state != "active":
        raise InputError(f"{entry.record.note} It is kept as pending memory {entry.id[:8]}.")
    warning = ""
    if pin:
        await edits.pin(context, [entry], True)
        entry.record.pinned = True
        warning = await _room_warning(call, context, [entry])
    await finish(call)
    verb = "Remembered" if is_new else "Already remembered"
    said = f"{verb} as {entry.id[:8]} ({label(entry.owner)}, {entry.record.kind})."
    return Result(entry.as_json(), _with_omissions(said, text), warning)


@command("edit", "Replace a memory's text", ID, text("text", "the new text"))
async def edit(call: Call, id: str, text: str) -> Result:
    from ..curation import edits

    context, [entry] = await found(call, [id])
    stored = await edits.edit(context, entry, text)
    await finish(call)
    return Result({"id": entry.id, "text": stored}, _with_omissions(f"Changed {entry.id[:8]}.", text))


@command("revert", "Undo the last change of a memory's text", ID)
async def revert(call: Call, id: str) -> Result:
    from ..curation import edits

    context, [entry] = await found(call, [id])
    stored = await edits.revert(context, entry)
    await finish(call)
    return Result({"id": entry.id, "text": stored}, f"{entry.id[:8]} says again: {stored}")


@command(
    "kind",
    "Make memories rules, facts or episodes",
    IDS,
    arg("kind", "a rule is in every briefing; the others are found by search", choices=_KINDS),
)
async def kind(call: Call, ids: list[str], kind: Kind) -> Result:
    from ..curation import edits

    context, entries = await found(call, ids)
    await edits.set_kind(context, entries, kind)
    await finish(call)
    return changed(entries, f"Changed the kind of {{}} to {kind}.")


@command("pin", "Put memories in every conversation's briefing", IDS)
async def pin(call: Call, ids: list[str]) -> Result:
    from ..curation import edits

    context, entries = await found(call, ids)
    await edits.pin(context, entries, True)
    await finish(call)
    return changed(entries, "Pinned {}.", await _room_warning(call, context, entries))


@command("unpin", "Take memories out of the briefing", IDS)
async def unpin(call: Call, ids: list[str]) -> Result:
    from ..curation import edits

    context, entries = await found(call, ids)
    await edits.pin(context, entries, False)
    await finish(call)
    return changed(entries, "Unpinned {}.")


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
    if unowned:
        entries += await catalog.every(context, catalog.Where(View(everything=True), "active", "unowned"))
        entries += await catalog.every(context, catalog.Where(View(everything=True), "pending", "unowned"))
    await edits.rescope(context, entries, owner, call.progress)
    await finish(call, is_bulk=unowned)
    return changed(entries, f"Moved {{}} to {label(owner)}.")
