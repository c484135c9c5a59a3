"""Finding, listing and searching memories, in every state."""

import json
import math
import re
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, TypeVar

import anyio

from ..client import Memory, Message, is_memory_id
from ..context import Context
from ..errors import InputError, NotFound
from ..ledger.memories import MemoryRow, MemoryRows
from ..model.block import ID_CHARS
from ..model.memories import State
from ..model.scopes import View
from ..text.similar import normal, words
from .entries import Entry, describe, from_rows, is_tombstoned
from .judging import with_worded_rules
from .where import Where as Where

STATES: tuple[State, ...] = ("active", "pending", "archived", "trashed")
Progress = Callable[[str, int, int | None], None]  # takes a label, how many are done, and of how many
T = TypeVar("T")
_CHUNK = 500
_ID_PREFIX = re.compile(r"[0-9a-f][0-9a-f-]{0,35}")
_MOST_WITH_ONE_PREFIX = 20


def quietly(label: str, done: int, total: int | None) -> None:
    """The `Progress` that shows nothing."""


@dataclass(frozen=True)
class Listing:
    entries: list[Entry]
    next: str | None = None  # the cursor for more


async def together(jobs: Sequence[Callable[[], Awaitable[T]]]) -> list[T]:
    """Run them at once; the first error is raised as it is."""
    results: dict[int, T] = {}

    async def run(place: int) -> None:
        results[place] = await jobs[place]()

    try:
        async with anyio.create_task_group() as tasks:
            for place in range(len(jobs)):
                tasks.start_soon(run, place)
    except ExceptionGroup as errors:
        raise errors.exceptions[0] from None
    return [results[place] for place in range(len(jobs))]


async def visible(context: Context, where: Where, memories: Sequence[Memory]) -> list[Entry]:
    entries = await with_worded_rules(context, describe(context, memories))
    return [entry for entry in entries if where.admits(entry.record) and not is_tombstoned(context, entry)]


async def server_filters(context: Context, where: Where) -> dict[str, Any]:
    """NeatMem cannot filter by a kind that we tell from the wording."""
    if where.kind == "rule" and not await context.client.supports("judge"):
        return replace(where, kind=None).filters
    return where.filters


async def _from_server(context: Context, server_id: str) -> Entry | None:
    with suppress(NotFound):
        entries = describe(context, [await context.client.get(server_id)])
        return next(iter(await with_worded_rules(context, entries)), None)
    return None


async def _from_row(context: Context, row: MemoryRow) -> Entry | None:
    if row.record:
        return from_rows(context, [row])[0]
    if row.server_id is None:
        return None
    entry = await _from_server(context, row.server_id)
    if entry is None and row.id != row.server_id and is_memory_id(row.id):
        return await _from_server(context, row.id)  # The store is from before the memory was moved.
    return entry


async def get(context: Context, memory_id: str) -> Entry | None:
    """The memory with just this id. None if it was erased, or another client has deleted it."""
    row = MemoryRows(context.user_ledger).get(memory_id)
    if row:
        return await _from_row(context, row)
    return await _from_server(context, memory_id) if is_memory_id(memory_id) else None


async def starting_with(context: Context, prefix: str) -> list[Entry]:
    """The memories, in any state and scope, whose id begins so."""
    if not _ID_PREFIX.fullmatch(prefix):
        return []
    if is_memory_id(prefix):
        found = [await get(context, prefix)]
    else:
        rows = MemoryRows(context.user_ledger).starting_with(prefix, _MOST_WITH_ONE_PREFIX)
        found = [await _from_row(context, row) for row in rows]
        # A prefix as long as those that we show is unique, which saves reading all of NeatMem.
        if not any(found) or len(prefix) < ID_CHARS:
            memories = await context.client.starting_with(prefix, limit=_MOST_WITH_ONE_PREFIX)
            found += [await _from_server(context, memory.id) for memory in memories]
    return list({entry.id: entry for entry in found if entry}.values())


async def find(context: Context, view: View, ids: Sequence[str]) -> list[Entry]:
    """The memories that these ids, or unique prefixes of them, name. One out of view does not exist."""
    entries: dict[str, Entry] = {}
    for typed in ids:
        prefix = typed.strip("[], ").lower()
        if not _ID_PREFIX.fullmatch(prefix):
            raise InputError(f"{typed[:60]!r} is not a memory id.")
        matches = [entry for entry in await starting_with(context, prefix) if view.sees(entry.owner)]
        if not matches and view.everything:
            raise NotFound(f"There is no memory {prefix}.", 404)
        if not matches:
            raise NotFound(f"There is no memory {prefix} in this scope.", 404)
        if len(matches) > 1:
            raise InputError(f"Several memories start with {prefix}. Give more of the id.")
        entries[matches[0].id] = matches[0]
    return list(entries.values())


