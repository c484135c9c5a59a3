"""What the readers of all agents share: a log, its turns, and the gathering of lines into a turn."""

from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated, Any

from pydantic import AfterValidator, AwareDatetime, BaseModel, ConfigDict, Field

from ...capture.turns import CommandRun, Mention, Said, Turn, Work
from ...ledger.conversations import Conversation
from .lines import Damage, json_lines

# A record of a turn shows far fewer, and a turn that runs for hours must not fill the memory.
_COMMANDS_KEPT = 200


def _plausible(moment: datetime) -> datetime:
    if not datetime(2000, 1, 1, tzinfo=UTC) <= moment < datetime(3000, 1, 1, tzinfo=UTC):
        raise ValueError("no conversation took place then")
    return moment


# From ISO text, or from seconds or milliseconds since the epoch.
Moment = Annotated[AwareDatetime, AfterValidator(_plausible)]
Identifier = Annotated[str, Field(pattern=r"^[^\x00]{1,500}$")]
Folder = Annotated[str, Field(max_length=32_767)]


class Shape(BaseModel):
    """The fields of a line that we read. Agents add others freely."""

    model_config = ConfigDict(defer_build=True)


class ContentBlock(Shape):
    type: str
    text: str = ""


def text_of(blocks: Iterable[ContentBlock]) -> str:
    return "\n".join(block.text for block in blocks if block.type.lower() == "text")


@dataclass(frozen=True)
class Log:
    """The file of one conversation that a person had."""

    path: Path
    conversation: Conversation


@dataclass(frozen=True)
class LoggedTurn:
    turn: Turn
    is_own: bool = True  # False for a copy in a fork, and for a command
    saw_plugin: bool = False  # the log shows that this plugin was at work by then


@dataclass(frozen=True)
class Agent:
    """A program whose logs we can read."""

    key: str  # as `--from` takes it
    name: str
    default_folder: Callable[[Path], Path]  # from the DSH home
    find: Callable[[Path], Iterable[Path]]  # the files under a folder that may be logs
    # The log that a file holds. None for a sub-agent's, or for one that is added to the damage.
    identify: Callable[[Path, Damage], Log | None]
    read: Callable[[Log, Damage], Iterator[LoggedTurn]]


def folder_of(cwd: str | None) -> Path | None:
    """None for a folder of another kind of machine, which would be taken as relative to ours."""
    return Path(cwd) if cwd and "\0" not in cwd and Path(cwd).is_absolute() else None


@dataclass
class OpenTurn:
    """The turn whose lines are being read."""

    messages: list[Said] = field(default_factory=list)
    overheard: list[Said] = field(default_factory=list)  # may hold secrets, and is never stored
    mentions: list[Mention] = field(default_factory=list)
    files: dict[str, None] = field(default_factory=dict)
    commands: deque[CommandRun] = field(default_factory=lambda: deque(maxlen=_COMMANDS_KEPT))
    todo: list[str] | None = None
    is_own: bool = True
    was_answered: bool = False  # by a text, a tool call or an error

    def answer(self, text: str, at: float) -> None:
        self.was_answered = True
        if not text.strip() or not self.messages:
            return
        if self.messages[-1].role == "assistant":  # capture keeps only the last text of a run of them
            self.messages.pop()
        self.messages.append(Said("assistant", text, at))


class TurnReader(ABC):
    """Reads one log from its start. A subclass knows what each line of its agent means."""

    def __init__(self, log: Log, damage: Damage) -> None:
        self.log, self._damage = log, damage
        self.conversation = log.conversation
        self.turn = OpenTurn()
        self.title: str | None = None
        self.saw_plugin = False
        self._finished: list[LoggedTurn] = []

    @abstractmethod
    def take(self, line: dict[str, Any]) -> None:
        """Raises ValueError for a line of a form that it does not know."""

    def turns(self) -> Iterator[LoggedTurn]:
        for line in json_lines(self.log.path, self._damage):
            if line is None:
                self._skip()
            else:
                try:
                    self.take(line)
                except ValueError:
                    self._skip()
            yield from self._finished
            self._finished.clear()
        self.end_turn()
        yield from self._finished

    def end_turn(self) -> None:
        ended, self.turn = self.turn, OpenTurn()
        if not ended.messages:
            self.turn.overheard, self.turn.mentions = ended.overheard, ended.mentions
            return
        turn = Turn(
            self.conversation,
            ended.messages,
            earlier=ended.overheard,
            mentions=ended.mentions,
            work=Work(list(ended.files), list(ended.commands), ended.todo),
            title=self.title,
            was_cancelled=not ended.was_answered,
            is_past=True,
        )
        self._finished.append(LoggedTurn(turn, ended.is_own, self.saw_plugin))

    def _skip(self) -> None:
        self._damage.lines += 1
        # The lost line may have been a private message, so what answers it joins no earlier turn.
        if self.turn.was_answered:
            self.end_turn()
