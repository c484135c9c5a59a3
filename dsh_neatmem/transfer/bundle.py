"""What a file holds for `import`, and what `export` writes to one."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from ..model.memories import Project, Record, Tombstone


@dataclass(frozen=True, slots=True)
class Skipped:
    """A part of the input that is not imported. Neither field quotes its text."""

    place: str
    reason: str


@dataclass(slots=True)
class Bundle:
    kind: Literal["export", "nexus", "markdown"] = "export"
    records: list[Record] = field(default_factory=list)
    bans: list[Tombstone] = field(default_factory=list)
    projects: list[Project] = field(default_factory=list)
    skipped: list[Skipped] = field(default_factory=list)
    # The ids of the facts that the file calls rules. None if it does not tell rules from facts.
    called_rules: set[str] | None = None
    # For notes: a folder of the project that they belong to.
    folder: Path | None = None
    # For notes, by id: a list item without its headings, which is how release 0.1.0 imported it.
    bare_texts: dict[str, str] = field(default_factory=dict)
