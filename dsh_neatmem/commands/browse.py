"""Looking at memories."""

from __future__ import annotations

import shlex
from typing import TYPE_CHECKING, Any

from ..errors import InputError
from .common import ID, PROJECT, begin, in_project, short, table_of, when
from .table import Call, Result, Table, arg, command, text

if TYPE_CHECKING:
    from ..context import Context
    from ..curation.catalog import Where

_FILTERS = (
    arg("--state", "which state", choices=["active", "pending", "archived", "trashed"], default="active"),
    arg("--scope", "which scope", choices=["user", "project", "session", "unowned", "other"]),
    arg(PROJECT.name, "only this project, by name or folder"),
)
TRASH_IS_LOCAL = (
    "The trash is not shown here, as DSH may upload this output. Run `dsh-neatmem trash` in a shell."
)


async def _where(call: Call, state: Any, scope: Any, project: str | None) -> tuple[Context, Where]:
    from ..curation.catalog import Where

    if call.session and state == "trashed":
        raise InputError(TRASH_IS_LOCAL)
    context, view = await begin(call)
    owners = (await in_project(call, context, view, project)).project if project else ()
    return context, Where(view, state, scope, owners)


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
    data = {"memories": [entry.as_json() for entry in listing.entries], "next": listing.next}
    more = f"For more, add --cursor {shlex.quote(listing.next)}" if listing.next else ""
    return Result(
        data, table_of(listing.entries), more if listing.entries or more else f"No {where.state} memories."
    )


@command(
    "search",
    "Search memories",
    *_FILTERS,
    arg("--limit", "how many, up to 200", type=int, default=10),
    arg("--threshold", "the lowest score, from 0 to 1", type=float, default=0.1),
    arg("--rerank", "spend more time on the order", action="store_true"),
    text("query", "what to look for"),
)
async def search(
    call: Call, query: str, limit: int, threshold: float, rerank: bool, **filters: Any
) -> Result:
    from ..curation import catalog

    if not 0 <= threshold <= 1:
        raise InputError(f"--threshold is {threshold}; it must be from 0 to 1.")
    context, where = await _where(call, **filters)
    await catalog.model_loaded(context)
    hits = await catalog.search(context, where, query, limit, threshold, rerank=rerank)
    return Result(
        {"memories": [hit.as_json() for hit in hits]}, table_of(hits) if hits else "Nothing matches."
    )


@command("show", "Show one memory with its source, history and times recalled", ID)
async def show(call: Call, id: str) -> Result:
    from ..curation.catalog import find
    from ..curation.entries import with_history
    from ..model.scopes import label

    context, view = await begin(call)
    entry = await with_history(context, (await find(context, view, [id]))[0])
    record = entry.record
    if call.session and record.state == "trashed":
        raise InputError(TRASH_IS_LOCAL)
    facts = {
        "id": record.id,
        "state": record.state + ", pinned" * record.pinned + ", in conflict" * bool(record.conflict_with),
        "scope": label(entry.owner),
        "kind": record.kind,
        "source": ", ".join(filter(None, [record.source, record.session, record.speaker]))
        or "another client",
        "date": when(record.updated_at, exact=True),
        "times recalled": record.recalled,
        "note": record.note,
    }
    details = "\n".join(f"{name + ':':<16}{value}" for name, value in facts.items() if value is not None)
    history = [
        [when(change.at, exact=True), change.event.lower(), short(change.new or "")]
        for change in record.history
    ]
    return Result(entry.as_json(), record.text, details, Table(["when", "event", "text"], history))
