"""Running the model's tools, within the conversation's scope and mode."""

from contextlib import suppress

from ..context import Context
from ..curation import catalog, edits, states
from ..curation.entries import Entry
from ..curation.reconcile import bring_up_to_date
from ..errors import Error, InputError, NotFound
from ..history import records
from ..ledger import records as stored_records
from ..ledger.conversations import Conversation, mode_of, reads, writes
from ..model import block
from ..model.records import ConversationRecord
from ..model.scopes import USER, View
from ..privacy.redaction import Redaction, without_secrets
from ..recall.lines import format_entry
from . import results
from . import specs as tools

_LARGEST_PAGE = 1000
# A search that is asked for may show weaker matches than a recall, which nobody asked for.
_ASKED_FOR_THRESHOLD = 0.1


def discreet(call: tools.Tool, redaction: Redaction) -> tools.Tool:
    """The call with the user's secrets masked. One that quotes private text is refused."""
    if not isinstance(call, tools.Search | tools.Update):
        return call
    name = "query" if isinstance(call, tools.Search) else "text"
    text = without_secrets(getattr(call, name), redaction.secrets)
    # A search stores nothing, so it may use what was said while memory was paused.
    allowed = redaction.without_echoes(text) if call.writes else redaction.without_quotes(text)
    if allowed != text:
        raise InputError(f"That {name} quotes what the user kept private. Leave it out, and call again.")
    return call.model_copy(update={name: text})


async def run_tool(
    context: Context, conversation: Conversation, call: tools.Tool, program: str = "/memory"
) -> str:
    """`program` is how this user starts a command, for the hint on how to undo a change."""
    mode = mode_of(context.user_ledger, conversation.id, conversation.parent)
    is_allowed = writes(mode) if call.writes else reads(mode)
    if not is_allowed:
        raise InputError(f"The user has set this conversation's memory to {mode}. Go on without {call.name}.")
    await bring_up_to_date(context)
    view = context.view(conversation.folder, conversation.id)
    match call:
        case tools.Search():
            return await _search(context, _where(view, call), call)
        case tools.List():
            return await _list(context, _where(view, call), call)
        case tools.Get():
            return await _get(context, view, call)
        case tools.Update():
            return await _update(context, view, call, program)
        case tools.Delete():
            return await _delete(context, view, call, program)
    raise Error(f"There is no tool {call.name}.")


def _where(view: View, call: tools.Search | tools.List) -> catalog.Where:
    return catalog.Where(view, session=view.session if call.session_scope else None)


async def _find(context: Context, view: View, typed: str) -> Entry | ConversationRecord:
    """The active memory with this id, or else the record of a conversation, which recall shows alike."""
    if len(typed.strip("[], ")) < block.ID_CHARS:
        raise InputError(f"{typed[:60]!r} is not a memory id. Take one from memory_search or memory_list.")
    with suppress(InputError, NotFound):
        [entry] = await catalog.find(context, view, [typed])
        if entry.record.state == "active":
            return entry
    if record := records.find(context, view, typed):
        return record
    raise InputError(f"There is no one memory {typed!r}. Find its id with memory_search or memory_list.")


async def _search(context: Context, where: catalog.Where, call: tools.Search) -> str:
    settings = context.settings
    threshold = call.threshold
    if threshold is None:
        threshold = min(settings.search_threshold, _ASKED_FOR_THRESHOLD)
    hits = await catalog.search(
        context, where, call.query, call.top_k or settings.top_k, threshold, rerank=call.rerank
    )
    if not hits:
        return "No memory matches. Try other words or a lower threshold."

    def footer(shown: int) -> str:
        return f"Cut to fit: {len(hits) - shown} more matched. Narrow the query." if shown < len(hits) else ""

    lines = [format_entry(hit, where.view, f"score {hit.score:.2f}" if hit.score else "") for hit in hits]
    return results.as_many_as_fit(lines, settings.tool_result_max_chars, footer)


async def _list(context: Context, where: catalog.Where, call: tools.List) -> str:
    entries: list[Entry] = []
    cursor, end = None, call.offset + call.limit
    while len(entries) <= end:  # one past the end tells whether there are more
        listing = await catalog.page(context, where, min(end + 1 - len(entries), _LARGEST_PAGE), cursor)
        entries += listing.entries
        cursor = listing.next
        if not cursor:
            break
    if len(entries) <= call.offset:
        return "There are no more memories." if call.offset else "There are no memories in this scope."

    def footer(shown: int) -> str:
        following = call.offset + shown
        return f"Cut here: for more, call again with offset {following}." if following < len(entries) else ""

    lines = [format_entry(entry, where.view) for entry in entries[call.offset : end]]
    return results.as_many_as_fit(lines, context.settings.tool_result_max_chars, footer)


async def _get(context: Context, view: View, call: tools.Get) -> str:
    found, limit = await _find(context, view, call.id), context.settings.tool_result_max_chars
    short_id = found.id[: block.ID_CHARS]
    if isinstance(found, ConversationRecord):
        return results.with_details(
            block.entry(short_id, found.ended_at, found.text, "conversation"), [], limit
        )
    details = []
    if found.record.outdated_by:
        with suppress(InputError, NotFound):
            [successor] = await catalog.find(context, view, [found.record.outdated_by])
            details.append(format_entry(successor, view, "outdates it"))
    if _may_see_source(context, view, found):
        details += [
            block.entry(short_id, found.record.updated_at, message.content, f"source, {message.role} said")
            for message in await catalog.source_exchange(context, found)
            if message.role in ("user", "assistant")
        ]
    return results.with_details(format_entry(found, view), details, limit)


def _may_see_source(context: Context, view: View, entry: Entry) -> bool:
    """A memory about the user is seen everywhere, but the exchange that it came from is its project's."""
    if entry.owner != USER:
        return True
    conversation = stored_records.of_session(context.user_ledger, entry.record.session or "")
    return entry.record.session == view.session or (
        conversation is not None and view.sees(conversation.owner)
    )


async def _update(context: Context, view: View, call: tools.Update, program: str) -> str:
    found = await _find(context, view, call.id)
    short_id = found.id[: block.ID_CHARS]
    if isinstance(found, ConversationRecord):
        raise InputError(f"{short_id} is the record of a conversation. It can be deleted, but not changed.")
    await edits.edit(context, found, call.text, speaker="assistant")
    answer = f"Updated {short_id}. The user can undo it with {program} revert {short_id}."
    if found.record.kind == "rule":
        answer += f" In your words it is no rule, until the user runs {program} kind {short_id} rule."
    return answer


async def _delete(context: Context, view: View, call: tools.Delete, program: str) -> str:
    found = await _find(context, view, call.id)
    short_id = found.id[: block.ID_CHARS]
    if isinstance(found, ConversationRecord):
        async with context.ledger.transaction() as db:
            stored_records.delete(db, context.user_ledger, sessions=[found.session])
        return f"Deleted {short_id}, the record of a conversation."
    await states.trash(context, [found])
    return f"Moved {short_id} to the trash. The user can undo it with {program} restore {short_id}."
