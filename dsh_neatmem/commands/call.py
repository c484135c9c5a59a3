"""Who runs a command, and from where."""

from __future__ import annotations

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ..config import Settings
    from ..context import Context


@dataclass(frozen=True)
class Call:
    home: Path
    cwd: Path
    settings: Callable[[], Settings]
    context: Callable[[], Awaitable[Context]]
    profile: str | None = None  # as the user gave it, or the host's own
    session: str | None = None  # the conversation; None in a shell
    host_version: str | None = None
    confirm: Callable[[str], bool] = lambda question: False
    progress: Callable[[str, int, int | None], None] = lambda label, done, total: None

    def path(self, typed: str) -> Path:
        """A path as the user typed it, from the shell's or the conversation's folder."""
        return self.cwd / Path(typed).expanduser()

    @property
    def program(self) -> str:
        """How this user starts a command, for hints."""
        return "/memory" if self.session else "dsh-neatmem"
