"""From a finished turn to the messages worth sending. It touches no store, so it can run in a thread."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

from ..ledger.conversations import Conversation
from ..model.block import texts_in
from ..model.scopes import USER, View
from ..privacy.redaction import MESSAGE_MAX_CHARS, Redaction, without_secrets
from ..privacy.sanitize import masked, public_part
from ..text import sentences
from ..text.personal import partition
from ..text.similar import repeats, words

_COMPARED = 8  # known texts for each sentence, those that share most words with it


@dataclass(frozen=True)
class Said:
    role: str
    text: str
    at: float
    id: str = ""
    owner: str = ""


@dataclass(frozen=True)
class Turn:
    conversation: Conversation
    messages: list[Said]
    recalled: list[str] = field(default_factory=list)  # our blocks that the model could see
    secrets: set[str] = field(default_factory=set)  # told in this conversation; never stored


class _Known:
    """Texts that the assistant adds nothing by repeating."""

    def __init__(self) -> None:
        self._by_word: dict[str, list[str]] = defaultdict(list)

    def add(self, texts: Iterable[str]) -> None:
        for text in texts:
            for known in {text, *sentences.split(text)}:
                for word in words(known):
                    self._by_word[word].append(known)

    def has(self, sentence: str) -> bool:
        shared: dict[str, int] = defaultdict(int)
        for word in words(sentence):
            for known in self._by_word.get(word, [])[-50:]:
                shared[known] += 1
        nearest = sorted(shared, key=lambda known: (-shared[known], len(known)))[:_COMPARED]
        return any(repeats(sentence, known) for known in nearest)


def prepare(turn: Turn, view: View, redaction: Redaction) -> list[Said]:
    """The messages to send, with their owners. `confidences` learns from the turn."""
    project = view.fixed or (view.project[0] if view.project else USER)
    known = _Known()
    known.add(text for block in turn.recalled for text in texts_in(block))
    prepared: list[Said] = []
    for message in turn.messages:
        is_users = message.role == "user"
        text = (
            redaction.learn_from(message.text)
            if is_users
            else public_part(message.text, MESSAGE_MAX_CHARS)[0]
        )
        text = masked(without_secrets(text, redaction.secrets), MESSAGE_MAX_CHARS)
        if is_users:
            known.add([text])
            personal, rest = ("", text) if view.fixed else partition(text)
            parts = [(USER, personal), (project, rest)]
        else:
            said = sentences.split(redaction.without_quotes(text))
            parts = [(project, "".join(sentence for sentence in said if not known.has(sentence)))]
        prepared += [Said(message.role, part.strip(), message.at, owner=owner) for owner, part in parts]
    return [message for message in prepared if message.text]
