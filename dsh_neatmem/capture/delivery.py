"""From the outbox to the server: in order, by one process at a time, and again until it is acknowledged.

The server drops a message that it already holds, which makes a resend safe.
"""

import sqlite3
from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import UTC, datetime

import anyio

from ..account import Account
from ..client import Message
from ..errors import NeatMemError, NotFound, ServerFault
from ..scopes import PREFIX, run_id
from ..text import sentences
from ..text.similar import ClaimIndex
from .extraction import flush, make_room, note_writes, unflushed
from .outbox import without_held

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


def _next_batch(account: Account) -> list[sqlite3.Row]:
    sql = "SELECT * FROM outbox WHERE realm = ? AND refusal IS NULL ORDER BY seq LIMIT ?"
    batch: list[sqlite3.Row] = []
    chars = 0
    for row in account.realm.rows(sql, _BATCH_MESSAGES):
        chars += len(row["content"])
        if batch and (chars > _BATCH_CHARS or any(row[key] != batch[0][key] for key in ("owner", "session"))):
            break
        batch.append(row)
    return batch


async def _send(account: Account, batch: list[sqlite3.Row]) -> None:
    owner, session = batch[0]["owner"], batch[0]["session"]
    messages = [
        # The server would take something said twice for a resend, so its number trails it as whitespace.
        Message(
            row["role"],
            text + f"{row['repeat']:b}".lstrip("0").translate(_AS_WHITESPACE),
            datetime.fromtimestamp(row["said_at"], UTC),
        )
        for row in batch
        if (text := without_held(account.holds, row["role"], row["content"], owner, row["said_at"]))
    ]
    if messages:
        await account.client.send(messages, agent_id=owner, run_id=run_id(session))
    async with account.ledger.transaction() as db:
        db.executemany("DELETE FROM outbox WHERE seq = ?", [(row["seq"],) for row in batch])
        db.execute(
            "INSERT INTO unflushed VALUES (?1, ?2, ?3, ?4, ?5, 0)"
            " ON CONFLICT DO UPDATE SET last_seq = ?4, said_at = ?5",
            (account.realm.id, owner, session, batch[-1]["seq"], batch[-1]["said_at"]),
        )
        note_writes(db, account, owner, len(messages))


async def _send_or_set_aside(account: Account, row: sqlite3.Row) -> None:
    """A 500 is the message's fault only if the server keeps taking another message in between."""
    for _ in range(_TRIALS):
        try:
            await _send(account, [row])
            return
        except NeatMemError as error:
            refusal = error
        if refusal.status in _BAD_MESSAGE:
            break
        if refusal.status != 500:
            raise refusal
        await account.client.send([Message("system", "ping")], agent_id=_CANARY_RUN, run_id=_CANARY_RUN)
        await account.client.forget_messages(run_id=_CANARY_RUN)
        await anyio.sleep(0.1)
    await account.ledger.execute("UPDATE outbox SET refusal = ? WHERE seq = ?", str(refusal), row["seq"])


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


async def _extract_what_comes_first(account: Account, batch: list[sqlite3.Row]) -> list[sqlite3.Row]:
    """A statement replaces an older one only if that is a memory already. Returns what can be sent now."""
    owner, session = batch[0]["owner"], batch[0]["session"]
    earlier: list[Message] = []

    def is_over(row: sqlite3.Row) -> bool:
        # Conversations that take turns are left open, or each turn would cost NeatMem a model call.
        return bool(row["session"] != session and batch[0]["said_at"] - row["said_at"] > _TAKING_TURNS_S)

    with suppress(ServerFault, NotFound):
        await flush(account, lambda row: row["owner"] == owner and is_over(row))
        for row in [row for row in unflushed(account) if row["owner"] == owner][-_RUNS_COMPARED:]:
            run = run_id(row["session"])
            last = await account.client.last_messages(agent_id=owner, run_id=run, limit=_EXTRACTED_TOGETHER)
            earlier += reversed(last)
    if (correction := _first_correction(earlier, batch)) == 0:
        with suppress(ServerFault):
            await flush(account, lambda row: row["owner"] == owner)
        correction = _first_correction([], batch)
    return batch[:correction]


async def _deliver_batch(account: Account, batch: list[sqlite3.Row]) -> None:
    owner = batch[0]["owner"]
    await make_room(account, owner, len(batch))
    try:
        await _send(account, batch)
    except NeatMemError as error:
        if error.status not in (*_BAD_MESSAGE, 500):
            raise
        for row in batch:
            await _send_or_set_aside(account, row)


async def deliver(account: Account, progress: Callable[[int], None] = lambda count: None) -> int:
    """Empty the outbox of this server and user, and return how many messages were dealt with."""
    done = 0
    if _next_batch(account):
        async with account.ledger.exclusive(f"deliver-{account.realm.id}"):
            while batch := _next_batch(account):
                await _deliver_batch(account, batch := await _extract_what_comes_first(account, batch))
                progress(done := done + len(batch))
    return done
