"""Reading memories."""

import time
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import suppress
from datetime import datetime
from typing import Any

from ..errors import InputError, NotFound
from .connection import VERY_SLOW, Connection
from .ids import memory_path
from .models import Change, Filters, Memory, Message, Page, Watermark, iso

LARGEST_PAGE = 1000
_EVERYTHING = 10_000_000
# Enough to hold one project's best among a dozen projects, and no slower on NeatMem than ten hits.
_UNFILTERED_HITS = 120
# NeatMem stamps a memory before it stores it, so a slow write can land behind a watermark.
_SLOWEST_WRITE_S = 120


def _for_neatmem(filters: Any) -> Any:
    if isinstance(filters, list):
        return [_for_neatmem(item) for item in filters]
    if not isinstance(filters, dict):
        return filters
    adapted = {}
    for key, value in filters.items():
        if key == "startswith":  # It has none, and `contains` is the nearest.
            adapted["contains"] = value
        elif key == "speaker" and value in ("user", "assistant"):  # What it extracts has only this key.
            adapted["attr_source"] = value
        else:
            adapted[key] = _for_neatmem(value)
    return adapted


def _message(row: dict[str, Any]) -> Message:
    return Message(row["role"], row["content"], datetime.fromisoformat(row["event_at"]))


class MemoryReads(Connection):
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
            patience=VERY_SLOW if top_k == _EVERYTHING else 1,
        )
        return page.results

    async def search_admitted(
        self,
        query: str,
        *,
        filters: Filters,
        admits: Callable[[Memory], bool],
        is_enough: Callable[[list[Memory]], bool],
        top_k: int,
        threshold: float,
    ) -> list[Memory]:
        """A filtered search, made the quickest way. `admits` must pass just what `filters` does.

        NeatMem tests a filter on every memory, which doubles a search, while more hits cost it little. So it
        is first asked for many hits and no filter. `is_enough` says whether those that are admitted will do.
        """
        if not await self.supports("prefix"):
            hits = await self.search(query, top_k=_UNFILTERED_HITS, threshold=threshold)
            admitted = [hit for hit in hits if admits(hit)][:top_k]
            if len(hits) < _UNFILTERED_HITS or is_enough(admitted):
                return admitted
        return await self.search(query, filters=filters, top_k=top_k, threshold=threshold)

    async def page(
        self, *, filters: Filters | None = None, size: int = 50, cursor: str | None = None
    ) -> Page:
        """Up to `size` memories, newest first."""
        if not 1 <= size <= LARGEST_PAGE:
            raise InputError(f"size is {size}; it must be from 1 to {LARGEST_PAGE}.")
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
        self, *, filters: Filters | None = None, page_size: int = LARGEST_PAGE, whole: bool = False
    ) -> AsyncIterator[Memory]:
        """Every memory, newest first. `whole` gets all metadata, which on NeatMem may cost a request each."""
        if not await self.supports("paging"):
            for memory in await self._everything(filters):
                for each in await self.whole([memory]) if whole else [memory]:
                    yield each
            return
        cursor = None
        while True:
            page = await self.page(filters=filters, size=page_size, cursor=cursor)
            for memory in page.results:
                yield memory
            cursor = page.next
            if not cursor:
                return

    async def whole(self, hits: Sequence[Memory]) -> list[Memory]:
        """The same hits with all their metadata, which NeatMem cuts. One that has gone is left out."""
        if await self.supports("paging"):
            return list(hits)
        found = []
        for hit in hits:
            if hit.metadata.keys() <= {"timestamp"}:
                with suppress(NotFound):
                    found.append((await self.get(hit.id)).model_copy(update={"score": hit.score}))
            else:
                found.append(hit)
        return found

    async def changes(self, since: Watermark) -> tuple[list[Memory], Watermark]:
        """What was written since a watermark, newest first, and the next watermark. Some may come twice."""
        now = time.time()
        cursor, moved = since.cursor, since.moved
        if cursor > now:  # The clock ran ahead when the watermark was made, and has been put right.
            cursor, moved = now - _SLOWEST_WRITE_S, now
        start = cursor
        if moved and not await self.supports("paging"):
            start -= _SLOWEST_WRITE_S
        found = [memory async for memory in self.memories(filters={"updated_at": {"gte": iso(start)}})]
        newest = max((memory.changed_at.timestamp() for memory in found), default=cursor)
        if newest > cursor:
            # Capped by our own clock, so that one memory dated in the future cannot hide those after it.
            return found, Watermark(min(newest, now), time.time())
        if now - moved > _SLOWEST_WRITE_S:  # Every slow write has landed and been seen.
            return found, Watermark(cursor, 0)
        return found, Watermark(cursor, moved)

    async def starting_with(self, prefix: str, *, limit: int = 10) -> list[Memory]:
        """Memories whose id begins with `prefix`."""
        if await self.supports("prefix"):
            return (await self.page(filters={"id": {"startswith": prefix}}, size=limit)).results
        return [memory async for memory in self.memories() if memory.id.startswith(prefix)][:limit]

    async def get(self, memory_id: str) -> Memory:
        """Raises `NotFound` for another user's memory too: the server checks no owner."""
        path = memory_path(memory_id)
        with suppress(NotFound):
            memory = await self._wire.call("GET", path, read=Memory.model_validate)
            if memory.user_id == self.user_id:
                return memory
        raise NotFound(f"There is no memory {memory_id}.", 404, self._wire.request("GET", path))

    async def history(self, memory: str | Memory) -> list[Change]:
        """Oldest first. A `Memory` in place of an id saves the request that checks its owner."""
        memory_id = (await self.get(memory) if isinstance(memory, str) else memory).id
        return await self._wire.call(
            "GET",
            f"{memory_path(memory_id)}history/",
            read=lambda reply: [Change.model_validate(row) for row in reply["results"]],
        )

    async def source(self, memory_id: str) -> list[Message] | None:
        """The messages that a memory came from, oldest first. None from a server that does not know."""
        if not await self.supports("sources"):
            return None
        await self.get(memory_id)
        return await self._wire.call(
            "GET",
            f"{memory_path(memory_id)}source/",
            read=lambda reply: [_message(row) for row in reply["messages"]],
        )

    async def _everything(self, filters: Filters | None) -> list[Memory]:
        # NeatMem's list route stops at 20; a search that excludes nothing does not.
        found = await self.search("memory", filters=filters, top_k=_EVERYTHING, threshold=-1)
        return sorted(found, key=lambda memory: (memory.changed_at, memory.id), reverse=True)

    async def _filters(self, filters: Filters | None) -> dict[str, Any]:
        # Without a top-level user_id, NeatMem answers with default_user's memories.
        merged = {**(filters or {}), "user_id": self.user_id}
        return merged if await self.supports("prefix") else dict(_for_neatmem(merged))
