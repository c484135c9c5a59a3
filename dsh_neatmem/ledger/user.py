"""One user on one server: the key of most ledger rows, with its small values and daily counters."""

import json
import sqlite3
import time
from dataclasses import dataclass
from datetime import date
from typing import Any, TypeVar, cast

from . import notes
from .database import Ledger

T = TypeVar("T")


@dataclass(frozen=True)
class UserLedger:
    ledger: Ledger
    id: int

    @classmethod
    async def open(cls, ledger: Ledger, server: str, user_id: str) -> "UserLedger":
        find = "SELECT id FROM realms WHERE server = ? AND user_id = ?"
        if ledger.value(find, server, user_id) is None:
            async with ledger.transaction() as db:
                add = "INSERT OR IGNORE INTO realms (server, user_id) VALUES (?, ?)"
                added = db.execute(add, (server, user_id))
                if added.rowcount and added.lastrowid:
                    cls(ledger, added.lastrowid).put_note(db, notes.FIRST_USED, time.time())
        return cls(ledger, ledger.value(find, server, user_id))

    def rows(self, sql: str, *values: object) -> list[sqlite3.Row]:
        """Run a query whose first parameter is this user's id, the `realm` column."""
        return self.ledger.rows(sql, self.id, *values)

    def value(self, sql: str, *values: object) -> Any:
        return self.ledger.value(sql, self.id, *values)

    def note(self, key: notes.NoteKey[T]) -> T:
        stored = self.value("SELECT value FROM notes WHERE realm = ? AND key = ?", key.name)
        return key.default if stored is None else cast(T, json.loads(stored))

    def put_note(self, db: sqlite3.Connection, key: notes.NoteKey[T], value: T) -> None:
        db.execute(
            "REPLACE INTO notes (realm, key, value) VALUES (?, ?, ?)", (self.id, key.name, json.dumps(value))
        )

    async def save_note(self, key: notes.NoteKey[T], value: T) -> None:
        if self.note(key) != value:
            async with self.ledger.transaction() as db:
                self.put_note(db, key, value)

    def count(self, db: sqlite3.Connection, **amounts: int) -> None:
        """Add to the counters of the user's own day."""
        db.executemany(
            "INSERT INTO counters (realm, day, name, value) VALUES (?1, ?2, ?3, ?4)"
            " ON CONFLICT DO UPDATE SET value = value + ?4",
            [(self.id, date.today().isoformat(), name, amount) for name, amount in amounts.items() if amount],
        )

    def counted(self, day: date | None = None) -> dict[str, int]:
        """The counters of one day, or their totals."""
        first, last = day or date.min, day or date.max
        sql = (
            "SELECT name, sum(value) AS total FROM counters WHERE realm = ? AND day BETWEEN ? AND ?"
            " GROUP BY name"
        )
        return {row["name"]: row["total"] for row in self.rows(sql, first.isoformat(), last.isoformat())}

    def counted_by_day(self) -> dict[str, dict[str, int]]:
        """The counters of each day that has any, by its ISO date."""
        days: dict[str, dict[str, int]] = {}
        for row in self.rows("SELECT day, name, value FROM counters WHERE realm = ?"):
            days.setdefault(row["day"], {})[row["name"]] = row["value"]
        return days
