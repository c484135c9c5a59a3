"""Writing and deleting memories as they are given, with no extraction."""

from collections.abc import Iterable, Sequence
from typing import Any

from ..errors import InputError, NeatMemError, NotFound
from .connection import SLOW, VERY_SLOW
from .ids import memory_path, owner_id
from .models import NO_SPEAKER, Filters, Note
from .reads import LARGEST_PAGE, MemoryReads

# NeatMem stores metadata beside its own fields, so these keys would change the text or the owner.
_RESERVED = {"id", "data", "hash", "metadata", "user_id", "agent_id", "app_id", "run_id", "created_at"}
_RESERVED |= {"updated_at", "text_lemmatized"}


class MemoryWrites(MemoryReads):
    async def add(self, note: str | Note) -> str:
        """Store a text as it is, and return its id. Never retried, since a retry would store it twice."""
        return (await self.add_many([Note(note) if isinstance(note, str) else note]))[0]

    async def add_many(self, notes: Sequence[Note]) -> list[str]:
        if any(not note.text.strip() for note in notes):
            raise InputError("A memory cannot be empty.")
        is_bulk = await self.supports("bulk")
        ids = []
        size = LARGEST_PAGE if is_bulk else 1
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
        # PUT replaces all metadata, including the attr_source that NeatMem needs to merge into the memory.
        kept = (await self.get(memory_id)).metadata | dict(metadata or {})
        body = {"text": text, "metadata": await self._metadata(kept)}
        await self._wire.call("PUT", memory_path(memory_id), body, read=dict, repeatable=False)

    async def delete(self, memory_id: str) -> None:
        await self.get(memory_id)
        try:
            await self._wire.call("DELETE", memory_path(memory_id), read=dict, repeatable=False)
        except NeatMemError:
            try:  # NeatMem answers 500 when someone else was quicker
                await self.get(memory_id)
            except NotFound:
                return
            raise

    async def delete_all(self, *, agent_id: str | None = None, run_id: str | None = None) -> None:
        """Delete every memory of this user, or those of one scope or run."""
        ids = self._scope(agent_id, run_id)
        while True:  # NeatMem removes 100 a call
            await self._wire.call("DELETE", "/v1/memories/", read=dict, params=ids, patience=VERY_SLOW)
            left = await self.page(filters=ids, size=1)
            if not left.results:
                return

    async def scrub(self, texts: Iterable[str] = ()) -> bool | None:
        """Clear deleted text out of the server's files, and `texts` out of histories and stored messages.

        False if the server was too busy to finish, and None if it cannot do this.
        """
        if not await self.supports("scrub"):
            return None
        body = {"user_id": self.user_id, "texts": list(texts)}
        return await self._wire.call(
            "POST", "/v1/scrub/", body, read=lambda reply: bool(reply["clean"]), patience=SLOW
        )

    async def _metadata(self, metadata: Filters) -> dict[str, Any]:
        safe = {key: value for key, value in metadata.items() if key not in _RESERVED}
        if await self.supports("bulk"):
            return safe
        if "speaker" in safe:  # NeatMem merges only what one speaker said, and knows them by this key.
            safe["attr_source"] = "assistant" if safe["speaker"] == "assistant" else "user"
        # NeatMem's search hits carry only the metadata that was stored nested.
        return safe | {"metadata": safe}

    async def _row(self, note: Note) -> dict[str, Any]:
        given = dict(note.metadata)
        if "attr_source" not in given and not await self.supports("bulk"):
            given.setdefault("speaker", NO_SPEAKER)
        metadata = await self._metadata(given)
        if note.run_id:  # at the top level it would make NeatMem skip that run's pending messages
            metadata["run_id"] = note.run_id
        if note.created_at:
            metadata["created_at"] = note.created_at.isoformat()
        owner = {"agent_id": owner_id("agent_id", note.agent_id)} if note.agent_id else {}
        return {"role": "user", "content": note.text, "metadata": metadata} | owner
