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
                added = db.execute("INSERT OR IGNORE INTO realms VALUES (NULL, ?, ?)", (server, user_id))
                if added.rowcount and added.lastrowid:
                    cls(ledger, added.lastrowid).put_note(db, notes.FIRST_USED, time.time())
        return cls(ledger, ledger.value(find, server, user_id))

    def rows(self, sql: str, *values: object) -> list[sqlite3.Row]:
        """Run a query whose first parameter is the realm."""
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
            "INSERT INTO counters VALUES (?1, ?2, ?3, ?4) ON CONFLICT DO UPDATE SET value = value + ?4",
            [(self.id, date.today().isoformat(), name, amount) for name, amount in amounts.items() if amount],
        )

    def counted(self, day: date | None = None) -> dict[str, int]:
        """The counters of one day, or their totals."""
        sql = "SELECT name, sum(value) FROM counters WHERE realm = ? AND day BETWEEN ? AND ? GROUP BY name"
        span = (day.isoformat(),) * 2 if day else ("0", "9999")
        return {row[0]: row[1] for row in self.rows(sql, *span)}
