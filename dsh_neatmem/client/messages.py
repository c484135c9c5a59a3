"""Sending messages, from which the server extracts memories."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from typing import Any

from ..errors import Conflict, NotFound, ServerFault
from .connection import SLOW, Connection
from .ids import owner_id
from .models import Judgement, Message

_FLUSH_ATTEMPTS = 3
_TEXTS_PER_REQUEST = 200
# NeatMem extracts ten messages at a time, and does not compare the facts of one batch with each other.
_EXTRACTED_TOGETHER = 10
_RUNS_COMPARED = 4
_COMPARED_CHARS = 2000
# NeatMem keeps a scope's newest 1,000 messages, extracted or not. Half leaves room for other clients.
_SAFE_DEPTH = 500
_AS_WHITESPACE = str.maketrans("01", " \t")


def _row(message: Message) -> dict[str, Any]:
    row = {"role": message.role, "content": message.content}
    if message.repeat:
        # The server would take something said twice for a resend, so its number trails it as whitespace.
        row["content"] += f"{message.repeat:b}".translate(_AS_WHITESPACE)
    if message.said_at:
        row["event_at"] = message.said_at.isoformat()
    return row


def _before_first_correction(earlier: Sequence[Message], messages: Sequence[Message]) -> int:
    """How many of `messages` come before the first that contradicts what the user said before it."""
    # Only NeatMem needs these, and they take long to import.
    from ..text import sentences
    from ..text.contradiction.index import ClaimIndex

    # A flush too many costs little, so any two values are taken to be of one kind.
    said: ClaimIndex[int] = ClaimIndex(closeness=lambda one, other: 1.0)
    for place, message in enumerate([*earlier, *messages], start=-len(earlier)):
        if message.role != "user":
            continue
        claims = sentences.split(message.content[:_COMPARED_CHARS])
        if place >= 0 and any(said.contradicted(claim) is not None for claim in claims):
            return place
        for claim in claims:
            said.add(place, claim)
    return len(messages)


class MessageQueue(Connection):
    async def send(
        self,
        messages: Iterable[Message],
        *,
        agent_id: str | None = None,
        run_id: str | None = None,
        reach: Mapping[str, str] | None = None,
    ) -> None:
        """Queue messages for extraction. The server drops one that this run already holds.

        `reach` gives the `agent_id` for statements that hold everywhere ("user") or only in this
        conversation ("session"). A server without that extension stores them all under `agent_id`.
        """
        body = self._scope(agent_id, run_id) | {"messages": [_row(message) for message in messages]}
        if reach:
            body["reach"] = {name: owner_id(f"reach[{name!r}]", owner) for name, owner in reach.items()}
        await self._wire.call("POST", "/v1/messages/add/", body, read=lambda reply: reply["results"])

    async def flush(self, *, agent_id: str | None = None, run_id: str | None = None) -> None:
        """Extract now what was sent with exactly these ids; a missing id is no wildcard."""
        body = self._scope(agent_id, run_id)
        for _ in range(_FLUSH_ATTEMPTS - 1):
            with suppress(Conflict):  # Another flush, or NeatMem's scheduler, took a batch meanwhile.
                return await self._flush("/v1/messages/flush/", body)
        return await self._flush("/v1/messages/flush/", body)

    async def flush_all(self) -> bool:
        """Extract now all that this user has sent. False from a server that cannot, such as NeatMem."""
        if not await self.supports("flush-all"):
            return False
        await self._flush("/v1/messages/flush-all/", {"user_id": self.user_id})
        return True

    async def judge(self, texts: Sequence[str]) -> list[Judgement] | None:
        """The kind and reach of each text. None from a server that cannot tell."""
        if not await self.supports("judge"):
            return None
        judgements = []
        for start in range(0, len(texts), _TEXTS_PER_REQUEST):
            judgements += await self._wire.call(
                "POST",
                "/v1/judge/",
                {"texts": list(texts[start : start + _TEXTS_PER_REQUEST])},
                read=lambda reply: [Judgement.model_validate(row) for row in reply["results"]],
                patience=SLOW,
            )
        return judgements

    async def last_messages(self, *, agent_id: str, run_id: str, limit: int) -> list[Message]:
        """What was last sent with these ids, newest first."""
        return await self._wire.call(
            "POST",
            "/v1/messages/query/",
            self._scope(agent_id, run_id) | {"limit": limit},
            read=lambda reply: [Message(row["role"], row["content"] or "") for row in reply["messages"]],
        )

    async def forget_messages(
        self, *, run_id: str | None = None, agent_id: str | None = None, keep_digests: bool = False
    ) -> None:
        """Delete the stored messages of a run, a scope or the whole user. Their memories stay.

        With `keep_digests` the bundled server still knows them if they are sent again.
        """
        body = self._scope(agent_id, run_id) | {"keep_digests": keep_digests}
        await self._wire.call("POST", "/v1/messages/delete/", body, read=dict)

    async def probe(self, *, agent_id: str, run_id: str) -> None:
        """Send a harmless message and delete it. NeatMem answers 500 both to bad input and when it is ill."""
        await self.send([Message("system", "ping")], agent_id=agent_id, run_id=run_id)
        await self.forget_messages(run_id=run_id)

    async def sendable(
        self, messages: Sequence[Message], *, agent_id: str, unflushed_runs: Sequence[str]
    ) -> int:
        """How many of `messages` may be sent before the scope must be flushed.

        On NeatMem a statement replaces an older one only if that is a memory already.
        `unflushed_runs` may still have unextracted messages; the newest comes last.
        """
        if await self.supports("outdating"):
            return len(messages)
        earlier: list[Message] = []
        with suppress(ServerFault, NotFound):
            for run_id in unflushed_runs[-_RUNS_COMPARED:]:
                last = await self.last_messages(agent_id=agent_id, run_id=run_id, limit=_EXTRACTED_TOGETHER)
                earlier += reversed(last)
        return _before_first_correction(earlier, messages)

    async def is_crowded(self, depth: int) -> bool:
        """Whether an unextracted message could be lost under `depth` later writes to its scope."""
        return depth > _SAFE_DEPTH and not await self.supports("bulk")

    async def _flush(self, path: str, body: dict[str, Any]) -> None:
        await self._wire.call("POST", path, body, read=lambda reply: reply["batches"], patience=SLOW)
