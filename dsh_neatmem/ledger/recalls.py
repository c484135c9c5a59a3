"""The audit of recalls: ids, sizes and reasons, and no memory's text."""

import json
import sqlite3
from collections.abc import Iterable
from dataclasses import astuple, dataclass

from .user import UserLedger

RECALLS_KEPT = 2000
_NEWEST = 2**62


@dataclass(frozen=True)
class AuditedLine:
    id: str
    part: str
    reason: str | None
    score: float | None
    chars: int
    bytes: int


@dataclass(frozen=True)
class AuditedRecall:
    session: str
    at: float
    query: str | None = None
    skipped: str | None = None
    budget: int = 0
    chars: int = 0
    bytes: int = 0
    briefing_budget: int | None = None
    briefing_chars: int | None = None
    lines: tuple[AuditedLine, ...] = ()
    seq: int | None = None


def _from_row(row: sqlite3.Row) -> AuditedRecall:
    budget, chars, size, lines = json.loads(row["decision"])
    return AuditedRecall(
        session=row["session"],
        at=row["at"],
        query=row["query"],
        skipped=row["skipped"],
        budget=budget,
        chars=chars,
        bytes=size,
        briefing_budget=row["briefing_budget"],
        briefing_chars=row["briefing_chars"],
        lines=tuple(AuditedLine(*line) for line in lines),
        seq=row["seq"],
    )


def add(db: sqlite3.Connection, user_ledger: UserLedger, recall: AuditedRecall) -> None:
    """Keep a recall, and drop the oldest beyond `RECALLS_KEPT`."""
    decision = [recall.budget, recall.chars, recall.bytes, [astuple(line) for line in recall.lines]]
    added = db.execute(
        "INSERT INTO recalls (realm, session, at, query, skipped, briefing_budget, briefing_chars, decision)"
        " VALUES (:realm, :session, :at, :query, :skipped, :briefing_budget, :briefing_chars, :decision)",
        vars(recall) | {"realm": user_ledger.id, "decision": json.dumps(decision)},
    )
    db.execute("DELETE FROM recalls WHERE seq <= ? - ?", (added.lastrowid, RECALLS_KEPT))


def of_session(
    user_ledger: UserLedger, session: str, limit: int, before: int | None = None
) -> list[AuditedRecall]:
    """Newest first. `before` is a `seq`."""
    sql = "SELECT * FROM recalls WHERE realm = ? AND session = ? AND seq < ? ORDER BY seq DESC LIMIT ?"
    return [_from_row(row) for row in user_ledger.rows(sql, session, before or _NEWEST, limit)]


def latest(user_ledger: UserLedger, limit: int) -> list[AuditedRecall]:
    sql = "SELECT * FROM recalls WHERE realm = ? ORDER BY seq DESC LIMIT ?"
    return [_from_row(row) for row in user_ledger.rows(sql, limit)]


def forget_queries(db: sqlite3.Connection) -> None:
    """For a true deletion: any prompt may have put the erased text in other words, so none is kept."""
    db.execute("UPDATE recalls SET query = NULL WHERE query IS NOT NULL")


def delete(db: sqlite3.Connection, user_ledger: UserLedger, sessions: Iterable[str] | None = None) -> None:
    """Drop the recalls of these conversations, or of all."""
    if sessions is None:
        db.execute("DELETE FROM recalls WHERE realm = ?", (user_ledger.id,))
        return
    sql = "DELETE FROM recalls WHERE realm = ? AND session = ?"
    db.executemany(sql, [(user_ledger.id, session) for session in sessions])
