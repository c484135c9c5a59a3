"""Browsing, changing and reviewing memories."""

from pathlib import Path
from typing import Literal

from pydantic import BaseModel, Field

from ...context import Context
from ...curation import catalog, conflicts, edits
from ...curation.entries import Entry, with_history
from ...curation.reconcile import reconcile
from ...errors import InputError
from ...ledger.conversations import find_conversation, recent
from ...model.memories import Scope, State
from ...model.scopes import PROJECTS, View, project_name
from ..backend import EVERYTHING, Backend
from .table import Json, get, post

_HITS, _LOWEST_SCORE = 50, 0.1
_REVIEWED_AT_ONCE = 50


class Target(BaseModel):
    """Where a memory goes."""

    scope: Literal["user", "project", "session"]
    project: str | None = Field(None, pattern=rf"^{PROJECTS}[\w.-]+:[0-9a-f]+$")
    session: str | None = None

    def view(self, context: Context) -> View:
        session = self.session and find_conversation(context.user_ledger, self.session).id
        return View((self.project,) if self.project else (), session, context.settings.agent_id)


async def named(backend: Backend, ids: list[str]) -> tuple[Context, list[Entry]]:
    context = await backend.context()
    return context, await catalog.find(context, EVERYTHING, ids)


@get("memories")
async def browse(
    backend: Backend,
    query: str = "",
    state: State = "active",
    scope: Scope | None = None,
    owners: str = "",
    size: int = 50,
    cursor: str | None = None,
) -> Json:
    context, where = await backend.context(), catalog.Where(EVERYTHING, state, scope, tuple(owners.split()))
    if query.strip():
        listing = catalog.Listing(await catalog.search(context, where, query, _HITS, _LOWEST_SCORE))
    else:
        listing = await catalog.page(context, where, size, cursor)
    return {"memories": [entry.as_json() for entry in listing.entries], "next": listing.next}


@get("memory")
async def show(backend: Backend, id: str) -> Json:
    context, [entry] = await named(backend, [id])
    return (await with_history(context, entry)).as_json()


@get("projects")
async def projects(backend: Backend) -> list[Json]:
    """Those with memories, and those of recent conversations. `owners` starts with the present id."""
    context = await backend.context()
    counts = await catalog.active_by_owner(context)
    folders = {row["folder"] for row in recent(context.user_ledger) if row["folder"]}
    known = {context.view(Path(folder)).project for folder in folders}
    met = {owner for owners in known for owner in owners}
    stored = catalog.kept_owners(context).union(counts)
    known |= {(owner,) for owner in stored if project_name(owner) and owner not in met}
    return [
        {"name": project_name(owners[0]), "owners": owners, "count": sum(counts.get(o, 0) for o in owners)}
        for owners in sorted(known, key=lambda owners: owners[0].casefold())
    ]


@post("memories/remember")
async def remember(backend: Backend, text: str, target: Target | None = None) -> Json:
    context = await backend.context()
    view = target.view(context) if target else context.view(None)
    entry, is_new = await edits.remember(context, view, text, target.scope if target else None)
    return entry.as_json() | {"is_new": is_new}


@post("memories/edit")
async def edit(backend: Backend, id: str, text: str, was: str) -> Json:
    """`was` is the text that the user started from. If it has changed since, nothing is saved."""
    context, [entry] = await named(backend, [id])
    if entry.record.text != was:
        return {"saved": False, "text": entry.record.text}
    return {"saved": True, "text": await edits.edit(context, entry, text)}


@post("memories/pin")
async def pin(backend: Backend, ids: list[str], pinned: bool) -> None:
    await edits.pin(*await named(backend, ids), pinned)


@post("memories/scope")
async def rescope(backend: Backend, ids: list[str], target: Target) -> None:
    context, entries = await named(backend, ids)
    await edits.rescope(context, entries, edits.owner_for(target.view(context), target.scope))


@post("memories/move")
async def move(
    backend: Backend, ids: list[str], action: Literal["archive", "trash", "restore", "confirm", "reject"]
) -> None:
    await getattr(edits, action)(*await named(backend, ids))


@get("review")
async def review(backend: Backend) -> Json:
    context = await backend.context()
    disputes = await conflicts.waiting(context, EVERYTHING, _REVIEWED_AT_ONCE)
    pending = await catalog.page(context, catalog.Where(EVERYTHING, "pending"), 2 * _REVIEWED_AT_ONCE)
    return {
        "conflicts": [each.as_json() for each in disputes],
        "pending": [entry.as_json() for entry in pending.entries if not entry.record.conflict_with],
        "more": bool(pending.next) or len(disputes) == _REVIEWED_AT_ONCE,
    }


@post("review/look")
async def look(backend: Backend) -> None:
    """Learn of replacements that the server made while no host was running."""
    await reconcile(await backend.context())


@post("review/resolve")
async def resolve(backend: Backend, id: str, text: str, choice: str) -> None:
    """`text` is the new side as the user saw it."""
    context, [entry] = await named(backend, [id])
    if entry.record.text != text:
        raise InputError("That memory has just changed again. Look at it once more.")
    await conflicts.resolve(context, await conflicts.of(context, [entry]), choice)
