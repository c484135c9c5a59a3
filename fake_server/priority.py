"""Searches go first: a turn waits for them, and they share one interpreter with the background work."""

import threading
import time
from contextlib import AbstractContextManager

from fake_server.traffic import Traffic

# However many searches come, background work has this much time after each pause, so it never stalls.
_WORK_S = 0.002
_PAUSE_S = 0.05


class Priority:
    def __init__(self) -> None:
        self._searches = Traffic()
        self._worker = threading.local()

    def searching(self) -> AbstractContextManager[None]:
        return self._searches.request()

    def give_way(self) -> None:
        """Background work calls this between its small steps."""
        if self._searches.is_busy and time.monotonic() - getattr(self._worker, "resumed", 0) > _WORK_S:
            self._searches.wait_for_lull(_PAUSE_S)
            self._worker.resumed = time.monotonic()
