"""Connections and transactions that never hold up the event loop."""

import sqlite3
import time
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager
from pathlib import Path
from typing import Any

import anyio

from ..errors import LedgerError
from ..files import private_folder
from . import choices, sqlite_files
from .leftovers import clear_leftovers
from .migrations import FORMAT, format_of, migrate
from .sqlite_files import LOCK_WAIT_S, PRIVACY_PRAGMAS, error_code

FILE_NAME = "ledger.sqlite"
BACKUPS_FOLDER = "backups"
_OLDEST_SQLITE = (3, 35)  # for RETURNING and DROP COLUMN
_DAMAGED = (
    "is damaged. Quit DSH and run `dsh-neatmem backups restore`, or with no backup `dsh-neatmem backups"
    " start-over`. Active memories, pins and pauses are safe"
)
_REMEDIES = {
    sqlite3.SQLITE_BUSY: "is locked by another program. Close that program",
    sqlite3.SQLITE_FULL: "cannot grow, as the disk is full. Free some space",
    sqlite3.SQLITE_IOERR: "cannot be written; the disk may be full. Free some space",
    sqlite3.SQLITE_READONLY: "is read-only. Give yourself write access",
    sqlite3.SQLITE_CANTOPEN: "cannot be opened. Check its folder's permissions",
    sqlite3.SQLITE_CORRUPT: _DAMAGED,
    sqlite3.SQLITE_NOTADB: _DAMAGED,
}


class Ledger:
    """Reads are immediate, since WAL readers wait for nobody. Writes go through `transaction`."""

    _reader: sqlite3.Connection
    _writer: sqlite3.Connection

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.path = folder / FILE_NAME
        self._have_choices_changed = False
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
                if format_of(ledger._reader) != FORMAT:
                    async with ledger.transaction() as db:
                        await anyio.to_thread.run_sync(ledger._migrate, db)
                choices.watch(ledger._writer, ledger._note_changed_choice)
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
                        await anyio.to_thread.run_sync(self._commit)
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

    async def scrub(self, *, thorough: bool = False) -> bool:
        """Clear old copies of deleted text out of the pages and the WAL, and if `thorough` of hashes too.

        False if a reader kept the WAL in use.
        """
        async with self._writing:
            with self._explained():
                await anyio.to_thread.run_sync(self._clear_leftovers, thorough)
                deadline = time.monotonic() + LOCK_WAIT_S
                while self._writer.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]:
                    if time.monotonic() > deadline:
                        return False
                    await anyio.sleep(0.02)
        return True

    async def damage(self) -> str | None:
        """What a check of the whole file finds wrong."""
        with self._explained():
            return await anyio.to_thread.run_sync(sqlite_files.damage_in, self.path)

    def _clear_leftovers(self, thorough: bool) -> None:
        with sqlite_files.connected(self.path) as db:  # not the writer, which has triggers
            db.execute("BEGIN IMMEDIATE")
            clear_leftovers(db, thorough=thorough)
            db.commit()

    def _note_changed_choice(self) -> None:
        self._have_choices_changed = True

    def _commit(self) -> None:
        if self._have_choices_changed:
            self._have_choices_changed = False
            choices.save(self._writer, self.folder)
        self._writer.commit()

    async def _connect(self) -> sqlite3.Connection:
        db = sqlite3.connect(self.path, timeout=0, isolation_level=None, check_same_thread=False)
        self._connections.append(db)
        db.row_factory = sqlite3.Row
        for pragma in ("journal_mode = WAL", "synchronous = FULL", *PRIVACY_PRAGMAS):
            await self._patiently(db, f"PRAGMA {pragma}")
        return db

    def _migrate(self, db: sqlite3.Connection) -> None:
        stored_format = format_of(db)
        if stored_format == FORMAT:  # another process was quicker
            return
        if stored_format > FORMAT:
            raise LedgerError(f"The ledger {self.path} is from a newer dsh-neatmem. Upgrade this one.")
        if stored_format:
            backups = private_folder(self.folder / BACKUPS_FOLDER)
            sqlite_files.copy(self.path, backups / f"ledger-format{stored_format}.sqlite")
        migrate(db)
        if not stored_format and (self.folder / choices.FILE_NAME).exists():
            choices.carry_over(db, self.folder)
            choices.note_replacement(db)
        self._note_changed_choice()

    @staticmethod
    async def _patiently(db: sqlite3.Connection, sql: str) -> None:
        deadline = time.monotonic() + LOCK_WAIT_S
        while True:
            try:
                db.execute(sql)
                return
            except sqlite3.OperationalError as error:
                if error_code(error) != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                    raise
            await anyio.sleep(0.005)

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.DatabaseError as error:
            if error_code(error) not in _REMEDIES:
                raise
            raise LedgerError(f"The ledger {self.path} {_REMEDIES[error_code(error)]}.") from error
        except OSError as error:
            raise LedgerError(f"The ledger {self.path} cannot be used: {error.strerror}.") from error
