"""Copies of the store, above all the one made before a migration."""

import os
import sqlite3
from contextlib import closing
from pathlib import Path

from fake_server.store.migrations import format_of

# Format 1 kept every prompt. Its backup must not go on keeping what the store no longer does.
_FORGET_PROMPTS = """
UPDATE messages SET content = '' WHERE NOT pending AND seq NOT IN (SELECT turn FROM memories);
VACUUM;
"""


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
                copy.executescript(_FORGET_PROMPTS)
        partial.replace(target)
    finally:
        partial.unlink(missing_ok=True)
