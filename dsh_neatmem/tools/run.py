"""Running the model's tools, within the conversation's scope and mode."""

from collections.abc import Callable, Sequence

from ..context import Context
from ..curation import catalog, edits
from ..curation.entries import Entry
from ..errors import Error, InputError, NotFound
from ..ledger.conversations import Conversation, mode_of, reads, writes
from ..model import block
from ..model.scopes import View
from ..privacy.redaction import Redaction, without_secrets
from ..recall.gather import source_of
from . import specs as tools

_CUT = " … (cut)"
_FOOTER_CHARS = 90


def _bounded(
    entries: Sequence[Entry], view: View, limit: int, footer: Callable[[int], str], *, is_ranked: bool = False
) -> str:
    """As many whole entries as fit, and at least the start of the first. `footer` gets their number."""
    room = limit - len(block.frame([], heading="")) - _FOOTER_CHARS
    lines: list[str] = []
    for entry in entries:
        score = f"score {entry.score:.2f}" if is_ranked and entry.score else ""
        source = f"{source_of(entry, view)} {score}".strip()
        line = block.entry(entry.id, entry.record.updated_at, entry.record.text, source)
        if len(line) >= room:
            if not lines:
                lines.append(line[: room - len(_CUT) - 1] + _CUT)
            break
        lines.append(line)
        room -= len(line) + 1
    return f"{block.frame(lines, heading='')}\n{footer(len(lines))}".rstrip()


async def _active(context: Context, view: View, memory_id: str) -> Entry:
    if len(memory_id.strip("[], ")) < block.ID_CHARS:
        raise InputError(
            f"{memory_id[:60]!r} is not a memory id. Take one from memory_search or memory_list."
        )
    try:
        [entry] = await catalog.find(context, view, [memory_id])
        if entry.record.state == "active":
            return entry
    except (InputError, NotFound):
        pass
    raise InputError(f"There is no one memory {memory_id!r}. Find its id with memory_search or memory_list.")


async def _search(context: Context, where: catalog.Where, call: tools.Search) -> str:
    settings = context.settings
    threshold = settings.search_threshold if call.threshold < 0 else call.threshold
    hits = await catalog.search(
        context, where, call.query, call.top_k or settings.top_k, threshold, rerank=call.rerank
    )
    if not hits:
        return "No memory matches. Try other words or a lower threshold."

    def footer(shown: int) -> str:
        return f"Cut to fit: {len(hits) - shown} more matched. Narrow the query." if shown < len(hits) else ""

    return _bounded(hits, where.view, settings.tool_result_max_chars, footer, is_ranked=True)


async def _list(context: Context, where: catalog.Where, call: tools.List) -> str:
    entries: list[Entry] = []
    cursor, end = None, call.offset + call.limit
    while len(entries) <= end:
        listing = await catalog.page(context, where, min(end + 1 - len(entries), 1000), cursor)
        entries += listing.entries
        if not (cursor := listing.next):
            break
    if len(entries) <= call.offset:
        return "There are no more memories." if call.offset else "There are no memories in this scope."

    def footer(shown: int) -> str:
        following = call.offset + shown
        return f"Cut here: for more, call again with offset {following}." if following < len(entries) else ""

    return _bounded(entries[call.offset : end], where.view, context.settings.tool_result_max_chars, footer)


def discreet(call: tools.Tool, redaction: Redaction, asked: Sequence[str]) -> tools.Tool:
    """The call with the user's secrets masked. One that quotes private text is refused."""
    if not isinstance(call, tools.Search | tools.Update):
        return call
    for said in asked:
        redaction.learn_from(said)
    name, text = ("query", call.query) if isinstance(call, tools.Search) else ("text", call.text)
    text = without_secrets(text, redaction.secrets)
    if redaction.without_quotes(text) != text:
        raise InputError(f"That {name} quotes what the user marked private. Leave it out, and call again.")
    return call.model_copy(update={name: text})


async def run_tool(context: Context, conversation: Conversation, call: tools.Tool) -> str:
    mode = mode_of(context.user_ledger, conversation.id, conversation.parent)
    if not (writes(mode) if call.writes else reads(mode)):
        raise InputError(f"The user has set this conversation's memory to {mode}. Go on without {call.name}.")
    view = context.view(conversation.folder, conversation.id)
    match call:
        case tools.Search() | tools.List():
            where = catalog.Where(view, session=conversation.id if call.session_scope else None)
            return await (
                _search(context, where, call)
                if isinstance(call, tools.Search)
                else _list(context, where, call)
            )
        case tools.Get():
            entry = await _active(context, view, call.id)
            return _bounded([entry], view, context.settings.tool_result_max_chars, lambda shown: "")
        case tools.Update():
            await edits.edit(context, entry := await _active(context, view, call.id), call.text)
            return f"Updated {entry.id}. The user can undo it with /memory revert {entry.id[:8]}."
        case tools.Delete():
            await edits.trash(context, [entry := await _active(context, view, call.id)])
            return f"Moved {entry.id} to the trash. The user can undo it with /memory restore {entry.id[:8]}."
    raise Error(f"There is no tool {call.name}.")
