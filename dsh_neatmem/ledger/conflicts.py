"""Pairs of memories that disagree.

A pair stays here while one of the two is archived or in the trash, so it is open again once that is restored.
"""

import json
import sqlite3
import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

from .user import UserLedger

ConflictKind = Literal[
    "replacement",  # NeatMem wrote a new text over an old one; both ids are that memory's
    "contradiction",  # the new one, from an import or distillation, waits as pending
    "outdated",  # both are active, and the old one is marked as earlier
    "kept both",  # settled: the server must not link these two again
]
_WITH_SIDES = (
    " CROSS JOIN memories AS new ON new.realm = conflicts.realm AND new.id = new_id"
    " CROSS JOIN memories AS old ON old.realm = conflicts.realm AND old.id = old_id"
)
_NEW_IS_ACTIVE = "new.state IN ('active', 'arriving')"
_IS_OPEN = (
    "kind != 'kept both' AND old.state IN ('active', 'arriving')"
    f" AND ({_NEW_IS_ACTIVE} OR (kind = 'contradiction' AND new.state = 'pending'))"
)
_AMONG = "json_each(?2) CROSS JOIN conflicts {} ON conflicts.realm = ?1 AND {} = value"
_AS_NEW = _AMONG.format("", "new_id")
_AS_OLD = _AMONG.format("INDEXED BY conflicts_by_old", "old_id")


@dataclass(frozen=True)
class ConflictRow:
    new_id: str
    old_id: str
    kind: ConflictKind
    on_server: bool = False  # the server holds this link too
    at: float = field(default_factory=time.time)


@dataclass(frozen=True)
class OpenConflict:
    row: ConflictRow
    owners: tuple[str, str]  # the new side's and the old side's
    is_pending: bool  # the new side is


@dataclass(frozen=True)
class UnsentLink:
    """An outdated pair that the server does not know of yet."""

    row: ConflictRow
    new_server_id: str
    old_server_id: str


def _row(row: sqlite3.Row) -> ConflictRow:
    return ConflictRow(row["new_id"], row["old_id"], row["kind"], bool(row["on_server"]), row["at"])


@dataclass(frozen=True)
class ConflictRows:
    user_ledger: UserLedger

    def all_open(self) -> list[OpenConflict]:
        """Newest first."""
        rows = self.user_ledger.rows(
            "SELECT conflicts.*, new.owner AS new_owner, old.owner AS old_owner, new.state AS state"
            f" FROM conflicts {_WITH_SIDES} WHERE conflicts.realm = ? AND {_IS_OPEN} ORDER BY at DESC"
        )
        return [
            OpenConflict(_row(row), (row["new_owner"], row["old_owner"]), row["state"] == "pending")
            for row in rows
        ]

    def open_of(self, ids: Sequence[str]) -> list[ConflictRow]:
        """The open conflicts of these memories, on either side."""
        return self._of(ids, f"{_WITH_SIDES} WHERE {_IS_OPEN}")

    def all_of(self, ids: Sequence[str]) -> list[ConflictRow]:
        return self._of(ids, "")

    def rivals(self, ids: Sequence[str]) -> dict[str, str]:
        """For each of these that has replaced or contradicts a memory, that memory's id."""
        sql = f"SELECT new_id, old_id FROM {_AS_NEW} {_WITH_SIDES} WHERE {_IS_OPEN} AND kind != 'outdated'"
        return {row["new_id"]: row["old_id"] for row in self.user_ledger.rows(sql, json.dumps(ids))}

    def successors(self, ids: Sequence[str]) -> dict[str, str]:
        """For each of these, the active memory that outdates it, where only the ledger knows of that."""
        sql = (
            f"SELECT new_id, old_id FROM {_AS_OLD} {_WITH_SIDES}"
            f" WHERE kind = 'outdated' AND NOT on_server AND {_NEW_IS_ACTIVE} ORDER BY at"
        )
        return {row["old_id"]: row["new_id"] for row in self.user_ledger.rows(sql, json.dumps(ids))}

    def unsent_links(self) -> list[UnsentLink]:
        rows = self.user_ledger.rows(
            "SELECT conflicts.*, new.server_id AS new_server_id, old.server_id AS old_server_id"
            f" FROM conflicts INDEXED BY conflicts_by_kind {_WITH_SIDES}"
            " WHERE conflicts.realm = ? AND kind = 'outdated' AND on_server = 0"
            " AND new.state = 'active' AND old.state = 'active' ORDER BY at"
        )
        return [UnsentLink(_row(row), row["new_server_id"], row["old_server_id"]) for row in rows]

    def put(self, db: sqlite3.Connection, row: ConflictRow) -> None:
        db.execute(
            "REPLACE INTO conflicts (realm, new_id, old_id, kind, on_server, at) VALUES (?, ?, ?, ?, ?, ?)",
            (self.user_ledger.id, row.new_id, row.old_id, row.kind, row.on_server, row.at),
        )

    def delete(self, db: sqlite3.Connection, row: ConflictRow) -> None:
        sql = "DELETE FROM conflicts WHERE realm = ? AND new_id = ? AND old_id = ?"
        db.execute(sql, (self.user_ledger.id, row.new_id, row.old_id))

    def delete_all_of(self, db: sqlite3.Connection, memory_id: str) -> None:
        self._on_both_sides(db, "DELETE FROM conflicts", memory_id)

    def set_unsent(self, db: sqlite3.Connection, memory_id: str) -> None:
        """The server's copy of this memory goes, and its links there go with it."""
        self._on_both_sides(db, "UPDATE conflicts SET on_server = 0", memory_id)

    def _on_both_sides(self, db: sqlite3.Connection, statement: str, memory_id: str) -> None:
        for side in ("new_id", "old_id"):
            db.execute(f"{statement} WHERE realm = ? AND {side} = ?", (self.user_ledger.id, memory_id))

    def _of(self, ids: Sequence[str], clauses: str) -> list[ConflictRow]:
        sql = f"SELECT conflicts.* FROM {_AS_NEW} {clauses} UNION SELECT conflicts.* FROM {_AS_OLD} {clauses}"
        return [_row(row) for row in self.user_ledger.rows(sql, json.dumps(ids))]
