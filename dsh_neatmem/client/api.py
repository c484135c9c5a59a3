"""The client's operations."""

import re
from collections.abc import AsyncIterator, Iterable, Sequence
from contextlib import suppress
from typing import Any, Self

import httpx

from ..errors import Conflict, InputError, NeatMemError, NotFound
from .models import Change, Filters, Memory, Message, Note, Page, ServerInfo, is_memory_id
from .wire import Wire

_EVERYTHING = 10_000_000
_LARGEST_PAGE = 1000
# NeatMem stores metadata beside its own fields, so these keys would change the text or the owner.
_RESERVED = {"id", "data", "hash", "metadata", "user_id", "agent_id", "app_id", "run_id", "created_at"}
_RESERVED |= {"updated_at", "text_lemmatized"}


def _owner_id(name: str, value: str) -> str:
    if not re.fullmatch(r"[^\s*]+", value):
        raise InputError(f"{name} is {value!r}; it must not be empty or hold a space or *.")
    return value


def _memory_path(memory_id: str) -> str:
    if not is_memory_id(memory_id):
        raise InputError(f"{memory_id[:60]!r} is not a memory id.")
    return f"/v1/memories/{memory_id}/"


def _without_prefixes(filters: Any) -> Any:
    """NeatMem has no `startswith`; `contains` is the nearest that it has."""
    if isinstance(filters, list):
        return [_without_prefixes(item) for item in filters]
    if isinstance(filters, dict):
        return {"contains" if k == "startswith" else k: _without_prefixes(v) for k, v in filters.items()}
    return filters


