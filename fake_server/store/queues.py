"""The memories that wait for background work: to be sorted anew, or compared with the others."""

import sqlite3


def has_work(db: sqlite3.Connection) -> bool:
    return db.execute("SELECT 1 FROM unsorted UNION ALL SELECT 1 FROM uncompared").fetchone() is not None


def sizes(db: sqlite3.Connection) -> dict[str, int]:
    return {
        "unsorted": db.execute("SELECT count(*) FROM unsorted WHERE NOT awaits_model").fetchone()[0],
        "uncompared": db.execute("SELECT count(*) FROM uncompared").fetchone()[0],
    }


def add_uncompared(db: sqlite3.Connection, doc: int) -> None:
    db.execute("INSERT OR IGNORE INTO uncompared VALUES (?)", (doc,))


def next_uncompared(db: sqlite3.Connection, limit: int) -> list[int]:
    return [doc for (doc,) in db.execute("SELECT doc FROM uncompared ORDER BY doc LIMIT ?", (limit,))]


def uncompared_memory(db: sqlite3.Connection, doc: int) -> sqlite3.Row | None:
    query = "SELECT * FROM uncompared JOIN memories USING (doc) WHERE doc = ?"
    row: sqlite3.Row | None = db.execute(query, (doc,)).fetchone()
    return row


def remove_uncompared(db: sqlite3.Connection, docs: list[int]) -> None:
    db.executemany("DELETE FROM uncompared WHERE doc = ?", [(doc,) for doc in docs])


def any_unsorted(db: sqlite3.Connection) -> bool:
    return db.execute("SELECT 1 FROM unsorted").fetchone() is not None


def next_unsorted(
    db: sqlite3.Connection, limit: int, *, has_model: bool, users_own: bool
) -> list[sqlite3.Row]:
    """Newest first. With a model, those that were sorted without one come again."""
    return db.execute(
        "SELECT * FROM unsorted CROSS JOIN memories USING (doc) WHERE (NOT awaits_model OR ?)"
        " AND (speaker IS NOT 'assistant' OR NOT ?) ORDER BY unsorted.doc DESC LIMIT ?",
        (has_model, users_own, limit),
    ).fetchall()


def remove_unsorted(db: sqlite3.Connection, doc: int) -> bool:
    """False if it was not waiting."""
    return bool(db.execute("DELETE FROM unsorted WHERE doc = ?", (doc,)).rowcount)


def sort_again_with_model(db: sqlite3.Connection, doc: int) -> None:
    db.execute("INSERT INTO unsorted VALUES (?, 1)", (doc,))
