"""Whose a row is. A scope is a user and an agent; a thread is one run within a scope."""

import sqlite3
from typing import NamedTuple


class Owner(NamedTuple):
    """An absent id is ""."""

    user_id: str
    agent_id: str = ""
    run_id: str = ""


def find_scope(db: sqlite3.Connection, owner: Owner) -> int | None:
    row = db.execute("SELECT scope FROM scopes WHERE user_id = ? AND agent_id = ?", owner[:2]).fetchone()
    return row["scope"] if row else None


def find_thread(db: sqlite3.Connection, owner: Owner) -> sqlite3.Row | None:
    row: sqlite3.Row | None = db.execute(
        "SELECT scope, thread, cursor FROM scopes JOIN threads USING (scope)"
        " WHERE user_id = ? AND agent_id = ? AND run_id = ?",
        owner,
    ).fetchone()
    return row


def ensure_thread(db: sqlite3.Connection, owner: Owner) -> sqlite3.Row:
    row = find_thread(db, owner)
    if row is None:
        db.execute("INSERT OR IGNORE INTO scopes (user_id, agent_id) VALUES (?, ?)", owner[:2])
        db.execute(
            "INSERT INTO threads (scope, run_id)"
            " SELECT scope, ?3 FROM scopes WHERE user_id = ?1 AND agent_id = ?2",
            owner,
        )
        row = find_thread(db, owner)
    assert row is not None
    return row
