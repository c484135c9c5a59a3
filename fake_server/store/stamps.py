"""The time of each write. No two are equal, so that paging and polling by time miss nothing."""

import sqlite3

from fake_server import clock

# Time services step a clock back by less than this. More means that it had run ahead.
_SMALL_STEP = clock.SECOND
_WELL_BEFORE = 60 * clock.SECOND


def next_stamp(db: sqlite3.Connection) -> int:
    """Now, but later than every earlier write."""
    now = clock.now()
    last = db.execute("SELECT value FROM settings WHERE name = 'last_write'").fetchone()[0]
    if last > now + _SMALL_STEP:
        last = _bring_back_from_the_future(db, now)
    stamp = max(int(last) + 1, now)
    db.execute("UPDATE settings SET value = ? WHERE name = 'last_write'", (stamp,))
    return stamp


def _bring_back_from_the_future(db: sqlite3.Connection, now: int) -> int:
    """Restamp what was written while the clock ran ahead, in order, and return the last stamp.

    Otherwise it would seem written after all that happens until then, and so would every later write.
    """
    newest = db.execute(
        "SELECT coalesce(max(updated), 0) FROM memories WHERE updated <= ?", (now,)
    ).fetchone()[0]
    stamp = max(int(newest), now - _WELL_BEFORE)
    for (doc,) in db.execute(
        "SELECT doc FROM memories WHERE updated > ? ORDER BY updated", (now,)
    ).fetchall():
        stamp += 1
        db.execute("UPDATE memory_rows SET updated = ? WHERE doc = ?", (stamp, doc))
        db.execute(
            "UPDATE memory_rows SET created = :stamp, created_at = :shown, said = min(said, :stamp)"
            " WHERE doc = :doc AND created > :now",
            {"stamp": stamp, "shown": clock.to_iso(stamp), "doc": doc, "now": now},
        )
    return stamp
