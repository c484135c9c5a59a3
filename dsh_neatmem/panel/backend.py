"""What the panel's requests work on."""

import logging
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from pathlib import Path

import anyio
from anyio.abc import TaskGroup

from ..config import Settings
from ..context import Context, LazyContext
from ..curation import projections
from ..curation.sync import finish_sync
from ..errors import Error
from ..instructions import Instructions
from ..model.scopes import View
from .learning import LearningJob
from .probe import ServerProbe

log = logging.getLogger(__name__)
EVERYTHING = View(everything=True)
_TIDY_ON_EXIT_S = 2


class Backend:
    """Memory is opened only when a request needs it: instructions work without."""

    def __init__(self, home: Path, settings: Settings, tasks: TaskGroup) -> None:
        self.settings = settings
        self.instructions = Instructions(home)
        self.learning = LearningJob(tasks)
        self.probe = ServerProbe()
        self._context = LazyContext(home, lambda: settings, tasks)
        self._tasks = tasks
        self._is_untidy = False
        self._tidying = anyio.Lock()

    @property
    def opened(self) -> Context | None:
        return self._context.opened

    async def context(self) -> Context:
        return await self._context.get()

    async def context_with_server(self) -> Context:
        """For a request that is no use without the server, so that it does not wait for one that hangs."""
        self.probe.require_answers()
        return await self.context()

    def tidy(self) -> None:
        """In the background, finish the writes that an outage left and refresh the projections."""
        if self.opened and not self._is_untidy:
            self._is_untidy = True
            self._tasks.start_soon(self._tidy, self.opened)

    async def close(self) -> None:
        self.learning.stop()
        self._tasks.cancel_scope.deadline = anyio.current_time() + _TIDY_ON_EXIT_S
        async with self._tidying:
            self._context.close()

    async def _tidy(self, context: Context) -> None:
        async with self._tidying:
            self._is_untidy = False
            try:
                with suppress(Error):  # a host tries again, and `doctor` reports it
                    await finish_sync(context)
                    await projections.refresh(context, only_if_quick=True)
            except Exception:
                log.exception("dsh-neatmem: the panel's background work failed")


@asynccontextmanager
async def open_backend(home: Path, settings: Settings) -> AsyncIterator[Backend]:
    async with anyio.create_task_group() as tasks:
        backend = Backend(home, settings, tasks)
        try:
            yield backend
        finally:
            await backend.close()
