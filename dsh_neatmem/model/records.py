"""The short record that a conversation leaves: what was asked, how it ended, and what remains."""

import uuid
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

from ..text.similar import words
from .scopes import project_name

_ID_NAMESPACE = uuid.UUID("6f1b0c1e-52a7-4c8e-9d3b-7a41e0c95d12")


@dataclass(frozen=True)
class Task:
    """The start of a prompt, and of its answer. Either is empty if there was none to keep."""

    asked: str
    outcome: str


@dataclass(frozen=True)
class Step:
    """Something still to do. `number` is its place in a numbered plan."""

    text: str
    number: int | None = None


@dataclass(frozen=True)
class FailedCommand:
    line: str
    task: str


@dataclass(frozen=True)
class Headway:
    """How far a conversation has come."""

    tasks: list[Task] = field(default_factory=list)  # the first, then the last few
    remains: list[Step] = field(default_factory=list)
    files: list[str] = field(default_factory=list)
    failed: list[FailedCommand] = field(default_factory=list)  # a later turn may find the one that works

    def without(self, is_unwanted: Callable[[str], bool]) -> "Headway":
        """An answer may restate its question in any words, so they go together."""
        return replace(
            self,
            tasks=[task for task in self.tasks if not is_unwanted(f"{task.asked}\n{task.outcome}")],
            remains=[step for step in self.remains if not is_unwanted(step.text)],
            files=[file for file in self.files if not is_unwanted(file)],
            failed=[each for each in self.failed if not is_unwanted(f"{each.task}\n{each.line}")],
        )


@dataclass(frozen=True)
class ConversationRecord:
    session: str
    owner: str
    started_at: float
    ended_at: float
    headway: Headway = field(default_factory=Headway)

    @property
    def id(self) -> str:
        """Of the same form as a memory's, so that the same tools and commands take it."""
        return str(uuid.uuid5(_ID_NAMESPACE, self.session))

    @property
    def text(self) -> str:
        return describe_headway(self.headway)

    def as_json(self) -> dict[str, Any]:
        return {
            "id": self.id,
            "session": self.session,
            "owner": self.owner,
            "project": project_name(self.owner) or None,
            "started_at": self.started_at,
            "ended_at": self.ended_at,
            "tasks": [vars(task) for task in self.headway.tasks],
            "remains": [step.text for step in self.headway.remains],
            "files": self.headway.files,
            "text": self.text,
        }


def describe_headway(headway: Headway) -> str:
    lines = []
    for task in headway.tasks:
        if task.asked:
            lines.append(f"Asked: {task.asked}")
        if task.outcome:
            lines.append(f"Answered: {task.outcome}")
    if headway.remains:
        lines.append(f"Not reported done: {'; '.join(step.text for step in headway.remains)}")
    if headway.files:
        lines.append(f"Files changed: {', '.join(headway.files)}")
    return "\n".join(lines)


def mentions_any(texts: list[str]) -> Callable[[str], bool]:
    """A test of whether a passage has half the words of one of `texts`, or is cut from one.

    It is generous, since a record loses little by a line too many, and must keep nothing that was deleted.
    """
    wanted = [found for text in texts if (found := words(text))]

    def mentions(passage: str) -> bool:
        present = words(passage)
        for each in wanted:
            shared = len(each & present)
            if shared and 2 * shared >= min(len(each), len(present)):
                return True
        return False

    return mentions
