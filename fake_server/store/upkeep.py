"""Checking and mending the store."""

import sqlite3

from fake_server.store import texts, words
from fake_server.store.database import Database

LOCKED = "locked by another process"
_DAMAGE = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_ERROR, sqlite3.SQLITE_CONSTRAINT)
_MOST_WASTE = 0.25  # of the file; beyond it a check frees the room of erased texts


def is_damage(error: sqlite3.Error) -> bool:
    return getattr(error, "sqlite_errorcode", 0) & 0xFF in _DAMAGE


def check(database: Database) -> str:
    """Mend all that the rows allow, and say what is still wrong, or "ok". This is what `doctor` asks for."""
    try:
        if database.is_locked():
            return LOCKED
        _queue_missing_vectors(database)
        if not _is_word_index_sound(database):
            with database.write() as db:
                words.recreate(db)
        with database.read() as db:
            finding = str(db.execute("PRAGMA integrity_check(1)").fetchone()[0])
        if finding == "ok":
            _compact(database)
        return finding
    except sqlite3.DatabaseError as error:
        return str(error)


def heal(database: Database, error: sqlite3.Error) -> bool:
    """Whether `error` came from a damaged word index, which is now rebuilt. Worse damage needs a check."""
    try:
        if not is_damage(error) or _is_word_index_sound(database):
            return False
        with database.write() as db:
            words.rebuild(db)
    except sqlite3.Error:
        return False
    return True


def _is_word_index_sound(database: Database) -> bool:
    try:
        with database.write() as db:
            words.verify(db)
    except sqlite3.DatabaseError as error:
        if not is_damage(error):
            raise
        return False
    return True


def _queue_missing_vectors(database: Database) -> None:
    with database.write() as db:
        db.execute("""
            INSERT OR IGNORE INTO unembedded SELECT model, doc FROM models, memories WHERE NOT EXISTS (
                SELECT 1 FROM vectors
                WHERE model = models.model AND doc = memories.doc AND length(vector) = width
            )
        """)


def _compact(database: Database) -> None:
    with database.write() as db:
        erased_bytes = db.execute(
            "SELECT total(length(text)) FROM texts WHERE typeof(text) = 'blob'"
        ).fetchone()[0]
        if erased_bytes <= _MOST_WASTE * database.path.stat().st_size:
            return
        texts.drop_erased(db)
    database.rewrite()
