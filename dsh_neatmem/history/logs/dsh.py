"""DSH's session logs, in formats 3 and 4."""

import json
import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter

from ...capture.turns import CommandRun, Mention, Said, answers_as_messages
from ...ledger.conversations import Conversation
from .dsh_format import (
    LoggedCall,
    QuotedSession,
    ResultBlock,
    SessionEvent,
    SessionHeader,
    SessionMessage,
    TodoList,
)
from .lines import Damage, json_lines
from .reading import (
    Agent,
    Log,
    LoggedTurn,
    TurnReader,
    folder_of,
    text_of,
)

_FORMATS = (3, 4)
_FILE_NAME = re.compile(r"session(?:\.v(?P<format>\d+))?\.jsonl(?:\.zstd)?")
_EXIT_CODE = re.compile(r"\[exit code: (-?\d{1,10})\]\s*$")
_QUOTED_SESSIONS = re.compile(r"<referenced-sessions>(.*)</referenced-sessions>", re.DOTALL)


def _find(folder: Path) -> Iterator[Path]:
    """A conversation that was upgraded has a file for each format, and the newest has all of it."""
    newest: dict[Path, tuple[int, Path]] = {}
    for path in folder.rglob("session*.jsonl*"):
        if name := _FILE_NAME.fullmatch(path.name):
            found = (int(name["format"] or 0), path)
            newest[path.parent] = max(found, newest.get(path.parent, found))
    return (path for _, path in newest.values())


def _identify(path: Path, damage: Damage) -> Log | None:
    try:
        header = SessionHeader.model_validate(next(json_lines(path, damage), None))
    except ValueError:
        damage.files.setdefault(path, "it does not start as a DSH log does")
        return None
    if header.version not in _FORMATS:
        damage.files[path] = f"it is in format {header.version}, and only formats 3 and 4 are read"
        return None
    if header.origin == "subagent":
        return None
    created_at = header.created_at.timestamp()
    return Log(path, Conversation(header.id, folder_of(header.cwd), header.parent, created_at))


def _last_inherited(log: Log) -> int:
    """The number of the last event that a fork copied from its parent."""
    last = -1
    if log.conversation.parent:
        for line in json_lines(log.path, Damage()):
            match line:
                case {"type": "session/end-seed", "seq": int(seq), "data": {"inherited": True}}:
                    last = seq
    return last


class _DshReader(TurnReader):
    """It reads the events as bridge/transcript.js reads live ones."""

    def __init__(self, log: Log, damage: Damage) -> None:
        super().__init__(log, damage)
        self._last_inherited = _last_inherited(log)
        self._calls: dict[str, LoggedCall] = {}  # those that the model is waiting for
        self._objective: str | None = None  # from /goal, until its first round starts

    def take(self, line: dict[str, Any]) -> None:
        if line["type"] == "session":
            return
        event = SessionEvent.model_validate(line)
        if isinstance(event.surface_op, dict):  # a compaction's summary, or a shortened copy
            return
        match line["type"], event.data:
            case "turn/start", _:  # on DSH 0.1 a cancelled turn has no end
                self._calls.clear()
                self.end_turn()
            case "turn/end", {"reason": {"kind": reason}}:
                self._calls.clear()
                self.turn.was_answered = self.turn.was_answered or reason in ("completed", "error")
                self.end_turn()
            case "user/message", _:
                self._take_message(event)
            case "assistant/message", {"interrupted": True}:
                pass  # a text that was cut off is no outcome
            case "assistant/message", _:
                message = SessionMessage.model_validate(event.data.get("message"))
                self.turn.answer(text_of(message.content), event.time.timestamp())
            case "tool/call", _:
                call = LoggedCall.model_validate(event.data)
                self._calls[call.id] = call
            case "tool/result", _:
                self._take_result(event)
            case "todo/write", _:
                items = TodoList.model_validate(event.data).todos
                self.turn.todo = [item.content for item in items if item.status != "completed"]
            case "session/title", {"title": str(title)}:
                self.title = title
            case "command/run", {"name": "memory"}:  # its arguments are not logged, and may have paused
                self.saw_plugin = True
            # These two count only when the user did them, and not a tool call of the model's.
            case "goal/change", {"operation": "create" | "edit", "goal": {"objective": str(objective)}}:
                self._objective = None if self._calls else objective
            case "working-directory/change", {"cwd": str(cwd)} if not self._calls:
                self.conversation = replace(self.conversation, folder=folder_of(cwd))

    def _take_message(self, event: SessionEvent) -> None:
        message = SessionMessage.model_validate(event.data)
        said = Said("user", text_of(message.content), event.time.timestamp(), message.id)
        match message.source:
            case {"kind": "plugin:neatmem-dsh", "marks": _}:
                self.saw_plugin = True
            case {"kind": "user", "principal": {"kind": sender}} if sender != "owner":
                self.turn.overheard.append(replace(said, is_guests=True))
            case {"kind": "user"}:
                self._add(event, [said])
            case {"kind": "goal"} if self._objective:
                self._add(event, [replace(said, text=self._objective)])
                self._objective = None
            case {"kind": "user-question-reply"}:  # to questions that the model had stopped waiting for
                self._add_answers(event, json.loads(said.text), json.loads(said.text))
            case {"kind": "skill-invocation", "name": str(name)}:
                self.turn.messages = [
                    replace(each, skills=(*each.skills, name)) for each in self.turn.messages
                ]
            case {"kind": "session-reference"}:
                self.turn.mentions += _mentions(said)

    def _add(self, event: SessionEvent, messages: list[Said]) -> None:
        self.turn.messages += messages
        self.turn.is_own = event.seq > self._last_inherited

    def _add_answers(self, event: SessionEvent, asked: object, reply: object) -> None:
        if isinstance(asked, dict) and isinstance(reply, dict):
            call_id = f"{self.conversation.id}:{event.seq}"
            self._add(event, answers_as_messages(asked, reply, event.time.timestamp(), call_id))

    def _take_result(self, event: SessionEvent) -> None:
        result = ResultBlock.model_validate(event.data.get("message"))
        if not result.call_id and result.content:
            result = result.content[0]
        call = self._calls.pop(result.call_id, None)
        if call is None or result.is_error:
            return
        output = text_of(result.content)
        match call.name, json.loads(call.arguments or "{}"):
            case "bash" | "pwsh", {"run_in_background": True}:
                pass  # its result says only that it has started
            case "bash" | "pwsh", {"command": str(command)}:
                if status := _EXIT_CODE.search(output):
                    self.turn.commands.append(CommandRun(command, int(status[1])))
                elif not output.rstrip().endswith("]"):  # a timeout or a signal is told in brackets too
                    self.turn.commands.append(CommandRun(command, 0))
            case "edit" | "write", {"file_path": str(file)}:
                self.turn.files[file] = None
            case "ask_user_question", arguments:
                self._add_answers(event, arguments, json.loads(output))


def _mentions(reference: Said) -> Iterator[Mention]:
    quoted = _QUOTED_SESSIONS.search(reference.text)
    for session in TypeAdapter(list[QuotedSession]).validate_json(quoted[1] if quoted else ""):
        messages = [
            Said(each.role, each.text, reference.at, f"{reference.id}:{session.id}:{number}")
            for number, each in enumerate(session.conversation)
        ]
        yield Mention(session.id, session.label, messages)


def _read(log: Log, damage: Damage) -> Iterator[LoggedTurn]:
    return _DshReader(log, damage).turns()


DSH = Agent("dsh", "DSH", lambda home: home / "sessions", _find, _identify, _read)
