"""A turn, as the host or a log gives it: unmasked, and with all that the assistant said."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from ..ledger.conversations import Conversation

_RECOMMENDED = " (Recommended)"  # the host has the model add this to an option's label


@dataclass(frozen=True)
class Said:
    """One message. The id of a user's message is what makes a second copy of its turn harmless."""

    role: str
    text: str
    at: float
    id: str = ""
    skills: tuple[str, ...] = ()  # those that it invoked as /name
    sent_at: float | None = None  # when it was sent, if it then waited for its turn
    is_guests: bool = False  # someone else's, in a conversation that the user has shared

    @property
    def first_at(self) -> float:
        return min(self.at, self.sent_at or self.at)


@dataclass(frozen=True)
class Mention:
    """Another conversation that the user showed to the model with @."""

    session: str
    label: str  # its title, which stands in the user's message
    messages: list[Said]


@dataclass(frozen=True)
class CommandRun:
    line: str
    exit_code: int | None  # None if it was killed, or is still running


@dataclass(frozen=True)
class Work:
    """What the assistant did in a turn. No tool's output is in it."""

    files: list[str] = field(default_factory=list)  # those that it changed
    commands: list[CommandRun] = field(default_factory=list)
    todo: list[str] | None = None  # the open items of its to-do list, if it wrote one


@dataclass(frozen=True)
class Turn:
    """One with no messages only reports a fork or a title."""

    conversation: Conversation
    messages: list[Said]
    recalled: list[str] = field(default_factory=list)  # our blocks that the model could see
    # These two are never stored. They tell which secrets and private text the model has seen.
    earlier: list[Said] = field(default_factory=list)  # the user's earlier messages
    mentions: list[Mention] = field(default_factory=list)
    work: Work = field(default_factory=Work)
    title: str | None = None
    utc_offset: int | None = None  # the user's, in seconds; None for this machine's zone
    ended_at: float | None = None  # None for the time of its last message
    was_cancelled: bool = False
    is_past: bool = False  # read from a log, and said before the plugin followed this conversation

    @property
    def end(self) -> float:
        return max([self.ended_at or 0, *(message.at for message in self.messages)])


def answers_as_messages(
    arguments: Mapping[str, Any], result: Mapping[str, Any], at: float, call_id: str
) -> list[Said]:
    """A call of the host's `ask_user_question` as talk: each question, then the user's answer to it."""
    questions = {str(question.get("id")): question for question in _objects(arguments.get("questions"))}
    messages = []
    for number, answer in enumerate(_objects(result.get("answers"))):
        chosen = ", ".join(label.removesuffix(_RECOMMENDED) for label in _texts(answer.get("selected")))
        reply = "\n".join(_texts([chosen, answer.get("custom")]))
        if not reply:
            continue  # the user skipped it
        if question := questions.get(str(answer.get("id"))):
            messages.append(Said("assistant", _question_text(question), at))
        messages.append(Said("user", reply, at, f"{call_id}:{at:.3f}:{number}"))
    return messages


def _question_text(question: Mapping[str, Any]) -> str:
    lines = _texts([question.get("question")])
    for option in _objects(question.get("options")):
        label = str(option.get("label", "")).removesuffix(_RECOMMENDED)
        lines.append("- " + ": ".join(_texts([label, option.get("description")])))
    return "\n".join(lines)


def _objects(value: object) -> Iterator[Mapping[str, Any]]:
    """The model wrote the questions, so they may have any shape."""
    if isinstance(value, list):
        yield from (item for item in value if isinstance(item, dict))


def _texts(value: object) -> list[str]:
    items = value if isinstance(value, list) else []
    return [item.strip() for item in items if isinstance(item, str) and item.strip()]
