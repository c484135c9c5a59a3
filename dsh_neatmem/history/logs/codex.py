"""Codex's logs, which it calls rollouts."""

import glob
import os
import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from pydantic import Field

from ...capture.turns import CommandRun, Said
from ...ledger.conversations import Conversation
from .lines import Damage, json_lines
from .reading import (
    Agent,
    ContentBlock,
    Folder,
    Identifier,
    Log,
    LoggedTurn,
    Moment,
    Shape,
    TurnReader,
    folder_of,
    text_of,
)

_LOG_FOLDERS = ("sessions", "archived_sessions")
# Editors put the open files before this heading, and what the user typed after it.
_EDITOR_CONTEXT = re.compile(
    r"\A\s*+# (?:Context from my IDE|Files mentioned).*?^## My request.*?$", re.S | re.M
)
_NOT_TYPED = re.compile(r"\s*+(?:<(?:environment_context|user_instructions|\w+_notification)>|# AGENTS\.md)")


class _RolloutMeta(Shape):
    id: Identifier
    timestamp: Moment
    cwd: Folder | None = None
    source: Any = None
    thread_source: str | None = None
    forked_from_id: Identifier | None = None


class _RolloutEvent(Shape):
    timestamp: Moment
    payload: dict[str, Any]


class _RolloutMessage(Shape):
    content: list[ContentBlock] = Field(default_factory=list)


def _default_folder(_dsh_home: Path) -> Path:
    return Path(os.environ.get("CODEX_HOME") or "~/.codex").expanduser()


def _find(folder: Path, conversation_id: str = "") -> Iterator[Path]:
    roots = [folder / name for name in _LOG_FOLDERS if (folder / name).is_dir()] or [folder]
    for root in roots:
        for suffix in ".jsonl", ".jsonl.zst":
            yield from root.rglob(f"rollout-*{glob.escape(conversation_id)}{suffix}")


def _identify(path: Path, damage: Damage) -> Log | None:
    first = next(json_lines(path, damage), None) or {}
    try:
        meta = _RolloutMeta.model_validate(first.get("payload"))
    except ValueError:
        damage.files.setdefault(path, "it does not start as a log of Codex does")
        return None
    if meta.thread_source == "subagent" or (isinstance(meta.source, dict) and "subagent" in meta.source):
        return None
    created_at = meta.timestamp.timestamp()
    return Log(path, Conversation(meta.id, folder_of(meta.cwd), meta.forked_from_id, created_at))


class _CodexReader(TurnReader):
    """It reads the events alone. Each message is also a `response_item`, among text that Codex added."""

    def take(self, line: dict[str, Any]) -> None:
        if line["type"] != "event_msg":
            return
        event = _RolloutEvent.model_validate(line)
        at = event.timestamp.timestamp()
        match event.payload:
            case {"type": "task_started" | "turn_aborted"}:
                self.end_turn()
            case {"type": "task_complete"}:
                self.turn.was_answered = True
                self.end_turn()
            case {"type": "item_completed", "item": dict(item)}:
                self._take_item(item, at)
            case {"type": "user_message", "message": str(text)}:
                if self.turn.was_answered:  # the versions that write these may not mark a turn's end
                    self.end_turn()
                self._take_prompt(text, at)
            case {"type": "agent_message", "message": str(text)}:
                self.turn.answer(text, at)

    def _take_item(self, item: dict[str, Any], at: float) -> None:
        match item:
            case {"type": "UserMessage"}:
                self._take_prompt(text_of(_RolloutMessage.model_validate(item).content), at)
            case {"type": "AgentMessage"}:
                self.turn.answer(text_of(_RolloutMessage.model_validate(item).content), at)
            case {
                "type": "CommandExecution",
                "command": [_, "-lc" | "-c", str(line)],
                "exit_code": int(code),
            }:
                self.turn.was_answered = True
                self.turn.commands.append(CommandRun(line, code))
            case {"type": "FileChange", "status": "completed", "changes": dict(changes)}:
                self.turn.was_answered = True
                self.turn.files |= dict.fromkeys(changes)

    def _take_prompt(self, text: str, at: float) -> None:
        typed = _EDITOR_CONTEXT.sub("", text).strip()
        is_logged_twice = bool(self.turn.messages) and self.turn.messages[-1].text == typed
        if not is_logged_twice and not _NOT_TYPED.match(typed):
            self.turn.messages.append(Said("user", typed, at, f"{self.log.conversation.id}:{at}"))


def _parent_of(log: Log) -> Log | None:
    parent_id = log.conversation.parent
    if parent_id is None or not re.fullmatch(r"[\w-]+", parent_id):
        return None
    roots = (folder.parent for folder in log.path.parents if folder.name in _LOG_FOLDERS)
    for path in _find(next(roots, log.path.parent), parent_id):
        parent = _identify(path, Damage())
        if parent and parent.conversation.created_at < log.conversation.created_at:
            return parent
    return None


def _read(log: Log, damage: Damage) -> Iterator[LoggedTurn]:
    """A fork begins with its parent's turns, whose secrets the assistant still knows."""
    prompts_of_parent: set[str] = set()
    if parent := _parent_of(log):
        for inherited in _read(parent, Damage()):
            prompts_of_parent.add(inherited.turn.messages[0].text)
            yield replace(inherited, is_own=False)
    for logged in _CodexReader(log, damage).turns():
        # Older versions begin a fork by writing its parent's turns again, with new times.
        is_copy = logged.turn.messages[0].text in prompts_of_parent
        if not is_copy:
            prompts_of_parent.clear()
        yield replace(logged, is_own=not is_copy)


CODEX = Agent("codex", "Codex", _default_folder, _find, _identify, _read)
