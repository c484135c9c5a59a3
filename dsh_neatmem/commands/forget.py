"""Taking memories out of use: the archive, the trash, and forgetting by words, conversation or project."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ..errors import InputError
from .browse import THIS, TRASH_IS_LOCAL, list_, named_session, record_named
from .common import IDS, YES, begin, changed, count, finish, found, in_project, looks_like_id, table_of
from .table import Call, Result, arg, command

if TYPE_CHECKING:
    from ..context import Context
    from ..curation.entries import Entry
    from ..curation.forgetting import Forgettable
    from ..model.scopes import View

_HERE = "."  # `--project` with no name
_LAST_RUN = 0  # `--learnt` with no number
_SHOWN = 100
_NEAREST = 5


@command("archive", "Take memories out of use, and keep them", IDS)
async def archive(call: Call, ids: list[str]) -> Result:
    from ..curation import states

    context, entries = await found(call, ids)
    await states.archive(context, entries, call.progress)
    await finish(call)
    return changed(entries, "Archived {}. `restore` undoes it.")


@command("delete", "Move memories to the trash", IDS)
async def delete(call: Call, ids: list[str]) -> Result:
    from ..curation import forgetting, states

    context, view = await begin(call)
    target = await _find_ids(context, view, ids)
    states.require(target.entries, "active", "pending", "archived")
    await forgetting.forget(context, target, call.progress, action="delete")
    await finish(call)
    records = f"Deleted {count(len(target.records), 'record', 'records')} for good." if target.records else ""
    if not target.entries:
        return Result({"ids": []}, records)
    return changed(target.entries, "Moved {} to the trash. `restore` undoes it.", records)


@command("restore", "Bring memories back from the archive or the trash", IDS)
async def restore(call: Call, ids: list[str]) -> Result:
    from ..curation import states

    context, entries = await found(call, ids)
    await states.restore(context, entries, call.progress)
    await finish(call)
    pending = [entry for entry in entries if entry.record.was_pending]
    again = f"Pending again, until you `confirm`: {count(len(pending))}." if pending else ""
    return changed(entries, "Restored {}.", again)


async def _find_ids(context: Context, view: View, ids: list[str]) -> Forgettable:
    """An id may be a memory's, or that of a conversation's record."""
    from ..curation.catalog import find
    from ..curation.forgetting import Forgettable

    records = {typed: record for typed in ids if (record := record_named(context, view, typed))}
    entries = await find(context, view, [typed for typed in ids if typed not in records])
    return Forgettable(entries, records=list(records.values()))


async def _nothing_has(context: Context, view: View, words: str) -> Result:
    from ..curation.catalog import Where, search

    await context.client.wait_for_model()
    near = await search(context, Where(view), words, _NEAREST, context.settings.search_threshold)
    said = "No memory has those words, so nothing was forgotten."
    hint = "These come closest. To forget one, give its id." if near else ""
    return Result({"ids": [], "near": [entry.as_json() for entry in near]}, said, hint, table_of(near))


def _what_else(target: Forgettable) -> str:
    """What goes with the memories, and cannot be restored."""
    if target.is_all:
        return "the records of all conversations"
    if target.owners:
        return "the records of the project's conversations"
    if target.sessions or target.records:
        number = len(target.sessions) + len(target.records)
        return f"the record of {count(number, 'conversation', 'conversations')}"
    if target.mentions:
        return f"what the record of {count(len(target.mentions), 'conversation', 'conversations')} says of it"
    return ""


async def _forget(call: Call, context: Context, view: View, target: Forgettable, yes: bool) -> Result:
    from ..curation import forgetting

    entries, also = target.entries, _what_else(target)
    listed = [entry for entry in entries if view.sees(entry.owner)][:_SHOWN]
    table = table_of(listed)
    more = f"… and {len(entries) - len(listed):,} more." if len(entries) > len(listed) else ""
    question = f"Move {count(len(entries))} to the trash"
    question += f", and delete {also}?" if also else "?"
    shown = str(Result(None, table, more))
    if not yes and not call.confirm(f"{shown}\n\n{question}".lstrip()):
        refusal = f"{question} Nothing was forgotten. To confirm, run it again with --yes."
        raise InputError(f"{refusal}\n\n{shown}".rstrip())
    await forgetting.forget(context, target, call.progress)
    await finish(call, is_bulk=len(entries) > _SHOWN)
    said = f"Moved {count(len(entries))} to the trash"
    said += f", and deleted {also}." if also else "."
    said += " `undo` brings the memories back, and `trash empty` erases them."
    data = {"ids": [entry.id for entry in entries], "conversations": target.sessions}
    # In a conversation the texts would only be put before the model again.
    if yes and call.session is None:
        return Result(data, said, table, more)
    return Result(data, said)


@command(
    "forget",
    "Find memories by words, conversation or project, and move them to the trash",
    arg("words", "words that the memories have, or their ids", nargs="*", metavar="word"),
    arg("--last", "what the last exchange left", action="store_true"),
    arg(
        "--conversation",
        "all that a conversation left; by default this or the latest one",
        nargs="?",
        const=THIS,
    ),
    arg("--project", "all of a project, by name or folder; by default this one", nargs="?", const=_HERE),
    arg(
        "--learnt",
        "what a run of `learn` added; by default the last",
        nargs="?",
        type=int,
        const=_LAST_RUN,
        metavar="RUN",
    ),
    arg("--all", "all that came from you, in every project", action="store_true"),
    YES,
)
async def forget(
    call: Call,
    words: list[str],
    last: bool,
    conversation: str | None,
    project: str | None,
    learnt: int | None,
    all: bool,
    yes: bool,
) -> Result:
    from ..curation import forgetting

    given = [bool(words), last, conversation is not None, project is not None, learnt is not None, all]
    if given.count(True) != 1:
        raise InputError("Give one of: words, ids, --last, --conversation, --project, --learnt or --all.")
    if call.session and (all or learnt is not None):
        raise InputError("That reaches beyond this project. Run it with dsh-neatmem in a shell.")
    context, view = await begin(call)
    if last:
        target = await forgetting.find_last(context, view)
    elif conversation is not None:
        session = _conversation_to_forget(call, context, conversation)
        target = await forgetting.find_conversations(context, view, [session])
    elif project is not None:
        view = await in_project(call, context, view, None if project == _HERE else project)
        target = await forgetting.find_project(context, view.project)
    elif learnt is not None:
        from ..history.runs import find_learnt

        target = await find_learnt(context, None if learnt == _LAST_RUN else learnt)
    elif all:
        target = await forgetting.find_all(context)
    elif [word for word in words if looks_like_id(word)] == words:
        target = await _find_ids(context, view, words)
    else:
        target = await forgetting.find_words(context, view, " ".join(words))
        if target.is_empty:
            return await _nothing_has(context, view, " ".join(words))
    if target.is_empty:
        return Result({"ids": []}, "There is nothing to forget.")
    return await _forget(call, context, view, target, yes)


def _conversation_to_forget(call: Call, context: Context, typed: str) -> str:
    session = named_session(call, context, typed)
    # `/memory` would not see all that another conversation left.
    if call.session and session != call.session:
        raise InputError("/memory works on this conversation. For another, use dsh-neatmem in a shell.")
    return session


@command(
    "trash list",
    "List the trash",
    arg("--limit", "how many", type=int, default=50),
    arg("--cursor", "go on from an earlier page"),
)
async def trash_list(call: Call, limit: int, cursor: str | None) -> Result:
    from ..curation.counts import kept_counts

    if call.session is None:
        return await list_(call, limit, cursor, state="trashed")
    number = kept_counts(*await begin(call))["trashed"]
    return Result({"count": number}, f"The trash holds {count(number)} of this scope. {TRASH_IS_LOCAL}")


async def _erase(call: Call, context: Context, entries: list[Entry], yes: bool) -> Result:
    from ..curation.erase import erase
    from ..curation.states import require

    require(entries, "trashed")
    question = f"Delete {count(len(entries))} for good?"
    if entries and not (yes or call.confirm(question)):
        raise InputError(f"{question} Nothing was deleted. To confirm, run it again with --yes.")
    remarks = await erase(context, entries)
    said = f"Deleted {count(len(entries))} for good." if entries else "The trash is empty."
    return Result({"ids": [entry.id for entry in entries], "remarks": remarks}, " ".join([said, *remarks]))


@command("trash delete", "Delete memories in the trash for good", IDS, YES)
async def trash_delete(call: Call, ids: list[str], yes: bool) -> Result:
    return await _erase(call, *await found(call, ids), yes)


@command("trash empty", "Delete all in the trash for good", YES)
async def trash_empty(call: Call, yes: bool) -> Result:
    from ..curation.catalog import Where, every

    context, view = await begin(call)
    return await _erase(call, context, await every(context, Where(view, "trashed")), yes)
