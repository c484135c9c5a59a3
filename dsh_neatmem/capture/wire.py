"""Conversations and turns as the bridge writes them, checked on arrival. Its times are in milliseconds.

The spool keeps turns in this form. Format 2 only added fields that have defaults, so it reads format 1 too.
"""

import json
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field
from pydantic.alias_generators import to_camel

from ..config import Settings, load_settings
from ..ledger.conversations import Conversation
from .turns import CommandRun, Mention, Said, Turn, Work, answers_as_messages

_YEAR_3000_MS = 32_503_680_000_000
_DAY_S = 86_400
Milliseconds = Annotated[float, Field(ge=0, le=_YEAR_3000_MS)]


class FromBridge(BaseModel):
    model_config = ConfigDict(alias_generator=to_camel, defer_build=True)


class HostSession(FromBridge):
    id: str = Field(min_length=1, max_length=500)
    cwd: str | None = Field(None, pattern=r"^[^\x00]*$", max_length=32_767)
    parent: str | None = Field(None, min_length=1, max_length=500)
    created_at: Milliseconds = 0

    @property
    def conversation(self) -> Conversation:
        folder = Path(self.cwd) if self.cwd else None
        return Conversation(self.id, folder, self.parent, self.created_at / 1000)


class HostMessage(FromBridge):
    id: str = Field(max_length=500)
    # The text of "answers" is JSON: the `questions` of a call of ask_user_question, and their `answers`.
    role: Literal["user", "guest", "assistant", "answers"]
    text: str
    at: Milliseconds
    sent_at: Milliseconds | None = None
    skills: tuple[str, ...] = ()

    def as_said(self) -> list[Said]:
        at = self.at / 1000
        if self.role == "answers":
            with suppress(ValueError, RecursionError):
                if isinstance(call := json.loads(self.text), dict):
                    return answers_as_messages(call, call, at, self.id)
            return []
        sent_at = None if self.sent_at is None else self.sent_at / 1000
        role = "assistant" if self.role == "assistant" else "user"
        return [Said(role, self.text, at, self.id, self.skills, sent_at, is_guests=self.role == "guest")]


def all_said(messages: Iterable[HostMessage]) -> list[Said]:
    return [said for message in messages for said in message.as_said()]


class HostMention(FromBridge):
    session: str = Field(max_length=500)
    label: str = ""
    messages: list[HostMessage]


class InConversation(FromBridge):
    """Any call about a conversation. It may bring what the model was told there before."""

    session: HostSession
    earlier: list[HostMessage] = Field(default_factory=list)
    mentions: list[HostMention] = Field(default_factory=list)

    def so_far(self) -> Turn:
        """A turn with no messages of its own, from which a `Redaction` can learn."""
        earlier = [said for said in all_said(self.earlier) if said.role == "user"]
        mentions = [Mention(each.session, each.label, all_said(each.messages)) for each in self.mentions]
        return Turn(self.session.conversation, [], earlier=earlier, mentions=mentions)


class HostCommand(FromBridge):
    line: str
    exit_code: int | None = None


class HostOrigin(FromBridge):
    """All that decides a host's settings."""

    config: Any = None
    record: dict[str, Any] = Field(default_factory=dict)
    env: dict[str, str] = Field(default_factory=dict)

    def settings(self) -> Settings:
        return load_settings(self.config, self.record, self.env)


class SpooledTurn(InConversation):
    origin: HostOrigin
    messages: list[HostMessage]
    recalled: list[str]
    files: list[str] = Field(default_factory=list)
    commands: list[HostCommand] = Field(default_factory=list)
    todo: list[str] | None = None
    title: str | None = None
    utc_offset_s: int | None = Field(None, gt=-_DAY_S, lt=_DAY_S)
    ended_at: Milliseconds = 0
    was_cancelled: bool = False
    missed_recall: bool = False  # no worker was there to ask
    is_live: bool = False  # said in this host, and not left by an earlier one

    def turn(self) -> Turn:
        so_far = self.so_far()
        commands = [CommandRun(each.line, each.exit_code) for each in self.commands]
        return Turn(
            so_far.conversation,
            all_said(self.messages),
            recalled=self.recalled,
            earlier=so_far.earlier,
            mentions=so_far.mentions,
            work=Work(self.files, commands, self.todo),
            title=self.title,
            utc_offset=self.utc_offset_s,
            ended_at=self.ended_at / 1000,
            was_cancelled=self.was_cancelled,
        )
