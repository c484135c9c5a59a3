"""The outbox: masked messages that the server does not have yet, in the order said."""

import sqlite3
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass

from ..errors import InputError, LedgerError
from . import records
from .user import UserLedger

MOST_MESSAGES = 50_000  # months of talk; beyond it turns stay in the spool, and the user is told
_LARGEST_SEQ = 2**63 - 1
_MESSAGES = """
    SELECT session, owner, role, content AS text, repeat, said_at, utc_offset,
        coalesce(turn_ended_at, said_at) AS turn_ended_at, seq
    FROM outbox WHERE realm = ?"""
_STATE = "CASE WHEN realm != ?1 THEN 'left behind' WHEN refusal IS NULL THEN 'waiting' ELSE 'set aside' END"


@dataclass(frozen=True)
class OutboxMessage:
    session: str
    owner: str
    role: str
    text: str
    repeat: int  # how often the conversation had said just this before
    said_at: float
    utc_offset: int | None  # in seconds; None for this machine's zone
    turn_ended_at: float
    seq: int = 0  # its place in the outbox, once it has one


@dataclass(frozen=True)
class ListedMessage:
    """A message as `outbox list` shows it."""

    id: int
    state: str  # waiting, set aside, or left behind by a change of server or user
    server: str
    user_id: str
    session: str
    role: str
    text: str
    said_at: float
    refusal: str | None


def add(db: sqlite3.Connection, user_ledger: UserLedger, messages: Sequence[OutboxMessage]) -> None:
    if messages and db.execute("SELECT count(*) FROM outbox").fetchone()[0] >= MOST_MESSAGES:
        raise LedgerError(f"The outbox is full at {MOST_MESSAGES:,} messages. See `dsh-neatmem outbox list`.")
    db.executemany(
        "INSERT INTO outbox"
        " (realm, session, owner, role, content, repeat, said_at, utc_offset, turn_ended_at)"
        " VALUES (:realm, :session, :owner, :role, :text, :repeat, :said_at, :utc_offset, :turn_ended_at)",
        [asdict(message) | {"realm": user_ledger.id} for message in messages],
    )


def waiting(user_ledger: UserLedger, limit: int) -> list[OutboxMessage]:
    """The next messages to deliver."""
    sql = f"{_MESSAGES} AND refusal IS NULL ORDER BY seq LIMIT ?"
    return [OutboxMessage(**row) for row in user_ledger.rows(sql, limit)]


def waiting_sessions(user_ledger: UserLedger) -> set[str]:
    sql = "SELECT DISTINCT session FROM outbox WHERE realm = ? AND refusal IS NULL"
    return {row["session"] for row in user_ledger.rows(sql)}


def everything(db: sqlite3.Connection, user_ledger: UserLedger) -> list[OutboxMessage]:
    """Those set aside too."""
    return [OutboxMessage(**row) for row in db.execute(_MESSAGES, (user_ledger.id,)).fetchall()]


def rewrite(db: sqlite3.Connection, seq: int, text: str) -> None:
    """With no text left, the message goes."""
    if text:
        db.execute("UPDATE outbox SET content = ? WHERE seq = ?", (text, seq))
    else:
        remove(db, [seq])


def remove(db: sqlite3.Connection, seqs: Iterable[int]) -> None:
    db.executemany("DELETE FROM outbox WHERE seq = ?", [(seq,) for seq in seqs])


async def set_aside(user_ledger: UserLedger, seq: int, refusal: str) -> None:
    await user_ledger.ledger.execute("UPDATE outbox SET refusal = ? WHERE seq = ?", refusal, seq)


def backlog(user_ledger: UserLedger) -> dict[str, int]:
    """How many messages are in each state."""
    rows = user_ledger.rows(f"SELECT {_STATE} AS state, count(*) AS number FROM outbox GROUP BY state")
    return {"waiting": 0, "set aside": 0, "left behind": 0} | {row["state"]: row["number"] for row in rows}


def listed(user_ledger: UserLedger, limit: int, session: str | None = None) -> list[ListedMessage]:
    """Oldest first, with those that need the user on top."""
    sql = f"""
        SELECT seq AS id, {_STATE} AS state, server, user_id, session, role, content AS text, said_at, refusal
        FROM outbox JOIN realms ON realms.id = realm
        WHERE ?2 IS NULL OR (session = ?2 AND realm = ?1)
        ORDER BY state = 'waiting', seq LIMIT ?3"""
    return [ListedMessage(**row) for row in user_ledger.rows(sql, session, limit)]


async def requeue(user_ledger: UserLedger, ids: Sequence[int]) -> int:
    """Let messages that were set aside wait again: these, or all."""
    which = _chosen(user_ledger, ids)
    sql = f"UPDATE outbox SET refusal = NULL WHERE realm = ? AND refusal IS NOT NULL AND {which}"
    return await user_ledger.ledger.execute(sql, user_ledger.id)


async def drop(user_ledger: UserLedger, ids: Sequence[int]) -> int:
    """With no ids, drop those set aside. What the conversations' records say of them goes too."""
    ledger = user_ledger.ledger
    which = _chosen(user_ledger, ids) if ids else f"realm = {user_ledger.id} AND refusal IS NOT NULL"
    async with ledger.transaction() as db:
        dropped = db.execute(f"DELETE FROM outbox WHERE {which} RETURNING realm, content").fetchall()
        for realm in {row["realm"] for row in dropped}:
            texts = [row["content"] for row in dropped if row["realm"] == realm]
            records.drop_mentions(db, UserLedger(ledger, realm), texts)
    await ledger.scrub()
    return len(dropped)


async def adopt(user_ledger: UserLedger, ids: Sequence[int], server: str | None, user_id: str | None) -> int:
    """Take over what waits for one other server and user."""
    which = _chosen(user_ledger, ids)
    sql = f"""
        SELECT DISTINCT realms.id, server, user_id FROM outbox JOIN realms ON realms.id = realm
        WHERE realm != ? AND server = coalesce(?, server) AND user_id = coalesce(?, user_id) AND {which}"""
    sources = user_ledger.rows(sql, server, user_id)
    if not sources:
        return 0
    if len(sources) > 1:
        choices = "; ".join(f"--server {row['server']} --user {row['user_id']}" for row in sources)
        raise InputError(f"Messages wait for several servers or users. Choose one: {choices}")
    sql = f"UPDATE outbox SET realm = ?, refusal = NULL WHERE realm = ? AND {which}"
    return await user_ledger.ledger.execute(sql, user_ledger.id, sources[0]["id"])


def _chosen(user_ledger: UserLedger, ids: Sequence[int]) -> str:
    """An SQL condition for these messages, or for all if none is named."""
    for seq in ids:
        is_possible = 0 < seq <= _LARGEST_SEQ
        if not (is_possible and user_ledger.ledger.value("SELECT 1 FROM outbox WHERE seq = ?", seq)):
            raise InputError(f"The outbox has no message {seq}.")
    return f"seq IN ({', '.join(map(str, ids))})" if ids else "TRUE"
