"""Clearing the old copies of rows that SQLite leaves in its pages.

`secure_delete` zeroes a deleted row, but not the copies that were left when the row moved between pages.
VACUUM clears those, in time that grows with the whole ledger. Emptying a table zeroes all its pages, so
filling it again does the same for that table alone.
"""

import sqlite3

# These grow with use, and hold only ids, digests and numbers. Any table not named here is rewritten.
_WITHOUT_WORDS = frozenset(
    {
        "conflicts",
        "counters",
        "earlier_modes",
        "learnt_conversations",
        "learnt_logs",
        "learnt_notes",
        "learnt_turns",
        "leaving",
        "memories",
        "private_marks",
        "repeats",
        "sightings",
        "turns",
    }
)


def clear_leftovers(db: sqlite3.Connection, *, thorough: bool = False) -> None:
    """Rewrite the tables that hold words, or if `thorough` all. `db` is in a transaction.

    It must have `secure_delete` on and no triggers, which would make SQLite delete row by row.
    """
    sql = "SELECT name FROM main.sqlite_master WHERE type = 'table' AND name NOT LIKE 'sqlite%'"
    for (table,) in db.execute(sql).fetchall():
        if table in _WITHOUT_WORDS and not thorough:
            continue
        db.execute(f"CREATE TEMP TABLE rewritten AS SELECT * FROM main.{table}")
        db.execute(f"DELETE FROM main.{table}")
        db.execute(f"INSERT INTO main.{table} SELECT * FROM temp.rewritten")
        db.execute("DROP TABLE temp.rewritten")
