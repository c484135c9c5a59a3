"""Every text of a memory or a message, kept so that erasing one leaves no copy behind.

When rows are deleted or resized, SQLite moves their neighbours between pages and may leave old copies there,
even with `secure_delete`. Only rewriting the whole file clears those. So texts have a table of their own,
whose rows never move: they are appended, and erased by writing zeros over them.
"""

import sqlite3
from collections.abc import Iterable


def add(db: sqlite3.Connection, text: str) -> int:
    return db.execute("INSERT INTO texts (text) VALUES (?)", (text,)).lastrowid or 0


def erase(db: sqlite3.Connection, text_ids: Iterable[int | None]) -> None:
    db.executemany(
        "UPDATE texts SET text = zeroblob(length(CAST(text AS BLOB))) WHERE text_id = ?",
        [(text_id,) for text_id in text_ids if text_id is not None],
    )


def get(db: sqlite3.Connection, text_id: int | None) -> str | None:
    """None once it is erased."""
    row = db.execute(
        "SELECT text FROM texts WHERE text_id = ? AND typeof(text) = 'text'", (text_id,)
    ).fetchone()
    return row["text"] if row else None


def drop_erased(db: sqlite3.Connection) -> None:
    """Free the room of erased texts. This moves the others, so the file must be rewritten afterwards."""
    # The last row stays, or its id would be given out again.
    db.execute("DELETE FROM texts WHERE typeof(text) = 'blob' AND text_id < (SELECT max(text_id) FROM texts)")
