"""A second copy of the user's modes and pins, in choices.json, which outlives a lost ledger.

A backup may be a day old, and a pause that it has missed would end without a word. So the file is written
with each transaction that changes a choice, and a new or restored ledger starts from it. It holds no text.
"""

import json
import sqlite3
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from ..files import write_private
from . import notes
from .migrations import format_of
from .sqlite_files import connected

FILE_NAME = "choices.json"
_REPLACED_AT = "ledger replaced at"  # a note on the whole ledger, so of realm 0
_VERSION = 1
_CHANGES = (
    f"INSERT ON notes WHEN new.key = '{notes.DEFAULT_MODE.name}'",
    "INSERT ON conversations WHEN new.mode IS NOT NULL",
    "UPDATE OF mode ON conversations",
    "INSERT ON memories WHEN new.pinned",
    "UPDATE OF pinned, state, id, server_id, guard, written ON memories WHEN old.pinned OR new.pinned",
    "DELETE ON memories WHEN old.pinned",
)


def watch(db: sqlite3.Connection, on_change: Callable[[], None]) -> None:
    """Call `on_change` whenever this connection changes a choice."""
    db.create_function("choice_changed", 0, on_change)
    for number, change in enumerate(_CHANGES):
        db.execute(f"CREATE TEMP TRIGGER choice_{number} AFTER {change} BEGIN SELECT choice_changed(); END")


def save(db: sqlite3.Connection, folder: Path) -> None:
    """Call it inside a write transaction, so that the last writer's file is the one that stays."""
    users = [_of_user(db, realm) for realm in db.execute("SELECT id, server, user_id FROM realms").fetchall()]
    write_private(folder / FILE_NAME, [json.dumps({"version": _VERSION, "users": users})])


def carry_over(db: sqlite3.Connection, folder: Path) -> None:
    """Put the saved choices into a new or restored ledger. A file that cannot be read is passed over."""
    try:
        saved = json.loads((folder / FILE_NAME).read_bytes())
        for user in saved["users"] if saved["version"] == _VERSION else ():
            _put_user(db, user)
    except (FileNotFoundError, ValueError, LookupError, TypeError, sqlite3.ProgrammingError):
        return


def note_replacement(db: sqlite3.Connection) -> None:
    """This ledger is new, and takes the place of one that was lost."""
    _put_note(db, 0, _REPLACED_AT, time.time())


def replaced_at(ledger: Path) -> float | None:
    """When this sound ledger took the place of a lost one, if it did."""
    with connected(ledger) as db:
        if not format_of(db):
            return None
        row = db.execute("SELECT value FROM notes WHERE realm = 0 AND key = ?", (_REPLACED_AT,)).fetchone()
    return float(row["value"]) if row else None


def _of_user(db: sqlite3.Connection, realm: sqlite3.Row) -> dict[str, Any]:
    key = (realm["id"],)
    sql = "SELECT value FROM notes WHERE realm = ? AND key = ?"
    default = db.execute(sql, (*key, notes.DEFAULT_MODE.name)).fetchone()
    modes = db.execute("SELECT session, mode FROM conversations WHERE realm = ? AND mode IS NOT NULL", key)
    pins = db.execute(
        "SELECT id, server_id, owner, guard, written, changed_at FROM memories INDEXED BY memories_pinned"
        " WHERE realm = ? AND pinned AND state = 'active'",
        key,
    )
    return {
        "server": realm["server"],
        "user_id": realm["user_id"],
        "default_mode": json.loads(default["value"]) if default else None,
        "modes": [dict(row) for row in modes],
        "pins": [dict(row) for row in pins],
    }


def _put_user(db: sqlite3.Connection, user: dict[str, Any]) -> None:
    db.execute("INSERT OR IGNORE INTO realms (server, user_id) VALUES (:server, :user_id)", user)
    [(realm,)] = db.execute("SELECT id FROM realms WHERE server = :server AND user_id = :user_id", user)
    if user["default_mode"]:
        _put_note(db, realm, notes.DEFAULT_MODE.name, user["default_mode"])
    for mode in user["modes"]:
        db.execute(
            "INSERT INTO conversations (realm, session, mode, seen_at) VALUES (:realm, :session, :mode, 0)"
            " ON CONFLICT DO UPDATE SET mode = excluded.mode",
            mode | {"realm": realm},
        )
        # It may have been paused at any time, so `learn` must read none of it.
        db.execute("INSERT OR IGNORE INTO sightings (session, first_seen_at) VALUES (:session, 0)", mode)
    for pin in user["pins"]:
        db.execute(
            "INSERT INTO memories (realm, id, server_id, owner, guard, written, changed_at, pinned)"
            " VALUES (:realm, :id, :server_id, :owner, :guard, :written, :changed_at, TRUE)"
            " ON CONFLICT DO UPDATE SET pinned = TRUE WHERE state != 'erased'",
            pin | {"realm": realm},
        )


def _put_note(db: sqlite3.Connection, realm: int, name: str, value: object) -> None:
    db.execute("REPLACE INTO notes (realm, key, value) VALUES (?, ?, ?)", (realm, name, json.dumps(value)))
