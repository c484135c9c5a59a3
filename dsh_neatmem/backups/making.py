"""Making backups, and dropping the old ones."""

import sqlite3
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

import anyio

from fake_server import ServerError

from ..context import Context
from ..errors import Error, LedgerError
from ..files import private_folder
from ..ledger import notes, sqlite_files, unflushed
from ..ledger.memories import MemoryRows
from . import listing
from .listing import LOCK_NAME, TITLES, Part

BACKUPS_KEPT = 3  # a fault that is noticed within two days of use still finds a sound one
DAY_S = 24 * 3600
_MIGRATION_BACKUP_KEPT_S = 30 * DAY_S
_RETRY_S = 3600  # a full disk is not tried at every round of upkeep
BACKUP_PROBLEM = notes.NoteKey[str | None]("backup problem", None)
_FAILED_AT = notes.NoteKey[float]("backup failed at", 0)


@contextmanager
def explained(doing: str) -> Iterator[None]:
    """Turn the errors of files and of SQLite into a sentence that starts "Cannot `doing`"."""
    try:
        yield
    except ServerError as error:
        raise LedgerError(f"{error}.") from error
    except (OSError, sqlite3.Error) as error:
        raise LedgerError(f"Cannot {doing}: {error}.") from error


async def back_up(context: Context) -> str:
    """Make a backup now, and return its id."""
    async with context.ledger.exclusive(LOCK_NAME):
        return await _back_up(context)


async def back_up_if_due(context: Context) -> None:
    """For the worker's upkeep. A failure is noted for `doctor`, and not raised."""
    user_ledger = context.user_ledger
    with suppress(Error, OSError):
        if not _is_due(context) or await has_lost_its_memories(context):
            return
        async with context.ledger.exclusive(LOCK_NAME):
            try:
                if _is_due(context):  # another host may have made it meanwhile
                    await _back_up(context)
            except LedgerError as error:
                await user_ledger.save_note(BACKUP_PROBLEM, str(error))
                await user_ledger.save_note(_FAILED_AT, time.time())


async def has_lost_its_memories(context: Context) -> bool:
    """Whether the bundled store is empty while the ledger knows of active memories.

    Backups of such a store must not push out the good ones.
    """
    if context.settings.server != "bundled":
        return False
    stats = await context.client.stats()
    is_empty = stats is not None and not stats["scopes"]
    return is_empty and MemoryRows(context.user_ledger).count_in("active") > 0


def unfinished_erasure(home: Path, part: Part) -> Path:
    """While this file exists, the part's backups may hold erased text."""
    return listing.backups_folder(home) / f"{part}.erasing"


def write_backup(home: Path, part: Part, backup_id: str) -> None:
    """Copy one live file, unless it is damaged. The caller holds the lock."""
    live, target = listing.live_path(home, part), listing.backup_path(home, part, backup_id)
    with explained(f"back up the {TITLES[part]}"):
        private_folder(target.parent)
        if sqlite_files.is_absent(live):
            raise LedgerError(f"Cannot back up the {TITLES[part]}: {live} is missing or empty.")
        if damage := sqlite_files.damage_in(live):
            raise LedgerError(f"Cannot back up the {TITLES[part]}, as it is damaged: {damage}.")
        if part == "server":
            from fake_server.store import copies

            copies.back_up(live, target)
        else:
            sqlite_files.copy(live, target)


def write_and_rotate(home: Path, parts: Sequence[Part]) -> str:
    """The old backups go only when the new one is there. The caller holds the lock."""
    backup_id = listing.new_id(home)
    for part in parts:
        write_backup(home, part, backup_id)
        with explained("remove an old backup"):
            for old in _outdated(home, part, backup_id):
                sqlite_files.remove(old.path)
            unfinished_erasure(home, part).unlink(missing_ok=True)
    return backup_id


def _outdated(home: Path, part: Part, newest_id: str) -> list[listing.Backup]:
    others = [backup for backup in listing.list_backups(home, part) if backup.id != newest_id]
    if unfinished_erasure(home, part).exists():
        return others
    daily = [backup for backup in others if not backup.is_before_migration]
    expired = [
        backup
        for backup in others
        if backup.is_before_migration and time.time() - backup.made_at > _MIGRATION_BACKUP_KEPT_S
    ]
    return daily[BACKUPS_KEPT - 1 :] + expired


async def _back_up(context: Context) -> str:
    parts = listing.parts_in_use(context.settings)
    backup_id = await anyio.to_thread.run_sync(write_and_rotate, context.home, parts)
    await context.user_ledger.save_note(BACKUP_PROBLEM, None)
    return backup_id


def _is_due(context: Context) -> bool:
    user_ledger = context.user_ledger
    if user_ledger.note(notes.CHANGED) is None:  # there was never a memory
        return False
    # Distances, not differences: a clock that was once ahead must not put off every backup.
    if abs(time.time() - user_ledger.note(_FAILED_AT)) < _RETRY_S:
        return False
    # The store holds whole messages until it has extracted them, and true deletion could not find those.
    if context.settings.server == "bundled" and unflushed.oldest_first(user_ledger):
        return False
    for part in listing.parts_in_use(context.settings):
        ages = [abs(time.time() - backup.made_at) for backup in listing.list_backups(context.home, part)]
        if min(ages, default=DAY_S) >= DAY_S or unfinished_erasure(context.home, part).exists():
            return True
    return False
