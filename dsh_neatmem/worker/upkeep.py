"""The work that no turn waits for: finish writes, reconcile, distil, keep the projections, prune, back up."""

import time
from collections.abc import Callable, Set

from .. import backups
from ..context import Context
from ..curation import distil, projections, sync
from ..curation.reconcile import reconcile
from ..errors import Error, NeatMemError
from ..ledger import notes, private_marks, transcripts, turns

_DISTIL_RETRY_S = 300
_PRUNE_EVERY_S = 3600
# Writing MEMORY.md reads every memory. Once that is slow, it gets a hundredth of the worker's time.
_SLOW_PROJECTION_S = 0.2
_REST_PER_SECOND_OF_PROJECTING = 100


class Upkeep:
    def __init__(self, ask_model: distil.Ask) -> None:
        self.has_news = True  # only then is the server asked: on NeatMem a look costs an embedding
        self._ask_model = ask_model
        self._distil_after = self._project_after = self._prune_after = 0.0

    async def round(self, context: Context, unfinished: Callable[[], Set[str]]) -> None:
        """`unfinished` gives the conversations that are not ready for distillation."""
        try:
            await sync.finish_sync(context)
        finally:  # one memory that cannot be written must not stop the rest
            await self._reconcile(context)
            await self._distil(context, unfinished())
            await self._project(context)
        await self._prune(context)
        await backups.back_up_if_due(context)

    async def last_round(self, context: Context) -> None:
        """What is quick, as the host quits."""
        await sync.finish_sync(context)
        await reconcile(context)
        await projections.refresh(context, only_if_quick=True)

    async def _reconcile(self, context: Context) -> None:
        if not self.has_news:
            return
        self.has_news = False
        try:
            await reconcile(context)
        except Exception:
            self.has_news = True
            raise

    async def _distil(self, context: Context, unfinished: Set[str]) -> None:
        if time.monotonic() < self._distil_after:
            return
        problem = None
        try:
            await distil.distil(context, self._ask_model, unfinished)
        except Error as error:
            self._distil_after = time.monotonic() + _DISTIL_RETRY_S
            if isinstance(error, NeatMemError):  # the server's trouble, which is told elsewhere
                raise
            problem = str(error)
        await context.user_ledger.save_note(notes.DISTILLATION_PROBLEM, problem)

    async def _project(self, context: Context) -> None:
        if time.monotonic() < self._project_after:
            return
        await projections.refresh(context)
        took = context.user_ledger.note(notes.PROJECTED).get("took", 0)
        if took > _SLOW_PROJECTION_S:
            self._project_after = time.monotonic() + took * _REST_PER_SECOND_OF_PROJECTING

    async def _prune(self, context: Context) -> None:
        if time.monotonic() < self._prune_after:
            return
        await turns.prune(context.ledger)
        await transcripts.prune(context.ledger)
        await private_marks.prune(context.ledger)
        self._prune_after = time.monotonic() + _PRUNE_EVERY_S
