"""When the worker's background work runs: one loop for delivery and flushes, and one for upkeep."""

import logging
import math
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial

import anyio
from tenacity import AsyncRetrying, RetryCallState, retry_if_exception_type

from ..capture import flush
from ..capture.delivery import deliver
from ..config import Settings
from ..context import Context
from ..curation import distil
from ..errors import Error, ServerFault
from ..ledger import notes, outbox, unflushed
from .health import Health, backoff
from .upkeep import Upkeep

log = logging.getLogger(__name__)
_POLL_S = 30  # what other hosts and commands left undone is looked for this often
_FIRST_RETRY_S = 0.25
_FAILURES_BEFORE_TELLING = 3
# A script's first prompt comes at once, and NeatMem would keep its recall waiting behind our catching up.
_FIRST_UPKEEP_S = 1.5
# Where extraction costs no tokens it follows each turn, so that a new rule can be shown in the chat.
# The pause lets a script's next prompt go first.
_FREE_EXTRACTION_DELAY_S = 1.0


class Wakeup:
    """Wakes one waiter, also when it was set before the wait."""

    def __init__(self) -> None:
        self._event = anyio.Event()

    def set(self) -> None:
        self._event.set()

    async def wait(self, seconds: float) -> None:
        with anyio.move_on_after(seconds):
            await self._event.wait()
        self._event = anyio.Event()


class Scheduler:
    def __init__(self, settings: Settings, health: Health, ask_model: distil.Ask) -> None:
        self._health, self._upkeep = health, Upkeep(ask_model)
        self._idle_s = settings.idle_flush_ms / 1000
        self._under_way: dict[str, float] = {}  # conversations, with the time of their last turn
        self._delivery_due, self._upkeep_due = Wakeup(), Wakeup()
        self._delivery_done = anyio.Event()
        self._extract_at = 0.0  # at once, since the last host may have quit before the models were there
        self._is_leaving = False

    def turn_queued(self, session: str, *, is_last: bool) -> None:
        if not is_last:
            self._under_way[session] = time.monotonic()
        self._extract_at = time.monotonic() + _FREE_EXTRACTION_DELAY_S
        self._delivery_due.set()

    def finish(self, is_finished: Callable[[str], bool]) -> None:
        """These conversations are over: have them extracted, and distilled if that is on."""
        for session in list(filter(is_finished, self._under_way)):
            del self._under_way[session]
            self._upkeep_due.set()
        self._delivery_due.set()

    def wake(self) -> None:
        self._upkeep.has_news = True
        self._delivery_due.set()
        self._upkeep_due.set()

    async def caught_up(self, context: Context) -> None:
        """Returns when the finished conversations are delivered and extracted, or that has failed."""
        for _ in range(2):  # the round under way may have started before they finished
            is_extraction_due = self._extract_at <= time.monotonic()
            if not (is_extraction_due or _unextracted(context) - self._under_way.keys()):
                return
            self._delivery_due.set()
            await self._delivery_done.wait()

    async def leave(self, context: Context) -> None:
        """The last flush. The caller bounds it."""
        self._is_leaving = True
        self.finish(lambda session: True)
        with suppress(Error):
            await self.caught_up(context)
            if not self._health.trouble:
                await self._upkeep.last_round(context)

    async def run(self, context: Context) -> None:
        async with anyio.create_task_group() as tasks:
            tasks.start_soon(self._delivery_loop, context)
            await self._upkeep_due.wait(_FIRST_UPKEEP_S)
            tasks.start_soon(self._upkeep_loop, context)

    async def _delivery_loop(self, context: Context) -> None:
        def report(error: Error, attempt: int) -> None:
            if attempt >= _FAILURES_BEFORE_TELLING:
                self._health.failed("delivery", error)

        while True:
            await _until_it_works(partial(self._delivery_round, context), self._delivery_due, report)
            idle_at = [last_turn + self._idle_s for last_turn in self._under_way.values()]
            next_at = min([self._extract_at, *idle_at])
            await self._delivery_due.wait(max(0, min(_POLL_S, next_at - time.monotonic())))

    async def _delivery_round(self, context: Context) -> None:
        idle_since = time.monotonic() - self._idle_s
        idle = {session for session, last_turn in self._under_way.items() if last_turn <= idle_since}
        if idle:
            self.finish(idle.__contains__)
        try:
            await self._deliver_and_flush(context)
        finally:
            done, self._delivery_done = self._delivery_done, anyio.Event()
            done.set()

    async def _deliver_and_flush(self, context: Context) -> None:
        waiting, extract_at = _unextracted(context), self._extract_at
        has_finished = bool(waiting - self._under_way.keys())
        is_extraction_due = extract_at <= time.monotonic()
        if has_finished or (waiting and (await context.client.info()).policy.per_turn_forward):
            await deliver(context)
        if has_finished:
            await self._flush(context, partial(flush.flush_conversations, context, self._is_finished))
        if is_extraction_due and await context.client.supports("flush-all"):
            await self._flush(context, partial(flush.flush_everything, context))
        self._health.worked("delivery")
        if is_extraction_due and self._extract_at == extract_at:  # no turn has ended meanwhile
            self._extract_at = math.inf

    def _is_finished(self, delivered: unflushed.Unflushed) -> bool:
        return delivered.session not in self._under_way

    async def _flush(self, context: Context, extract: Callable[[], Awaitable[None]]) -> None:
        """A failed extraction is tried again at the next poll: its messages are safe on the server."""
        problem = None
        had_any = bool(unflushed.oldest_first(context.user_ledger))
        try:
            await extract()
        except ServerFault as error:
            problem = str(error)
        await context.user_ledger.save_note(notes.EXTRACTION_PROBLEM, problem)
        if had_any:
            self._upkeep.has_news = True
            self._upkeep_due.set()

    async def _upkeep_loop(self, context: Context) -> None:
        async def upkeep_round() -> None:
            if not (self._is_leaving or self._health.is_stalled):
                await self._upkeep.round(context, lambda: _unextracted(context) | self._under_way.keys())

        while True:
            await _until_it_works(upkeep_round, self._upkeep_due)
            await self._upkeep_due.wait(_POLL_S)


def _unextracted(context: Context) -> set[str]:
    """The conversations with messages that are undelivered or unflushed."""
    delivered = {each.session for each in unflushed.oldest_first(context.user_ledger)}
    return outbox.waiting_sessions(context.user_ledger) | delivered


async def _until_it_works(
    work: Callable[[], Awaitable[None]],
    wakeup: Wakeup,
    report: Callable[[Error, int], None] = lambda error, attempt: None,
) -> None:
    """`wakeup` cuts a wait short, and `report` gets each expected error with the number of its attempt."""

    def failed(state: RetryCallState) -> None:
        error = state.outcome.exception() if state.outcome else None
        if isinstance(error, Error):
            report(error, state.attempt_number)
        elif state.attempt_number == 1:
            log.error("dsh-neatmem: background work failed, and is tried again", exc_info=error)

    retrying = AsyncRetrying(
        wait=backoff(_FIRST_RETRY_S, _POLL_S),
        retry=retry_if_exception_type(Exception),
        sleep=wakeup.wait,
        after=failed,
    )
    await retrying(work)
