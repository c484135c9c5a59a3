"""The store's format. `PRAGMA user_version` counts the .sql files applied; only ever append one."""

import sqlite3
from contextlib import suppress
from pathlib import Path

from fake_server import clock
from fake_server.store import words
from fake_server.text.terms import gist
from fake_server.text.traits import traits_of

_SCRIPTS = sorted(Path(__file__).parent.glob("[0-9]*.sql"))
FORMAT = len(_SCRIPTS)


def format_of(db: sqlite3.Connection) -> int:
    return int(db.execute("PRAGMA user_version").fetchone()[0])


def migrate(db: sqlite3.Connection) -> None:
    """Bring the store to today's format, wholly or not at all."""
    stored_format = format_of(db)
    db.create_function("tokens_of", 2, words.reindexed)
    db.create_function("size_of", 1, lambda text: words.indexed(text).size)
    db.create_function("traits_of", 1, traits_of)
    db.create_function("gist_of", 1, gist)
    db.create_function("instant_of", 1, clock.from_iso)
    scripts = "\n".join(path.read_text("utf-8") for path in _SCRIPTS[stored_format:])
    db.executescript(f"BEGIN IMMEDIATE; {scripts} PRAGMA user_version = {FORMAT};")
    # A damaged word index must not keep the store shut, since `doctor` can only mend an open one.
    with suppress(sqlite3.DatabaseError):
        words.rebuild(db)
    db.commit()
    if stored_format:  # The pages still hold copies of the texts that have moved.
        db.execute("VACUUM")
        db.execute("PRAGMA wal_checkpoint(TRUNCATE)")
