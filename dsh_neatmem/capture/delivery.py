"""From the outbox to the server: in order, by one process at a time, and again until it is acknowledged.

The server drops a message that it already holds, which makes a resend safe.
"""

import sqlite3
from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import UTC, datetime

import anyio

from ..client import Message
from ..context import Context
from ..errors import NeatMemError, NotFound, ServerFault
from ..model.scopes import PREFIX, run_id
from ..text import sentences
from ..text.similar import ClaimIndex
from .flush import flush_conversations, make_room, note_writes, unflushed
from .outbox import without_deleted

_BATCH_MESSAGES = 50
_BATCH_CHARS = 200_000
_BAD_MESSAGE = (400, 413, 422)
_EXTRACTED_TOGETHER = 10
_COMPARED_CHARS = 2000
_RUNS_COMPARED = 4
_TAKING_TURNS_S = 120
_TRIALS = 4
_CANARY_RUN = f"{PREFIX}canary"
_AS_WHITESPACE = str.maketrans("01", " \t")


def _next_batch(context: Context) -> list[sqlite3.Row]:
    sql = "SELECT * FROM outbox WHERE realm = ? AND refusal IS NULL ORDER BY seq LIMIT ?"
    batch: list[sqlite3.Row] = []
    chars = 0
    for row in context.user_ledger.rows(sql, _BATCH_MESSAGES):
        chars += len(row["content"])
        if batch and (chars > _BATCH_CHARS or any(row[key] != batch[0][key] for key in ("owner", "session"))):
            break
        batch.append(row)
    return batch


async def _send(context: Context, batch: list[sqlite3.Row]) -> None:
    owner, session = batch[0]["owner"], batch[0]["session"]
    messages = [
        # The server would take something said twice for a resend, so its number trails it as whitespace.
        Message(
            row["role"],
            text + f"{row['repeat']:b}".lstrip("0").translate(_AS_WHITESPACE),
            datetime.fromtimestamp(row["said_at"], UTC),
        )
        for row in batch
        if (text := without_deleted(context.tombstones, row["role"], row["content"], owner, row["said_at"]))
    ]
    if messages:
        await context.client.send(messages, agent_id=owner, run_id=run_id(session))
    async with context.ledger.transaction() as db:
        db.executemany("DELETE FROM outbox WHERE seq = ?", [(row["seq"],) for row in batch])
        db.execute(
            "INSERT INTO unflushed VALUES (?1, ?2, ?3, ?4, ?5, 0)"
            " ON CONFLICT DO UPDATE SET last_seq = ?4, said_at = ?5",
            (context.user_ledger.id, owner, session, batch[-1]["seq"], batch[-1]["said_at"]),
        )
        note_writes(db, context, owner, len(messages))


async def _send_or_set_aside(context: Context, row: sqlite3.Row) -> None:
    """A 500 is the message's fault only if the server keeps taking another message in between."""
    for _ in range(_TRIALS):
        try:
            await _send(context, [row])
            return
        except NeatMemError as error:
            refusal = error
        if refusal.status in _BAD_MESSAGE:
            break
        if refusal.status != 500:
            raise refusal
        await context.client.send([Message("system", "ping")], agent_id=_CANARY_RUN, run_id=_CANARY_RUN)
        await context.client.forget_messages(run_id=_CANARY_RUN)
        await anyio.sleep(0.1)
    await context.ledger.execute("UPDATE outbox SET refusal = ? WHERE seq = ?", str(refusal), row["seq"])


def _first_correction(earlier: Sequence[Message], batch: Sequence[sqlite3.Row]) -> int | None:
    """The place in `batch` of the first message that contradicts what the user said before it."""
    said: ClaimIndex[int] = ClaimIndex()
    messages = [*earlier, *(Message(row["role"], row["content"]) for row in batch)]
    for place, message in enumerate(messages, -len(earlier)):
        claims = sentences.split(message.content[:_COMPARED_CHARS]) if message.role == "user" else []
        if place >= 0 and any(said.contradicted(claim) is not None for claim in claims):
            return place
        for claim in claims:
            said.add(place, claim)
    return None


async def _extract_what_comes_first(context: Context, batch: list[sqlite3.Row]) -> list[sqlite3.Row]:
    """A statement replaces an older one only if that is a memory already. Returns what can be sent now."""
    owner, session = batch[0]["owner"], batch[0]["session"]
    earlier: list[Message] = []

    def is_over(row: sqlite3.Row) -> bool:
        # Conversations that take turns are left open, or each turn would cost NeatMem a model call.
        return bool(row["session"] != session and batch[0]["said_at"] - row["said_at"] > _TAKING_TURNS_S)

    with suppress(ServerFault, NotFound):
        await flush_conversations(context, lambda row: row["owner"] == owner and is_over(row))
        for row in [row for row in unflushed(context) if row["owner"] == owner][-_RUNS_COMPARED:]:
            run = run_id(row["session"])
            last = await context.client.last_messages(agent_id=owner, run_id=run, limit=_EXTRACTED_TOGETHER)
            earlier += reversed(last)
    if (correction := _first_correction(earlier, batch)) == 0:
        with suppress(ServerFault):
            await flush_conversations(context, lambda row: row["owner"] == owner)
        correction = _first_correction([], batch)
    return batch[:correction]


async def _deliver_batch(context: Context, batch: list[sqlite3.Row]) -> None:
    owner = batch[0]["owner"]
    await make_room(context, owner, len(batch))
    try:
        await _send(context, batch)
    except NeatMemError as error:
        if error.status not in (*_BAD_MESSAGE, 500):
            raise
        for row in batch:
            await _send_or_set_aside(context, row)


async def deliver(context: Context, progress: Callable[[int], None] = lambda count: None) -> int:
    """Empty the outbox of this server and user, and return how many messages were dealt with."""
    done = 0
    if _next_batch(context):
        async with context.ledger.exclusive(f"deliver-{context.user_ledger.id}"):
            while batch := _next_batch(context):
                await _deliver_batch(context, batch := await _extract_what_comes_first(context, batch))
                progress(done := done + len(batch))
    return done
