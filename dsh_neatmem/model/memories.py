"""A memory as the plugin knows it, on the server, in the ledger or in an export.

Times are seconds since the epoch.
"""

import time
from dataclasses import dataclass, field
from typing import Annotated, Any, Literal, get_args

from pydantic import Field

State = Literal["active", "pending", "archived", "trashed"]
# Chatter is what an earlier release stored and this one would not. It is never recalled unasked.
Kind = Literal["rule", "fact", "episode", "chatter"]
Scope = Literal["user", "project", "session", "unowned", "other"]
# The bound catches milliseconds, which no date function could show.
Time = Annotated[float, Field(ge=0, lt=1e11)]
KINDS: tuple[Kind, ...] = get_args(Kind)


@dataclass(slots=True)
class Revision:
    """One step in a memory's history."""

    at: Time | None = None
    event: str = ""
    old: str | None = None
    new: str | None = None


@dataclass(slots=True)
class Record:
    """One memory. Its `id` is the same each time the same file is read."""

    id: str
    text: str
    state: State = "active"
    scope: Scope = "unowned"
    owner: str | None = None  # the agent_id, which only our own export knows
    folder: str | None = None  # the working directory that nexus took for the project
    session: str | None = None
    kind: Kind = "fact"
    speaker: str | None = None
    pinned: bool = False
    created_at: Time | None = None
    updated_at: Time | None = None
    source: str | None = None
    note: str | None = None
    conflict_with: str | None = None  # the id of another record
    history: list[Revision] = field(default_factory=list)
    recalled: int = 0
    metadata: dict[str, Any] = field(default_factory=dict)
    outdated_by: str | None = None  # the id of the later statement that takes its place
    expires_at: Time | None = None  # when it said that it would end
    repeats: int = 0  # how often the user has said it again
    strength: float | None = None  # from 0 to 1: how plainly it was said as a rule; None if nobody judged it
    confirmed: bool = False  # the user wrote, edited or accepted just this text
    was_pending: bool = False  # it was pending when it was archived or trashed, and is restored as that

    @property
    def has_ended(self) -> bool:
        return self.expires_at is not None and self.expires_at <= time.time()


@dataclass(slots=True)
class Tombstone:
    """A blacklist entry. After true deletion it has digests and no text."""

    text: str | None = None
    digests: list[str] = field(default_factory=list)
    scope: Scope = "unowned"
    owner: str | None = None
    folder: str | None = None
    memory_id: str | None = None
    reason: str | None = None
    at: Time | None = None
    lasting: bool = True  # False: it keeps out only what was said before `at`


@dataclass(slots=True)
class Project:
    owner: str
    name: str = ""
    keys: list[str] = field(default_factory=list)
