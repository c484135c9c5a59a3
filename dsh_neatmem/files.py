"""Files and folders: private ones, and when one was made."""

import os
import struct
import sys
import tempfile
from collections.abc import Iterable
from pathlib import Path

# From statx(2).
_AT_FDCWD = -100
_STATX_BTIME = 0x800
_STATX = struct.Struct("=I76xqI164x")  # stx_mask, and the seconds and nanoseconds of stx_btime


def private_folder(path: Path) -> Path:
    path.mkdir(mode=0o700, parents=True, exist_ok=True)
    return path


def write_private(path: Path, chunks: Iterable[str]) -> None:
    """Replace `path` in one step, so that no reader or crash sees half of it."""
    handle, draft = tempfile.mkstemp(prefix=f".{path.name}.", suffix=".tmp", dir=path.parent)
    try:
        with os.fdopen(handle, "w", encoding="utf-8", newline="\n") as file:
            file.writelines(chunks)
            file.flush()
            os.fsync(file.fileno())
        Path(draft).replace(path)
    finally:
        Path(draft).unlink(missing_ok=True)


def birth_of(path: Path) -> str:
    """An identity that a file keeps when it is renamed, or "" where the system has none.

    The inode number is not enough, as the next file made often gets that of a deleted one.
    """
    try:
        status = path.stat()
    except OSError:
        return ""
    made_at = _linux_birth_time(path) if sys.platform == "linux" else _birth_time(status)
    return f"{status.st_ino}@{made_at}" if made_at else ""


def _birth_time(status: os.stat_result) -> float | None:
    # Before Python 3.12, Windows gives it as st_ctime.
    return getattr(status, "st_birthtime", status.st_ctime if os.name == "nt" else None)


def _linux_birth_time(path: Path) -> int | None:
    """Python's `stat` does not give it."""
    import ctypes

    statx = getattr(ctypes.CDLL(None), "statx", None)
    answer = ctypes.create_string_buffer(_STATX.size)
    if statx is None or statx(_AT_FDCWD, os.fsencode(path), 0, _STATX_BTIME, answer) != 0:
        return None
    filled, seconds, nanoseconds = _STATX.unpack(answer.raw)
    return seconds * 10**9 + nanoseconds if filled & _STATX_BTIME else None
