"""The files in the backups folder. Each is named `<part>-<id>.sqlite`.

The id is the time in UTC, or `format<N>` for the copy that is made before a migration.
"""

import re
import time
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Literal, cast, get_args

from ..config import Settings
from ..context import data_folder
from ..ledger.database import BACKUPS_FOLDER

Part = Literal["server", "ledger"]
PARTS: tuple[Part, ...] = get_args(Part)
TITLES: dict[Part, str] = {"server": "store", "ledger": "ledger"}
LOCK_NAME = "backups"
_TIME_ID = "%Y%m%d-%H%M%S"
_NAME = re.compile(r"(?P<part>server|ledger)-(?P<id>20\d\d[01]\d[0-3]\d-\d{6}|format\d+)\.sqlite")


@dataclass(frozen=True)
class Backup:
    id: str
    part: Part
    path: Path
    made_at: float

    @property
    def is_before_migration(self) -> bool:
        return self.id.startswith("format")


def backups_folder(home: Path) -> Path:
    return data_folder(home) / BACKUPS_FOLDER


def live_path(home: Path, part: Part) -> Path:
    return data_folder(home) / f"{part}.sqlite"


def backup_path(home: Path, part: Part, backup_id: str) -> Path:
    return backups_folder(home) / f"{part}-{backup_id}.sqlite"


def parts_in_use(settings: Settings) -> tuple[Part, ...]:
    """An external server's data is not ours to copy."""
    return PARTS if settings.server == "bundled" else ("ledger",)


def list_backups(home: Path, part: Part | None = None) -> list[Backup]:
    """Newest first."""
    found = []
    for path in backups_folder(home).glob(f"{part or '*'}-*.sqlite"):
        if name := _NAME.fullmatch(path.name):
            found.append(Backup(name["id"], cast(Part, name["part"]), path, _made_at(name["id"], path)))
    return sorted(found, key=lambda backup: backup.made_at, reverse=True)


def new_id(home: Path) -> str:
    """One that no backup has, even if several are made in a second."""
    taken = {backup.id for backup in list_backups(home)}
    seconds = int(time.time())
    while _id_at(seconds) in taken:
        seconds += 1
    return _id_at(seconds)


def stray_files(home: Path) -> list[Path]:
    """Damaged files that were set aside, and copies that a killed process left unfinished."""
    folder = backups_folder(home)
    return [
        *folder.glob("damaged-*"),
        *folder.glob("*.partial*"),
        *data_folder(home).glob("*.sqlite.partial*"),
    ]


def _id_at(seconds: float) -> str:
    return datetime.fromtimestamp(seconds, UTC).strftime(_TIME_ID)


def _made_at(backup_id: str, path: Path) -> float:
    try:
        return datetime.strptime(backup_id, _TIME_ID).replace(tzinfo=UTC).timestamp()
    except ValueError:
        return path.stat().st_mtime
