"""Looking at memories."""

from __future__ import annotations

import shlex
from collections import Counter
from datetime import timedelta
from typing import TYPE_CHECKING, Any

from ..errors import InputError
from .common import (
    ID,
    PROJECT,
    begin,
    conversation_of,
    count,
    day_of,
    in_project,
    short,
    start_of,
    table_of,
    when,
)
from .table import Call, Result, Table, arg, command, text

if TYPE_CHECKING:
    from ..context import Context
    from ..curation.catalog import Listing, Where
    from ..curation.entries import Entry
    from ..model.memories import Kind, Scope, State
    from ..model.records import ConversationRecord
    from ..model.scopes import View

_FILTERS = (
    arg("--state", "which state", choices=["active", "pending", "archived", "trashed"], default="active"),
    arg("--scope", "which scope", choices=["user", "project", "session", "unowned", "other"]),
    arg(PROJECT.name, "only this project, by name or folder"),
    arg("--kind", "which kind", choices=["rule", "fact", "episode", "chatter"]),
    arg("--speaker", "who said it: user, assistant or a name"),
    arg("--since", "said on this day or later: 2026-01-31, today, yesterday, or 7d for a week ago"),
    arg("--until", "said on this day or earlier"),
    arg("--conversation", "only what this conversation left: its id, a prefix of it, or `this`"),
)
TRASH_IS_LOCAL = (
    "The trash is not shown here, as DSH may upload this output. Run `dsh-neatmem trash` in a shell."
)
THIS = "this"  # the conversation that `/memory` is typed in; in a shell, the latest


def named_session(call: Call, context: Context, typed: str) -> str:
    """The conversation that `--conversation` names."""
    from ..ledger import records
    from ..ledger.conversations import find_conversation

    if typed == THIS:
        return conversation_of(call, context, None).id
    # One that `learn` has read is known by its record alone.
    if record := records.of_session(context.user_ledger, typed):
        return record.session
    if len(typed) >= 8 and (by_id := records.starting_with(context.user_ledger, typed.lower())):
        return by_id[0].session
    return find_conversation(context.user_ledger, typed).id


async def _where(
    call: Call,
    state: State = "active",
    scope: Scope | None = None,
    project: str | None = None,
    kind: Kind | None = None,
    speaker: str | None = None,
    since: str | None = None,
    until: str | None = None,
    conversation: str | None = None,
) -> tuple[Context, Where]:
    from ..curation.catalog import Where

    if call.session and state == "trashed":
        raise InputError(TRASH_IS_LOCAL)
    start = None if since is None else start_of(day_of(since, "--since"))
    end = None if until is None else start_of(day_of(until, "--until") + timedelta(days=1))
    context, view = await begin(call)
    owners = (await in_project(call, context, view, project)).project if project else ()
    session = named_session(call, context, conversation) if conversation else None
    return context, Where(view, state, scope, owners, session, kind, speaker, start, end)


def _summary(context: Context, where: Where, listing: Listing) -> str:
    """One line, since the chat folds all that follows the first."""
    from ..curation.counts import pending_count

    kinds: Counter[str] = Counter(entry.record.kind for entry in listing.entries)
    plurals = {"rule": "rules", "fact": "facts", "episode": "episodes", "chatter": "chatter"}
    parts = ", ".join(count(kinds[kind], kind, many) for kind, many in plurals.items() if kind in kinds)
    number = count(len(listing.entries), f"{where.state} memory", f"{where.state} memories")
    if not listing.entries:
        summary = f"No {where.state} memories."
    elif listing.next:
        summary = f"The newest {number}: {parts}."
    else:
        summary = f"{number}: {parts}."
    if where.state == "active" and (pending := pending_count(context, where.view)):
        summary += f" {pending:,} more to review with `list --state pending`."
    return summary


