"""Connections and transactions on the one file that several processes share."""

import os
import sqlite3
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock

from fake_server.errors import StoreError
from fake_server.store.migrations import MIGRATIONS, WORD_INDEX

BUSY_TIMEOUT_S = 30
_DAMAGE = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_ERROR, sqlite3.SQLITE_CONSTRAINT)


class Database:
    """Thread-safe. Readers never wait; writers take turns, within this process and across processes."""

    def __init__(self, folder: Path) -> None:
        self.path = folder / "server.sqlite"
        self._idle: list[sqlite3.Connection] = []
        self._writing = threading.Lock()
        try:
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            self._migrate()
        except (OSError, sqlite3.Error) as error:
            self.close()
            raise StoreError(f"Cannot open the memory store {self.path}: {error}") from error

    def _migrate(self) -> None:
        # Switching a new file to WAL does not wait for other processes, hence the lock.
        with FileLock(self.path.with_suffix(".lock"), timeout=BUSY_TIMEOUT_S, mode=0o600):
            if not self.path.exists():
                os.close(os.open(self.path, os.O_CREAT | os.O_WRONLY, 0o600))
            with self.connection() as db:
                version = db.execute("PRAGMA user_version").fetchone()[0]
                if version > len(MIGRATIONS):
                    raise sqlite3.DatabaseError(
                        f"it has format {version}, and this release reads up to {len(MIGRATIONS)}; "
                        "upgrade dsh-neatmem"
                    )
                db.execute("PRAGMA journal_mode = WAL")
                for number, script in enumerate(MIGRATIONS[version:], version + 1):
                    db.executescript(f"BEGIN IMMEDIATE; {script}; PRAGMA user_version = {number}; COMMIT;")

    @contextmanager
    def connection(self) -> Iterator[sqlite3.Connection]:
        """A connection outside any transaction. What is left open on it is rolled back."""
        try:
            db = self._idle.pop()
        except IndexError:
            db = sqlite3.connect(self.path, BUSY_TIMEOUT_S, isolation_level=None, check_same_thread=False)
            db.row_factory = sqlite3.Row
            db.executescript("PRAGMA synchronous = FULL; PRAGMA secure_delete = ON")
        try:
            yield db
        finally:
            db.rollback()
            self._idle.append(db)

    @contextmanager
    def read(self) -> Iterator[sqlite3.Connection]:
        """One consistent snapshot."""
        with self.connection() as db:
            db.execute("BEGIN")
            yield db

    @contextmanager
    def write(self) -> Iterator[sqlite3.Connection]:
        """All or nothing, and on disk when the block ends."""
        with self._writing, self.connection() as db:
            db.execute("BEGIN IMMEDIATE")
            yield db
            db.commit()

    def scrub(self) -> bool:
        """Rewrite the store from its live rows and empty the log. False if a reader kept the log in use."""
        with self.write() as db:
            db.execute("INSERT INTO words (words) VALUES ('rebuild')")
        with self._writing, self.connection() as db:
            db.execute("VACUUM")
            return not db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]

    def check(self) -> str:
        """ "ok", or what is wrong after all that can be rebuilt from the rows has been."""
        try:
            self._mend_indexes()
            with self.read() as db:
                return str(db.execute("PRAGMA integrity_check(1)").fetchone()[0])
        except sqlite3.DatabaseError as error:
            return str(error)

    def heal(self, error: sqlite3.Error) -> bool:
        """Whether `error` came from a damaged index, which is now rebuilt."""
        if getattr(error, "sqlite_errorcode", 0) & 0xFF not in _DAMAGE:
            return False
        try:
            return self._mend_indexes()
        except sqlite3.Error:
            return False

    def _mend_indexes(self) -> bool:
        with self.write() as db:
            db.execute(
                "INSERT OR IGNORE INTO unembedded SELECT model, doc FROM models, memories WHERE NOT EXISTS"
                " (SELECT 1"
                " FROM vectors WHERE model = models.model AND doc = memories.doc AND length(vector) = width)"
            )
        try:
            with self.write() as db:
                db.execute("INSERT INTO words (words, rank) VALUES ('integrity-check', 1)")
            return False
        except sqlite3.DatabaseError as error:
            if error.sqlite_errorcode & 0xFF not in _DAMAGE:
                raise
        with self.write() as db:
            # DROP TABLE would have to open the damaged index first.
            db.execute("PRAGMA writable_schema = ON")
            db.execute("DELETE FROM sqlite_schema WHERE name = 'words'")
            db.execute("PRAGMA writable_schema = RESET")
            for part in ("data", "idx", "config"):
                db.execute(f"DROP TABLE IF EXISTS words_{part}")
            db.execute(WORD_INDEX)
            db.execute("INSERT INTO words (words) VALUES ('rebuild')")
        return True

    def close(self) -> None:
        while self._idle:
            self._idle.pop().close()
