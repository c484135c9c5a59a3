"""What the store holds, and its form in dsh-instruction-memory's version 2 file.

A field's alias is its key in the file, and its title is what the panel and the messages call it.
"""

import hashlib
import json
import os
import time
from collections.abc import Iterator
from functools import cache
from typing import Any, ClassVar

from pydantic import BaseModel, ConfigDict, Field, ValidationError
from pydantic.alias_generators import to_camel

from ..errors import InputError
from . import values
from .values import Applies, Instant, Number, OneLine, Priority, Switch, Tags, Text

# The limits in this file are dsh-instruction-memory's, which must be able to read what we write.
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


class FileObject(BaseModel):
    """One object of the file."""

    model_config = ConfigDict(alias_generator=to_camel, validate_assignment=True, defer_build=True)

    # The most characters that a field may be given. A longer value that is already in the file stays.
    LIMITS: ClassVar[dict[str, int]] = {}

    # Unknown keys, and values that we could not read. Both are written back as they came.
    kept: dict[str, Any] = Field(default_factory=dict, exclude=True)

    @classmethod
    @cache
    def file_keys(cls) -> dict[str, str]:
        """The key in the file of each field that is stored as a plain value."""
        return {name: field.alias or name for name, field in cls.model_fields.items() if not field.exclude}

    @classmethod
    def label(cls, name: str) -> str:
        return cls.model_fields[name].title or name

    def known(self) -> dict[str, Any]:
        return self.model_dump(by_alias=True)

    def to_json(self) -> dict[str, Any]:
        return self.known() | self.kept

    def assign(self, name: str, value: Any) -> None:
        """Set a field as the user typed it, in place of whatever the file had there."""
        try:
            setattr(self, name, value)
        except ValidationError as error:
            expected = error.errors()[0]["ctx"]["error"]
            raise InputError(f"The {self.label(name)} should be {expected}, not {value!r:.60}.") from None
        self.kept.pop(self.file_keys()[name], None)

    def over_limits(self, *, as_in_file: bool = False) -> Iterator[tuple[str, str]]:
        """Yield each field that is too long, with a phrase that says by how much."""
        for name, limit in self.LIMITS.items():
            value = getattr(self, name)
            called = self.file_keys()[name] if as_in_file else f"the {self.label(name)}"
            if isinstance(value, list):
                if len(value) > MAX_TAGS:
                    yield name, f"there are {len(value)} tags, and the limit is {MAX_TAGS}"
                called = "a tag"
                value = max(value, key=values.length, default="")
            size = values.length(value)
            if size > limit:
                yield name, f"{called} has {size:,} characters, and the limit is {limit:,}"


class Member(FileObject):
    """What the file's three lists hold: a set, an instruction or a profile."""

    NOUN: ClassVar[str]
    LIST: ClassVar[str]
    MAX: ClassVar[int]
    ID_PREFIX: ClassVar[str]

    id: OneLine = ""
    title: OneLine = ""
    has_made_up_id: bool = Field(default=False, exclude=True)

    def __str__(self) -> str:
        return f'"{values.shorten(self.title, 60)}"'


class InstructionSet(Member):
    NOUN = "set"
    LIST = "sets"
    MAX = 20
    ID_PREFIX = "st"
    LIMITS: ClassVar = {"id": 64, "title": 30}

    title: OneLine = Field(default="", alias="name", title="name")


class Item(Member):
    """What can be sent to the model: an instruction or a profile."""

    ID_PREFIX = "im"
    DERIVED_TITLE_CHARS: ClassVar[int]

    content: Text = Field(default="", title="text")
    enabled: Switch = True
    set_id: OneLine = Field(default="", title="set")
    updated_at: Instant | None = None
    untitled: bool = Field(default=False, exclude=True)

    def to_json(self) -> dict[str, Any]:
        known = self.known()
        if self.untitled:
            # A made-up title is not saved: after a hand edit of the text it would still say the old thing.
            known[self.file_keys()["title"]] = ""
        return known | self.kept

    @property
    def revision(self) -> str:
        return digest(self.known() | {"updatedAt": None})

    @property
    def own_title(self) -> str:
        """The title that the model gets, which is none if it was only made from the text."""
        return "" if self.title == self.derived_title() else self.title

    @property
    def scenario(self) -> str | None:
        """When it applies, or None for always."""
        return None

    def derived_title(self) -> str:
        start = values.line(self.content[: 4 * self.DERIVED_TITLE_CHARS])
        return values.shorten(start, self.DERIVED_TITLE_CHARS)


class UserProfile(Item):
    """A fact about the user."""

    NOUN = "profile"
    LIST = "profiles"
    MAX = 50
    DERIVED_TITLE_CHARS = 20
    LIMITS: ClassVar = {"id": 64, "title": 40, "content": 4_000}

    title: OneLine = Field(default="", alias="name")


class Instruction(Item):
    NOUN = "instruction"
    LIST = "entries"
    MAX = 200
    DERIVED_TITLE_CHARS = 40
    LIMITS: ClassVar = {"id": 64, "title": 120, "content": 6_000, "when": 200, "tags": 24}

    mode: Applies = ""  # until it is known whether there is a scenario
    when: OneLine = Field(default="", title="scenario")
    priority: Priority = 1
    tags: Tags = Field(default_factory=list)

    @property
    def scenario(self) -> str | None:
        return self.when if self.mode == "auto" else None

    def rank(self) -> tuple[bool, int, float]:
        """Sort key: `always` before `auto`, then by priority, then newest first. No date means just typed."""
        age = -float("inf") if self.updated_at is None else -self.updated_at
        return self.mode != "always", -self.priority, age


def _first_sets() -> list[InstructionSet]:
    return [InstructionSet(id=DEFAULT_SET_ID, name="Default")]


class InstructionStore(FileObject):
    version: Number = VERSION
    rev: Number = 0
    enabled: Switch = Field(default=True, title="switch")
    muted_until: Instant = Field(default=0, alias="disabledUntil")
    budget: Number = Field(default=DEFAULT_BUDGET, alias="budgetChars")
    active_set_id: OneLine = DEFAULT_SET_ID
    sets: list[InstructionSet] = Field(default_factory=_first_sets, exclude=True)
    entries: list[Instruction] = Field(default_factory=list, exclude=True)
    profiles: list[UserProfile] = Field(default_factory=list, exclude=True)
    # Members of those lists that we could make nothing of, by list. They too are written back.
    strays: dict[str, list[Any]] = Field(default_factory=dict, exclude=True)

    @property
    def items(self) -> list[Item]:
        return [*self.entries, *self.profiles]

    def items_in(self, home: InstructionSet) -> list[Item]:
        return [item for item in self.items if item.set_id == home.id]

    def members(self, kind: type[Member]) -> list[Any]:
        members: list[Any] = getattr(self, kind.LIST)
        return members

    def revision_of(self, member: Member) -> str:
        """Changes when the member does. A set changes with the wording of what it holds."""
        if isinstance(member, Item):
            return member.revision
        held = [[item.content, item.title] for item in self.items if item.set_id == member.id]
        return digest([member.id, held])

    def to_json(self) -> dict[str, Any]:
        document = super().to_json()
        for kind in KINDS:
            members = [member.to_json() for member in self.members(kind)]
            document[kind.LIST] = members + self.strays.get(kind.LIST, [])
        return document


KINDS: tuple[type[Member], ...] = (InstructionSet, Instruction, UserProfile)
