"""The records of conversations. They stay in the ledger, so they work alike on every server."""

import json
import math
import sqlite3
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cache

from pydantic import TypeAdapter

from ..model.records import ConversationRecord, Headway, mentions_any
from .user import UserLedger

RECORDS_KEPT = 200  # for each project


@cache
def _headway_format() -> TypeAdapter[Headway]:
    return TypeAdapter(Headway)


def _from_row(row: sqlite3.Row) -> ConversationRecord:
    headway = _headway_format().validate_json(row["notes"])
    return ConversationRecord(row["session"], row["owner"], row["started_at"], row["ended_at"], headway)


def of_session(user_ledger: UserLedger, session: str) -> ConversationRecord | None:
    rows = user_ledger.rows("SELECT * FROM conversation_records WHERE realm = ? AND session = ?", session)
    return _from_row(rows[0]) if rows else None


def starting_with(user_ledger: UserLedger, id_prefix: str) -> list[ConversationRecord]:
    sql = "SELECT * FROM conversation_records WHERE realm = ?1 AND substr(id, 1, length(?2)) = ?2"
    return [_from_row(row) for row in user_ledger.rows(sql, id_prefix)]


def latest(
    user_ledger: UserLedger,
    owners: Sequence[str] | None,
    limit: int,
    *,
    ended_before: float = math.inf,
    during: tuple[float, float] = (0, math.inf),
) -> list[ConversationRecord]:
    """Last ended first. With no `owners`, those of every project."""
    rows = user_ledger.rows(
        "SELECT * FROM conversation_records WHERE realm = ?1"
        " AND (?2 IS NULL OR owner IN (SELECT value FROM json_each(?2)))"
        " AND ended_at < ?3 AND ended_at >= ?4 AND started_at <= ?5 ORDER BY ended_at DESC LIMIT ?6",
        None if owners is None else json.dumps(list(owners)),
        ended_before,
        *during,
        limit,
    )
    return [_from_row(row) for row in rows]


def save(db: sqlite3.Connection, user_ledger: UserLedger, record: ConversationRecord) -> None:
    """Keep a record, and drop its project's oldest beyond `RECORDS_KEPT`. An empty one is removed."""
    if not record.text and not record.headway.failed:
        delete(db, user_ledger, sessions=[record.session])
        return
    values = {
        "realm": user_ledger.id,
        "session": record.session,
        "id": record.id,
        "owner": record.owner,
        "started_at": record.started_at,
        "ended_at": record.ended_at,
        "notes": _headway_format().dump_json(record.headway).decode(),
        "kept": RECORDS_KEPT,
    }
    db.execute(
        "REPLACE INTO conversation_records (realm, session, id, owner, started_at, ended_at, notes)"
        " VALUES (:realm, :session, :id, :owner, :started_at, :ended_at, :notes)",
        values,
    )
    db.execute(
        "DELETE FROM conversation_records WHERE rowid IN (SELECT rowid FROM conversation_records"
        " WHERE realm = :realm AND owner = :owner ORDER BY ended_at DESC LIMIT -1 OFFSET :kept)",
        values,
    )


def drop_mentions(db: sqlite3.Connection, user_ledger: UserLedger, texts: Iterable[str]) -> None:
    """Take out of every record what retells one of these deleted texts."""
    is_deleted = mentions_any(list(texts))
    for row in db.execute("SELECT * FROM conversation_records WHERE realm = ?", (user_ledger.id,)).fetchall():
        record = _from_row(row)
        kept = record.headway.without(is_deleted)
        if kept != record.headway:
            save(db, user_ledger, replace(record, headway=kept))


def delete(
    db: sqlite3.Connection,
    user_ledger: UserLedger,
    *,
    sessions: Iterable[str] | None = None,
    owners: Iterable[str] | None = None,
) -> None:
    """Drop the records of these conversations and of these projects; with neither, all."""
    start = "DELETE FROM conversation_records WHERE realm = ?"
    if sessions is None and owners is None:
        db.execute(start, (user_ledger.id,))
    db.executemany(f"{start} AND session = ?", [(user_ledger.id, each) for each in sessions or ()])
    db.executemany(f"{start} AND owner = ?", [(user_ledger.id, each) for each in owners or ()])
