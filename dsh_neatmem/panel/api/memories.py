"""Browsing and changing memories. A change that can be undone answers with its `undo` token."""

from typing import Literal

from pydantic import BaseModel, Field

from ...context import Context
from ...curation import catalog, edits, states
from ...curation.entries import Entry, with_history
from ...curation.lookup import lookup
from ...curation.reconcile import bring_up_to_date
from ...curation.undo import undo
from ...ledger.conversations import find_conversation, known
from ...model.memories import Kind, Scope, State
from ...model.scopes import PROJECTS, View
from ...privacy.sanitize import what_was_left_out
from ...recall.room import pins_left_out
from ..backend import EVERYTHING, Backend
from .common import PageSize, conversation_json, named
from .table import Json, get, post

_HITS = 50
_LOWEST_SCORE = 0.1  # well under a recall's threshold: a person can pass over a poor hit
_SOURCE_CHARS = 2000  # of each message; a prompt may hold a whole pasted log

ChosenKind = Literal["rule", "fact", "episode"]


class Destination(BaseModel):
    """Where a memory goes."""

    scope: Literal["user", "project", "session"]
    project: str | None = Field(None, pattern=rf"^{PROJECTS}[\w.-]+:[0-9a-f]+$")
    session: str | None = None

    def view(self, context: Context) -> View:
        session = self.session and find_conversation(context.user_ledger, self.session).id
        return View((self.project,) if self.project else (), session, context.settings.agent_id)


@get("memories")
async def browse(
    backend: Backend,
    query: str = "",
    state: State = "active",
    kind: Kind | None = None,
    scope: Scope | None = None,
    owners: str = "",
    session: str | None = None,
    size: PageSize = 50,
    cursor: str | None = None,
) -> Json:
    context = await backend.context()
    if state == "active":  # the ledger holds all the others
        backend.probe.require_answers()
    where = catalog.Where(EVERYTHING, state, scope, tuple(owners.split()), session, kind=kind)
    if query.strip():
        listing = catalog.Listing(await lookup(context, where, query, _HITS, _LOWEST_SCORE))
    else:
        listing = await catalog.page(context, where, size, cursor)
    return {"memories": [entry.as_json() for entry in listing.entries], "next": listing.next}


async def _successor_text(context: Context, entry: Entry) -> str | None:
    successor_id = entry.record.outdated_by
    successor = await catalog.get(context, successor_id) if successor_id else None
    return successor.record.text if successor else None


@get("memory")
async def show(backend: Backend, id: str) -> Json:
    context, [entry] = await named(backend, [id])
    conversation = known(context.user_ledger, entry.record.session or "")
    exchange = await catalog.source_exchange(context, entry)
    return (await with_history(context, entry)).as_json() | {
        "conversation": conversation and conversation_json(conversation),
        "successor": await _successor_text(context, entry),
        "exchange": [{"role": each.role, "text": each.content[:_SOURCE_CHARS]} for each in exchange],
    }


@post("catch-up")
async def catch_up(backend: Backend) -> None:
    """Extract what was said in the last half minute, and learn of what the server changed by itself."""
    await bring_up_to_date(await backend.context_with_server())


@post("memories/remember")
async def remember(
    backend: Backend, text: str, target: Destination | None = None, kind: ChosenKind | None = None
) -> Json:
    context = await backend.context()
    view = target.view(context) if target else context.view(None)
    entry, is_new = await edits.remember(context, view, text, target.scope if target else None, kind)
    return entry.as_json() | {"is_new": is_new, "left_out": what_was_left_out(text)}


@post("memories/edit")
async def edit(backend: Backend, id: str, text: str, was: str) -> Json:
    """`was` is the text that the user started from. If it has changed since, nothing is saved."""
    context, [entry] = await named(backend, [id])
    if entry.record.text != was:
        return {"saved": False, "text": entry.record.text}
    return {
        "saved": True,
        "text": await edits.edit(context, entry, text),
        "left_out": what_was_left_out(text),
    }


@post("memories/pin")
async def pin(backend: Backend, ids: list[str], pinned: bool) -> Json:
    context, entries = await named(backend, ids)
    await edits.pin(context, entries, pinned)
    left_out = await pins_left_out(context, context.view(None), entries) if pinned else []
    return {"without_room": len(left_out)}


@post("memories/kind")
async def set_kind(backend: Backend, ids: list[str], kind: ChosenKind) -> Json:
    context, entries = await named(backend, ids)
    return {"undo": await edits.set_kind(context, entries, kind)}


@post("memories/scope")
async def rescope(backend: Backend, ids: list[str], target: Destination) -> Json:
    context, entries = await named(backend, ids)
    owner = edits.owner_for(target.view(context), target.scope)
    return {"undo": await edits.rescope(context, entries, owner)}


@post("memories/move")
async def move(
    backend: Backend, ids: list[str], action: Literal["archive", "trash", "restore", "confirm", "reject"]
) -> Json:
    context, entries = await named(backend, ids)
    return {"undo": await getattr(states, action)(context, entries)}


@post("undo")
async def take_back(backend: Backend, token: int) -> None:
    await undo(await backend.context(), token)
