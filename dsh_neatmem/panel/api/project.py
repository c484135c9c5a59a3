"""What the agent knows in one project, and forgetting a project or a conversation."""

from contextlib import suppress
from pathlib import Path

from ...context import Context
from ...curation import catalog, conflicts, counts, forgetting
from ...errors import InputError, NeatMemError
from ...history import records
from ...history.runs import find_learnt
from ...ledger.conversations import known, recent
from ...ledger.projects import known_projects, linked_owners
from ...model.records import ConversationRecord
from ...model.scopes import project_name
from ...recall.gather import open_conversation
from ..backend import EVERYTHING, Backend
from .common import PageSize, project_option, project_view
from .table import Json, get, post


@get("projects")
async def projects(backend: Backend) -> list[Json]:
    """Those that were visited or have memories. `owners` has its own id, then those that it also sees."""
    context = await backend.context()
    active = None
    with suppress(NeatMemError):  # the ledger knows most of them
        backend.probe.require_answers()
        active = await counts.active_by_owner(context)
    visited = {row.owner for row in known_projects(context.ledger)}
    # With capture off, a conversation is all that is known of its project.
    folders = {each.folder for each in recent(context.user_ledger) if each.folder}
    visited.update(context.view(folder).project[0] for folder in folders)
    every = visited.union(counts.kept_owners(context), active or ())
    seen_by = {owner: linked_owners(context.ledger, owner) for owner in every if project_name(owner)}
    # An id that a project had before is part of that project, and no project of its own.
    former = {other for owner in visited for other in seen_by.get(owner, ())} - visited
    found = [(owner, *others) for owner, others in seen_by.items() if owner not in former]
    return [
        {
            "name": project_name(owners[0]),
            "owners": owners,
            "count": None if active is None else sum(active.get(owner, 0) for owner in owners),
        }
        for owners in sorted(found, key=lambda owners: owners[0].casefold())
    ]


@get("project/opening")
async def opening(backend: Backend, session: str = "", folder: str = "") -> Json | None:
    """The project to show first: the open conversation's, else the latest one's, else the largest."""
    context = await backend.context()
    open_in_host = known(context.user_ledger, session)
    folders = [
        open_in_host.folder if open_in_host else None,
        Path(folder) if folder and "\0" not in folder else None,
        *(each.folder for each in recent(context.user_ledger, 1)),
    ]
    for each in filter(None, folders):
        return project_option(context, each)
    inhabited = [each for each in await projects(backend) if each["count"] != 0]
    largest = max(inhabited, key=lambda each: each["count"] or 0, default=None)
    return largest and {"value": " ".join(largest["owners"]), "label": largest["name"]}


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
