"""The worker's background work: deliver, flush, reconcile, distil, and keep the projections."""

import logging
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial

import anyio
from tenacity import AsyncRetrying, RetryCallState, retry_if_exception_type, wait_exponential_jitter

from ..capture import flush
from ..capture.delivery import deliver
from ..context import Context
from ..curation import distil, projections, sync
from ..curation.reconcile import reconcile
from ..errors import Error, NeatMemError, ServerFault
from ..ledger import notes, outbox, private_marks, transcripts, turns, unflushed
from .health import Health

log = logging.getLogger(__name__)
# What other hosts and commands left undone is looked for this often.
_POLL_S = 30
_FAILURES_BEFORE_TELLING = 3
_DISTIL_RETRY_S = 300
# A script's first prompt comes at once, and NeatMem would keep its recall waiting behind our catching up.
_FIRST_UPKEEP_S = 1.5


class Wakeup:
    """Wakes one waiter, also when it rang before the wait."""

    def __init__(self) -> None:
        self._rung = anyio.Event()

    def set(self) -> None:
        self._rung.set()

    async def wait(self, seconds: float) -> None:
        with anyio.move_on_after(seconds):
            await self._rung.wait()
        self._rung = anyio.Event()


class Scheduler:
    def __init__(self, context: Context, health: Health, ask: distil.Ask) -> None:
        self._context, self._health, self._ask = context, health, ask
        self._idle_s = context.settings.idle_flush_ms / 1000
        self._open: dict[str, float] = {}  # conversations still under way, with the time of their last turn
        self._post, self._upkeep = Wakeup(), Wakeup()
        self._round_done = anyio.Event()
        self._is_leaving = False
        self._has_news = True  # only then is the server asked: on NeatMem a look costs an embedding
        self._distil_after = self._project_after = 0.0

    def turn_ended(self, session: str, *, is_last: bool) -> None:
        if not is_last:
            self._open[session] = time.monotonic()
        self._post.set()

    def finish(self, is_finished: Callable[[str], bool]) -> None:
        self._open = {session: at for session, at in self._open.items() if not is_finished(session)}
        self._post.set()

    def wake(self) -> None:
        self._post.set()
        self._upkeep.set()

    async def caught_up(self) -> None:
        """Returns when the finished conversations are delivered and flushed, or that has failed."""
        for _ in range(2):  # the round under way may have started before they finished
            if not self._unextracted() - self._open.keys():
                return
            self._post.set()
            await self._round_done.wait()

    async def leave(self) -> None:
        """The last flush. The caller bounds it."""
        self._is_leaving = True
        self.finish(lambda session: True)
        with suppress(Error):
            await self.caught_up()
            if not self._health.trouble:
                await reconcile(self._context)
                await projections.refresh(self._context, only_if_quick=True)

    async def run(self) -> None:
        async with anyio.create_task_group() as tasks:
            tasks.start_soon(self._forever, self._post_round, self._post)
            await self._upkeep.wait(_FIRST_UPKEEP_S)
            tasks.start_soon(self._forever, self._upkeep_round, self._upkeep)

    async def _forever(self, work: Callable[[], Awaitable[None]], wakeup: Wakeup) -> None:
        retrying = AsyncRetrying(
            wait=wait_exponential_jitter(0.25, _POLL_S, jitter=0.25),
            retry=retry_if_exception_type(Exception),
            sleep=wakeup.wait,
            after=partial(self._failed, is_post=wakeup is self._post),
        )
        while True:
            await retrying(work)
            due = [at + self._idle_s - time.monotonic() for at in self._open.values() if wakeup is self._post]
            await wakeup.wait(max(0, min([_POLL_S, *due])))

    def _failed(self, state: RetryCallState, *, is_post: bool) -> None:
        error = state.outcome.exception() if state.outcome else None
        if not isinstance(error, Error):
            if state.attempt_number == 1:
                log.error("dsh-neatmem: background work failed, and is tried again", exc_info=error)
        elif is_post and state.attempt_number >= _FAILURES_BEFORE_TELLING:
            self._health.failed("delivery", error)

    async def _post_round(self) -> None:
        context, done = self._context, self._round_done
        idle = time.monotonic() - self._idle_s
        has_idled = any(at <= idle for at in self._open.values())
        self._open = {session: at for session, at in self._open.items() if at > idle}
        try:
            waiting = self._unextracted()
            finished = waiting - self._open.keys()
            if finished or (waiting and (await context.client.info()).policy.per_turn_forward):
                await deliver(context)
            self._health.worked("delivery")
            if finished or has_idled:
                await self._flush()
        finally:
            self._round_done = anyio.Event()
            done.set()

    def _unextracted(self) -> set[str]:
        """The conversations with messages that are undelivered or unflushed."""
        user_ledger = self._context.user_ledger
        delivered = {each.session for each in unflushed.oldest_first(user_ledger)}
        return outbox.waiting_sessions(user_ledger) | delivered

    async def _flush(self) -> None:
        """A failed extraction is tried again at the next poll: its messages are safe on the server."""
        problem = None
        try:
            await flush.flush_conversations(self._context, lambda row: row.session not in self._open)
        except ServerFault as error:
            problem = str(error)
        await self._context.user_ledger.save_note(notes.EXTRACTION_PROBLEM, problem)
        self._has_news = True
        self._upkeep.set()

    async def _upkeep_round(self) -> None:
        context, user_ledger = self._context, self._context.user_ledger
        if self._is_leaving or self._health.is_stalled:
            return
        try:
            await sync.finish_sync(context)
        finally:  # one memory that cannot be moved must not stop the rest
            await self._reconcile()
            await self._distil()
            if time.monotonic() > self._project_after:
                await projections.refresh(context)
                took = user_ledger.note(notes.PROJECTED).get("took", 0)
                self._project_after = time.monotonic() + (100 * took if took > 1 else 0)
        for table in (turns, transcripts, private_marks):
            await table.prune(context.ledger)

    async def _reconcile(self) -> None:
        if self._has_news:
            self._has_news = False
            try:
                await reconcile(self._context)
            except Exception:
                self._has_news = True
                raise

    async def _distil(self) -> None:
        if time.monotonic() < self._distil_after:
            return
        user_ledger, problem = self._context.user_ledger, None
        try:
            await distil.distil(self._context, self._ask, self._unextracted() | self._open.keys())
        except NeatMemError:
            self._distil_after = time.monotonic() + _DISTIL_RETRY_S
            raise
        except Error as error:
            problem, self._distil_after = str(error), time.monotonic() + _DISTIL_RETRY_S
        await user_ledger.save_note(notes.DISTILLATION_PROBLEM, problem)
