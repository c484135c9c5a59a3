"""What one conversation keeps out of memory. The model has seen it all, and may repeat any of it."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import islice

from ..ledger import Ledger, private_marks
from ..ledger.conversations import Conversation, lineage
from ..text.forgetting import without_asides
from . import secrets
from .private import drop_quotes, fingerprints
from .sanitize import masked, public_part

MESSAGE_MAX_CHARS = 32_000
_SECRETS_KEPT = 200  # each is looked for in every later message; a pasted key file has more


def without_secrets(text: str, told: set[str]) -> str:
    """Mask secrets that come again with no label to know them by."""
    found = [secret for secret in tuple(told) if secret in text]
    for secret in sorted(found, key=len, reverse=True):
        text = re.sub(f"(?<![A-Za-z0-9]){re.escape(secret)}(?![A-Za-z0-9])", secrets.MASK, text)
    return text


def learn_secrets(text: str, told: set[str]) -> None:
    """Add the secrets in `text` to `told`, but for one like "postgres", which is also an ordinary word."""
    found = (text[each.start : each.end] for each in secrets.find(text))
    told.update(islice(filter(secrets.is_telling, found), max(_SECRETS_KEPT - len(told), 0)))


def split_private(said: str) -> tuple[str, list[str]]:
    """A user's message without what they tagged private or asked us not to remember, and those parts."""
    text, tagged = public_part(said, MESSAGE_MAX_CHARS)
    text, asides = without_asides(text)
    return text, tagged + asides


@dataclass
class DeletedText:
    """The marks of what the user has deleted of a conversation. They are never stored."""

    last_deletion: float | None = None  # they are up to date as long as there is no later one
    marks: set[int] = field(default_factory=set)
    checked: set[str] = field(default_factory=set)  # the ids of messages, and the texts of memories


@dataclass
class Redaction:
    """Knows three kinds of text by their marks, which are keyed hashes of their telling parts.

    *Private* text goes nowhere, not even into a search. *Withheld* text, such as what was said while
    memory was paused, is only never stored. *Deleted* text is not captured again from the assistant,
    but the model's tools may use it, as they do when they merge two memories.
    """

    key: bytes
    marks: set[int]
    secrets: set[str]  # never stored, not even as hashes
    read: set[str] = field(default_factory=set)  # the ids of the messages that it has learnt from
    deleted: DeletedText = field(default_factory=DeletedText)

    @classmethod
    async def of(
        cls, ledger: Ledger, conversation: Conversation, told: set[str] | None = None
    ) -> "Redaction":
        """With the marks of the conversation and of those that it was forked from."""
        sessions = [session for session, _ in lineage(ledger, conversation.id, conversation.parent)]
        key = await private_marks.marking_key(ledger)
        return cls(key, private_marks.of_sessions(ledger, sessions), set() if told is None else told)

    @property
    def hides_anything(self) -> bool:
        return bool(self.marks or self.secrets or self.deleted.marks)

    def learn_from(self, said: str) -> tuple[str, set[int]]:
        """Learn from a user's message. Returns its public part, still unmasked, and the marks of the rest."""
        text, spans = split_private(said)
        marks = fingerprints(spans, self.key)
        self.marks.update(marks)
        learn_secrets(text, self.secrets)
        return text, marks

    def withhold(self, texts: Iterable[str]) -> set[int]:
        """Keep echoes of these texts out of memory, and return their marks."""
        marks = fingerprints(texts, self._withholding_key)
        self.marks.update(marks)
        return marks

    def note_deleted(self, texts: Iterable[str]) -> None:
        self.deleted.marks.update(fingerprints(texts, self.key))

    def mask(self, text: str) -> str:
        return masked(without_secrets(text, self.secrets), MESSAGE_MAX_CHARS)

    def without_quotes(self, text: str) -> str:
        """`text` without the sentences that quote private text."""
        return drop_quotes(text, self.marks, self.key)

    def without_echoes(self, text: str) -> str:
        """`text` without the sentences that quote private or withheld text."""
        return drop_quotes(self.without_quotes(text), self.marks, self._withholding_key)

    def storable(self, written_by_model: str) -> str:
        """What may be stored of a text that the model wrote."""
        public, _ = public_part(written_by_model, MESSAGE_MAX_CHARS)
        return drop_quotes(self.without_echoes(self.mask(public)), self.deleted.marks, self.key).strip()

    @property
    def _withholding_key(self) -> bytes:
        return self.key + b"withheld"
