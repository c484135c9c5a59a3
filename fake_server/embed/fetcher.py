"""Fetches missing models in the background, in a process of its own so that the server stays small."""

import subprocess
import sys
import threading
from collections.abc import Callable
from pathlib import Path

from fake_server.embed import cache

_START_AFTER_S = 2  # so that a one-off command starts no download
_RETRY_S = 300


class Fetcher(threading.Thread):
    """`state` says what is missing and why, and is "" once nothing is."""

    def __init__(self, model: str, closing: threading.Event, on_attempt: Callable[[], None]) -> None:
        super().__init__(name="memory-model-fetch", daemon=True)
        self._model, self._closing, self._on_attempt = model, closing, on_attempt
        self.state = ""
        self.is_fetching = bool(cache.unprepared(model))

    def run(self) -> None:
        pause = _START_AFTER_S
        while missing := cache.unprepared(self._model):
            self.state = self.state or f"fetching {', '.join(missing)}"
            if self._closing.wait(pause):
                return
            self.is_fetching = True
            self.state = self._fetch(missing)
            self._on_attempt()
            self.is_fetching = False
            pause = _RETRY_S
        self.state = ""

    def _fetch(self, names: list[str]) -> str:
        # The child starts where this package lies, which need not be on its path.
        names = [
            str(folder.resolve()) if (folder := Path(name).expanduser()).is_dir() else name for name in names
        ]
        with subprocess.Popen(
            [sys.executable, "-X", "utf8", "-m", "fake_server.embed.prepare", *names],
            cwd=Path(__file__).parents[2],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            encoding="utf-8",
        ) as child:
            while child.poll() is None:
                if self._closing.wait(0.1):
                    child.kill()
            return (
                (child.communicate()[0].strip() or f"Could not get {self._model}") if child.returncode else ""
            )
