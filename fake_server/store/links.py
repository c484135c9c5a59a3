"""Links from an outdated memory to its successor. They form chains, and never a cycle."""

import sqlite3

from fake_server import clock
from fake_server.store import memories

_CLOCK_SKEW = 60 * clock.SECOND


def last_said(row: sqlite3.Row) -> int:
    """When a memory was last said, repeats included. Of two that clash, the one said later leads."""
    said = int(row["said"])
    if "repeated_at" in (row["metadata"] or ""):  # Few were repeated, and each comparison asks about dozens.
        said = max(said, clock.from_iso(memories.metadata_of(row).get("repeated_at")) or 0)
    if said > clock.now() + _CLOCK_SKEW:  # The clock ran ahead then, and nothing said now could outdate it.
        return int(row["updated"])
    return said


def link(db: sqlite3.Connection, earlier: sqlite3.Row, later_id: str) -> None:
    """Mark `earlier` as outdated. A link that led from the later memory back to it is cut."""
    step = memories.find(db, later_id)
    if step is None or step["user_id"] != earlier["user_id"] or later_id == earlier["id"]:
        return
    while step is not None and step["outdated_by"]:
        if step["outdated_by"] == earlier["id"]:
            _set(db, step, None)
            break
        step = memories.find(db, step["outdated_by"])
    _set(db, earlier, later_id)


def undo(db: sqlite3.Connection, earlier: sqlite3.Row) -> None:
    """The user says that the memory still holds, so its successors never outdate it again."""
    step = earlier
    while step["outdated_by"]:
        db.execute("INSERT OR IGNORE INTO undone_links VALUES (?, ?)", (earlier["id"], step["outdated_by"]))
        step = memories.get(db, step["outdated_by"])
    _set(db, earlier, None)


def was_undone(db: sqlite3.Connection, one_id: str, other_id: str) -> bool:
    query = "SELECT 1 FROM undone_links WHERE (earlier_id, later_id) IN (VALUES (?1, ?2), (?2, ?1))"
    return db.execute(query, (one_id, other_id)).fetchone() is not None


def step_aside(db: sqlite3.Connection, row: sqlite3.Row) -> None:
    """Take a memory out of its chain: what it outdated now follows its successor, or holds again."""
    successor_id = memories.get(db, row["id"])["outdated_by"]
    for earlier in db.execute("SELECT * FROM memories WHERE outdated_by = ?", (row["id"],)).fetchall():
        _set(db, earlier, successor_id)


def _set(db: sqlite3.Connection, row: sqlite3.Row, successor_id: str | None) -> None:
    row = memories.get(db, row["id"])
    if row["outdated_by"] == successor_id:
        return
    metadata = memories.metadata_of(row)
    if "timestamp" not in metadata:  # Clients would take the time of this write for when it was said.
        memories.set_metadata(db, row, metadata | {"timestamp": clock.to_iso(row["said"])})
    db.execute("UPDATE memory_rows SET outdated_by = ? WHERE doc = ?", (successor_id, row["doc"]))
    memories.touch(db, row)
