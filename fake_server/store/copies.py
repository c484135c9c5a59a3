"""Backups of the store: making one, and true deletion inside one. These block, and raise StoreError."""

import sqlite3
from collections.abc import Collection, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from fake_server.errors import StoreError
from fake_server.store import erasure, memories, message_log
from fake_server.store.database import Database
from fake_server.store.migrations.backup import write_copy
from fake_server.store.scopes import Owner


def back_up(store: Path, target: Path) -> None:
    """Write a consistent copy of a store that may be in use. Only its owner can read the copy."""
    try:
        with closing(sqlite3.connect(f"{store.resolve().as_uri()}?mode=rw", uri=True)) as db:
            write_copy(db, target)
    except (OSError, sqlite3.Error) as error:
        raise StoreError(f"Cannot back up {store} to {target}: {error}") from error


def erase_from(copy: Path, user_id: str, texts: Collection[str]) -> None:
    """Delete a user's memories that have these texts from a backup, with every trace of them."""
    with _opened(copy) as database:
        with database.write() as db:
            for owner in _scopes(db, user_id, ""):
                for text in texts:
                    for row in memories.saying(db, owner, text):
                        erasure.delete_memory(db, row)
        erasure.scrub(database, user_id, texts)


def erase_scopes_from(copy: Path, user_id: str, agent_prefix: str) -> None:
    """Delete from a backup the memories and messages of a user's scopes whose `agent_id` begins so."""
    with _opened(copy) as database:
        with database.write() as db:
            for owner in _scopes(db, user_id, agent_prefix):
                rows = db.execute(
                    "SELECT memories.* FROM scopes JOIN memories USING (scope)"
                    " WHERE scopes.user_id = ? AND scopes.agent_id = ?",
                    (user_id, owner.agent_id),
                )
                for row in rows.fetchall():
                    erasure.delete_memory(db, row)
                message_log.erase(db, {"user_id": user_id, "agent_id": owner.agent_id})
        erasure.scrub(database, user_id, [])


def _scopes(db: sqlite3.Connection, user_id: str, agent_prefix: str) -> list[Owner]:
    agent_ids = [
        agent_id for (agent_id,) in db.execute("SELECT agent_id FROM scopes WHERE user_id = ?", (user_id,))
    ]
    return [Owner(user_id, agent_id) for agent_id in agent_ids if agent_id.startswith(agent_prefix)]


@contextmanager
def _opened(copy: Path) -> Iterator[Database]:
    """A backup of an earlier format is migrated."""
    try:
        with closing(Database(copy.parent, copy.name)) as database:
            yield database
    except sqlite3.Error as error:
        raise StoreError(f"Cannot erase from the backup {copy}: {error}") from error
    finally:
        copy.with_suffix(".lock").unlink(missing_ok=True)
