"""What went into a conversation, and why."""

from pathlib import Path
from typing import Annotated

from pydantic import Field

from ...errors import NeatMemError
from ...ledger.conversations import Conversation, find_conversation, mode_of, recent
from ...recall import audit
from ..backend import EVERYTHING, Backend
from .table import Json, get, post

_TITLE_CHARS = 120


@get("conversations")
async def conversations(backend: Backend) -> list[Json]:
    """Latest first, each known by its last prompt."""
    context = await backend.context()
    return [
        {
            "id": session,
            "folder": Path(folder).name if folder else None,
            "at": seen_at,
            "title": "".join(each.query or "" for each in audit.recalls_of(context, session, 1))[
                :_TITLE_CHARS
            ],
            "mode": mode_of(context.user_ledger, session),
        }
        for session, folder, seen_at in recent(context.user_ledger)
    ]


@get("recall")
async def recall(backend: Backend, session: str, seq: int | None = None, afield: bool = False) -> Json:
    """One of a conversation's recalls, by default the last, and the list of them all.

    `afield` also searches for the near misses, which the page asks for only when the user does.
    """
    context = await backend.context()
    conversation = find_conversation(context.user_ledger, session)
    recalls = audit.recalls_of(context, conversation.id)
    turns = [{"seq": each.seq, "at": each.at, "query": (each.query or "")[:_TITLE_CHARS]} for each in recalls]
    if not recalls:
        return {"turns": turns, "recall": None}
    told = next((each for each in recalls if each.seq == seq), recalls[0])
    try:
        told = await audit.explain(context, conversation, EVERYTHING, seq=told.seq, afield=afield)
    except NeatMemError:  # the sizes and reasons are the ledger's; only the texts need the server
        return {"turns": turns, "recall": told.as_json() | {"is_partial": True}}
    return {"turns": turns, "recall": told.as_json() | {"is_shallow": not afield}}


@post("rehearse")
async def rehearse(
    backend: Backend, text: Annotated[str, Field(min_length=1)], session: str | None = None
) -> Json:
    context = await backend.context()
    conversation = find_conversation(context.user_ledger, session) if session else Conversation("rehearsal")
    return (await audit.rehearse(context, conversation, text, EVERYTHING)).as_json()
