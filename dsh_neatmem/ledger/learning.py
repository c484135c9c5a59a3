"""The runs of `learn`, and what each has read."""

import hashlib
import os
import sqlite3
import time
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from .user import UserLedger


@dataclass(frozen=True)
class LearningRun:
    id: int
    agent: str
    started_at: float
    finished_at: float | None  # None while it runs, and after an interruption


@dataclass(frozen=True)
class LogVersion:
    """A log file as it was at one time. Agents only append, so a change shows in these."""

    path: Path
    size: int
    changed_ns: int


@dataclass(frozen=True)
class LearntSpan:
    """When the turns that a run read of one conversation were said."""

    first_at: float
    last_at: float


def _digest(name: str | Path) -> bytes:
    return hashlib.blake2b(os.fspath(name).encode(errors="backslashreplace"), digest_size=12).digest()


def find_run(user_ledger: UserLedger, number: int | None) -> LearningRun | None:
    """With no number, the latest."""
    sql = (
        "SELECT id, agent, started_at, finished_at FROM learning_runs"
        " WHERE realm = ? AND id = coalesce(?, id) ORDER BY id DESC LIMIT 1"
    )
    return next((LearningRun(**row) for row in user_ledger.rows(sql, number)), None)


async def start_run(user_ledger: UserLedger, agent: str) -> LearningRun:
    started_at = time.time()
    async with user_ledger.ledger.transaction() as db:
        sql = "INSERT INTO learning_runs (realm, agent, started_at) VALUES (?, ?, ?) RETURNING id"
        [row] = db.execute(sql, (user_ledger.id, agent, started_at)).fetchall()
    return LearningRun(row["id"], agent, started_at, None)


async def finish_run(user_ledger: UserLedger, run: LearningRun) -> None:
    sql = "UPDATE learning_runs SET finished_at = ? WHERE id = ?"
    await user_ledger.ledger.execute(sql, time.time(), run.id)


def has_log(user_ledger: UserLedger, version: LogVersion) -> bool:
    sql = "SELECT 1 FROM learnt_logs WHERE realm = ? AND path_digest = ? AND size = ? AND changed_ns = ?"
    return bool(user_ledger.value(sql, _digest(version.path), version.size, version.changed_ns))


def add_logs(db: sqlite3.Connection, user_ledger: UserLedger, versions: Iterable[LogVersion]) -> None:
    db.executemany(
        "REPLACE INTO learnt_logs (realm, path_digest, size, changed_ns) VALUES (?, ?, ?, ?)",
        [(user_ledger.id, _digest(each.path), each.size, each.changed_ns) for each in versions],
    )


def has_turn(user_ledger: UserLedger, turn_id: str) -> bool:
    sql = "SELECT 1 FROM learnt_turns WHERE realm = ? AND id_digest = ?"
    return bool(user_ledger.value(sql, _digest(turn_id)))


def add_turn(db: sqlite3.Connection, user_ledger: UserLedger, turn_id: str) -> None:
    sql = "INSERT OR IGNORE INTO learnt_turns (realm, id_digest) VALUES (?, ?)"
    db.execute(sql, (user_ledger.id, _digest(turn_id)))


def was_forgotten(user_ledger: UserLedger, session: str) -> bool:
    """Whether the user has had this very conversation forgotten."""
    return bool(user_ledger.value("SELECT 1 FROM forgotten WHERE realm = ? AND session = ?", session))


def widen_span(db: sqlite3.Connection, run: LearningRun, session: str, span: LearntSpan) -> None:
    db.execute(
        "INSERT INTO learnt_conversations (run, session, first_at, last_at) VALUES (?, ?, ?, ?)"
        " ON CONFLICT DO UPDATE SET first_at = min(first_at, excluded.first_at),"
        " last_at = max(last_at, excluded.last_at)",
        (run.id, session, span.first_at, span.last_at),
    )


def spans(user_ledger: UserLedger, run: LearningRun) -> dict[str, LearntSpan]:
    """By conversation."""
    sql = "SELECT session, first_at, last_at FROM learnt_conversations WHERE run = ?"
    rows = user_ledger.ledger.rows(sql, run.id)
    return {row["session"]: LearntSpan(row["first_at"], row["last_at"]) for row in rows}


def sessions_of_other_runs(user_ledger: UserLedger, run: LearningRun) -> set[str]:
    sql = (
        "SELECT session FROM learnt_conversations JOIN learning_runs ON learning_runs.id = run"
        " WHERE realm = ? AND run != ?"
    )
    return {row["session"] for row in user_ledger.rows(sql, run.id)}


async def add_notes(user_ledger: UserLedger, run: LearningRun, memory_ids: Iterable[str]) -> None:
    async with user_ledger.ledger.transaction() as db:
        sql = "INSERT OR IGNORE INTO learnt_notes (run, memory_id) VALUES (?, ?)"
        db.executemany(sql, [(run.id, memory_id) for memory_id in memory_ids])


def note_ids(user_ledger: UserLedger, run: LearningRun) -> set[str]:
    rows = user_ledger.ledger.rows("SELECT memory_id FROM learnt_notes WHERE run = ?", run.id)
    return {row["memory_id"] for row in rows}


class TurnsMet:
    """A set of turn ids in a temporary database, so that it takes no more memory as it grows."""

    def __init__(self) -> None:
        self._db = sqlite3.connect("")
        self._db.execute("CREATE TABLE met (id_digest BLOB PRIMARY KEY) WITHOUT ROWID")

    def add(self, turn_id: str) -> bool:
        """Whether it is new."""
        sql = "INSERT OR IGNORE INTO met (id_digest) VALUES (?)"
        return self._db.execute(sql, (_digest(turn_id),)).rowcount == 1

    def close(self) -> None:
        self._db.close()
