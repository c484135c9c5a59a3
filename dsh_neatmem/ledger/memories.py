"""The ledger's rows on memories: the whole of an inactive one, and what we add to an active one."""

import json
import sqlite3
import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

from pydantic_core import to_json

from ..model.memories import Record, Revision, State
from .user import UserLedger

# An arriving memory is active, but the server does not have it yet. Of an erased one only the id is left.
RowState = State | Literal["arriving", "erased"]
_COLUMNS = "SELECT memories.*, record, past FROM"
_TEXTS = "LEFT JOIN memory_texts USING (realm, id)"
# CROSS JOIN fixes the order: left to itself, SQLite may walk the whole ledger.
_THOSE_WITH_TEXTS = "memory_texts CROSS JOIN memories USING (realm, id) WHERE realm = ?"
_AMONG = (
    f"{_COLUMNS} (SELECT value FROM json_each(?2)) CROSS JOIN memories"
    f" ON memories.realm = ?1 AND memories.{{}} = value {_TEXTS}"
)


@dataclass(frozen=True)
class MemoryRow:
    id: str  # the id that users see, which outlives moves
    server_id: str | None
    state: RowState
    owner: str
    record: Record | None  # the whole memory, while the server does not hold it
    past: list[Revision]  # its history from before it was last written to the server
    guard: Record | None  # all but the text of a memory that the server must not write over
    pinned: bool
    recalled: int
    written: str | None  # the digest of the text that we last wrote, or that the user pinned
    ticket: str | None  # sent with an arriving memory, to find it again after a crash
    seen: str | None  # the server's updated_at when it was last reconciled
    changed_at: float


@dataclass(frozen=True)
class GateCounts:
    blocked: int  # how many memories the value gate would have kept out
    kept: int  # how many of those are still active


def load_record(stored: dict[str, Any]) -> Record:
    history = [Revision(**step) for step in stored.get("history", [])]
    return replace(Record(**stored), history=history)


def _dump(value: object) -> str:
    return to_json(value).decode()


def _record(column: str | None) -> Record | None:
    return load_record(json.loads(column)) if column else None


def _row(row: sqlite3.Row) -> MemoryRow:
    return MemoryRow(
        id=row["id"],
        server_id=row["server_id"],
        state=row["state"],
        owner=row["owner"],
        record=_record(row["record"]),
        past=[Revision(**step) for step in json.loads(row["past"])] if row["past"] else [],
        guard=_record(row["guard"]),
        pinned=bool(row["pinned"]),
        recalled=row["recalled"],
        written=row["written"],
        ticket=row["ticket"],
        seen=row["seen"],
        changed_at=row["changed_at"],
    )


def _guard(record: Record) -> str | None:
    if not (record.pinned or record.confirmed):
        return None
    return _dump(replace(record, text="", note=None, history=[], metadata={}))


