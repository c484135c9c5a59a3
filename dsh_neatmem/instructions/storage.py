"""memory.json on disk: reading with recovery, and atomic saves under the lock."""

import errno
import json
import os
import stat
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar

from ..files import private_folder
from . import render
from .document import MAX_BYTES, Unreadable, Unsupported
from .errors import InstructionFileBusy, InstructionFileError
from .model import InstructionStore, digest, now_ms
from .parse import ParsedStore, parse

T = TypeVar("T")

_MAX_PROBLEMS = 20
_SAVE_ATTEMPTS = 5


@dataclass(frozen=True)
class StoreReading:
    """The store as of one reading. Shared between threads, so `store` is never changed in place."""

    store: InstructionStore
    data: bytes | None = None
    """The bytes of memory.json."""
    recovered_from: tuple[bytes | None] | None = None
    """The bytes of the backup, if it was consulted."""
    warnings: tuple[str, ...] = ()
    refusal: str = ""
    """Why the file must not be written."""
    damaged: bool = False

    @cached_property
    def revision(self) -> str:
        # A hand edit leaves `rev` alone, so the content is part of the token.
        return f"{self.store.rev}-{digest(self.store.to_json())}"

    @cached_property
    def plan(self) -> render.Fitted:
        return render.plan(self.store)


class StoreFile:
    def __init__(self, path: Path, lock_wait_seconds: float) -> None:
        self.path = path
        self.backup = path.with_name(path.name + ".bak")
        self._lock_wait_seconds = lock_wait_seconds
        self._last = StoreReading(InstructionStore(), recovered_from=(None,))

    def load(self) -> StoreReading:
        """Never raises or waits. Compares bytes, since an edit can keep both size and timestamp."""
        last = self._last
        try:
            data = read_file(self.path)
        except OSError as error:
            reason = f"{self.path} cannot be read ({error.strerror})."
            return StoreReading(
                last.store, warnings=(f"{reason} What was last read still applies.",), refusal=reason
            )
        if data != last.data or (last.recovered_from and last.recovered_from != (self._read_backup(),)):
            last = self._last = self._interpret(data)
        return last

    def update(
        self, change: Callable[[StoreReading, InstructionStore], T]
    ) -> tuple[StoreReading, T, tuple[str, ...]]:
        """Let `change` edit a copy of the store, and save it. `change` may run more than once.

        Returns the new state, what `change` returned, and notes for the user.
        """

        def attempt(state: StoreReading) -> tuple[InstructionStore, T]:
            if state.refusal:
                raise InstructionFileError(f"{state.refusal} Nothing was saved.")
            draft = state.store.model_copy(deep=True)
            return draft, change(state, draft)

        started = now_ms()
        # A trial without the lock, so that a refused or empty change creates nothing.
        state = self.load()
        draft, result = attempt(state)
        if draft.to_json() == state.store.to_json():
            return state, result, ()

        from .lock import write_lock

        try:
            private_folder(self.path.parent.parent)
            private_folder(self.path.parent)
            for _ in range(_SAVE_ATTEMPTS):
                with write_lock(self.path, self._lock_wait_seconds) as still_held:
                    current = self.load()
                    if current is not state:
                        state = current
                        draft, result = attempt(state)
                    if draft.to_json() == state.store.to_json():
                        return state, result, ()
                    notes = self._keep_before_replacing(state)
                    data = _serialize(draft, state.store.rev + 1, undated=started - 1)
                    if self._commit(data, state.data, still_held):
                        saved = self._last = self._interpret(data)
                        return saved, result, notes
        except OSError as error:
            raise InstructionFileError(f"{self.path} cannot be saved ({error.strerror or error}).") from error
        raise InstructionFileBusy(
            f"Another program keeps changing {self.path}, so nothing was saved. Try again."
        )

    def _interpret(self, data: bytes | None) -> StoreReading:
        if data is None:
            return self._recover(None, "is missing")
        try:
            parsed = parse(data)
        except Unsupported as error:
            reason = f"{self.path} {error}."
            return StoreReading(
                InstructionStore(),
                data,
                warnings=(f"{reason} It is neither used nor changed.",),
                refusal=reason,
            )
        except Unreadable as error:
            return self._recover(data, str(error))
        return StoreReading(parsed.store, data, warnings=describe_problems(parsed, self.path.name))

    def _recover(self, data: bytes | None, fault: str) -> StoreReading:
        """Serve the backup. The file stays in place, since its author may be about to mend it."""
        backup = self._read_backup()
        damaged = bool(data and data.strip())
        warning = f"{self.path} {fault}."
        if data and damaged:
            with suppress(OSError):
                warning += f" A copy is kept as {self._keep_aside(data).name}."
        try:
            parsed = parse(backup or b"")
        except Unreadable as error:
            if isinstance(error, Unsupported):
                reason = f"{warning} {self.backup.name} {error}."
                return StoreReading(InstructionStore(), data, (backup,), (reason,), refusal=reason)
            warnings = (f"{warning} There is no usable backup, so no instructions apply.",) if damaged else ()
            return StoreReading(InstructionStore(), data, (backup,), warnings, damaged=damaged)
        warning += f" {self.backup.name} serves in its place."
        if not damaged:
            warning += " To start afresh, delete that too."
        warnings_of_backup = describe_problems(parsed, self.backup.name)
        return StoreReading(parsed.store, data, (backup,), (warning, *warnings_of_backup), damaged=damaged)

    def _read_backup(self) -> bytes | None:
        with suppress(OSError):
            return read_file(self.backup)
        return None

    def _keep_aside(self, data: bytes) -> Path:
        aside = self.path.with_name(f"{self.path.name}.broken-{digest(data)}")
        if read_file(aside) != data:
            _replace(_stage(aside, data), aside)
        return aside

    def _keep_before_replacing(self, state: StoreReading) -> tuple[str, ...]:
        if not (state.damaged and state.data):
            return ()
        aside = self._keep_aside(state.data)
        return (f"{self.path.name} could not be read and was replaced. What it held is kept in {aside}.",)

    def _commit(self, data: bytes, expected: bytes | None, still_held: Callable[[], bool]) -> bool:
        # The backup is the newest save, not the one before: recovering from it must lose no edit.
        target = self.path.resolve()  # A link into the user's dotfiles stays a link.
        for debris in self.path.parent.glob(f"{self.path.name}*.new"):
            debris.unlink(missing_ok=True)
        staged: list[Path] = []
        try:
            staged.extend(_stage(path, data) for path in (target, self.backup))
            # Editors take no lock, and dsh-instruction-memory goes ahead without one after two seconds.
            if not still_held() or read_file(self.path) != expected:
                return False
            _replace(staged[0], target)
            with suppress(OSError):  # The edit is in force, and must not be reported as failed.
                _replace(staged[1], self.backup)
            with suppress(OSError):  # Windows cannot open a folder.
                folder = os.open(target.parent, os.O_RDONLY)
                try:
                    os.fsync(folder)
                finally:
                    os.close(folder)
            return True
        finally:
            for path in staged:
                path.unlink(missing_ok=True)


