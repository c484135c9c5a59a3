"""A run of `learn` in the background: it takes longer than a request may, and outlives the dialog."""

import logging
from collections.abc import Awaitable, Callable
from typing import Literal

import anyio
from anyio.abc import TaskGroup

from ..context import Context
from ..errors import Error, InputError
from ..history.learning import Learnt, learn
from ..history.logs import agent_named
from ..history.past import Selection
from ..history.survey import Survey, survey
from ..model.memories import Record
from ..transfer.rules import proposed_rules

log = logging.getLogger(__name__)


class LearningJob:
    """First a survey, which changes nothing. Then, if the user agrees, the learning of what it found."""

    def __init__(self, tasks: TaskGroup) -> None:
        self.doing: Literal["surveying", "learning"] | None = None
        self.agent = ""  # whose logs were last asked for
        self.progress: tuple[int, int | None] = (0, None)  # done, and of how many
        self.found: Survey | None = None
        self.learnt: Learnt | None = None
        self.proposed: list[Record] = []  # notes that read as rules, which only the user may make ones
        self.problem: str | None = None
        self._tasks = tasks
        self._scope = anyio.CancelScope()

    def start_survey(self, context: Context, agent: str) -> None:
        async def work() -> None:
            self.found = await survey(context, Selection(agent_named(agent)), self._note_progress)

        self._start("surveying", work)
        self.agent = agent

    def start_learning(self, context: Context, agent: str, turns: int) -> None:
        """`agent` and `turns` are the survey that the user agreed to."""
        found = self.found
        if found is None or (found.selection.agent.key, found.turns) != (agent, turns):
            raise InputError("Another window has looked for conversations meanwhile. Look again.")

        async def work() -> None:
            learnt = await learn(context, found, self._note_progress)
            if found.notes and found.notes_plan:
                self.proposed = await proposed_rules(context, found.notes, found.notes_plan)
            self.learnt = learnt

        self._start("learning", work)

    def stop(self) -> None:
        self._scope.cancel()

    def _start(self, doing: Literal["surveying", "learning"], work: Callable[[], Awaitable[None]]) -> None:
        if self.doing:
            raise InputError("Past conversations are being read already.")
        self.doing = doing
        self.progress = (0, None)
        self.found = self.learnt = self.problem = None
        self.proposed = []
        self._scope = anyio.CancelScope()
        self._tasks.start_soon(self._run, work)

    async def _run(self, work: Callable[[], Awaitable[None]]) -> None:
        try:
            with self._scope:
                await work()
        except Error as error:
            self.problem = str(error)
        except Exception as error:  # It would end the panel's whole task group.
            log.exception("dsh-neatmem: learning failed")
            self.problem = repr(error)
        finally:
            self.doing = None

    def _note_progress(self, label: str, done: int, total: int | None) -> None:
        self.progress = (done, total)
