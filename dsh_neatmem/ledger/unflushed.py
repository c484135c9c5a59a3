"""The conversations whose delivered messages the server may not have extracted yet."""

import sqlite3
from dataclasses import dataclass

from .outbox import OutboxMessage
from .user import UserLedger


@dataclass(frozen=True)
class Unflushed:
    owner: str
    session: str
    last_seq: int  # of the last message that was delivered
    said_at: float  # when that one was said
    depth: int  # the writes for this owner since the first one


def oldest_first(user_ledger: UserLedger) -> list[Unflushed]:
    sql = "SELECT owner, session, last_seq, said_at, depth FROM unflushed WHERE realm = ? ORDER BY last_seq"
    return [Unflushed(**row) for row in user_ledger.rows(sql)]


def note_delivered(db: sqlite3.Connection, user_ledger: UserLedger, last: OutboxMessage) -> None:
    db.execute(
        "INSERT INTO unflushed (realm, owner, session, last_seq, said_at, depth) VALUES (?, ?, ?, ?, ?, 0)"
        " ON CONFLICT DO UPDATE SET last_seq = excluded.last_seq, said_at = excluded.said_at",
        (user_ledger.id, last.owner, last.session, last.seq, last.said_at),
    )


def deepen(db: sqlite3.Connection, user_ledger: UserLedger, owner: str, writes: int) -> None:
    """A write with no owner counts for every owner."""
    sql = "UPDATE unflushed SET depth = depth + ? WHERE realm = ? AND ? IN ('', owner)"
    db.execute(sql, (writes, user_ledger.id, owner))


async def note_flushed(user_ledger: UserLedger, flushed: Unflushed) -> None:
    """It stays if it has had another delivery meanwhile."""
    sql = "DELETE FROM unflushed WHERE realm = ? AND owner = ? AND session = ? AND last_seq = ?"
    await user_ledger.ledger.execute(sql, user_ledger.id, flushed.owner, flushed.session, flushed.last_seq)