def read_file(path: Path) -> bytes | None:
    """Return None for a missing file, and at most one byte more than `parse` accepts."""
    try:
        info = path.stat()
        if not stat.S_ISREG(info.st_mode):
            raise OSError(errno.EINVAL, "it is not a regular file")
        with path.open("rb") as file:
            return file.read(MAX_BYTES + 1) if info.st_size > MAX_BYTES else file.read()
    except (FileNotFoundError, NotADirectoryError):
        return None


def encode(document: dict[str, Any]) -> bytes:
    # In an unknown field, half an emoji goes back to the escape that it came from.
    return (json.dumps(document, indent=2, ensure_ascii=False) + "\n").encode(errors="backslashreplace")


def describe_problems(parsed: ParsedStore, name: str) -> tuple[str, ...]:
    shown = [f"In {name}, {problem}." for problem in parsed.problems[:_MAX_PROBLEMS]]
    more = len(parsed.problems) - len(shown)
    if more:
        shown.append(f"{name} has {render.count(more, 'more problem')}.")
    return tuple(shown)


def _serialize(store: InstructionStore, rev: int, undated: int) -> bytes:
    saved = store.model_copy(deep=True)
    saved.assign("rev", rev)
    for item in saved.items:
        if item.updated_at is None:
            item.updated_at = undated
    data = encode(saved.to_json())
    if len(data) > MAX_BYTES:
        raise InstructionFileError(
            f"The store would be larger than {MAX_BYTES // 2**20} MiB, so nothing was saved."
        )
    return data


def _stage(target: Path, data: bytes) -> Path:
    path = target.with_name(f"{target.name}.{os.urandom(6).hex()}.new")
    try:
        with open(path, "xb", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
    except OSError:
        path.unlink(missing_ok=True)
        raise
    return path


def _replace(source: Path, target: Path) -> None:
    try:
        source.replace(target)
    except PermissionError:  # Windows refuses while a reader has the target open.
        from tenacity import Retrying, retry_if_exception_type, stop_after_delay, wait_fixed

        retry = retry_if_exception_type(PermissionError)
        Retrying(retry=retry, stop=stop_after_delay(1), wait=wait_fixed(0.02), reraise=True)(
            source.replace, target
        )
