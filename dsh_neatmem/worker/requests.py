"""What the bridge sends, checked on arrival. Its times are in milliseconds."""

from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field
from pydantic.alias_generators import to_camel

from ..capture.turns import Said, Turn
from ..ledger.conversations import Conversation
from ..recall.gather import Prompt

_YEAR_3000_MS = 32_503_680_000_000


class Request(BaseModel):
    model_config = ConfigDict(alias_generator=to_camel, defer_build=True)


class Session(Request):
    id: str = Field(min_length=1, max_length=500)
    cwd: str | None = Field(None, pattern=r"^[^\x00]*$", max_length=32_767)
    parent: str | None = None
    created_at: float = 0

    @property
    def conversation(self) -> Conversation:
        return Conversation(
            self.id, Path(self.cwd) if self.cwd else None, self.parent, self.created_at / 1000
        )


class InSession(Request):
    session: Session


class RecallRequest(InSession):
    text: str
    deadline: float
    turn: int
    marks: frozenset[str]
    oldest_message: str | None = None
    view_start: str  # the id of the first message in view, which only a compaction changes
    briefed: bool

    def prompt(self, wants_briefing: bool) -> Prompt:
        conversation = self.session.conversation
        return Prompt(
            conversation, self.text, self.marks, self.oldest_message, self.turn == 1, wants_briefing
        )


class Message(Request):
    id: str
    role: Literal["user", "assistant"]
    text: str
    at: float = Field(ge=0, le=_YEAR_3000_MS)


class Origin(Request):
    """All that decides a host's settings."""

    config: Any = None
    record: dict[str, Any] = Field(default_factory=dict)
    env: dict[str, str] = Field(default_factory=dict)


class CaptureRequest(InSession):
    origin: Origin
    messages: list[Message]
    recalled: list[str]
    is_live: bool = False  # said in this host, and not left by an earlier one

    def turn(self) -> Turn:
        said = [Said(each.role, each.text, each.at / 1000, each.id) for each in self.messages]
        return Turn(self.session.conversation, said, self.recalled)


class ToolRequest(InSession):
    name: str
    arguments: Any = None
    asked: list[str] = Field(default_factory=list)  # the user's messages of the turn under way


class CommandRequest(InSession):
    line: str


class RoutesRequest(Request):
    routes: list[tuple[str, str]]
