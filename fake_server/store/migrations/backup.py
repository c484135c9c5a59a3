"""Copies of the store, above all the one made before a migration."""

import os
import sqlite3
from contextlib import closing, suppress
from pathlib import Path

from fake_server.store import retention, words
from fake_server.store.migrations import format_of


def create_private(path: Path) -> None:
    """Make an empty file that only its owner can read, unless there is one."""
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    # Closing an existing store's file would drop the locks that this process holds on it.
    if not path.exists():
        os.close(os.open(path, os.O_CREAT | os.O_WRONLY, 0o600))


def write_copy(db: sqlite3.Connection, target: Path) -> None:
    """Write one consistent state of the store to `target`, which appears whole or not at all."""
    partial = target.with_name(f"{target.name}.partial")
    partial.unlink(missing_ok=True)
    create_private(partial)
    try:
        with closing(sqlite3.connect(partial, isolation_level=None)) as copy:
            db.backup(copy)
            copy.execute("PRAGMA journal_mode = DELETE")
            if format_of(copy) == 1:
                _forget_prompts(copy)
            elif format_of(copy):
                _forget_held_messages(copy)
        partial.replace(target)
    finally:
        partial.unlink(missing_ok=True)


def _forget_prompts(copy: sqlite3.Connection) -> None:
    """Format 1 kept every prompt, and words of deleted memories. Its backup must not go on keeping them."""
    copy.execute(
        "UPDATE messages SET content = '' WHERE NOT pending AND seq NOT IN (SELECT turn FROM memories)"
    )
    with suppress(sqlite3.DatabaseError):  # A damaged index is no reason to have no backup.
        words.rebuild(copy)
    copy.execute("VACUUM")


def _forget_held_messages(copy: sqlite3.Connection) -> None:
    """The store holds them for a day at most, and a backup lasts longer."""
    copy.row_factory = sqlite3.Row
    copy.execute("BEGIN")
    retention.release_all(copy)
    copy.commit()
