"""Putting a backup back, or starting over without one. These block, and need no open context."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock

from ..context import data_folder
from ..errors import InputError
from ..files import private_folder
from ..ledger import choices, copies, sqlite_files
from . import listing
from .listing import LOCK_NAME, TITLES, Backup, Part
from .making import explained, write_backup


def lost_parts(home: Path, parts: Sequence[Part]) -> list[Part]:
    """Those whose live file is missing, empty or damaged."""
    with explained("check the files"):
        return [part for part in parts if not _is_sound(listing.live_path(home, part))]


def backups_of_replaced_ledger(home: Path) -> list[Backup]:
    """If the ledger is a new one in the place of a lost one, the backups of that one."""
    live = listing.live_path(home, "ledger")
    with explained("read the ledger"):
        replaced_at = choices.replaced_at(live) if _is_sound(live) else None
    if replaced_at is None:
        return []
    return [backup for backup in listing.list_backups(home, "ledger") if backup.made_at < replaced_at]


def plan(home: Path, in_use: Sequence[Part], wanted: Sequence[Part], backup_id: str | None) -> list[Backup]:
    """What to put back: the `wanted` parts, else those that are lost, else all that the backup has."""
    parts = list(wanted) or lost_parts(home, in_use)
    if not wanted and "ledger" not in parts and not backup_id and backups_of_replaced_ledger(home):
        parts.append("ledger")
    if not parts and backup_id:
        has = {backup.part for backup in listing.list_backups(home) if backup.id == backup_id}
        parts = [part for part in in_use if part in has]
    return [_choose(home, part, backup_id) for part in parts or in_use]


def _choose(home: Path, part: Part, backup_id: str | None) -> Backup:
    """The backup with this id, or else the newest sound one."""
    backups = listing.list_backups(home, part)
    if backup_id:
        backups = [backup for backup in backups if backup.id == backup_id]
    elif part == "ledger":
        backups = backups_of_replaced_ledger(home) or backups
    with explained("check the backups"):
        for backup in backups:
            if _is_sound(backup.path):
                return backup
    if backup_id:
        raise InputError(f"There is no sound backup {backup_id!r} of the {TITLES[part]}. See `backups list`.")
    raise InputError(
        f"There is no sound backup of the {TITLES[part]}. If the {TITLES[part]} is lost, "
        "run `dsh-neatmem backups start-over`."
    )


def restore(home: Path, backups: Sequence[Backup]) -> str | None:
    """Returns the id of the backup that was made of the present state, if that was sound."""
    parts = [backup.part for backup in backups]
    with _alone(home, parts), explained("restore the backup"):
        present_id = listing.new_id(home)
        lost = lost_parts(home, parts)
        for part in parts:
            if part in lost:
                _set_aside(home, part, present_id)
            else:
                write_backup(home, part, present_id)
        for backup in backups:
            live = listing.live_path(home, backup.part)
            if backup.part == "ledger":
                copies.put_back(backup.path, live)
            else:
                sqlite_files.copy(backup.path, live)
    return None if lost == parts else present_id


def start_over(home: Path, lost: Sequence[Part]) -> None:
    """Set the lost files aside, so that new ones take their place."""
    with _alone(home, lost), explained("start over"):
        for part in lost:
            _set_aside(home, part, listing.new_id(home))
        if "server" in lost:
            from fake_server.store.database import Database

            Database(data_folder(home)).close()


@contextmanager
def _alone(home: Path, parts: Sequence[Part]) -> Iterator[None]:
    """A process that has a replaced file open would go on writing to the old one."""
    private_folder(listing.backups_folder(home))
    with FileLock(data_folder(home) / f"{LOCK_NAME}.lock", mode=0o600):
        # Each of our processes has the ledger open, also when the store was deleted under it.
        for part in {"ledger", *parts}:
            if sqlite_files.is_in_use(data_folder(home) / f"{part}.sqlite"):
                raise InputError(
                    "The files are in use. Quit DSH, the panel, and any `serve` or `mcp`, and try again."
                )
        yield


def _is_sound(path: Path) -> bool:
    return not sqlite_files.is_absent(path) and sqlite_files.damage_in(path) is None


def _set_aside(home: Path, part: Part, backup_id: str) -> None:
    """`sqlite3 FILE .recover` may still get rows out of it."""
    live = listing.live_path(home, part)
    if not sqlite_files.is_absent(live):
        sqlite_files.move(live, listing.backups_folder(home) / f"damaged-{backup_id}-{live.name}")
    sqlite_files.remove(live)
