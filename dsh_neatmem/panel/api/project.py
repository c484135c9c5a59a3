"""What the agent knows in one project, and forgetting a project or a conversation."""

from contextlib import suppress
from pathlib import Path

from ...context import Context
from ...curation import catalog, conflicts, counts, forgetting
from ...errors import InputError, NeatMemError
from ...history import records
from ...history.runs import find_learnt
from ...ledger.conversations import known, recent
from ...model.records import ConversationRecord
from ...model.scopes import project_name
from ...recall.gather import open_conversation
from ..backend import EVERYTHING, Backend
from .common import PageSize, project_option, project_view
from .table import Json, get, post

_CONVERSATIONS_READ = 500  # for their folders; older projects are still found by their memories


@get("projects")
async def projects(backend: Backend) -> list[Json]:
    """Those with memories, and those of recent conversations. `owners` starts with the present id."""
    context = await backend.context()
    active = None
    with suppress(NeatMemError):  # the ledger knows most of them
        backend.probe.require_answers()
        active = await counts.active_by_owner(context)
    folders = {each.folder for each in recent(context.user_ledger, _CONVERSATIONS_READ) if each.folder}
    found = {context.view(folder).project for folder in folders}
    met = {owner for owners in found for owner in owners}
    stored = counts.kept_owners(context).union(active or ())
    found |= {(owner,) for owner in stored if project_name(owner) and owner not in met}
    return [
        {
            "name": project_name(owners[0]),
            "owners": owners,
            "count": None if active is None else sum(active.get(owner, 0) for owner in owners),
        }
        for owners in sorted(filter(None, found), key=lambda owners: owners[0].casefold())
    ]


@get("project/opening")
async def opening(backend: Backend, session: str = "", folder: str = "") -> Json | None:
    """The project to show first: that of the host's open conversation, else of the latest, else any."""
    context = await backend.context()
    open_in_host = known(context.user_ledger, session)
    folders = [
        open_in_host.folder if open_in_host else None,
        Path(folder) if folder and "\0" not in folder else None,
        *(each.folder for each in recent(context.user_ledger, 1)),
    ]
    for each in filter(None, folders):
        return project_option(context, each)
    for each_project in await projects(backend):
        return {"value": " ".join(each_project["owners"]), "label": each_project["name"]}
    return None


@get("project/briefing")
async def briefing(backend: Backend, owners: str = "") -> Json:
    context = await backend.context_with_server()
    recall = await open_conversation(context, project_view(context, owners))
    decision = recall.decision
    lines = []
    for line in decision.lines:
        entry = recall.entries.get(line.id)  # a conversation's record has none
        lines.append(line.as_json() | {"memory": entry and entry.as_json()})
    return {"lines": lines, "chars": decision.briefing_chars, "budget": decision.briefing_budget}


@get("project/facts")
async def facts(backend: Backend, owners: str = "", size: PageSize = 50, cursor: str | None = None) -> Json:
    """Newest first, each with the earlier statements that it outdates."""
    context = await backend.context_with_server()
    own = tuple(records.owners_in(project_view(context, owners)) or ())
    if not own:
        return {"memories": [], "next": None}
    listing = await catalog.page(context, catalog.Where(EVERYTHING, owners=own, kind="fact"), size, cursor)
    standing = [entry for entry in listing.entries if not entry.record.outdated_by]
    earlier = await conflicts.outdated_by(context, standing)
    shown = [
        entry.as_json() | {"outdates": [old.as_json() for old in earlier[entry.id]]} for entry in standing
    ]
    return {"memories": shown, "next": listing.next}


def _record_json(context: Context, record: ConversationRecord) -> Json:
    conversation, headway = known(context.user_ledger, record.session), record.headway
    return {
        "session": record.session,
        "title": conversation and conversation.title,
        "at": record.ended_at,
        "asked": headway.tasks[0].asked if headway.tasks else None,
        "outcome": headway.tasks[-1].outcome if headway.tasks else None,
        "remains": [step.text for step in headway.remains],
        "files": headway.files,
    }


@get("project/conversations")
async def conversation_records(backend: Backend, owners: str = "", size: PageSize = 5) -> Json:
    context = await backend.context()
    found = records.latest(context, project_view(context, owners), size + 1)
    return {"records": [_record_json(context, each) for each in found[:size]], "has_more": len(found) > size}


async def _forgettable(
    context: Context, session: str, owners: str, run: int | None
) -> forgetting.Forgettable:
    if session:
        return await forgetting.find_conversations(context, EVERYTHING, [session])
    if owners.split():
        return await forgetting.find_project(context, owners.split())
    if run:
        return await find_learnt(context, run)
    raise InputError("Say which conversation or project to forget.")


@get("forget")
async def preview_forgetting(
    backend: Backend, session: str = "", owners: str = "", run: int | None = None
) -> list[Json]:
    found = await _forgettable(await backend.context_with_server(), session, owners, run)
    return [{"id": entry.id, "text": entry.record.text} for entry in found.entries]


@post("forget")
async def forget(
    backend: Backend, ids: set[str], session: str = "", owners: str = "", run: int | None = None
) -> Json:
    """`ids` are the memories that the user was shown."""
    context = await backend.context_with_server()
    found = await _forgettable(context, session, owners, run)
    if not {entry.id for entry in found.entries} <= ids:
        raise InputError("More has been remembered meanwhile, so nothing was forgotten. Look again.")
    return {"undo": await forgetting.forget(context, found)}
