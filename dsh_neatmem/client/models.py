"""What goes to the server and what comes back."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Annotated, Any, Literal

from pydantic import AliasPath, BaseModel, ConfigDict, Field, WrapValidator, field_validator

Filters = Mapping[str, Any]
# NeatMem files a text as the user's unless it is told otherwise, so we say when nobody is known.
NO_SPEAKER = ""
_EPOCH = datetime.fromtimestamp(0, UTC)


def iso(seconds: float) -> str:
    return datetime.fromtimestamp(seconds, UTC).isoformat()


def _moment(value: object, parse: Callable[[object], datetime | None]) -> datetime | None:
    """Any client can store junk in these fields, and one such memory must not fail a whole search."""
    with suppress(ValueError):
        moment = parse(value)
        if moment and _EPOCH.year <= moment.year < 3000:
            return moment if moment.tzinfo else moment.replace(tzinfo=UTC)
    return None


Moment = Annotated[datetime | None, WrapValidator(_moment)]


class Reply(BaseModel):
    model_config = ConfigDict(frozen=True, defer_build=True, populate_by_name=True)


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
        return self._metadata_moment("timestamp") or self.changed_at

    @property
    def expires_at(self) -> datetime | None:
        """When it stops being true, if it said so."""
        return self._metadata_moment("expires_at")

    @property
    def outdated_by(self) -> str | None:
        """The id of the later memory that outdates it. Only the bundled server makes such links."""
        successor = self.metadata.get("outdated_by")
        return successor if isinstance(successor, str) and successor else None

    @property
    def was_replaced(self) -> bool:
        """Whether it was written again after it was created. Its history tells whether the text changed."""
        return self.created_at is not None and self.changed_at > self.created_at

    @property
    def was_overwritten(self) -> bool:
        """Whether NeatMem has merged something into it, which drops its timestamp."""
        return self.was_replaced and "timestamp" not in self.metadata

    @property
    def speaker(self) -> str | None:
        """ "user", "assistant" or a name, if the server knows who said it."""
        speaker = self.metadata.get("speaker")
        if speaker == NO_SPEAKER:
            return None
        if isinstance(speaker, str):
            return speaker
        source = self.metadata.get("attr_source")  # NeatMem's word for it
        return source if source in ("user", "assistant") else None

    def _metadata_moment(self, key: str) -> datetime | None:
        return _moment(self.metadata.get(key), lambda text: datetime.fromisoformat(str(text)))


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


class Judgement(Reply):
    """How the bundled server would file a text. `strength`, from 0 to 1, is how plainly it is a rule."""

    kind: Literal["rule", "fact", "episode"]
    reach: Literal["user", "project", "session"]
    strength: float = 0
    expires_at: Moment = None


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
    """Something said, from which the server extracts memories in its own time.

    `repeat` is how often this run has said just this before. It tells a repetition from a resend.
    """

    role: str
    content: str
    said_at: datetime | None = None
    repeat: int = 0


@dataclass(frozen=True)
class Watermark:
    """How far a server's changes have been read, in seconds since 1970."""

    cursor: float
    moved: float  # when the cursor last moved; 0 once every slow write has had time to land


@dataclass(frozen=True)
class Note:
    """A text to store as it is."""

    text: str
    agent_id: str | None = None
    run_id: str | None = None
    created_at: datetime | None = None
    metadata: Mapping[str, Any] = field(default_factory=dict)
