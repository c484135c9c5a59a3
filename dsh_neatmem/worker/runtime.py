"""What the worker's handlers share: the context, the scheduler, and each conversation's redaction."""

from collections import OrderedDict
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import anyio
from anyio.abc import TaskGroup

from ..capture.teaching import teach
from ..capture.wire import InConversation
from ..config import Settings
from ..context import Context, LazyContext
from ..curation import distil
from ..errors import Error
from ..ledger import private_marks
from ..ledger.conversations import Conversation
from ..privacy.redaction import Redaction
from ..privacy.sanitize import query_text
from .health import Health
from .pipe import Json
from .scheduler import Scheduler

# More than anyone has under way at once. One that is dropped is made again from the ledger and the log.
_REDACTIONS_KEPT = 20


@dataclass(frozen=True)
class HostInfo:
    """What the bridge said in its `hello`."""

    home: Path
    settings: Settings
    origin: Json  # all that decided the settings
    version: str | None

    @property
    def profile(self) -> str | None:
        profile: str | None = self.origin["record"].get("profile")
        return profile


class Runtime:
    def __init__(self, host: HostInfo, tasks: TaskGroup, health: Health, ask_model: distil.Ask) -> None:
        self.host, self.settings, self.tasks, self.health = host, host.settings, tasks, health
        self.scheduler = Scheduler(self.settings, health, ask_model)
        self.auditing = anyio.Lock()  # held while a recall is being recorded
        self.has_waited_for_models = False
        self._lazy = LazyContext(host.home, lambda: host.settings, tasks, self._start_background_work)
        self._redactions: OrderedDict[str, Redaction] = OrderedDict()
        tasks.start_soon(self._warm_up)

    @property
    def is_open(self) -> bool:
        return self._lazy.opened is not None

    async def context(self) -> Context:
        """Tried again on every call, so that memory returns by itself."""
        try:
            return await self._lazy.get()
        except Error as error:
            self.health.failed("ledger", error)
            raise

    async def redaction(self, conversation: Conversation) -> Redaction:
        if conversation.id not in self._redactions:
            made = await Redaction.of((await self.context()).ledger, conversation)
            self._redactions.setdefault(conversation.id, made)
        self._redactions.move_to_end(conversation.id)
        if len(self._redactions) > _REDACTIONS_KEPT:
            self._redactions.popitem(last=False)
        return self._redactions[conversation.id]

    async def taught_redaction(self, request: InConversation) -> Redaction:
        """The conversation's redaction, once it has learnt from all that the model was told there."""
        redaction = await self.redaction(request.session.conversation)
        await teach(redaction, (await self.context()).user_ledger, request.so_far())
        return redaction

    async def recalls_recorded(self) -> None:
        async with self.auditing:
            pass

    def drop_redaction(self, session: str) -> None:
        self._redactions.pop(session, None)

    async def _warm_up(self) -> None:
        """A script's first prompt comes at once."""
        with suppress(Error):
            context = await self.context()
            if self.settings.server == "bundled":
                self.tasks.start_soon(_start_loading_models, context)
            await private_marks.marking_key(context.ledger)  # so that no recall must write
        query_text("a password of 1")  # compiles the masking rules

    def _start_background_work(self, context: Context, work: TaskGroup) -> None:
        self.health.worked("ledger", "server")
        work.start_soon(self.health.watch, context, self.scheduler.wake)
        work.start_soon(self.scheduler.run, context)


async def _start_loading_models(context: Context) -> None:
    """Left alone, the bundled server puts that off for the sake of quick commands."""
    with suppress(Error):
        await context.client.search("start", top_k=1)
