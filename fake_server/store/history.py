"""The changes of each memory's text."""

import sqlite3
import uuid
from typing import Any

from fake_server import clock
from fake_server.store import texts
from fake_server.store.stamps import next_stamp


def record_add(db: sqlite3.Connection, row: sqlite3.Row) -> None:
    _record(db, row, "ADD", None, row["text_id"], row["updated"])


def record_update(db: sqlite3.Connection, old: sqlite3.Row, new: sqlite3.Row) -> None:
    _record(db, new, "UPDATE", old["text_id"], new["text_id"], new["updated"])


def record_deletion(db: sqlite3.Connection, row: sqlite3.Row) -> None:
    """Erase every text that the memory has had. The events stay."""
    for event in db.execute("SELECT * FROM history WHERE memory_id = ?", (row["id"],)).fetchall():
        texts.erase(db, [event["old_text_id"], event["new_text_id"]])
    texts.erase(db, [row["text_id"]])
    _record(db, row, "DELETE", None, None, next_stamp(db))


def earlier_texts(db: sqlite3.Connection, user_id: str) -> list[sqlite3.Row]:
    """The `text_id` and `text` of all that a user's memories once said."""
    return db.execute(
        """
        SELECT DISTINCT texts.text_id, texts.text
        FROM memory_rows CROSS JOIN history ON memory_id = id
        CROSS JOIN texts ON texts.text_id IN (old_text_id, new_text_id)
        WHERE id IN (SELECT memory_id FROM history INDEXED BY history_updates WHERE event = 'UPDATE')
        AND user_id = ? AND texts.text_id != memory_rows.text_id AND typeof(texts.text) = 'text'
        """,
        (user_id,),
    ).fetchall()


def as_json(db: sqlite3.Connection, memory_id: str) -> list[dict[str, Any]]:
    events = db.execute("SELECT * FROM history WHERE memory_id = ? ORDER BY seq", (memory_id,)).fetchall()
    return [
        {
            "id": str(uuid.uuid5(uuid.UUID(memory_id), str(event["seq"]))),
            "memory_id": memory_id,
            "old_memory": texts.get(db, event["old_text_id"]),
            "new_memory": texts.get(db, event["new_text_id"]),
            "event": event["event"],
            "created_at": event["created_at"],
            "updated_at": clock.to_iso(event["updated"]),
            "is_deleted": event["event"] == "DELETE",
            "actor_id": None,
            "role": None,
        }
        for event in events
    ]


def _record(
    db: sqlite3.Connection,
    row: sqlite3.Row,
    event: str,
    old_text_id: int | None,
    new_text_id: int | None,
    at: int,
) -> None:
    db.execute(
        "INSERT INTO history (memory_id, event, old_text_id, new_text_id, created_at, updated)"
        " VALUES (?, ?, ?, ?, ?, ?)",
        (row["id"], event, old_text_id, new_text_id, row["created_at"], at),
    )
