"""What a system adds to a prompt, and what the measures need of a system."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import Protocol

from benchmarks.replay.histories import History
from dsh_neatmem.model.block import PART_LABELS


@dataclass(frozen=True)
class Added:
    """All the text, and its memories' lines: those of the briefing, and those found for the prompt."""

    text: str
    briefing: list[str]
    found: list[str]

    @classmethod
    def from_block(cls, text: str) -> "Added":
        briefing, _, found = text.partition(f"\n{PART_LABELS['search']}\n")
        return cls(text, _entries(briefing), _entries(found))

    @property
    def lines(self) -> list[str]:
        return self.briefing + self.found


def _entries(text: str) -> list[str]:
    return [line for line in text.split("\n") if line.startswith("- [")]


class Remembering(Protocol):
    """A system that has been through one history."""

    def added_to(self, prompt: str) -> Added:
        """What the first message of a new conversation gets. The prompt is not remembered."""

    def memories(self) -> list[str]:
        """A line for each thing that it keeps."""


System = Callable[[History], AbstractContextManager[Remembering]]
