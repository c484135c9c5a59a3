"""SQLite files as wholes: copying and checking them. All of this blocks."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

LOCK_WAIT_S = 5
# The second keeps the rows that `clear_leftovers` sets aside out of temporary files.
PRIVACY_PRAGMAS = ("secure_delete = ON", "temp_store = MEMORY")
_COMPANIONS = ("-wal", "-shm", "-journal")


def error_code(error: sqlite3.Error) -> int:
    """Without its extended part."""
    return int(getattr(error, "sqlite_errorcode", 0)) & 0xFF


@contextmanager
def connected(path: Path, wait_s: float = LOCK_WAIT_S) -> Iterator[sqlite3.Connection]:
    """A short-lived connection to a file that exists. What is not committed is rolled back."""
    uri = f"{path.resolve().as_uri()}?mode=rw"
    with closing(sqlite3.connect(uri, wait_s, isolation_level=None, uri=True)) as db:
        db.row_factory = sqlite3.Row
        for pragma in PRIVACY_PRAGMAS:
            db.execute(f"PRAGMA {pragma}")
        yield db


@contextmanager
def copying(source: Path, target: Path) -> Iterator[sqlite3.Connection]:
    """Copy a database that may be in use. The block may change the copy, which then appears whole."""
    partial = target.with_name(f"{target.name}.partial")
    remove(partial)
    partial.touch(mode=0o600)
    try:
        with connected(source) as original, connected(partial) as copy:
            original.backup(copy)
            copy.execute("PRAGMA journal_mode = DELETE")
            yield copy
        remove_companions(target)  # SQLite would apply the old file's log to the new one.
        partial.replace(target)
    finally:
        remove(partial)


def copy(source: Path, target: Path) -> None:
    with copying(source, target):
        pass


def is_absent(path: Path) -> bool:
    """SQLite would take an empty file for a new database, too."""
    return not path.exists() or path.stat().st_size == 0


def damage_in(path: Path) -> str | None:
    """What SQLite finds wrong with a file's content."""
    try:
        with connected(path) as db:
            finding = str(db.execute("PRAGMA quick_check(1)").fetchone()[0])
    except sqlite3.DatabaseError as error:
        if error_code(error) not in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR):
            raise
        return str(error)
    return None if finding == "ok" else " ".join(finding.split())


def is_in_use(path: Path) -> bool:
    """Whether any connection has this WAL database open."""
    try:
        with connected(path, wait_s=0) as db:
            db.execute("PRAGMA locking_mode = EXCLUSIVE")
            db.execute("BEGIN EXCLUSIVE")
    except sqlite3.DatabaseError as error:
        return error_code(error) == sqlite3.SQLITE_BUSY
    return False


def move(path: Path, target: Path) -> None:
    """With its log, which may hold the latest rows."""
    for ending in ("", *_COMPANIONS):
        if (file := path.with_name(path.name + ending)).exists():
            file.replace(target.with_name(target.name + ending))


def remove(path: Path) -> None:
    remove_companions(path)
    path.unlink(missing_ok=True)


def remove_companions(path: Path) -> None:
    for ending in _COMPANIONS:
        path.with_name(path.name + ending).unlink(missing_ok=True)
