"""What extraction reads, and what it gives back."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from fake_server.judge.labels import Role

Kind = Literal["rule", "fact", "episode", "chatter"]
Reach = Literal["user", "project", "session"]

USER = "user"
ASSISTANT = "assistant"
PASTED = "pasted"


@dataclass(frozen=True, kw_only=True)
class Exchange:
    """A message of the user's, with the messages around it. Any of the texts may be empty."""

    said: str
    said_at: datetime
    """When, with the user's UTC offset. Relative dates are read against it."""
    reply: str = ""
    """The assistant's last text before the user's next message."""
    previous_reply: str = ""
    """The assistant's last text before `said`, which `said` may answer or react to."""
    earlier: Sequence[str] = ()
    """The user's last few messages of this conversation, oldest first. They name the work in hand."""
    nearby: Sequence[str] = ()
    """The openings of the messages around `said`, its own included. They show a quoted conversation."""


@dataclass(frozen=True, kw_only=True)
class Statement:
    """Something worth remembering, in its speaker's own words."""

    text: str
    claim: str
    """The part of `text` that its speaker asserts, without the question or task that `text` quotes."""
    kind: Kind
    speaker: str
    """USER, ASSISTANT, PASTED, or a name from a quoted conversation."""
    source: Role
    """Which message it came from: `said` or `reply`."""
    reach: Reach = "project"
    strength: float = 0.0
    """From 0 to 1: how surely and plainly it was said as a rule."""
    expires_at: datetime | None = None
    context: str = ""
    """The question, task or error that it answers. It is searched, but not shown."""
    announces_change: bool = False
    """Whether it says that something is no longer as it was."""


@dataclass(frozen=True)
class Reading:
    statements: Sequence[Statement] = ()
    rejects_previous: bool = False
    """Whether `said` tells that the outcome in `previous_reply` was wrong."""


@dataclass(frozen=True)
class Verdict:
    """How a text that is already a memory should be filed."""

    kind: Kind
    speaker: str = USER
    reach: Reach = "project"
    strength: float = 0.0
    expires_at: datetime | None = None
