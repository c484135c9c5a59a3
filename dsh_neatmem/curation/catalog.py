"""Finding, listing and searching memories, in every state."""

import json
import re
import sqlite3
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Any, Literal, TypeVar

import anyio

from ..client import Memory, is_memory_id
from ..context import Context
from ..errors import InputError, NotFound
from ..model.block import ID_CHARS
from ..model.memories import Scope, State
from ..model.scopes import View, run_id, scope_filter, scope_of, session_owner
from ..privacy.sanitize import query_text
from ..text.similar import normal, words
from .entries import Entry, describe, from_row, is_tombstoned

STATES: tuple[State, ...] = ("active", "pending", "archived", "trashed")
Progress = Callable[[str, int, int | None], None]
T = TypeVar("T")
_CHUNK = 500
_MODEL_LOAD_S = 10


def quietly(label: str, done: int, total: int | None) -> None:
    """The `Progress` that shows nothing."""


@dataclass(frozen=True)
class Where:
    """A part of what a view sees."""

    view: View
    state: State | Literal["arriving"] = "active"
    scope: Scope | None = None
    owners: tuple[str, ...] = ()
    session: str | None = None  # only what came from, or belongs to, this conversation

    @property
    def filters(self) -> dict[str, Any]:
        clauses = [scope_filter(self.scope)] if self.scope and not self.owners else []
        if self.owners:
            clauses.append({"agent_id": {"in": list(self.owners)}})
        if self.session:
            clauses.append(
                {"OR": [{"run_id": run_id(self.session)}, {"agent_id": session_owner(self.session)}]}
            )
        return self.view.filters | ({"AND": clauses} if clauses else {})

    def admits(self, owner: str) -> bool:
        in_part = owner in self.owners if self.owners else self.scope in (None, scope_of(owner))
        return in_part and self.view.sees(owner)


@dataclass(frozen=True)
class Listing:
    entries: list[Entry]
    next: str | None = None


def _visible(context: Context, where: Where, memories: Sequence[Memory]) -> list[Entry]:
    entries = describe(context, memories)
    return [entry for entry in entries if where.admits(entry.owner) and not is_tombstoned(context, entry)]


async def from_ledger_row(context: Context, row: sqlite3.Row) -> Entry | None:
    """None if it was erased, or another client has deleted it."""
    if row["record"]:
        return from_row(row)
    with suppress(NotFound):
        if row["server_id"]:
            return next(iter(describe(context, [await context.client.get(row["server_id"])])), None)
    return None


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


async def _matches(context: Context, prefix: str) -> list[Entry]:
    sql = "SELECT * FROM memories WHERE realm = ?1 AND id >= ?2 AND id < ?2 || 'g' LIMIT 20"
    rows = context.user_ledger.rows(sql, prefix)
    found = [entry for row in rows if (entry := await from_ledger_row(context, row))]
    if is_memory_id(prefix) and not rows:
        with suppress(NotFound):
            found += describe(context, [await context.client.get(prefix)])
    elif not found or len(prefix) < ID_CHARS:  # one that was shown needs no scan of NeatMem
        found += describe(context, await context.client.starting_with(prefix, limit=20))
    return list({entry.id: entry for entry in found}.values())


async def find(context: Context, view: View, ids: Sequence[str]) -> list[Entry]:
    """The memories that these ids, or unique prefixes of them, name. One out of view does not exist."""
    entries: dict[str, Entry] = {}
    for typed in ids:
        prefix = typed.strip("[], ").lower()
        if not re.fullmatch(r"[0-9a-f][0-9a-f-]{0,35}", prefix):
            raise InputError(f"{typed[:60]!r} is not a memory id.")
        matches = [entry for entry in await _matches(context, prefix) if view.sees(entry.owner)]
        if not matches:
            raise NotFound(f"There is no memory {prefix}{'' if view.everything else ' in this scope'}.", 404)
        if len(matches) > 1:
            raise InputError(f"Several memories start with {prefix}. Give more of the id.")
        entries[matches[0].id] = matches[0]
    return list(entries.values())


async def _kept(context: Context, where: Where, cursor: str | None = None) -> AsyncIterator[Entry]:
    """Those that the ledger holds, last changed first."""
    try:
        changed_at, memory_id = json.loads(cursor) if cursor else (float("inf"), "")
        after = (float(changed_at), str(memory_id))
    except (ValueError, TypeError):
        raise InputError("That cursor is not from this list.") from None
    sql = (
        "SELECT * FROM memories WHERE realm = ? AND state = ? AND (changed_at, id) < (?, ?)"
        " ORDER BY changed_at DESC, id DESC LIMIT ?"
    )
    while rows := context.user_ledger.rows(sql, where.state, *after, _CHUNK):
        for row in rows:
            if where.admits(row["owner"]):
                yield from_row(row)
        after = rows[-1]["changed_at"], rows[-1]["id"]
        await anyio.lowlevel.checkpoint()


