"""What went into a conversation, and why."""

from contextlib import suppress
from typing import Annotated

from pydantic import Field

from ...context import Context
from ...errors import NeatMemError
from ...ledger import conversations as stored
from ...ledger.conversations import Conversation, KnownConversation
from ...recall import audit
from ..backend import EVERYTHING, Backend
from .common import PageSize, conversation_json, project_option, project_view
from .table import Json, get, post

_LABEL_CHARS = 120


def _labelled(context: Context, conversation: KnownConversation) -> Json:
    """Until the host has given it a title, a conversation is known by its last prompt."""
    shown = conversation_json(conversation)
    if not conversation.title:
        for last in audit.recalls_of(context, conversation.id, 1):
            shown["title"] = last.query and last.query[:_LABEL_CHARS]
    return shown


@get("conversations")
async def conversations(backend: Backend, size: PageSize = 50, before: float | None = None) -> Json:
    """Latest first. `next` is the `before` of the following page."""
    context = await backend.context()
    found = stored.recent(context.user_ledger, size + 1, before)
    return {
        "items": [_labelled(context, each) for each in found[:size]],
        "next": found[size - 1].seen_at if len(found) > size else None,
    }


@get("turns")
async def turns(backend: Backend, session: str, size: PageSize = 50, before: int | None = None) -> Json:
    found = audit.recalls_of(await backend.context(), session, size + 1, before)
    items = [
        {"seq": each.seq, "at": each.at, "query": (each.query or "")[:_LABEL_CHARS], "skipped": each.skipped}
        for each in found[:size]
    ]
    return {"items": items, "next": found[size - 1].seq if len(found) > size else None}


@get("recall")
async def recall(
    backend: Backend,
    session: str | None = None,
    seq: int | None = None,
    afield: bool = False,
    ledger_only: bool = False,
) -> Json:
    """One turn's recall, by default the last of the latest conversation.

    `afield` also searches for the near misses. `ledger_only` gives just the sizes and the reasons.
    """
    context = await backend.context()
    user_ledger = context.user_ledger
    # The conversation that is open in the host is unknown here until its first turn.
    found = stored.known(user_ledger, session) if session else None
    found = found or next(iter(stored.recent(user_ledger, 1)), None)
    if found is None:
        return {}
    conversation = _labelled(context, found)
    conversation["project"] = project_option(context, found.folder)
    conversation["default_mode"] = stored.default_mode(user_ledger)
    latest = audit.recalls_of(context, found.id, 2)
    if not latest:
        return {"conversation": conversation}

    [told] = (seq and audit.recalls_of(context, found.id, 1, before=seq + 1)) or latest[:1]
    shown = told.as_json() | {"has_texts": False}
    if not ledger_only:
        with suppress(NeatMemError):  # the status tells of it
            told = await audit.explain(
                context, Conversation(found.id, found.folder), EVERYTHING, seq=told.seq, afield=afield
            )
            shown = told.as_json() | {"has_texts": True, "has_near_misses": afield}
    return {
        "conversation": conversation,
        "recall": shown,
        "latest_seq": latest[0].seq,
        "has_other_turns": len(latest) > 1,
    }


@post("rehearse")
async def rehearse(backend: Backend, text: Annotated[str, Field(min_length=1)], owners: str = "") -> Json:
    context = await backend.context_with_server()
    told = await audit.rehearse(context, project_view(context, owners), text)
    return told.as_json() | {"has_texts": True, "has_near_misses": True}


@post("mode")
async def choose_mode(backend: Backend, mode: str | None, session: str | None = None) -> None:
    """With no session, the default. With no mode, the conversation follows the default again."""
    user_ledger = (await backend.context()).user_ledger
    if session:
        session = stored.find_conversation(user_ledger, session).id
    await stored.set_mode(user_ledger, session or None, mode)
