"""What the store holds, and its form in dsh-instruction-memory's version 2 file."""

import hashlib
import json
import os
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any, ClassVar, NamedTuple

from . import values

VERSION = 2
DEFAULT_BUDGET, MIN_BUDGET, MAX_BUDGET = 4_000, 800, 40_000
MAX_MUTE_MS = 7 * 24 * 3600 * 1000
MAX_TAGS = 8
DEFAULT_SET_ID = "st-default"


def now_ms() -> int:
    return time.time_ns() // 1_000_000


def digest(value: Any) -> str:
    data = value if isinstance(value, bytes) else json.dumps(value).encode()
    return hashlib.sha256(data).hexdigest()[:12]


def new_id(prefix: str) -> str:
    return f"{prefix}-{os.urandom(5).hex()}"


class Field(NamedTuple):
    key: str
    read: Callable[[Any], Any]
    limit: int | None = None


@dataclass(kw_only=True)
class Record:
    FIELDS: ClassVar[dict[str, Field]]

    # Unknown fields, and values that we could not read. Both are written back as they came.
    kept: dict[str, Any] = field(default_factory=dict)

    def known(self) -> dict[str, Any]:
        pairs = ((spec.key, getattr(self, name)) for name, spec in self.FIELDS.items())
        return {key: list(value) if isinstance(value, tuple) else value for key, value in pairs}

    def to_json(self) -> dict[str, Any]:
        return self.known() | self.kept

    def assign(self, name: str, value: Any) -> None:
        setattr(self, name, value)
        self.kept.pop(self.FIELDS[name].key, None)

    def over_limits(self) -> Iterator[tuple[str, str]]:
        """Yield each field that is too long, with a phrase that says by how much."""
        for name, (key, _, limit) in self.FIELDS.items():
            value = getattr(self, name)
            if limit is None:
                continue
            if isinstance(value, tuple):
                if len(value) > MAX_TAGS:
                    yield name, f"there are {len(value)} tags, and the limit is {MAX_TAGS}"
                key, value = "a tag", max(value, key=values.length, default="")
            if (size := values.length(value)) > limit:
                yield name, f"{key} has {size:,} characters, and the limit is {limit:,}"


@dataclass(kw_only=True)
class Named(Record):
    NOUN: ClassVar[str]
    LIST: ClassVar[str]
    MAX: ClassVar[int]
    ID_PREFIX: ClassVar[str]

    id: str = ""
    title: str = ""

    def __str__(self) -> str:
        return f'"{values.shorten(self.title, 60)}"'


@dataclass(kw_only=True)
class InstructionSet(Named):
    NOUN, LIST, MAX, ID_PREFIX = "set", "sets", 20, "st"
    FIELDS: ClassVar = {"id": Field("id", values.line, 64), "title": Field("name", values.line, 30)}


@dataclass(kw_only=True)
class Item(Named):
    ID_PREFIX = "im"
    DERIVED_TITLE: ClassVar[int]

    content: str = ""
    enabled: bool = True
    set_id: str = ""
    updated_at: int | None = None
    untitled: bool = False

    def to_json(self) -> dict[str, Any]:
        # A made-up title is not saved: after a hand edit of the content it would still say the old thing.
        return self.known() | ({self.FIELDS["title"].key: ""} if self.untitled else {}) | self.kept

    @property
    def revision(self) -> str:
        return digest(self.known() | {"updatedAt": None})

    def derived_title(self) -> str:
        return values.shorten(values.line(self.content[: 4 * self.DERIVED_TITLE]), self.DERIVED_TITLE)


_ITEM_FIELDS = {
    "enabled": Field("enabled", values.switch),
    "set_id": Field("setId", values.line),
    "updated_at": Field("updatedAt", values.instant),
}


@dataclass(kw_only=True)
class Profile(Item):
    """A fact about the user, not a DSH profile."""

    NOUN, LIST, MAX, DERIVED_TITLE = "profile", "profiles", 50, 20
    FIELDS: ClassVar = {
        "id": Field("id", values.line, 64),
        "title": Field("name", values.line, 40),
        "content": Field("content", values.text, 4_000),
        **_ITEM_FIELDS,
    }


@dataclass(kw_only=True)
class Entry(Item):
    NOUN, LIST, MAX, DERIVED_TITLE = "instruction", "entries", 200, 40
    FIELDS: ClassVar = {
        "id": Field("id", values.line, 64),
        "title": Field("title", values.line, 120),
        "content": Field("content", values.text, 6_000),
        "mode": Field("mode", values.mode),
        "when": Field("when", values.line, 200),
        "priority": Field("priority", values.priority),
        "tags": Field("tags", values.tags, 24),
        **_ITEM_FIELDS,
    }

    mode: str = ""
    when: str = ""
    priority: int = 1
    tags: tuple[str, ...] = ()

    def rank(self) -> tuple[bool, int, float]:
        """Sort key: `always` before `auto`, then by priority, then newest first. No date means just typed."""
        age = -float("inf") if self.updated_at is None else -self.updated_at
        return self.mode != "always", -self.priority, age


@dataclass(kw_only=True)
class Store(Record):
    FIELDS: ClassVar = {
        "version": Field("version", values.number),
        "rev": Field("rev", values.number),
        "enabled": Field("enabled", values.switch),
        "muted_until": Field("disabledUntil", values.instant),
        "budget": Field("budgetChars", values.number),
        "active_set_id": Field("activeSetId", values.line),
    }

    version: int = VERSION
    rev: int = 0
    enabled: bool = True
    muted_until: int = 0
    budget: int = DEFAULT_BUDGET
    active_set_id: str = DEFAULT_SET_ID
    sets: list[InstructionSet] = field(
        default_factory=lambda: [InstructionSet(id=DEFAULT_SET_ID, title="Default")]
    )
    entries: list[Entry] = field(default_factory=list)
    profiles: list[Profile] = field(default_factory=list)
    # Members of those lists that we could make nothing of, by list. They too are written back.
    strays: dict[str, list[Any]] = field(default_factory=dict)

    @property
    def items(self) -> list[Item]:
        return [*self.entries, *self.profiles]

    def members(self, kind: type[Named]) -> list[Any]:
        members: list[Any] = getattr(self, kind.LIST)
        return members

    def to_json(self) -> dict[str, Any]:
        return super().to_json() | {
            kind.LIST: [member.to_json() for member in self.members(kind)] + self.strays.get(kind.LIST, [])
            for kind in KINDS
        }


KINDS: tuple[type[Named], ...] = (InstructionSet, Entry, Profile)
