"""The parts of a DSH session log that are read."""

from typing import Any

from pydantic import Field

from .reading import ContentBlock, Folder, Identifier, Moment, Shape


class SessionHeader(Shape):
    version: int
    id: Identifier
    created_at: Moment = Field(alias="createdAt")
    cwd: Folder | None = None
    parent: Identifier | None = Field(None, alias="parentSession")
    origin: str | None = None


class SessionEvent(Shape):
    seq: int
    time: Moment
    data: dict[str, Any]
    surface_op: Any = Field(None, alias="surfaceOp")


class ResultBlock(ContentBlock):
    """In format 3 a tool's result is a block of its message. In format 4 it is the message itself."""

    type: str = ""
    call_id: str = Field("", alias="toolCallId")
    is_error: bool = Field(False, alias="isError")
    content: list["ResultBlock"] = Field(default_factory=list)


class SessionMessage(Shape):
    id: Identifier
    content: list[ContentBlock]
    source: dict[str, Any] = Field(default_factory=dict)


class LoggedCall(Shape):
    id: str = Field(alias="callId")
    name: str
    arguments: str


class TodoItem(Shape):
    content: str
    status: str


class TodoList(Shape):
    todos: list[TodoItem]


class QuotedMessage(Shape):
    role: str
    text: str


class QuotedSession(Shape):
    """A conversation that the user showed to the model with @."""

    id: str = Field(alias="sessionId")
    label: str = ""
    conversation: list[QuotedMessage]
