"""What the user's last actions changed, kept so that they can be undone."""

import json
import sqlite3
from dataclasses import dataclass, field

from pydantic_core import to_json

from ..model.memories import Record, State
from .conflicts import ConflictRow
from .memories import load_record
from .tombstones import TombstoneRow
from .user import UserLedger

# Enough for a session of tidying up. The rows hold whole memories, so they are not kept for ever.
_ACTIONS_KEPT = 20


@dataclass(frozen=True)
class Aftermath:
    """How an action left a memory. If it is no longer so, the action cannot be undone."""

    state: State
    owner: str
    digest: str
    pinned: bool = field(compare=False)  # A later pin stands in nobody's way.


@dataclass
class ChangeSet:
    """What one transaction of an action changed. An action on many memories may take several."""

    action: str
    before: dict[str, Record] = field(default_factory=dict)  # by id; a memory that it made is not here
    after: dict[str, Aftermath] = field(default_factory=dict)
    tombstones_added: list[TombstoneRow] = field(default_factory=list)
    tombstones_released: list[TombstoneRow] = field(default_factory=list)
    conflicts_added: list[ConflictRow] = field(default_factory=list)
    conflicts_closed: list[ConflictRow] = field(default_factory=list)


def _load(column: str) -> ChangeSet:
    stored = json.loads(column)
    return ChangeSet(
        stored["action"],
        {memory_id: load_record(record) for memory_id, record in stored["before"].items()},
        {memory_id: Aftermath(**aftermath) for memory_id, aftermath in stored["after"].items()},
        [TombstoneRow(**row) for row in stored["tombstones_added"]],
        [TombstoneRow(**row) for row in stored["tombstones_released"]],
        [ConflictRow(**row) for row in stored["conflicts_added"]],
        [ConflictRow(**row) for row in stored["conflicts_closed"]],
    )


def add(db: sqlite3.Connection, user_ledger: UserLedger, changes: ChangeSet, token: int | None) -> int:
    """Add to the action with this token, or begin one. Returns its token."""
    [(seq,)] = db.execute(
        "INSERT INTO undo (realm, token, changes) VALUES (?, ?, ?) RETURNING seq",
        (user_ledger.id, token, to_json(changes).decode()),
    ).fetchall()
    if token is not None:
        return token
    db.execute("UPDATE undo SET token = seq WHERE seq = ?", (seq,))
    db.execute(
        "DELETE FROM undo WHERE realm = ?1 AND token NOT IN"
        " (SELECT DISTINCT token FROM undo WHERE realm = ?1 ORDER BY token DESC LIMIT ?2)",
        (user_ledger.id, _ACTIONS_KEPT),
    )
    return int(seq)


def last_token(user_ledger: UserLedger) -> int | None:
    token: int | None = user_ledger.value("SELECT max(token) FROM undo WHERE realm = ?")
    return token


def of_action(user_ledger: UserLedger, token: int) -> dict[int, ChangeSet]:
    """By their numbers, the last first."""
    sql = "SELECT seq, changes FROM undo WHERE realm = ? AND token = ? ORDER BY seq DESC"
    return {row["seq"]: _load(row["changes"]) for row in user_ledger.rows(sql, token)}


def delete(db: sqlite3.Connection, seq: int) -> None:
    db.execute("DELETE FROM undo WHERE seq = ?", (seq,))


def delete_all(db: sqlite3.Connection, user_ledger: UserLedger) -> None:
    db.execute("DELETE FROM undo WHERE realm = ?", (user_ledger.id,))
