"""What several parts of the API share."""

from pathlib import Path
from typing import Annotated

from pydantic import Field

from ...context import Context
from ...curation import catalog
from ...curation.entries import Entry
from ...ledger.conversations import KnownConversation
from ...model.scopes import View, project_name
from ..backend import EVERYTHING, Backend
from .table import Json

PageSize = Annotated[int, Field(ge=1, le=1000)]


async def named(backend: Backend, ids: list[str]) -> tuple[Context, list[Entry]]:
    context = await backend.context()
    return context, await catalog.find(context, EVERYTHING, ids)


def project_view(context: Context, owners: str) -> View:
    """What a new conversation in a project sees. `owners` are the project's ids, separated by spaces."""
    settings = context.settings
    return View(tuple(owners.split()), None, settings.agent_id, settings.recall_scope == "user")


def project_option(context: Context, folder: Path | None) -> Json | None:
    """A folder's project, as the page's pickers hold it."""
    owners = context.view(folder).project
    if not owners or context.settings.agent_id:
        return None
    return {"value": " ".join(owners), "label": project_name(owners[0])}


def conversation_json(conversation: KnownConversation) -> Json:
    return {
        "id": conversation.id,
        "title": conversation.title,
        "folder": conversation.folder.name if conversation.folder else None,
        "at": conversation.seen_at,
        "mode": conversation.mode,
    }
