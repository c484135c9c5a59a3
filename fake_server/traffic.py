"""Lets work that nobody waits for stand back while requests are served."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

_LONGEST_WAIT_S = 1  # so that the work ends even on a server that is never idle


class Traffic:
    """A busy thread slows every other in this interpreter, since each SQLite call must win its turn again."""

    def __init__(self) -> None:
        self._requests = 0
        self._changed = threading.Condition()

    @contextmanager
    def request(self) -> Iterator[None]:
        with self._changed:
            self._requests += 1
        try:
            yield
        finally:
            with self._changed:
                self._requests -= 1
                self._changed.notify_all()

    @property
    def is_busy(self) -> bool:
        return self._requests > 0

    def wait_for_lull(self, timeout: float = _LONGEST_WAIT_S) -> None:
        with self._changed:
            self._changed.wait_for(lambda: not self.is_busy, timeout)