async def page(context: Context, where: Where, size: int = 50, cursor: str | None = None) -> Listing:
    """Newest first."""
    if not 1 <= size <= 1000:
        raise InputError(f"The limit is {size}; it must be from 1 to 1000.")
    if where.state == "active":
        found = await context.client.page(filters=where.filters, size=size, cursor=cursor)
        return Listing(_visible(context, where, found.results), found.next)
    entries: list[Entry] = []
    async for entry in _kept(context, where, cursor):
        if len(entries) == size and (last := entries[-1].row):
            return Listing(entries, json.dumps([last["changed_at"], last["id"]], separators=(",", ":")))
        entries.append(entry)
    return Listing(entries)


async def active_chunks(
    context: Context, where: Where, progress: Progress = quietly, *, whole: bool = False
) -> AsyncIterator[list[Entry]]:
    chunk: list[Memory] = []
    read = 0
    async for memory in context.client.memories(filters=where.filters, page_size=_CHUNK, whole=whole):
        chunk.append(memory)
        if len(chunk) == _CHUNK:
            yield _visible(context, where, chunk)
            chunk.clear()
            progress("Reading memories", read := read + _CHUNK, None)
            await anyio.lowlevel.checkpoint()
    yield _visible(context, where, chunk)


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


async def search(
    context: Context, where: Where, query: str, limit: int, threshold: float, *, rerank: bool = False
) -> list[Entry]:
    """Best first. The server ranks active memories; the others are matched by their words."""
    if not (query := query_text(query)):
        raise InputError("The query is empty.")
    if not 1 <= limit <= 200:
        raise InputError(f"The limit is {limit}; it must be from 1 to 200.")
    if where.state == "active":
        hits = await context.client.search(
            query, filters=where.filters, top_k=limit, threshold=threshold, rerank=rerank
        )
        return _visible(context, where, hits)
    wanted, phrase = words(query), normal(query)
    scored = [
        (share, entry)
        async for entry in _kept(context, where)
        for text in [entry.record.text]
        if (
            share := 1
            if phrase and phrase in normal(text)
            else len(wanted & words(text)) / (len(wanted) or 1)
        )
        >= max(threshold, 0.01)
    ]
    return [entry for _, entry in sorted(scored, key=lambda pair: -pair[0])[:limit]]


async def model_loaded(context: Context) -> None:
    """Wait a moment for the bundled server's model, without which a new process searches by words alone."""
    for _ in range(_MODEL_LOAD_S * 20):
        stats = await context.client.stats()
        if not stats or stats["search"]["detail"] != "the model is loading":
            return
        await anyio.sleep(0.05)


async def pinned(context: Context, view: View, limit: int) -> list[Entry]:
    """Last pinned first."""
    sql = (
        "SELECT * FROM memories INDEXED BY memories_pinned WHERE realm = ? AND pinned AND state = 'active'"
        " ORDER BY changed_at DESC"
    )
    rows = [row for row in context.user_ledger.rows(sql) if view.sees(row["owner"])][:limit]
    return [
        entry for entry in await together([partial(from_ledger_row, context, row) for row in rows]) if entry
    ]


async def active_by_owner(context: Context) -> dict[str, int]:
    if stats := await context.client.stats():
        return {scope["agent_id"] or "": scope["facts"] + scope["episodes"] for scope in stats["scopes"]}
    counts: dict[str, int] = {}
    async for memory in context.client.memories():
        counts[memory.agent_id or ""] = counts.get(memory.agent_id or "", 0) + 1
    return counts


def kept_owners(context: Context) -> set[str]:
    """The owners of the memories that the ledger holds, or holds a history of."""
    sql = "SELECT DISTINCT owner FROM memories INDEXED BY memories_with_text WHERE realm = ?"
    return {row[0] for row in context.user_ledger.rows(f"{sql} AND (record IS NOT NULL OR past IS NOT NULL)")}


def kept_counts(context: Context, view: View) -> dict[str, int]:
    """How many memories the ledger holds in each state, and how many conflicts wait."""
    counts = dict.fromkeys(("arriving", *STATES[1:], "conflicts"), 0)
    for name in counts:
        which = "conflict IS NOT NULL" if name == "conflicts" else f"state = '{name}'"
        index = "memories_in_conflict" if name == "conflicts" else "memories_by_state"
        sql = f"SELECT owner, count(*) FROM memories INDEXED BY {index}"
        sql += f" WHERE realm = ? AND {which} GROUP BY owner"
        counts[name] = sum(count for owner, count in context.user_ledger.rows(sql) if view.sees(owner))
    return counts
