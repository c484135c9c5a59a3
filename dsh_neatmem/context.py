"""One user's memory on one server: the settings, the client and the ledger that every feature works on."""

from collections.abc import AsyncIterator, Callable
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass
from pathlib import Path

import anyio
import httpx
from anyio.abc import TaskGroup, TaskStatus

from .client import NeatMemClient
from .config import Settings
from .errors import ConfigError
from .files import private_folder
from .ledger import Ledger, Tombstones, UserLedger, notes
from .ledger.sqlite_files import is_absent
from .model.projects import find_checkout, project_owners, record_checkout
from .model.scopes import View


@dataclass(frozen=True)
class Context:
    home: Path
    settings: Settings
    client: NeatMemClient
    user_ledger: UserLedger

    @property
    def ledger(self) -> Ledger:
        return self.user_ledger.ledger

    @property
    def tombstones(self) -> Tombstones:
        return Tombstones(self.user_ledger)

    def view(self, folder: Path | None, session: str | None = None, *, everything: bool = False) -> View:
        """What a conversation in `folder` sees."""
        return view_of(self.ledger, self.settings, folder, session, everything=everything)

    async def visit(self, folder: Path) -> None:
        """Note the folder's project, so that its memories follow if it moves or its remote changes."""
        await record_checkout(self.ledger, find_checkout(folder, self.settings.project))


def view_of(
    ledger: Ledger, settings: Settings, folder: Path | None, session: str | None, *, everything: bool = False
) -> View:
    project = project_owners(ledger, find_checkout(folder, settings.project)) if folder else ()
    return View(project, session, settings.agent_id, settings.recall_scope == "user", everything)


def data_folder(home: Path) -> Path:
    return home / "neatmem"


def embedding_model(settings: Settings) -> str:
    """The model as the bundled server takes it, where "" means words only."""
    import fake_server

    return {"": fake_server.DEFAULT_MODEL, "none": ""}.get(settings.embedding_model, settings.embedding_model)


def store_path(home: Path) -> Path:
    """The bundled server's file."""
    return data_folder(home) / "server.sqlite"


def _require_store(home: Path, user_ledger: UserLedger) -> None:
    """An empty store in the place of a lost one would pass for all that there is."""
    has_had_memories = user_ledger.note(notes.CHANGED) is not None
    if has_had_memories and is_absent(store_path(home)):
        raise ConfigError(
            f"The memory store {store_path(home)} is missing or empty. Put it back, or quit DSH and run "
            "`dsh-neatmem backups restore`. To begin with no memories, run `dsh-neatmem backups start-over`."
        )


async def _connect(stack: AsyncExitStack, home: Path, settings: Settings) -> NeatMemClient:
    if settings.server == "external":
        key = settings.api_key.get_secret_value()
        return NeatMemClient(settings.base_url, user_id=settings.user_id, api_key=key)
    import fake_server

    mounted = fake_server.open_app(private_folder(data_folder(home)), model=embedding_model(settings))
    try:
        transport = httpx.ASGITransport(await stack.enter_async_context(mounted), raise_app_exceptions=False)
    except fake_server.ServerError as error:
        raise ConfigError(f"The bundled server cannot start. {error}") from error
    return NeatMemClient("http://bundled", user_id=settings.user_id, transport=transport)


@asynccontextmanager
async def open_context(home: Path, settings: Settings) -> AsyncIterator[Context]:
    """Makes no request, so it works while the server is down."""
    stack = AsyncExitStack()
    try:
        ledger = await Ledger.open(data_folder(home))
        stack.callback(ledger.close)
        user_ledger = await UserLedger.open(ledger, settings.server_name, settings.user_id)
        if settings.server == "bundled":
            _require_store(home, user_ledger)
        client = await stack.enter_async_context(await _connect(stack, home, settings))
        yield Context(home, settings, client, user_ledger)
    finally:
        # Closed apart from the error, which the server's task group would wrap in an ExceptionGroup.
        await stack.aclose()


class LazyContext:
    """Opens a context on first need. After a failure the next call tries again, so memory returns by itself.

    `on_open` may start background work in the task group that it is given, which ends before the context.
    """

    def __init__(
        self,
        home: Path,
        settings: Callable[[], Settings],
        tasks: TaskGroup,
        on_open: Callable[[Context, TaskGroup], None] | None = None,
    ) -> None:
        self.opened: Context | None = None
        self._home = home
        self._settings = settings
        self._tasks = tasks
        self._on_open = on_open
        self._opening = anyio.Lock()
        self._closing = anyio.Event()

    async def get(self) -> Context:
        if self.opened:
            return self.opened
        async with self._opening:
            context: Context = self.opened or await self._tasks.start(self._hold)
            return context

    def close(self) -> None:
        """The context is closed by the time that `tasks` ends. Cancelling `tasks` closes it too."""
        self._closing.set()

    async def _hold(self, task_status: TaskStatus[Context]) -> None:
        # A task of its own, since the bundled server must be left in the task that entered it.
        async with open_context(self._home, self._settings()) as context, anyio.create_task_group() as work:
            if self._on_open:
                self._on_open(context, work)
            self.opened = context
            task_status.started(context)
            await self._closing.wait()
            work.cancel_scope.cancel()


@asynccontextmanager
async def lazy_context(home: Path, settings: Callable[[], Settings]) -> AsyncIterator[LazyContext]:
    """A `LazyContext` for a caller that has no task group. Errors pass through as they are."""
    stack = AsyncExitStack()
    try:
        lazy = LazyContext(home, settings, await stack.enter_async_context(anyio.create_task_group()))
        stack.callback(lazy.close)
        yield lazy
    finally:
        await stack.aclose()
