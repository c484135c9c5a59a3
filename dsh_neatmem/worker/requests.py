"""The bridge's calls, checked on arrival. A captured turn is in capture/wire.py, since the spool keeps it."""

from typing import Any

from ..capture.wire import FromBridge, InConversation, Milliseconds


class RecallRequest(InConversation):
    text: str  # empty in a turn that no person started
    skills: tuple[str, ...] = ()
    sent_at: Milliseconds | None = None
    deadline: float  # in milliseconds since the epoch
    is_first: bool  # the conversation's first prompt
    is_new: bool  # its first recall in this host
    wants_briefing: bool
    marks: frozenset[str]  # of the recalls that the model can still see
    oldest_message: str | None = None
    project_notes: str = ""


class ToolRequest(InConversation):
    name: str
    arguments: Any = None


class CommandRequest(InConversation):
    line: str


class RoutesRequest(FromBridge):
    routes: list[tuple[str, str]]


class TakeBackRequest(FromBridge):
    id: str
