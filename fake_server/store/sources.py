"""Which messages each memory came from, and which only said it again."""

import sqlite3
from collections.abc import Iterable


def add(db: sqlite3.Connection, memory_id: str, messages: Iterable[sqlite3.Row]) -> None:
    db.executemany("REPLACE INTO sources VALUES (?, ?, 0)", [(memory_id, each["seq"]) for each in messages])


def add_mention(db: sqlite3.Connection, memory_id: str, message: sqlite3.Row) -> bool:
    """Note that a message says the same, so that it is erased with the memory. False if that was known."""
    return bool(
        db.execute("INSERT OR IGNORE INTO sources VALUES (?, ?, 1)", (memory_id, message["seq"])).rowcount
    )


def of(db: sqlite3.Connection, memory_id: str) -> list[sqlite3.Row]:
    """The messages that a memory came from, as far as they still have their text. Oldest first."""
    return db.execute(
        "SELECT whole_messages.* FROM sources JOIN whole_messages ON seq = message"
        " WHERE memory_id = ? AND NOT is_mention AND text_id NOT NULL ORDER BY seq",
        (memory_id,),
    ).fetchall()


def said_in(db: sqlite3.Connection, message: sqlite3.Row) -> list[sqlite3.Row]:
    """The memories that hold this message's own words."""
    return db.execute(
        "SELECT memories.* FROM sources CROSS JOIN memories ON id = memory_id"
        " WHERE message = ? AND turn = message",
        (message["seq"],),
    ).fetchall()
