"""What the panel's requests work on."""

import logging
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from pathlib import Path

import anyio
from anyio.abc import TaskGroup, TaskStatus

from ..config import Settings
from ..context import Context, open_context
from ..curation import projections
from ..curation.sync import finish_sync
from ..errors import Error
from ..instructions import Instructions
from ..model.scopes import View

log = logging.getLogger(__name__)
EVERYTHING = View(everything=True)
_TIDY_ON_EXIT_S = 2


class Backend:
    """The account is opened on first need, and tried again after a failure: instructions need none."""

    def __init__(self, home: Path, settings: Settings, tasks: TaskGroup) -> None:
        self.home, self.settings, self.instructions = home, settings, Instructions(home)
        self.opened: Context | None = None
        self._tasks, self._opening, self._closing = tasks, anyio.Lock(), anyio.Event()
        self._is_untidy, self._tidying = False, anyio.Lock()

    async def context(self) -> Context:
        async with self._opening:
            if self.opened is None:
                self.opened = await self._tasks.start(self._hold)
            return self.opened

    def tidy(self) -> None:
        """In the background, finish the moves that an outage left and refresh the projections."""
        if self.opened and not self._is_untidy:
            self._is_untidy = True
            self._tasks.start_soon(self._tidy, self.opened)

    async def close(self) -> None:
        self._tasks.cancel_scope.deadline = anyio.current_time() + _TIDY_ON_EXIT_S
        async with self._tidying:
            self._closing.set()

    async def _hold(self, task_status: TaskStatus[Context]) -> None:
        # In a task of its own: the bundled server must be left in the task that entered it.
        async with open_context(self.home, self.settings) as context:
            task_status.started(context)
            await self._closing.wait()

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
