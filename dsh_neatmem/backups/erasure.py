"""True deletion inside the backups. Each is edited in place, so none is lost and none is copied."""

import os
from collections.abc import AsyncIterator, Collection
from contextlib import asynccontextmanager
from dataclasses import dataclass
from pathlib import Path

import anyio

from ..context import Context
from ..errors import LedgerError
from ..ledger import copies, sqlite_files
from ..ledger.copies import Erasure
from ..model.scopes import PREFIX
from . import listing
from .listing import LOCK_NAME, Backup, Part
from .making import explained, unfinished_erasure, write_and_rotate, write_backup


@dataclass
class ErasedBackups:
    are_clean: bool = False  # set when the block has ended


@asynccontextmanager
async def erasing(
    context: Context, ids: Collection[str], texts: Collection[str], *, is_all: bool = False
) -> AsyncIterator[ErasedBackups]:
    """Wrap a true deletion of these memories, so that it reaches the backups too.

    The texts are gone once the block has run. So if the process dies then, a file left behind tells the next
    backup or deletion to replace all backups with a fresh one.
    """
    home, settings = context.home, context.settings
    erasure = Erasure(settings.server_name, settings.user_id, frozenset(ids), frozenset(texts), is_all)
    outcome = ErasedBackups()
    async with context.ledger.exclusive(LOCK_NAME):
        parts = [part for part in listing.parts_in_use(settings) if listing.list_backups(home, part)]
        interrupted = [part for part in parts if unfinished_erasure(home, part).exists()]
        with explained("prepare the backups for the deletion"):
            for part in parts:
                unfinished_erasure(home, part).touch(mode=0o600)
        try:
            yield outcome
        finally:
            with anyio.CancelScope(shield=True):
                outcome.are_clean = await anyio.to_thread.run_sync(_erase, home, parts, interrupted, erasure)


def _erase(home: Path, parts: list[Part], interrupted: list[Part], erasure: Erasure) -> bool:
    are_clean = True
    for part in parts:
        try:
            if part in interrupted:
                write_and_rotate(home, [part])
            else:
                _erase_from_part(home, part, erasure)
        except LedgerError:
            are_clean = False
    for path in listing.stray_files(home):
        path.unlink(missing_ok=True)
    return are_clean


def _erase_from_part(home: Path, part: Part, erasure: Erasure) -> None:
    unusable = []
    for backup in listing.list_backups(home, part):
        try:
            _erase_from_backup(home, backup, erasure)
        except LedgerError:
            unusable.append(backup)
    if unusable:  # They must go, but not before another has taken their place.
        write_backup(home, part, listing.new_id(home))
    with explained("remove a damaged backup"):
        for backup in unusable:
            sqlite_files.remove(backup.path)
        unfinished_erasure(home, part).unlink()


def _erase_from_backup(home: Path, backup: Backup, erasure: Erasure) -> None:
    with explained(f"erase from {backup.path}"):
        if backup.part == "ledger":
            copies.erase_from(backup.path, listing.live_path(home, "ledger"), erasure)
        else:
            from fake_server.store import copies as store_copies

            if erasure.is_all:
                store_copies.erase_scopes_from(backup.path, erasure.user_id, PREFIX)
            store_copies.erase_from(backup.path, erasure.user_id, erasure.texts)
        os.utime(backup.path, (backup.made_at, backup.made_at))  # not every name tells the age