@command(
    "list",
    "List memories, newest first",
    *_FILTERS,
    arg("--limit", "how many, up to 1000", type=int, default=20),
    arg("--cursor", "go on from an earlier page"),
)
async def list_(call: Call, limit: int, cursor: str | None, **filters: Any) -> Result:
    from ..curation.catalog import page

    context, where = await _where(call, **filters)
    listing = await page(context, where, limit, cursor)
    if where.state == "active":  # The server lists a memory as new when it has just been outdated.
        listing.entries.sort(key=lambda entry: entry.record.updated_at or 0, reverse=True)
    data = {"memories": [entry.as_json() for entry in listing.entries], "next": listing.next}
    more = f"For more, add --cursor {shlex.quote(listing.next)}" if listing.next else ""
    return Result(data, _summary(context, where, listing), table_of(listing.entries), more)


@command(
    "search",
    "Search memories by meaning, by the start of a word, or by id",
    *_FILTERS,
    arg("--limit", "how many, up to 200", type=int, default=10),
    arg("--threshold", "the lowest score, from 0 to 1", type=float, default=0.1),
    arg("--rerank", "spend more time on the order", action="store_true"),
    text("query", "what to look for"),
)
async def search(
    call: Call, query: str, limit: int, threshold: float, rerank: bool, **filters: Any
) -> Result:
    from ..curation.lookup import lookup

    if not 0 <= threshold <= 1:
        raise InputError(f"--threshold is {threshold}; it must be from 0 to 1.")
    context, where = await _where(call, **filters)
    await context.client.wait_for_model()
    hits = await lookup(context, where, query, limit, threshold, rerank=rerank)
    summary = f"Found {count(len(hits))}." if hits else "Nothing matches."
    return Result({"memories": [hit.as_json() for hit in hits]}, summary, table_of(hits))


def record_named(context: Context, view: View, typed: str) -> ConversationRecord | None:
    """The conversation's record that has this id, which is shown like a memory's."""
    from ..ledger import records
    from ..model.block import ID_CHARS

    prefix = typed.strip("[], ").lower()
    found = records.starting_with(context.user_ledger, prefix) if len(prefix) >= ID_CHARS else []
    return next((record for record in found if view.sees(record.owner)), None)


def _details(entry: Entry) -> str:
    from ..model.scopes import label

    record = entry.record
    state: list[str] = [record.state]
    if record.pinned:
        state.append("pinned")
    if record.conflict_with:
        state.append("in conflict")
    facts = {
        "id": record.id,
        "state": ", ".join(state),
        "scope": label(entry.owner),
        "kind": record.kind,
        "speaker": record.speaker,
        "source": ", ".join(filter(None, [record.source, record.session])) or "another client",
        "date": when(record.updated_at, exact=True),
        "ends": when(record.expires_at, exact=True) or None,
        "outdated by": record.outdated_by,
        "times repeated": record.repeats or None,
        "times recalled": record.recalled,
        "note": record.note,
    }
    return "\n".join(f"{name + ':':<16}{value}" for name, value in facts.items() if value is not None)


@command("show", "Show one memory with the exchange that it came from, and its history", ID)
async def show(call: Call, id: str) -> Result:
    from ..curation.catalog import find, source_exchange
    from ..curation.entries import with_history

    context, view = await begin(call)
    if record := record_named(context, view, id):
        heading = f"The record of conversation {record.session}, {when(record.ended_at, exact=True)}."
        return Result(record.as_json(), heading, record.text)
    [entry] = await find(context, view, [id])
    if call.session and entry.record.state == "trashed":
        raise InputError(TRASH_IS_LOCAL)
    entry = await with_history(context, entry)
    exchange = [{"role": each.role, "text": each.content} for each in await source_exchange(context, entry)]
    source = "\n".join(f"{each['role']}: {each['text']}" for each in exchange)
    history = [
        [when(change.at, exact=True), change.event.lower(), short(change.new or "")]
        for change in entry.record.history
    ]
    return Result(
        entry.as_json() | {"exchange": exchange},
        entry.record.text,
        _details(entry),
        f"It came from this exchange:\n{source}" if source else "",
        Table(["when", "event", "text"], history),
    )
