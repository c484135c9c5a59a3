"""The write lock, in two layers.

dsh-instruction-memory takes turns through a marker file, `memory.json.lock`. A marker outlives a crashed
owner, and nothing about it tells a dead owner from a slow one. So our writers first take a lock of the
operating system, which dies with its process, and make the marker only while they hold that. Whoever has
the system lock and finds a marker of ours therefore knows that its owner is dead, with no guess about
process ids or time, and no other writer of ours can be taking it over at the same moment.
"""

import os
import platform
import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from .errors import InstructionFileBusy

# The age at which dsh-instruction-memory itself gives a marker up for dead.
STALE_SECONDS = 30
_POLL_SECONDS = 0.01


@contextmanager
def write_lock(store: Path, wait_seconds: float) -> Iterator[Callable[[], bool]]:
    """Hold the lock, or raise InstructionFileBusy.

    Yields a check that it was not taken from us while we stalled.
    """
    marker = store.with_name(store.name + ".lock")
    # A folder can be shared with a machine whose system locks we do not see.
    family = f"dsh-neatmem {platform.node()} ".encode()
    token = family + uuid.uuid4().hex.encode()
    deadline = time.monotonic() + wait_seconds
    busy = InstructionFileBusy(
        f"Another program is saving the instructions (it holds {marker}), so nothing was saved. "
        f"Try again: a lock left by a crash is taken over within {STALE_SECONDS} seconds."
    )

    def still_held() -> bool:
        with suppress(FileNotFoundError):
            return marker.read_bytes() == token
        return False

    try:
        guard = FileLock(store.with_name(store.name + ".guard"), mode=0o600)
        held = guard.acquire(timeout=wait_seconds, poll_interval=_POLL_SECONDS)
    except Timeout:
        raise busy from None
    with held:
        while not _create(marker, token):
            if _remove_if_abandoned(marker, family):
                continue
            if time.monotonic() >= deadline:
                raise busy
            time.sleep(_POLL_SECONDS)
        try:
            yield still_held
        finally:
            # The save is done, and a marker that cannot be removed is taken over by the next writer.
            with suppress(OSError):
                if still_held():
                    marker.unlink()


def _create(marker: Path, token: bytes) -> bool:
    """Make the marker appear with its token in it: an empty one, left by a kill, could be anyone's."""
    draft = marker.with_name(f"{marker.name}.{token[-32:].decode()}.new")
    _write_new(draft, token)
    try:
        try:
            os.link(draft, marker)
        except FileExistsError:
            raise
        except OSError:  # FAT and some network drives have no hard links.
            _write_new(marker, token)
    except FileExistsError:
        return False
    finally:
        draft.unlink(missing_ok=True)
    return True


def _write_new(path: Path, data: bytes) -> None:
    path.touch(0o600, exist_ok=False)
    path.write_bytes(data)


def _remove_if_abandoned(marker: Path, family: bytes) -> bool:
    with suppress(FileNotFoundError):
        if (
            marker.read_bytes().startswith(family)
            or abs(time.time() - marker.stat().st_mtime) > STALE_SECONDS
        ):
            marker.unlink()
            return True
    return False