async def _kept(context: Context, where: Where, cursor: str | None = None) -> AsyncIterator[Entry]:
    """Those that the ledger holds, last changed first."""
    try:
        changed_at, memory_id = json.loads(cursor) if cursor else (math.inf, "")
        before = (float(changed_at), str(memory_id))
    except (ValueError, TypeError):
        raise InputError("That cursor is not from this list.") from None
    while rows := MemoryRows(context.user_ledger).in_state(where.state, before, _CHUNK):
        for entry in from_rows(context, rows):
            if where.admits(entry.record):
                yield entry
        before = rows[-1].changed_at, rows[-1].id
        await anyio.lowlevel.checkpoint()


async def _active_page(context: Context, where: Where, size: int, cursor: str | None) -> Listing:
    if await server_filters(context, where) != where.filters:  # Few of what the server sends would be ours.
        if cursor and not cursor.isdecimal():
            raise InputError("That cursor is not from this list.")
        matching, end = await every(context, where), int(cursor or 0) + size
        return Listing(matching[end - size : end], str(end) if end < len(matching) else None)
    entries: list[Entry] = []
    while True:
        found = await context.client.page(filters=where.filters, size=size - len(entries), cursor=cursor)
        entries += await visible(context, where, await context.client.whole(found.results))
        cursor = found.next
        if cursor is None or len(entries) == size:
            return Listing(entries, cursor)


async def page(context: Context, where: Where, size: int = 50, cursor: str | None = None) -> Listing:
    """Newest first."""
    if not 1 <= size <= 1000:
        raise InputError(f"The limit is {size}; it must be from 1 to 1000.")
    if where.state == "active":
        return await _active_page(context, where, size, cursor)
    entries: list[Entry] = []
    async for entry in _kept(context, where, cursor):
        if len(entries) == size and (last := entries[-1].row):
            return Listing(entries, json.dumps([last.changed_at, last.id], separators=(",", ":")))
        entries.append(entry)
    return Listing(entries)


async def server_chunks(
    context: Context, where: Where, progress: Progress = quietly, *, whole: bool = False
) -> AsyncIterator[list[Memory]]:
    """All that the server has for these filters, a part at a time."""
    chunk: list[Memory] = []
    read = 0
    filters = await server_filters(context, where)
    async for memory in context.client.memories(filters=filters, page_size=_CHUNK, whole=whole):
        chunk.append(memory)
        if len(chunk) == _CHUNK:
            yield chunk
            chunk = []
            read += _CHUNK
            progress("Reading memories", read, None)
            await anyio.lowlevel.checkpoint()
    yield chunk


async def active_chunks(
    context: Context, where: Where, progress: Progress = quietly, *, whole: bool = False
) -> AsyncIterator[list[Entry]]:
    async for chunk in server_chunks(context, where, progress, whole=whole):
        yield await visible(context, where, chunk)


async def every(
    context: Context, where: Where, progress: Progress = quietly, *, whole: bool = False
) -> list[Entry]:
    if where.state != "active":
        return [entry async for entry in _kept(context, where)]
    return [entry async for chunk in active_chunks(context, where, progress, whole=whole) for entry in chunk]


async def everything(context: Context, progress: Progress = quietly, *, whole: bool = False) -> list[Entry]:
    """In every state and scope, and those on their way to the server."""
    view = View(everything=True)
    parts = [*(Where(view, state) for state in STATES), Where(view, "arriving")]
    return [entry for where in parts for entry in await every(context, where, progress, whole=whole)]


def _share_of_words(query: str, text: str) -> float:
    if normal(query) and normal(query) in normal(text):
        return 1
    wanted = words(query)
    return len(wanted & words(text)) / len(wanted) if wanted else 0


async def search(
    context: Context, where: Where, query: str, limit: int, threshold: float, *, rerank: bool = False
) -> list[Entry]:
    """Best first. The server ranks active memories; the others are matched by their words."""
    from ..privacy.sanitize import query_text  # Its patterns take long to compile, and `list` needs none.

    query = query_text(query)
    if not query:
        raise InputError("The query is empty.")
    if not 1 <= limit <= 200:
        raise InputError(f"The limit is {limit}; it must be from 1 to 200.")
    if where.state == "active":
        filters = await server_filters(context, where)
        hits = await context.client.search(
            query, filters=filters, top_k=limit, threshold=threshold, rerank=rerank
        )
        return await visible(context, where, await context.client.whole(hits))
    scored = [(_share_of_words(query, entry.record.text), entry) async for entry in _kept(context, where)]
    scored.sort(key=lambda pair: pair[0], reverse=True)
    return [entry for share, entry in scored[:limit] if share > 0 and share >= threshold]


async def pinned(context: Context, view: View, limit: int) -> list[Entry]:
    """Last pinned first."""
    rows = [row for row in MemoryRows(context.user_ledger).pinned() if view.sees(row.owner)]
    found = await together([partial(_from_row, context, row) for row in rows[:limit]])
    return [entry for entry in found if entry]


async def source_exchange(context: Context, entry: Entry) -> list[Message]:
    """The messages that a memory came from, where the server still has them."""
    if entry.memory is None:
        return []
    return await context.client.source(entry.memory.id) or []
