"""Searches go first: a turn waits for them, and they share one interpreter with the background work."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

# However many searches come, background work has this much time after each pause, so it never stalls.
_WORK_S = 0.002
_PAUSE_S = 0.012


class Priority:
    def __init__(self) -> None:
        self._searches, self._quiet = 0, threading.Condition()
        self._worker = threading.local()

    @contextmanager
    def searching(self) -> Iterator[None]:
        with self._quiet:
            self._searches += 1
        try:
            yield
        finally:
            with self._quiet:
                self._searches -= 1
                self._quiet.notify_all()

    def give_way(self) -> None:
        """Background work calls this between its small steps."""
        if self._searches and time.monotonic() - getattr(self._worker, "resumed", 0) > _WORK_S:
            with self._quiet:
                self._quiet.wait_for(lambda: not self._searches, _PAUSE_S)
            self._worker.resumed = time.monotonic()
