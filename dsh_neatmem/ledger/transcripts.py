"""Masked messages that wait for distillation. They are kept only while it is turned on."""

import sqlite3
import time
from collections.abc import Iterable
from dataclasses import asdict, dataclass

from .database import Ledger
from .outbox import OutboxMessage
from .user import UserLedger

_KEPT_S = 30 * 86400  # the budget never had room for these, and the server has extracted them anyway
_LINES = "SELECT seq, session, owner, role, content AS text, said_at FROM transcripts WHERE realm = ?"


@dataclass(frozen=True)
class TranscriptLine:
    seq: int
    session: str
    owner: str
    role: str
    text: str
    said_at: float


def add(db: sqlite3.Connection, user_ledger: UserLedger, messages: Iterable[OutboxMessage]) -> None:
    db.executemany(
        "INSERT INTO transcripts (realm, session, owner, role, content, said_at)"
        " VALUES (:realm, :session, :owner, :role, :text, :said_at)",
        [asdict(message) | {"realm": user_ledger.id} for message in messages],
    )


def sessions(user_ledger: UserLedger) -> list[str]:
    """The conversations that wait, the longest waiting first."""
    sql = "SELECT session FROM transcripts WHERE realm = ? GROUP BY session ORDER BY min(seq)"
    return [row["session"] for row in user_ledger.rows(sql)]


def of_session(user_ledger: UserLedger, session: str, limit: int) -> list[TranscriptLine]:
    sql = f"{_LINES} AND session = ? ORDER BY seq LIMIT ?"
    return [TranscriptLine(**row) for row in user_ledger.rows(sql, session, limit)]


def everything(db: sqlite3.Connection, user_ledger: UserLedger) -> list[TranscriptLine]:
    return [TranscriptLine(**row) for row in db.execute(_LINES, (user_ledger.id,)).fetchall()]


def rewrite(db: sqlite3.Connection, seq: int, text: str) -> None:
    """With no text left, the line goes."""
    if text:
        db.execute("UPDATE transcripts SET content = ? WHERE seq = ?", (text, seq))
    else:
        db.execute("DELETE FROM transcripts WHERE seq = ?", (seq,))


def delete_up_to(db: sqlite3.Connection, user_ledger: UserLedger, session: str, seq: int) -> None:
    sql = "DELETE FROM transcripts WHERE realm = ? AND session = ? AND seq <= ?"
    db.execute(sql, (user_ledger.id, session, seq))


def delete_all(db: sqlite3.Connection, user_ledger: UserLedger) -> None:
    db.execute("DELETE FROM transcripts WHERE realm = ?", (user_ledger.id,))


async def prune(ledger: Ledger) -> None:
    before = time.time() - _KEPT_S
    oldest = ledger.value("SELECT said_at FROM transcripts ORDER BY seq LIMIT 1")
    if oldest is not None and oldest < before:
        await ledger.execute("DELETE FROM transcripts WHERE said_at < ?", before)
