"""Which turns were taken in, so that a second copy is harmless. Ids and digests only, never text."""

import hashlib
import sqlite3
import time
from collections.abc import Mapping

from .conversations import Conversation, lineage
from .database import Ledger
from .user import UserLedger

EVERY = ""  # as a session or an owner that was forgotten
_KEPT_S = 180 * 86400  # far longer than a turn could wait in the spool


def note_messages(db: sqlite3.Connection, session: str, said_at_by_id: Mapping[str, float]) -> bool:
    """Note the user's messages of one turn. False if all of them were noted before."""
    sql = "INSERT OR IGNORE INTO turns (message_id, session, said_at) VALUES (?, ?, ?)"
    rows = [(message_id, session, said_at) for message_id, said_at in said_at_by_id.items()]
    return db.executemany(sql, rows).rowcount > 0


def time_said(ledger: Ledger, message_id: str | None) -> float | None:
    said_at: float | None = ledger.value("SELECT said_at FROM turns WHERE message_id = ?", message_id)
    return said_at


def last_asked_at(ledger: Ledger, session: str, not_after: float) -> float | None:
    """When the user last spoke in this conversation."""
    sql = "SELECT said_at FROM turns WHERE session = ? AND said_at <= ? ORDER BY said_at DESC LIMIT 1"
    said_at: float | None = ledger.value(sql, session, not_after)
    return said_at


def count_repeat(db: sqlite3.Connection, session: str, role: str, text: str) -> int:
    """Count this message, and return how often the conversation has said just this before."""
    digest = hashlib.blake2b(f"{role}\n{text}".encode(), digest_size=7).digest()
    sql = (
        "INSERT INTO repeats (session, digest, times) VALUES (?, ?, 0)"
        " ON CONFLICT DO UPDATE SET times = times + 1 RETURNING times"
    )
    [row] = db.execute(sql, (session, int.from_bytes(digest))).fetchall()
    return int(row["times"])


def drop_prompts(
    db: sqlite3.Connection, user_ledger: UserLedger, session: str, start: float, end: float
) -> None:
    """Take the prompts out of the record of the recalls that were made in this time."""
    sql = "UPDATE recalls SET query = NULL WHERE realm = ? AND session = ? AND at BETWEEN ? AND ?"
    db.execute(sql, (user_ledger.id, session, start, end))


def mark_forgotten(db: sqlite3.Connection, user_ledger: UserLedger, session: str, owner: str) -> None:
    sql = "REPLACE INTO forgotten (realm, session, owner, at) VALUES (?, ?, ?, ?)"
    db.execute(sql, (user_ledger.id, session, owner, time.time()))


def forgotten_at(user_ledger: UserLedger, conversation: Conversation, owner: str) -> float:
    """When the user last had this conversation forgotten, or its origin, its project or all; 0 if never."""
    sql = "SELECT max(at) FROM forgotten WHERE realm = ?1 AND session IN (?2, ?4) AND owner IN (?3, ?4)"
    times = [
        min(user_ledger.value(sql, session, owner, EVERY) or 0, forked_at)
        for session, forked_at in lineage(user_ledger.ledger, conversation.id, conversation.parent)
    ]
    return float(max(times))


def last_deletion(user_ledger: UserLedger) -> float | None:
    """When the user last deleted a memory, or had anything forgotten."""
    sql = """SELECT max(at) FROM (
        SELECT max(at) AS at FROM holds WHERE realm = ?1
        UNION SELECT max(at) FROM forgotten WHERE realm = ?1)"""
    at: float | None = user_ledger.value(sql)
    return at


async def prune(ledger: Ledger) -> None:
    before = time.time() - _KEPT_S
    if ledger.value("SELECT 1 FROM turns WHERE said_at < ?", before):
        async with ledger.transaction() as db:
            db.execute("DELETE FROM turns WHERE said_at < ?", (before,))
            db.execute("DELETE FROM repeats WHERE session NOT IN (SELECT session FROM turns)")
