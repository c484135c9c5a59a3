"""Stored messages, gathered into the exchanges that extraction reads."""

import sqlite3
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime

from fake_server.extract.exchange import Exchange
from fake_server.store import messages
from fake_server.store.retention import EARLIER_MESSAGES

# Ten messages on either side show whether speakers' names take turns, as in a quoted conversation.
_NEARBY = 10
_OPENING_CHARS = 60


@dataclass(frozen=True)
class StoredExchange:
    """A message of the user's with those around it. A message that is absent or has lost its text is None."""

    said: sqlite3.Row | None
    reply: sqlite3.Row | None
    previous_reply: sqlite3.Row | None
    earlier: Sequence[sqlite3.Row]
    nearby: Sequence[str]

    @property
    def messages(self) -> list[sqlite3.Row]:
        return [*self.earlier, *filter(None, [self.previous_reply, self.said, self.reply])]

    def as_read(self) -> Exchange:
        first = self.said or self.reply
        assert first is not None
        said_at = datetime.fromisoformat(messages.said_at(first))
        return Exchange(
            said=_content(self.said),
            said_at=said_at if said_at.tzinfo else said_at.replace(tzinfo=UTC),
            reply=_content(self.reply),
            previous_reply=_content(self.previous_reply),
            earlier=tuple(map(_content, self.earlier)),
            nearby=self.nearby,
        )


def gather(db: sqlite3.Connection, group: Sequence[sqlite3.Row]) -> StoredExchange | None:
    """The exchange that these messages of one thread belong to. None if neither side speaks in them."""
    spoken = [message for message in group if message["role"] in ("user", "assistant")]
    if not spoken:
        return None
    first = spoken[0]
    before = _neighbours(db, first, "<", "DESC")
    said: sqlite3.Row | None = first
    if first["role"] == "assistant":  # The reply has come after its question was extracted.
        asked_at = next((at for at, message in enumerate(before) if message["role"] == "user"), None)
        said = None if asked_at is None else before[asked_at]
        before = [] if asked_at is None else before[asked_at + 1 :]
    reply = spoken[-1] if spoken[-1]["role"] == "assistant" else None
    previous_reply = before[0] if before and before[0]["role"] == "assistant" else None
    earlier = [message for message in before if message["role"] == "user"][:EARLIER_MESSAGES]
    nearby = [*reversed(before), *_neighbours(db, said or first, ">=", "ASC")]
    said, reply = _with_text(said), _with_text(reply)
    if said is None and reply is None:
        return None
    return StoredExchange(
        said=said,
        reply=reply,
        previous_reply=_with_text(previous_reply),
        earlier=[message for message in reversed(earlier) if _with_text(message)],
        nearby=tuple(message["content"][:_OPENING_CHARS] for message in nearby),
    )


def are_unchanged(db: sqlite3.Connection, read: Sequence[sqlite3.Row]) -> bool:
    """Whether nobody has extracted or erased any of these messages since they were read."""
    for message in read:
        now = db.execute("SELECT text_id, pending FROM messages WHERE seq = ?", (message["seq"],)).fetchone()
        if now is None or tuple(now) != (message["text_id"], message["pending"]):
            return False
    return True


def _neighbours(db: sqlite3.Connection, message: sqlite3.Row, side: str, order: str) -> list[sqlite3.Row]:
    """The nearest first."""
    return db.execute(
        f"SELECT * FROM whole_messages WHERE thread = ? AND seq {side} ? AND role IN ('user', 'assistant')"
        f" ORDER BY seq {order} LIMIT ?",
        (message["thread"], message["seq"], _NEARBY),
    ).fetchall()


def _with_text(message: sqlite3.Row | None) -> sqlite3.Row | None:
    return message if message and message["content"] else None


def _content(message: sqlite3.Row | None) -> str:
    return message["content"] if message else ""
