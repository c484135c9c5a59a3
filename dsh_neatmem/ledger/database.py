"""Connections and transactions that never hold up the event loop."""

import sqlite3
import time
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, closing, contextmanager
from pathlib import Path
from typing import Any

import anyio

from ..errors import LedgerError
from ..files import private_folder
from .migrations import MIGRATIONS

_OLDEST_SQLITE = (3, 35)  # for RETURNING and DROP COLUMN
_LOCK_WAIT_S = 5
_REMEDIES = {
    sqlite3.SQLITE_BUSY: "is locked by another program. Close that program",
    sqlite3.SQLITE_FULL: "cannot grow, as the disk is full. Free some space",
    sqlite3.SQLITE_IOERR: "cannot be written; the disk may be full. Free some space",
    sqlite3.SQLITE_READONLY: "is read-only. Give yourself write access",
    sqlite3.SQLITE_CANTOPEN: "cannot be opened. Check its folder's permissions",
    **dict.fromkeys(
        (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB),
        "is damaged. Restore it from a backup, or move it away and restart DSH; active memories are safe",
    ),
}


def _code(error: sqlite3.Error) -> int:
    return int(getattr(error, "sqlite_errorcode", 0)) & 0xFF


class Ledger:
    """Reads are immediate, since WAL readers wait for nobody. Writes go through `transaction`."""

    _reader: sqlite3.Connection
    _writer: sqlite3.Connection

    def __init__(self, folder: Path) -> None:
        self.folder, self.path = folder, folder / "ledger.sqlite"
        self._writing = anyio.Lock()
        self._connections: list[sqlite3.Connection] = []

    @classmethod
    async def open(cls, folder: Path) -> "Ledger":
        if sqlite3.sqlite_version_info < _OLDEST_SQLITE:
            raise LedgerError(
                f"The ledger needs SQLite 3.35 or later, and this Python has {sqlite3.sqlite_version}. "
                "Use a newer Python, such as one from `uv python install`."
            )
        ledger = cls(folder)
        try:
            with ledger._explained():
                private_folder(folder)
                if not ledger.path.exists():  # closing a second handle would drop this process's locks
                    ledger.path.touch(mode=0o600)
                ledger._writer = await ledger._connect()
                ledger._reader = await ledger._connect()
                ledger._reader.execute("PRAGMA busy_timeout = 200")  # only while a WAL is being recovered
                await ledger._migrate()
        except BaseException:
            ledger.close()
            raise
        return ledger

    def close(self) -> None:
        while self._connections:
            self._connections.pop().close()

    def rows(self, sql: str, *values: object) -> list[sqlite3.Row]:
        with self._explained():
            return self._reader.execute(sql, values).fetchall()

    def value(self, sql: str, *values: object) -> Any:
        """The first column of the first row, or None."""
        found = self.rows(sql, *values)
        return found[0][0] if found else None

    def data_version(self) -> int:
        """A number that changes whenever this process or another has written."""
        return int(self.value("PRAGMA data_version"))

    @asynccontextmanager
    async def transaction(self) -> AsyncIterator[sqlite3.Connection]:
        """On disk when the block ends. Await nothing inside it: other processes are waiting."""
        async with self._writing:
            with self._explained():
                await self._patiently(self._writer, "BEGIN IMMEDIATE")
                try:
                    yield self._writer
                    with anyio.CancelScope(shield=True):
                        await anyio.to_thread.run_sync(self._writer.commit)
                finally:
                    self._writer.rollback()

    async def execute(self, sql: str, *values: object) -> int:
        """One statement as a transaction; returns how many rows it changed."""
        async with self.transaction() as db:
            return db.execute(sql, values).rowcount

    @asynccontextmanager
    async def exclusive(self, name: str) -> AsyncIterator[None]:
        """One holder at a time among all processes; a killed holder lets go at once."""
        from filelock import FileLock, Timeout

        lock = FileLock(self.folder / f"{name}.lock", mode=0o600, blocking=False)
        while not lock.is_locked:
            with self._explained():
                try:
                    lock.acquire()
                except Timeout:
                    await anyio.sleep(0.02)
        try:
            yield
        finally:
            lock.release()

    async def scrub(self) -> bool:
        """Clear old copies of rows out of the pages and the WAL. False if a reader kept the WAL in use."""
        async with self._writing:
            with self._explained():
                await anyio.to_thread.run_sync(self._vacuum)
                deadline = time.monotonic() + _LOCK_WAIT_S
                while self._writer.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]:
                    if time.monotonic() > deadline:
                        return False
                    await anyio.sleep(0.02)
        return True

    def _vacuum(self) -> None:
        """secure_delete misses the copies that moving rows between pages leaves."""
        with closing(sqlite3.connect(self.path, timeout=_LOCK_WAIT_S, isolation_level=None)) as db:
            db.execute("VACUUM")

    async def _connect(self) -> sqlite3.Connection:
        db = sqlite3.connect(self.path, timeout=0, isolation_level=None, check_same_thread=False)
        self._connections.append(db)
        db.row_factory = sqlite3.Row
        for pragma in ("journal_mode = WAL", "synchronous = FULL", "secure_delete = ON"):
            await self._patiently(db, f"PRAGMA {pragma}")
        return db

    async def _migrate(self) -> None:
        if self.value("PRAGMA user_version") == len(MIGRATIONS):
            return
        async with self.transaction() as db:
            version = db.execute("PRAGMA user_version").fetchone()[0]
            if version > len(MIGRATIONS):
                raise LedgerError(f"The ledger {self.path} is from a newer dsh-neatmem. Upgrade this one.")
            for script in MIGRATIONS[version:]:
                for statement in script.read_text("utf-8").split(";\n"):  # executescript would commit first
                    db.execute(statement)
            db.execute(f"PRAGMA user_version = {len(MIGRATIONS)}")

    @staticmethod
    async def _patiently(db: sqlite3.Connection, sql: str) -> None:
        deadline = time.monotonic() + _LOCK_WAIT_S
        while True:
            try:
                db.execute(sql)
                return
            except sqlite3.OperationalError as error:
                if _code(error) != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                    raise
            await anyio.sleep(0.005)

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.DatabaseError as error:
            if _code(error) not in _REMEDIES:
                raise
            raise LedgerError(f"The ledger {self.path} {_REMEDIES[_code(error)]}.") from error
        except OSError as error:
            raise LedgerError(f"The ledger {self.path} cannot be used: {error.strerror}.") from error
