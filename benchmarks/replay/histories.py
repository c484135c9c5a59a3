"""Histories of a user and an assistant, read from the data folder that docs/quality.md describes."""

import json
from dataclasses import dataclass, field, replace
from pathlib import Path

from dsh_neatmem.text.characters import count_han

# Chosen before anyone read the data. All other files are for tuning.
HELD_OUT = {
    "conversations": {"evalio", "smart-tourism", "best-shot"},
    "beam": {"100K-6", "500K-2"},
    "memorycode": {"122", "134", "146", "158", "170", "194", "206", "218", "236", "244", "248"},
}
_EXCHANGES_PER_CONVERSATION = 15


@dataclass(frozen=True)
class PastExchange:
    """A message of the user's, and the assistant's texts between its tool calls."""

    user: str
    assistant: tuple[str, ...]


Conversation = list[PastExchange]


@dataclass(frozen=True)
class History:
    """`tasks` are what the set asks afterwards, as it writes them."""

    name: str
    conversations: list[Conversation]
    is_held_out: bool = False
    tasks: list[dict] = field(default_factory=list)

    @property
    def exchanges(self) -> list[PastExchange]:
        return [exchange for conversation in self.conversations for exchange in conversation]

    @property
    def language(self) -> str:
        chinese = sum(count_han(exchange.user) > 0 for exchange in self.exchanges)
        return "zh" if chinese > len(self.exchanges) / 2 else "en"

    def conversation_id(self, number: int) -> str:
        return f"{self.name}-{number}"

    def first(self, count: int) -> "History":
        """The history as it stood after `count` exchanges."""
        kept = []
        for conversation in self.conversations:
            kept.append(conversation[: max(count, 0)])
            count -= len(conversation)
        return replace(self, name=f"{self.name}-start", conversations=[each for each in kept if each])


def _real_conversations(content: dict) -> list[Conversation]:
    cut = []
    for conversation in content["conversations"]:
        exchanges = [
            PastExchange(each["user"], tuple(each["assistant"])) for each in conversation["exchanges"]
        ]
        for start in range(0, len(exchanges), _EXCHANGES_PER_CONVERSATION):
            cut.append(exchanges[start : start + _EXCHANGES_PER_CONVERSATION])
    return cut


def _written_conversations(content: dict) -> list[Conversation]:
    return [
        [PastExchange(user, (assistant,)) for user, assistant in conversation]
        for conversation in content["conversations"]
        if conversation
    ]


def load(data: Path, collection: str) -> list[History]:
    """Both splits of `conversations`, `beam` or `memorycode`. A file with no exchange is left out."""
    read = _real_conversations if collection == "conversations" else _written_conversations
    histories = []
    for path in sorted((data / collection).glob("*.json")):
        content = json.loads(path.read_text("utf-8"))
        tasks = content.get("tasks") or content.get("questions") or []
        if conversations := read(content):
            histories.append(History(path.stem, conversations, path.stem in HELD_OUT[collection], tasks))
    return histories