@dataclass(frozen=True)
class MemoryRows:
    user_ledger: UserLedger

    def get(self, memory_id: str) -> MemoryRow | None:
        found = self._select("WHERE realm = ? AND id = ?", memory_id)
        return found[0] if found else None

    def by_id(self, ids: Sequence[str]) -> dict[str, MemoryRow]:
        rows = self.user_ledger.rows(_AMONG.format("id"), json.dumps(ids))
        return {row["id"]: _row(row) for row in rows}

    def by_server_id(self, server_ids: Sequence[str]) -> dict[str, MemoryRow]:
        rows = self.user_ledger.rows(_AMONG.format("server_id"), json.dumps(server_ids))
        return {row["server_id"]: _row(row) for row in rows}

    def starting_with(self, prefix: str, limit: int) -> list[MemoryRow]:
        # "g" sorts after every character of a UUID.
        return self._select("WHERE realm = ?1 AND id >= ?2 AND id < ?2 || 'g' LIMIT ?3", prefix, limit)

    def in_state(self, state: RowState, before: tuple[float, str], limit: int) -> list[MemoryRow]:
        """Last changed first. `before` is the `changed_at` and id of the previous page's last row."""
        return self._select(
            "WHERE realm = ? AND state = ? AND (changed_at, id) < (?, ?)"
            " ORDER BY changed_at DESC, id DESC LIMIT ?",
            *(state, *before, limit),
        )

    def pinned(self) -> list[MemoryRow]:
        """The active ones, last pinned first."""
        rows = self.user_ledger.rows(
            f"{_COLUMNS} memories INDEXED BY memories_pinned {_TEXTS}"
            " WHERE realm = ? AND pinned AND state = 'active' ORDER BY changed_at DESC"
        )
        return [_row(row) for row in rows]

    def with_event(self, event: str) -> list[MemoryRow]:
        """The rows whose stored history may have a step of this kind."""
        sql = f"{_COLUMNS} {_THOSE_WITH_TEXTS} AND instr(coalesce(record, past), ?)"
        return [_row(row) for row in self.user_ledger.rows(sql, json.dumps(event))]

    def ids_in(self, state: RowState) -> set[str]:
        return set(self.oldest_first(state))

    def oldest_first(self, state: RowState) -> list[str]:
        sql = "SELECT id FROM memories WHERE realm = ? AND state = ? ORDER BY changed_at"
        return [row["id"] for row in self.user_ledger.rows(sql, state)]

    def count_in(self, state: RowState) -> int:
        return sum(self.count_by_owner(state).values())

    def count_by_owner(self, state: RowState) -> dict[str, int]:
        sql = (
            "SELECT owner, count(*) AS number FROM memories INDEXED BY memories_by_state"
            " WHERE realm = ? AND state = ? GROUP BY owner"
        )
        return {row["owner"]: row["number"] for row in self.user_ledger.rows(sql, state)}

    def owners_with_text(self) -> set[str]:
        rows = self.user_ledger.rows(f"SELECT DISTINCT owner FROM {_THOSE_WITH_TEXTS}")
        return {row["owner"] for row in rows}

    def gate_counts(self) -> GateCounts:
        [row] = self.user_ledger.rows(
            "SELECT count(*) AS blocked, count(*) FILTER (WHERE state = 'active') AS kept"
            " FROM memories WHERE realm = ? AND verdict = 'reject'"
        )
        return GateCounts(row["blocked"], row["kept"])

    def ensure(self, db: sqlite3.Connection, memory_id: str, server_id: str, owner: str) -> None:
        """Give an active memory its row, which it gets on first need."""
        db.execute(
            "INSERT OR IGNORE INTO memories (realm, id, server_id, owner) VALUES (?, ?, ?, ?)",
            (self.user_ledger.id, memory_id, server_id, owner),
        )

    def put(self, db: sqlite3.Connection, record: Record) -> None:
        """Keep the whole memory here. An active one is `arriving` until it is sent to the server."""
        db.execute(
            "INSERT OR IGNORE INTO memories (realm, id) VALUES (?, ?)", (self.user_ledger.id, record.id)
        )
        self._set(
            db,
            record.id,
            state="arriving" if record.state == "active" else record.state,
            owner=record.owner or "",
            pinned=record.pinned,
            recalled=record.recalled,
            changed_at=time.time(),
            server_id=None,
            guard=None,
            ticket=None,
        )
        self._set_texts(db, record.id, record=record)

    def set_ticket(self, db: sqlite3.Connection, memory_id: str, ticket: str) -> None:
        self._set(db, memory_id, ticket=ticket)

    def set_arrived(
        self, db: sqlite3.Connection, record: Record, memory_id: str, server_id: str, written: str
    ) -> None:
        """The server has the record now, and users know it as `memory_id`."""
        is_plain = [step.event for step in record.history] in ([], ["ADD"])
        # A recall may have met the server's copy first, and given it a row of its own.
        db.execute("DELETE FROM memories WHERE realm = ? AND server_id = ?", (self.user_ledger.id, server_id))
        self._set(
            db,
            record.id,
            id=memory_id,
            server_id=server_id,
            state="active",
            guard=_guard(record),
            written=written,
            seen=None,
            ticket=None,
        )
        self._set_texts(db, record.id)
        if not is_plain:
            self._set_texts(db, memory_id, past=record.history)

    def set_written(self, db: sqlite3.Connection, record: Record, written: str) -> None:
        """We have changed or pinned an active memory, and its text has this digest."""
        self._set(db, record.id, written=written, guard=_guard(record))

    def set_pinned(self, db: sqlite3.Connection, memory_id: str, pinned: bool) -> None:
        self._set(db, memory_id, pinned=pinned, changed_at=time.time())

    def set_seen(self, db: sqlite3.Connection, memory_id: str, seen: str, owner: str) -> None:
        self._set(db, memory_id, seen=seen, owner=owner)

    def set_verdict(self, db: sqlite3.Connection, memory_id: str, verdict: str) -> None:
        self._set(db, memory_id, verdict=verdict)

    def set_history(self, db: sqlite3.Connection, row: MemoryRow, history: list[Revision]) -> None:
        if row.record:
            self._set_texts(db, row.id, record=replace(row.record, history=history))
        else:
            self._set_texts(db, row.id, past=history)

    def count_recall(self, db: sqlite3.Connection, ids: Iterable[str]) -> None:
        sql = "UPDATE memories SET recalled = recalled + 1 WHERE realm = ? AND id = ?"
        db.executemany(sql, [(self.user_ledger.id, memory_id) for memory_id in ids])

    def erase(self, db: sqlite3.Connection, memory_id: str) -> None:
        """The id stays, so that no import brings the memory back."""
        self._set(db, memory_id, state="erased", pinned=False, server_id=None, guard=None, written=None)
        self._set_texts(db, memory_id)

    def delete(self, db: sqlite3.Connection, memory_id: str) -> None:
        db.execute("DELETE FROM memories WHERE realm = ? AND id = ?", (self.user_ledger.id, memory_id))
        self._set_texts(db, memory_id)

    def _select(self, clauses: str, *values: object) -> list[MemoryRow]:
        return [
            _row(row) for row in self.user_ledger.rows(f"{_COLUMNS} memories {_TEXTS} {clauses}", *values)
        ]

    def _set_texts(
        self,
        db: sqlite3.Connection,
        memory_id: str,
        *,
        record: Record | None = None,
        past: Sequence[Revision] = (),
    ) -> None:
        """With neither, the ledger keeps no text of this memory."""
        key = (self.user_ledger.id, memory_id)
        if record:
            db.execute(
                "REPLACE INTO memory_texts (realm, id, record) VALUES (?, ?, ?)", (*key, _dump(record))
            )
        elif past:
            db.execute("REPLACE INTO memory_texts (realm, id, past) VALUES (?, ?, ?)", (*key, _dump(past)))
        else:
            db.execute("DELETE FROM memory_texts WHERE realm = ? AND id = ?", key)

    def _set(self, db: sqlite3.Connection, memory_id: str, /, **columns: object) -> None:
        assignments = ", ".join(f"{name} = ?" for name in columns)
        db.execute(
            f"UPDATE memories SET {assignments} WHERE realm = ? AND id = ?",
            (*columns.values(), self.user_ledger.id, memory_id),
        )
