"""Who goes first. A turn waits for a search, which shares the interpreter and the cores with all other work.

Searches go before everything, and other requests before the chores that nobody waits for.
"""

import sys
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from enum import IntEnum


class Urgency(IntEnum):
    REQUEST = 1
    SEARCH = 2


# All set by hand. Work goes on after this long, so that it ends even on a server that is never idle.
_LONGEST_PAUSE_S = {Urgency.SEARCH: 0.05, Urgency.REQUEST: 1}
_SHORTEST_WORK_S = 0.002
_REPLY_S = 0.002  # for the reply to get out, and a turn's next request to come in
# A thread that comes back from SQLite, a socket or a model waits this long for a busy one to let it run.
# Python's own 5 ms, paid several times before a search is even known as one, would double its time.
_SWITCH_INTERVAL_S = 0.001

_yielding_to: ContextVar["Priority | None"] = ContextVar("yielding_to", default=None)


class Priority:
    """Thread-safe."""

    def __init__(self) -> None:
        sys.setswitchinterval(min(sys.getswitchinterval(), _SWITCH_INTERVAL_S))
        self._serving: Counter[Urgency] = Counter()
        self._interrupts: set[Callable[[], None]] = set()
        self._changed = threading.Condition()
        self._worker = threading.local()

    @contextmanager
    def serving(self, urgency: Urgency) -> Iterator[None]:
        with self._changed:
            self._serving[urgency] += 1
            if urgency is Urgency.SEARCH:
                for interrupt in self._interrupts:
                    interrupt()
        try:
            yield
        finally:
            with self._changed:
                self._serving[urgency] -= 1
                self._changed.notify_all()

    def give_way(self, to: Urgency = Urgency.SEARCH) -> None:
        """Work calls this between its small steps. It pauses while anything as urgent as `to` is served."""
        if not self._is_serving(to):
            return
        if time.monotonic() - getattr(self._worker, "resumed", 0) < _SHORTEST_WORK_S:
            return
        deadline = time.monotonic() + _LONGEST_PAUSE_S[to]
        while self._is_serving(to) and time.monotonic() < deadline:
            with self._changed:
                self._changed.wait_for(lambda: not self._is_serving(to), deadline - time.monotonic())
            time.sleep(_REPLY_S)
        self._worker.resumed = time.monotonic()

    @contextmanager
    def yielding(self) -> Iterator[None]:
        """Within this, a search breaks off any step of this thread that is `interruptible`."""
        token = _yielding_to.set(self)
        try:
            yield
        finally:
            _yielding_to.reset(token)

    def _is_serving(self, at_least: Urgency) -> bool:
        return any(self._serving[urgency] for urgency in Urgency if urgency >= at_least)

    @contextmanager
    def _interrupting(self, interrupt: Callable[[], None]) -> Iterator[None]:
        with self._changed:
            self._interrupts.add(interrupt)
        try:
            yield
        finally:
            with self._changed:
                self._interrupts.remove(interrupt)


@contextmanager
def interruptible(interrupt: Callable[[], None]) -> Iterator[None]:
    """For a step that is too long to wait for, such as a model's run, if its thread is `yielding`.

    A search that comes meanwhile calls `interrupt`. If the step then fails, the block ends quietly once the
    search is over, and the caller is to take the step again.
    """
    priority = _yielding_to.get()
    if priority is None:
        yield
        return
    was_interrupted = threading.Event()

    def break_off() -> None:
        was_interrupted.set()
        interrupt()

    priority.give_way()
    try:
        with priority._interrupting(break_off):
            yield
    except Exception:  # A failure of another cause comes again at the second attempt.
        if not was_interrupted.is_set():
            raise
        priority.give_way()
