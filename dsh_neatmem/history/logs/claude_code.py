"""Claude Code's transcripts."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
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

# The program writes these in the user's name, with no flag: commands, their output and notifications.
_NOT_TYPED = re.compile(r"\s*+(?:<(?:command|local-command|bash|task|teammate)-|\[Request interrupted)")
# It adds these to what the user typed.
_ADDED = re.compile(r"<(system-reminder|ide_\w+|[\w-]+-hook)>.*?(?:</\1>|\Z)", re.DOTALL)
_EXIT_CODE = re.compile(r"Exit code (\d{1,10})")


class _TranscriptBlock(ContentBlock):
    # Of a tool call:
    id: str = ""
    name: str = ""
    input: Any = None
    # Of its result:
    tool_use_id: str = ""
    is_error: bool | None = None
    content: Any = None


class _TranscriptMessage(Shape):
    content: str | list[_TranscriptBlock]
    model: str | None = None

    @property
    def blocks(self) -> list[_TranscriptBlock]:
        if isinstance(self.content, str):
            return [_TranscriptBlock(type="text", text=self.content)]
        return self.content


class _Stamped(Shape):
    timestamp: Moment


class _TranscriptLine(_Stamped):
    uuid: Identifier
    session: Identifier = Field(alias="sessionId")
    cwd: Folder | None = None
    is_sidechain: bool = Field(False, alias="isSidechain")


def _default_folder(_dsh_home: Path) -> Path:
    return Path(os.environ.get("CLAUDE_CONFIG_DIR") or "~/.claude").expanduser() / "projects"


def _find(folder: Path) -> Iterator[Path]:
    if (folder / "projects").is_dir():
        folder /= "projects"
    return (path for path in folder.rglob("*.jsonl") if "subagents" not in path.relative_to(folder).parts)


def _identify(path: Path, damage: Damage) -> Log | None:
    """The folder is the one that it began in: `cwd` follows each `cd` that the model runs."""
    began_at: float | None = None
    is_transcript = False
    for line in filter(None, json_lines(path, damage)):
        is_transcript = is_transcript or "sessionId" in line or "leafUuid" in line or "messageId" in line
        with suppress(ValueError):
            # A fork's first time is its own. The copied lines that follow keep their earlier times.
            began_at = began_at or _Stamped.model_validate(line).timestamp.timestamp()
            if line["type"] in ("user", "assistant"):
                first = _TranscriptLine.model_validate(line)
                if first.is_sidechain:
                    return None
                return Log(path, Conversation(first.session, folder_of(first.cwd), created_at=began_at))
    if not is_transcript:
        damage.files.setdefault(path, "it is not a transcript of Claude Code")
    return None


class _ClaudeCodeReader(TurnReader):
    def __init__(self, log: Log, damage: Damage) -> None:
        super().__init__(log, damage)
        self._calls: dict[str, _TranscriptBlock] = {}

    def take(self, line: dict[str, Any]) -> None:
        match line:
            case {"isSidechain": True} | {"isMeta": True} | {"isCompactSummary": True}:
                pass
            case {"type": "user"}:
                self._take_user_line(line)
            case {"type": "assistant"}:
                self._take_answer(line)
            case {"type": "attachment", "attachment": {"type": "queued_command"} as queued}:
                self._take_steering(line, queued)
            case {"type": "custom-title", "customTitle": str(title)}:
                self.title = title
            case {"type": "ai-title", "aiTitle": str(title)}:
                self.title = self.title or title

    def _take_user_line(self, line: dict[str, Any]) -> None:
        message = _TranscriptMessage.model_validate(line.get("message"))
        results = [block for block in message.blocks if block.type == "tool_result"]
        for result in results:
            self._take_result(line, result)
        if not results:
            said = _said(line, message)
            self.end_turn()
            self.turn.messages.append(said)
            self.turn.is_own = _was_typed(line, said)

    def _take_steering(self, line: dict[str, Any], queued: dict[str, Any]) -> None:
        said = _said(line, _TranscriptMessage.model_validate({"content": queued.get("prompt")}))
        if queued.get("commandMode") in (None, "prompt") and _was_typed(queued, said):
            if not self.turn.is_own:
                self.end_turn()
            self.turn.messages.append(said)

    def _take_answer(self, line: dict[str, Any]) -> None:
        at = _Stamped.model_validate(line).timestamp.timestamp()
        message = _TranscriptMessage.model_validate(line.get("message"))
        if line.get("isApiErrorMessage"):
            self.turn.was_answered = True
        elif message.model != "<synthetic>":  # else the program wrote it, as after an interruption
            self.turn.answer(text_of(message.blocks), at)
            self._calls |= {block.id: block for block in message.blocks if block.type == "tool_use"}

    def _take_result(self, line: dict[str, Any], result: _TranscriptBlock) -> None:
        call = self._calls.pop(result.tool_use_id, None)
        if call is None:
            return
        match call.name, call.input, line.get("toolUseResult"):
            case "Bash", _, {"backgroundTaskId": _} | {"interrupted": True}:
                pass  # it has not ended by itself
            case "Bash", {"command": str(command)}, _:
                if not result.is_error:
                    self.turn.commands.append(CommandRun(command, 0))
                elif status := _EXIT_CODE.match(str(result.content)):
                    self.turn.commands.append(CommandRun(command, int(status[1])))
            case "Edit" | "MultiEdit" | "Write", {"file_path": str(file)}, _ if not result.is_error:
                self.turn.files[file] = None
            case "TodoWrite", {"todos": list(items)}, _:
                self.turn.todo = list(_open_items(items))
            case "AskUserQuestion", _, {"answers": dict(answers)}:
                asked = _TranscriptLine.model_validate(line)
                at = asked.timestamp.timestamp()
                for number, (question, answer) in enumerate(answers.items()):
                    self.turn.answer(question, at)
                    self.turn.messages.append(Said("user", str(answer), at, f"{asked.uuid}:{number}"))


def _said(line: dict[str, Any], message: _TranscriptMessage) -> Said:
    found = _TranscriptLine.model_validate(line)
    typed = _ADDED.sub("", text_of(message.blocks)).strip()
    return Said("user", typed, found.timestamp.timestamp(), found.uuid)


def _was_typed(marks: dict[str, Any], said: Said) -> bool:
    match marks:
        case {"origin": {"kind": kind}} if kind != "human":
            return False
        case {"promptSource": "system"} | {"isMeta": True}:
            return False
    return not _NOT_TYPED.match(said.text)


def _open_items(items: list[Any]) -> Iterator[str]:
    for item in items:
        match item:
            case {"content": str(content), "status": "pending" | "in_progress"}:
                yield content


def _read(log: Log, damage: Damage) -> Iterator[LoggedTurn]:
    return _ClaudeCodeReader(log, damage).turns()


CLAUDE_CODE = Agent("claude-code", "Claude Code", _default_folder, _find, _identify, _read)
