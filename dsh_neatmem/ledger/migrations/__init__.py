"""The ledger's format: numbered SQL files, only ever added to. `PRAGMA user_version` counts those applied.

A `realm` is the id of a `UserLedger`, and `holds` are tombstones. An owner is an `agent_id`, and "" for none.
Times are epoch seconds. A statement ends with a semicolon at the end of a line.
"""

import sqlite3
from pathlib import Path

from ..leftovers import clear_leftovers

_SCRIPTS = sorted(Path(__file__).parent.glob("*.sql"))
FORMAT = len(_SCRIPTS)


def format_of(db: sqlite3.Connection) -> int:
    """0 for a new file."""
    return int(db.execute("PRAGMA user_version").fetchone()[0])


def migrate(db: sqlite3.Connection) -> None:
    """Bring a ledger to today's format, inside the caller's transaction."""
    stored_format = format_of(db)
    if stored_format >= FORMAT:
        return
    for script in _SCRIPTS[stored_format:]:
        for statement in script.read_text("utf-8").split(";\n"):  # executescript would commit first
            db.execute(statement)
    db.execute(f"PRAGMA user_version = {FORMAT}")
    if stored_format:  # Texts have moved out of tables that true deletion no longer rewrites.
        clear_leftovers(db, thorough=True)
