"""The spool as seen without a host: counting its files, and taking in the turns that they hold.

bridge/spool.js writes the files, and normally hands each to the worker within milliseconds. One that the
worker refuses is *set aside* under the ending `.bad`.
"""

import json
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from ..context import Context, data_folder
from ..ledger import UserLedger
from .intake import PreparedTurn, enqueue
from .wire import SpooledTurn

_ENDINGS = (".turn-v1", ".turn-v2")
_SET_ASIDE = ".bad"
_DRAFT = ".tmp"
_DRAFT_WRITTEN_WITHIN_S = 60
# A file is a nonce, a tag, and the turn's JSON encrypted with AES-256-GCM.
_NONCE_END, _TAG_END = 12, 28


@dataclass(frozen=True)
class SpoolCount:
    waiting: int
    set_aside: int


@dataclass
class SpoolIntake:
    taken: list[tuple[UserLedger, PreparedTurn]] = field(default_factory=list)
    unusable: list[Path] = field(default_factory=list)  # damaged, or said under a config that is invalid


def count_files(home: Path) -> SpoolCount:
    return SpoolCount(len(list(_files(home, ""))), len(set_aside_files(home)))


def set_aside_files(home: Path) -> list[Path]:
    """With the drafts that a crash has left."""
    found = list(_files(home, _SET_ASIDE))
    for draft in _files(home, _DRAFT):
        with suppress(FileNotFoundError):
            if time.time() - draft.stat().st_mtime > _DRAFT_WRITTEN_WITHIN_S:
                found.append(draft)
    return sorted(found)


async def take_in(context: Context) -> SpoolIntake:
    """Queue each turn for the server and user that it was said to, and delete its file.

    If a running host hands over the same turn, the ledger ignores the copy.
    """
    intake = SpoolIntake()
    for path in sorted([*_files(context.home, ""), *set_aside_files(context.home)]):
        try:
            spooled = _read(path)
            settings, turn = spooled.origin.settings(), spooled.turn()
        except FileNotFoundError:
            if path.exists():  # it is the key that is missing
                intake.unusable.append(path)
            continue
        except (OSError, ValueError, RecursionError):
            intake.unusable.append(path)
            continue
        if settings.enabled and settings.capture_enabled:
            user_ledger = await UserLedger.open(context.ledger, settings.server_name, settings.user_id)
            if prepared := await enqueue(user_ledger, settings, turn):
                intake.taken.append((user_ledger, prepared))
        path.unlink(missing_ok=True)
    return intake


def _files(home: Path, last_ending: str) -> Iterator[Path]:
    for ending in _ENDINGS:
        yield from (data_folder(home) / "spool").glob(f"*{ending}{last_ending}")


def _read(path: Path) -> SpooledTurn:
    from Cryptodome.Cipher import AES  # slow to import, and the spool is nearly always empty

    sealed = path.read_bytes()
    cipher = AES.new(path.with_name("key").read_bytes(), AES.MODE_GCM, nonce=sealed[:_NONCE_END])
    plain = cipher.decrypt_and_verify(sealed[_TAG_END:], sealed[_NONCE_END:_TAG_END])
    return SpooledTurn.model_validate(json.loads(plain))