class NeatMemClient:
    """One user's memories on one server.

        async with NeatMemClient("http://localhost:8790", user_id="ada") as client:
            await client.add("I take my tea green")
            for hit in await client.search("how do I take my tea?"):
                print(hit.score, hit.text)

    `filters` are NeatMem's, such as `{"agent_id": "a"}`; the user is always added to them.
    """

    def __init__(
        self,
        base_url: str = "http://localhost:8790",
        *,
        user_id: str = "default",
        api_key: str = "",
        timeout: float = 30,
        transport: httpx.AsyncBaseTransport | None = None,
    ) -> None:
        self.user_id = _owner_id("user_id", user_id)
        self._wire = Wire(base_url, api_key, timeout, transport)
        self._info: ServerInfo | None = None

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.aclose()

    async def aclose(self) -> None:
        await self._wire.aclose()

    async def ping(self) -> str:
        """The server's name and version."""
        return await self._wire.call("GET", "/v1/ping/", read=lambda r: f"{r['backend']} {r['version']}")

    async def info(self, *, refresh: bool = False) -> ServerInfo:
        """The server's policy and extensions, asked for once."""
        if self._info is None or refresh:
            try:
                self._info = await self._wire.call("GET", "/v1/config/", read=ServerInfo.model_validate)
            except NotFound:  # a server without this route, unless the ping is unknown too
                await self.ping()
                self._info = ServerInfo.model_validate({})
        return self._info

    async def supports(self, extension: str) -> bool:
        return extension in (await self.info()).extensions

    async def search(
        self,
        query: str,
        *,
        filters: Filters | None = None,
        top_k: int = 5,
        threshold: float = 0.3,
        rerank: bool = False,
    ) -> list[Memory]:
        """The best matches, best first. On NeatMem `rerank` costs a model call."""
        if top_k < 1:
            raise InputError(f"top_k is {top_k}; it must be at least 1.")
        body = {"query": query, "top_k": top_k, "threshold": threshold, "rerank": rerank}
        page = await self._wire.call(
            "POST",
            "/v2/memories/search/",
            body | {"filters": await self._filters(filters)},
            read=Page.model_validate,
            patience=10 if top_k == _EVERYTHING else 1,
        )
        return page.results

    async def page(
        self, *, filters: Filters | None = None, size: int = 50, cursor: str | None = None
    ) -> Page:
        """Up to `size` memories, newest first."""
        if not 1 <= size <= _LARGEST_PAGE:
            raise InputError(f"size is {size}; it must be from 1 to {_LARGEST_PAGE}.")
        if await self.supports("paging"):
            params = {"page_size": size} | ({"cursor": cursor} if cursor else {})
            body = {"filters": await self._filters(filters)}
            return await self._wire.call(
                "POST", "/v2/memories/", body, read=Page.model_validate, params=params
            )
        if cursor and not cursor.isdecimal():
            raise InputError(f"{cursor[:60]!r} is not a cursor of this server.")
        found, end = await self._everything(filters), int(cursor or 0) + size
        return Page(results=found[end - size : end], next=str(end) if end < len(found) else None)

    async def memories(
        self, *, filters: Filters | None = None, page_size: int = _LARGEST_PAGE, whole: bool = False
    ) -> AsyncIterator[Memory]:
        """Every memory, newest first. `whole` gets all metadata, which on NeatMem may cost a request each."""
        if not await self.supports("paging"):
            for memory in await self._everything(filters):
                with suppress(NotFound):
                    is_cut = whole and memory.metadata.keys() <= {"timestamp"}
                    yield await self.get(memory.id) if is_cut else memory
            return
        cursor = None
        while True:
            page = await self.page(filters=filters, size=page_size, cursor=cursor)
            for memory in page.results:
                yield memory
            if not (cursor := page.next):
                return

    async def starting_with(self, prefix: str, *, limit: int = 10) -> list[Memory]:
        """Memories whose id begins with `prefix`."""
        if await self.supports("prefix"):
            return (await self.page(filters={"id": {"startswith": prefix}}, size=limit)).results
        return [memory async for memory in self.memories() if memory.id.startswith(prefix)][:limit]

    async def get(self, memory_id: str) -> Memory:
        """Raises `NotFound` for another user's memory too: the server checks no owner."""
        with suppress(NotFound):
            memory = await self._wire.call("GET", _memory_path(memory_id), read=Memory.model_validate)
            if memory.user_id == self.user_id:
                return memory
        raise NotFound(f"There is no memory {memory_id}.", 404)

    async def history(self, memory: str | Memory) -> list[Change]:
        """Oldest first. A `Memory` in place of an id saves the request that checks its owner."""
        memory_id = (await self.get(memory) if isinstance(memory, str) else memory).id
        return await self._wire.call(
            "GET",
            f"{_memory_path(memory_id)}history/",
            read=lambda reply: [Change.model_validate(row) for row in reply["results"]],
        )

    async def add(self, note: str | Note) -> str:
        """Store a text as it is, and return its id. Never retried, since a retry would store it twice."""
        return (await self.add_many([Note(note) if isinstance(note, str) else note]))[0]

    async def add_many(self, notes: Sequence[Note]) -> list[str]:
        if any(not note.text.strip() for note in notes):
            raise InputError("A memory cannot be empty.")
        is_bulk, ids = await self.supports("bulk"), []
        size = _LARGEST_PAGE if is_bulk else 1
        for start in range(0, len(notes), size):
            rows = [await self._row(note) for note in notes[start : start + size]]
            body = {"user_id": self.user_id, "infer": False, "messages": rows}
            if not is_bulk:
                body |= {key: rows[0].pop(key) for key in ("metadata", "agent_id") if key in rows[0]}
            ids += await self._wire.call(
                "POST",
                "/v1/memories/",
                body,
                read=lambda reply: [str(row["id"]) for row in reply["results"]],
                repeatable=False,
            )
        return ids

    async def update(self, memory_id: str, text: str, *, metadata: Filters | None = None) -> None:
        """Replace the text. `metadata` is laid over what the memory has."""
        if not text.strip():
            raise InputError("A memory cannot be empty.")
        # PUT replaces all metadata, and without attr_source NeatMem never merges into the memory again.
        kept = {"attr_source": "user"} | (await self.get(memory_id)).metadata | dict(metadata or {})
        body = {"text": text, "metadata": await self._metadata(kept)}
        await self._wire.call("PUT", _memory_path(memory_id), body, read=dict, repeatable=False)

    async def delete(self, memory_id: str) -> None:
        await self.get(memory_id)
        try:
            await self._wire.call("DELETE", _memory_path(memory_id), read=dict, repeatable=False)
        except NeatMemError:
            try:  # NeatMem answers 500 when someone else was quicker
                await self.get(memory_id)
            except NotFound:
                return
            raise

    async def delete_all(self) -> None:
        """Delete every memory of this user."""
        params = {"user_id": self.user_id}
        while (await self.page(size=1)).results:  # NeatMem removes 100 a call
            await self._wire.call("DELETE", "/v1/memories/", read=dict, params=params, patience=10)

    async def send(
        self, messages: Iterable[Message], *, agent_id: str | None = None, run_id: str | None = None
    ) -> None:
        """Queue messages for extraction. The server drops one that this run already holds."""
        rows = [
            {"role": each.role, "content": each.content}
            | ({"event_at": each.said_at.isoformat()} if each.said_at else {})
            for each in messages
        ]
        body = self._scope(agent_id, run_id) | {"messages": rows}
        await self._wire.call("POST", "/v1/messages/add/", body, read=lambda reply: reply["results"])

    async def flush(self, *, agent_id: str | None = None, run_id: str | None = None) -> None:
        """Extract now what was sent with exactly these ids; a missing id is no wildcard."""
        body = self._scope(agent_id, run_id)
        for is_last in (False, False, True):
            try:
                await self._wire.call(
                    "POST", "/v1/messages/flush/", body, read=lambda reply: reply["batches"], patience=4
                )
                return
            except Conflict:  # another flush, or the scheduler, took a batch meanwhile
                if is_last:
                    raise

    async def last_messages(self, *, agent_id: str, run_id: str, limit: int) -> list[Message]:
        """What was last sent with these ids, newest first."""
        return await self._wire.call(
            "POST",
            "/v1/messages/query/",
            self._scope(agent_id, run_id) | {"limit": limit},
            read=lambda reply: [Message(row["role"], row["content"] or "") for row in reply["messages"]],
        )

    async def forget_messages(self, *, run_id: str) -> None:
        """Delete a run's stored messages. Its memories stay."""
        await self._wire.call("POST", "/v1/messages/delete/", self._scope(None, run_id), read=dict)

    async def stats(self, *, check: bool = False) -> dict[str, Any] | None:
        """The bundled server's counts and costs; None from a server that reports none."""
        if not await self.supports("stats"):
            return None
        body, params = {"user_id": self.user_id}, {"check": 1} if check else None
        return await self._wire.call("POST", "/v1/stats/", body, read=dict, params=params, patience=4)

    async def scrub(self) -> bool | None:
        """Whether deleted text is now out of the server's files; None if it cannot remove it."""
        if not await self.supports("scrub"):
            return None
        return await self._wire.call("POST", "/v1/scrub/", {}, read=lambda r: bool(r["clean"]), patience=4)

    async def _everything(self, filters: Filters | None) -> list[Memory]:
        # NeatMem's list route stops at 20; a search that excludes nothing does not.
        found = await self.search("memory", filters=filters, top_k=_EVERYTHING, threshold=-1)
        return sorted(found, key=lambda memory: (memory.changed_at, memory.id), reverse=True)

    async def _filters(self, filters: Filters | None) -> dict[str, Any]:
        # Without a top-level user_id, NeatMem answers with default_user's memories.
        merged = {**(filters or {}), "user_id": self.user_id}
        return merged if await self.supports("prefix") else dict(_without_prefixes(merged))

    def _scope(self, agent_id: str | None, run_id: str | None) -> dict[str, Any]:
        ids = {"user_id": self.user_id, "agent_id": agent_id, "run_id": run_id}
        return {name: _owner_id(name, value) for name, value in ids.items() if value is not None}

    async def _metadata(self, metadata: Filters) -> dict[str, Any]:
        safe = {key: value for key, value in metadata.items() if key not in _RESERVED}
        return safe if await self.supports("bulk") else safe | {"metadata": safe}

    async def _row(self, note: Note) -> dict[str, Any]:
        metadata = await self._metadata(note.metadata)
        if note.run_id:  # at the top level it would make NeatMem skip that run's pending messages
            metadata["run_id"] = note.run_id
        if note.created_at:
            metadata["created_at"] = note.created_at.isoformat()
        owner = {"agent_id": _owner_id("agent_id", note.agent_id)} if note.agent_id else {}
        return {"role": "user", "content": note.text, "metadata": metadata} | owner
