"""Readers for the conversation logs that DSH, Claude Code and Codex write."""

from pathlib import Path

from ...errors import InputError
from .claude_code import CLAUDE_CODE
from .codex import CODEX
from .dsh import DSH
from .lines import Damage
from .reading import Agent, Log, LoggedTurn

__all__ = [
    "AGENTS",
    "CLAUDE_CODE",
    "DSH",
    "Agent",
    "Damage",
    "Log",
    "LoggedTurn",
    "agent_named",
    "count_dsh_logs",
]

AGENTS = {agent.key: agent for agent in (DSH, CLAUDE_CODE, CODEX)}


def agent_named(key: str) -> Agent:
    if key not in AGENTS:
        raise InputError(f"There is no reader for {key[:40]!r}. The readers are {', '.join(AGENTS)}.")
    return AGENTS[key]


def count_dsh_logs(home: Path) -> int:
    """How many conversations this DSH home has logs of. It opens each file for one line."""
    paths = DSH.find(DSH.default_folder(home))
    return len([path for path in paths if DSH.identify(path, Damage())])
