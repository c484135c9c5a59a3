"""Fetches missing models in the background, in processes of their own so that the server stays small."""

import subprocess
import sys
import threading
from collections.abc import Callable
from pathlib import Path

from fake_server.embed import cache

_START_AFTER_S = 0.5  # so that a one-off command starts no download
_RETRY_S = 300
_POLL_S = 0.1
_NO_WINDOW = getattr(subprocess, "CREATE_NO_WINDOW", 0)  # Windows would open a console for each child


class Fetcher:
    """`on_attempt` is called after each try, whatever came of it."""

    def __init__(self, model: str, closing: threading.Event, on_attempt: Callable[[], None]) -> None:
        self._model, self._closing, self._on_attempt = model, closing, on_attempt
        self._thread: threading.Thread | None = None
        self._starting = threading.Lock()
        self.is_fetching = False

    def start(self) -> None:
        """Does nothing if no model is missing, or if it is at work already."""
        with self._starting:
            if not (self._thread and self._thread.is_alive()) and cache.unprepared(self._model):
                self.is_fetching = True
                self._thread = threading.Thread(target=self._run, name="memory-model-fetch", daemon=True)
                self._thread.start()

    def join(self) -> None:
        if self._thread:
            self._thread.join()

    @property
    def state(self) -> str:
        """What is missing and why, or ""."""
        missing = cache.unprepared(self._model) if self._thread else []
        if missing and self.is_fetching:
            return f"fetching {', '.join(missing)}"
        return "\n".join(cache.last_failure(name) or f"Could not get the model {name}." for name in missing)

    def _run(self) -> None:
        pause = _START_AFTER_S
        while cache.unprepared(self._model) and not self._closing.wait(pause):
            self.is_fetching = True
            try:
                self._fetch(cache.unprepared(self._model))
            finally:
                self._on_attempt()
                self.is_fetching = False
            pause = _RETRY_S
        if self.is_fetching:  # another process got there first
            self._on_attempt()
            self.is_fetching = False

    def _fetch(self, names: list[str]) -> None:
        with _start("download", names) as downloading:
            if not self._outlasts(downloading):
                downloading.kill()  # the next run goes on from here
            if downloading.wait():
                return
        # Preparing cannot be resumed, and takes seconds without the network. It is left to finish when the
        # server closes, or runs that are all shorter than that would never have a model.
        self._outlasts(_start("prepare", names))

    def _outlasts(self, child: "subprocess.Popen[bytes]") -> bool:
        """Wait until the child ends, or the server closes."""
        while child.poll() is None:
            if self._closing.wait(_POLL_S):
                return False
        return True


def _start(step: str, names: list[str]) -> "subprocess.Popen[bytes]":
    # The child starts where this package lies, which need not be on its path.
    absolute = []
    for name in names:
        folder = cache.local_folder(name)
        absolute.append(str(folder.resolve()) if folder else name)
    return subprocess.Popen(
        [sys.executable, "-X", "utf8", "-m", "fake_server.embed.provide", step, *absolute],
        cwd=Path(__file__).parents[2],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        creationflags=_NO_WINDOW,
    )
