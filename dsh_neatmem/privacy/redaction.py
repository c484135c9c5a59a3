"""What the user has kept private, or told as a secret, in one conversation. The model can repeat both."""

import json
import re
from dataclasses import dataclass
from secrets import token_hex

from ..ledger import Ledger, UserLedger, notes
from ..ledger.conversations import Conversation
from . import secrets
from .private import drop_quotes, fingerprints
from .sanitize import public_part

MESSAGE_MAX_CHARS = 32_000
_SECRETS_KEPT = 200


def without_secrets(text: str, told: set[str]) -> str:
    """Mask secrets that come again with no label to know them by."""
    for secret in sorted((each for each in tuple(told) if each in text), key=len, reverse=True):
        text = re.sub(f"(?<![A-Za-z0-9]){re.escape(secret)}(?![A-Za-z0-9])", secrets.MASK, text)
    return text


@dataclass(frozen=True)
class Redaction:
    key: bytes
    marks: set[int]  # keyed hashes of the private text, which the ledger keeps
    secrets: set[str]  # never stored, not even as hashes

    @classmethod
    async def of(cls, ledger: Ledger, conversation: Conversation, told: set[str]) -> "Redaction":
        shared = UserLedger(ledger, 0)
        if not shared.note(notes.MARKING_KEY):
            await ledger.execute(
                "INSERT OR IGNORE INTO notes VALUES (0, 'marking key', ?)", json.dumps(token_hex(16))
            )
        sql = "SELECT mark FROM private_marks WHERE session IN (?, ?)"
        marks = {row[0] for row in ledger.rows(sql, conversation.id, conversation.parent)}
        return cls(bytes.fromhex(shared.note(notes.MARKING_KEY)), marks, told)

    def learn_from(self, said: str) -> str:
        """Learn from a user's message, and return its public part, still unmasked."""
        text, spans = public_part(said, MESSAGE_MAX_CHARS)
        self.marks.update(fingerprints(spans, self.key))
        found = secrets.find(text)[: max(_SECRETS_KEPT - len(self.secrets), 0)]
        self.secrets.update(text[each.start : each.end] for each in found)
        return text

    def without_quotes(self, text: str) -> str:
        return drop_quotes(text, self.marks, self.key)
