"""Which of a turn's messages are talk, and which of their words a person typed."""

import re
from dataclasses import dataclass, replace

from .turns import Said, Turn

# How the host writes a file that an editor attached over ACP.
_RESOURCE_LINK = re.compile(r'\n?\[resource_link name="(?:[^"\\]|\\.)*+" uri="(?:[^"\\]|\\.)*+"\]\n?')
# How the page writes a mention of another conversation, before the host has resolved it.
_MENTION = re.compile(r"@\[(?:\\.|[^\\\]]){0,500}+\]\(dsh-session:[\w-]*\)")
_OUR_COMMAND = re.compile(r"\s*/memory(?:\s|$)")


@dataclass(frozen=True)
class Round:
    """A message of the user's with the assistant's last word on it. Either may be missing."""

    asked: Said | None
    answer: Said | None = None

    @property
    def opening(self) -> Said:
        opening = self.asked or self.answer
        assert opening is not None
        return opening


def rounds_of(turn: Turn) -> list[Round]:
    """All that the assistant says before its last text is narration between tool calls."""
    rounds: list[Round] = []
    for message in turn.messages:
        if message.role == "user":
            text = typed_text(message.text, message.skills)
            for mention in turn.mentions:
                if mention.label:  # it retells the other conversation, which may have been paused
                    text = text.replace(f"@{mention.label}", "@conversation")
            rounds.append(Round(replace(message, text=text)))
        elif message.text.strip():
            asked = rounds.pop().asked if rounds else None
            rounds.append(Round(asked, message))
    return rounds


def taken_back(turn: Turn) -> set[str]:
    """The ids of the messages that the user cancelled before the assistant had done anything about them."""
    ids: set[str] = set()
    if turn.was_cancelled:
        for message in reversed(turn.messages):
            if message.role != "user":
                break
            ids.add(message.id)
    return ids


def typed_text(text: str, skills: tuple[str, ...] = ()) -> str:
    """Without attachments, and without the names that invoked skills."""
    text = _MENTION.sub("@conversation", _RESOURCE_LINK.sub(" ", text))
    for name in skills:
        text = re.sub(rf"(?<!\S)/{re.escape(name)}(?!\S)[ \t]*", "", text)
    return text


def is_our_command(text: str) -> bool:
    """ACP and the SDK have no slash commands, and pass `/memory …` to the model as a prompt."""
    return _OUR_COMMAND.match(text) is not None
