"""From a finished turn to the messages worth sending. Pure, so that it can run in a thread."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

from ..block import texts_in
from ..ledger.conversations import Conversation
from ..sanitize import masked, public_part
from ..scopes import USER, View
from ..text import secrets, sentences
from ..text.personal import partition
from ..text.private import drop_quotes, fingerprints
from ..text.similar import repeats, words

MESSAGE_MAX_CHARS = 32_000
_SECRETS_KEPT = 200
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


def prepare(turn: Turn, view: View, marks: set[int], key: bytes) -> tuple[list[Said], set[int]]:
    """The messages with their owners, and the marks of what the user newly kept private."""
    project = view.fixed or (view.project[0] if view.project else USER)
    known, told_secrets = _Known(), turn.secrets
    known.add(text for block in turn.recalled for text in texts_in(block))
    prepared: list[Said] = []
    new_marks: set[int] = set()
    for message in turn.messages:
        text, spans = public_part(message.text, MESSAGE_MAX_CHARS)
        if message.role == "user":
            told_secrets.update(text[each.start : each.end] for each in secrets.find(text)[:_SECRETS_KEPT])
            new_marks |= fingerprints(spans, key)
            text = masked(text, MESSAGE_MAX_CHARS)
            known.add([text])
            personal, rest = ("", text) if view.fixed else partition(text)
            parts = [(USER, personal), (project, rest)]
        else:
            for secret in sorted(told_secrets, key=len, reverse=True):  # echoed with no label to know it by
                text = text.replace(secret, "[secret]")
            text = drop_quotes(masked(text, MESSAGE_MAX_CHARS), marks | new_marks, key)
            parts = [(project, "".join(each for each in sentences.split(text) if not known.has(each)))]
        prepared += [Said(message.role, part.strip(), message.at, owner=owner) for owner, part in parts]
    return [message for message in prepared if message.text], new_marks
