"""Connections and transactions on the one file that several processes share."""

import sqlite3
import threading
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from fake_server.errors import StoreError
from fake_server.store.migrations import FORMAT, format_of, migrate
from fake_server.store.migrations.backup import create_private, write_copy

FILE_NAME = "server.sqlite"
_OLDEST_SQLITE = (3, 35)  # for RETURNING and DROP COLUMN
# SQLite waits this long for a lock. A writer then tries again, unless the server is closing.
_ATTEMPT_S = 2
_WRITE_PATIENCE_S = 30
_MIGRATION_PATIENCE_S = 300  # another process may be migrating a large store
_CHECKPOINT_ATTEMPTS = 5


def is_lock_error(error: BaseException) -> bool:
    return isinstance(error, sqlite3.OperationalError) and "is locked" in str(error)


class Database:
    """Thread-safe. Readers never wait; writers take turns, within this process and across processes."""

    def __init__(self, folder: Path, name: str = FILE_NAME) -> None:
        self.path = folder / name
        self._idle: list[sqlite3.Connection] = []
        self._writing = threading.Lock()
        self._is_closing = False
        if sqlite3.sqlite_version_info < _OLDEST_SQLITE:
            raise StoreError(
                f"The memory store needs SQLite 3.35 or later, and this Python has {sqlite3.sqlite_version}. "
                "Use a newer Python, such as one from `uv python install`."
            )
        try:
            if not self._is_current():
                self._migrate()
        except (OSError, sqlite3.Error) as error:
            self.close()
            cause = "it is locked by another process" if is_lock_error(error) else error
            raise StoreError(f"Cannot open the memory store {self.path}: {cause}") from error

    def _is_current(self) -> bool:
        if not self.path.exists():
            return False
        with self.connection() as db:
            stored_format = format_of(db)
            is_logged = db.execute("PRAGMA journal_mode").fetchone()[0] == "wal"  # a restored backup is not
        if stored_format > FORMAT:
            raise sqlite3.DatabaseError(
                f"it has format {stored_format}, and this release reads up to {FORMAT}; upgrade dsh-neatmem"
            )
        return stored_format == FORMAT and is_logged

    def _migrate(self) -> None:
        from filelock import FileLock  # a quick command should not pay for the import

        self.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        # Switching a new file to WAL does not wait for other processes, hence the lock.
        with FileLock(self.path.with_suffix(".lock"), timeout=_MIGRATION_PATIENCE_S, mode=0o600):
            create_private(self.path)
            with closing(self._connect(_WRITE_PATIENCE_S)) as db:
                stored_format = format_of(db)
                db.execute("PRAGMA journal_mode = WAL")
                if stored_format >= FORMAT:
                    return
                if stored_format and self.path.name == FILE_NAME:
                    write_copy(db, self.path.parent / "backups" / f"server-format{stored_format}.sqlite")
                migrate(db)

    def _connect(self, timeout: float) -> sqlite3.Connection:
        db = sqlite3.connect(self.path, timeout, isolation_level=None, check_same_thread=False)
        db.row_factory = sqlite3.Row
        db.execute("PRAGMA secure_delete = ON")
        return db

    @contextmanager
    def connection(self) -> Iterator[sqlite3.Connection]:
        """A connection outside any transaction. What is left open on it is rolled back."""
        try:
            db = self._idle.pop()
        except IndexError:
            db = self._connect(_ATTEMPT_S)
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
    def write(
        self, *, durable: bool = True, patience: float = _WRITE_PATIENCE_S
    ) -> Iterator[sqlite3.Connection]:
        """All or nothing, and on disk when the block ends.

        Work that would simply be done again after a power cut need not be `durable`, and is then quicker.
        """
        deadline = time.monotonic() + patience
        if not self._writing.acquire(timeout=patience):
            raise sqlite3.OperationalError("database is locked")
        try:
            with self.connection() as db:
                db.execute("PRAGMA synchronous = FULL" if durable else "PRAGMA synchronous = NORMAL")
                self._begin(db, deadline)
                yield db
                db.commit()
        finally:
            self._writing.release()

    def _begin(self, db: sqlite3.Connection, deadline: float) -> None:
        while True:
            try:
                db.execute("BEGIN IMMEDIATE")
                return
            except sqlite3.OperationalError as error:
                if not is_lock_error(error) or self._is_closing or time.monotonic() >= deadline:
                    raise

    def is_locked(self) -> bool:
        """Whether someone keeps writers out. It takes seconds at most to tell."""
        try:
            with self.write(patience=_ATTEMPT_S):
                return False
        except sqlite3.OperationalError as error:
            return is_lock_error(error)

    def empty_log(self) -> bool:
        """Clear the write-ahead log, which holds old pages. False if a reader kept it in use."""
        for _ in range(_CHECKPOINT_ATTEMPTS):
            with self._writing, self.connection() as db:
                is_busy = db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]
            if not is_busy:
                return True
            time.sleep(0.05)  # Another process's checkpoint refuses ours at once.
        return False

    def rewrite(self) -> None:
        """Write the file anew from its rows, in time that grows with the store."""
        with self._writing, self.connection() as db:
            db.execute("VACUUM")
        self.empty_log()

    def stop_waiting(self) -> None:
        """The server is closing: let writers that wait for another process give up."""
        self._is_closing = True

    def close(self) -> None:
        while self._idle:
            self._idle.pop().close()
