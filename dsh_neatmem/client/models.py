"""What goes to the server and what comes back."""

import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Annotated, Any

from pydantic import AliasPath, BaseModel, ConfigDict, Field, WrapValidator, field_validator

Filters = Mapping[str, Any]
_UUID = re.compile(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}")
_EPOCH = datetime.fromtimestamp(0, UTC)


def is_memory_id(value: object) -> bool:
    return isinstance(value, str) and _UUID.fullmatch(value) is not None


def iso(seconds: float) -> str:
    return datetime.fromtimestamp(seconds, UTC).isoformat()


def _moment(value: object, parse: Callable[[object], datetime | None]) -> datetime | None:
    """Any client can store junk in these fields, and one such memory must not fail a whole search."""
    with suppress(ValueError):
        if (moment := parse(value)) and _EPOCH.year <= moment.year < 3000:
            return moment if moment.tzinfo else moment.replace(tzinfo=UTC)
    return None


Moment = Annotated[datetime | None, WrapValidator(_moment)]


class Reply(BaseModel):
    model_config = ConfigDict(frozen=True, defer_build=True)


class Memory(Reply):
    id: str
    text: str = Field(validation_alias="memory")
    score: float | None = None
    metadata: dict[str, Any] = {}
    created_at: Moment = None
    updated_at: Moment = None
    user_id: str | None = None
    agent_id: str | None = None
    run_id: str | None = None

    @field_validator("metadata", mode="before")
    @classmethod
    def _flatten(cls, value: object) -> object:
        """NeatMem's search hits carry only the metadata that was stored nested."""
        if isinstance(value, dict) and isinstance(value.get("metadata"), dict):
            return value["metadata"] | {key: item for key, item in value.items() if key != "metadata"}
        return value if isinstance(value, dict) else {}

    @property
    def changed_at(self) -> datetime:
        """When the server last wrote it."""
        return self.updated_at or self.created_at or _EPOCH

    @property
    def said_at(self) -> datetime:
        """When the present text was said, as far as the server knows."""
        return (
            _moment(self.metadata.get("timestamp"), lambda text: datetime.fromisoformat(str(text)))
            or self.changed_at
        )

    @property
    def was_replaced(self) -> bool:
        return self.created_at is not None and self.changed_at > self.created_at


class Change(Reply):
    """One step of a memory's history; `event` is ADD, UPDATE or DELETE."""

    event: str
    old: str | None = Field(None, validation_alias="old_memory")
    new: str | None = Field(None, validation_alias="new_memory")
    created_at: Moment = None
    updated_at: Moment = None


class Page(Reply):
    """Memories, newest first. Pass `next` as the cursor for more."""

    results: list[Memory]
    next: str | None = None


class Policy(Reply):
    """What the server asks of its clients."""

    inject_timing: str = "every"
    min_query_chars: int = 0
    recent_memory_delay_seconds: float = 0
    per_turn_forward: bool = True


class ServerInfo(Reply):
    policy: Policy = Field(default_factory=Policy, validation_alias="client_policy")
    extensions: list[str] = Field([], validation_alias=AliasPath("server_info", "extensions"))


@dataclass(frozen=True)
class Message:
    """Something said, from which the server extracts memories in its own time."""

    role: str
    content: str
    said_at: datetime | None = None


@dataclass(frozen=True)
class Note:
    """A text to store as it is."""

    text: str
    agent_id: str | None = None
    run_id: str | None = None
    created_at: datetime | None = None
    metadata: Mapping[str, Any] = field(default_factory=dict)
