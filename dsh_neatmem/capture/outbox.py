"""The durable queue of messages that the server does not have yet."""

import hashlib
import sqlite3
from collections.abc import Sequence
from dataclasses import dataclass

import anyio

from ..config import Settings
from ..context import view_of
from ..errors import InputError, LedgerError
from ..ledger import Tombstones, UserLedger
from ..ledger.conversations import mode_of, touch, writes
from ..ledger.tombstones import retells
from ..privacy.redaction import Redaction
from ..text import sentences
from .prepare import Said, Turn, prepare

OUTBOX_MAX_MESSAGES = 50_000
_ECHO_S = 3600  # this long after a deletion, the assistant may still be talking about it


def _repeat_number(db: sqlite3.Connection, session: str, message: Said) -> int:
    """How often this conversation has said just this before."""
    digest = hashlib.blake2b(f"{message.role}\n{message.text}".encode(), digest_size=7).digest()
    sql = "INSERT INTO repeats VALUES (?, ?, 0) ON CONFLICT DO UPDATE SET times = times + 1 RETURNING times"
    return int(db.execute(sql, (session, int.from_bytes(digest))).fetchall()[0][0])


def without_deleted(tombstones: Tombstones, role: str, text: str, owner: str, said_at: float) -> str:
    """Drop what was deleted since it was said. Only the user can bring a deleted claim back."""
    since = said_at if role == "user" else 0
    if tombstones.blocks(text, owner, since):
        return ""
    fresh = tombstones.made_between(owner, said_at if role == "user" else said_at - _ECHO_S)
    kept = (part for part in sentences.split(text) if not tombstones.blocks(part, owner, since))
    return "".join(part for part in kept if not any(retells(part, held) for held in fresh)).strip()


async def enqueue(user_ledger: UserLedger, settings: Settings, turn: Turn, *, distil: bool) -> None:
    """Make a turn durable. A turn that was queued before is ignored."""
    ledger, tombstones, conversation = user_ledger.ledger, Tombstones(user_ledger), turn.conversation
    session = conversation.id
    redaction = await Redaction.of(ledger, conversation, turn.secrets)
    stored = set() if conversation.parent else set(redaction.marks)  # a fork keeps its parent's too
    view = view_of(ledger, settings, conversation.folder, session)
    messages = await anyio.to_thread.run_sync(prepare, turn, view, redaction)
    if not writes(mode_of(user_ledger, session, conversation.parent)):
        messages = []
    said_again = [
        tombstone
        for message in messages
        if message.role == "user"
        for sentence in {message.text, *sentences.split(message.text)}
        for tombstone in tombstones.matching(sentence, message.owner)
        if not tombstone["banned"] and tombstone["at"] < message.at and tombstone["owner"] == message.owner
    ]
    messages = [
        Said(each.role, text, each.at, owner=each.owner)
        for each in messages
        if (text := without_deleted(tombstones, each.role, each.text, each.owner, each.at))
    ]
    async with ledger.transaction() as db:
        asked = [(each.id, session, each.at) for each in turn.messages if each.role == "user"]
        if not db.executemany("INSERT OR IGNORE INTO turns VALUES (?, ?, ?)", asked).rowcount:
            return
        if messages and db.execute("SELECT count(*) FROM outbox").fetchone()[0] >= OUTBOX_MAX_MESSAGES:
            raise LedgerError(
                f"The outbox is full at {OUTBOX_MAX_MESSAGES:,} messages. See `dsh-neatmem outbox list`."
            )
        touch(db, user_ledger, conversation)
        db.executemany(
            "INSERT OR IGNORE INTO private_marks VALUES (?, ?)",
            [(session, m) for m in redaction.marks - stored],
        )
        tombstones.release(db, said_again)
        for each in messages:
            row = (user_ledger.id, session, each.owner, each.role, each.text)
            repeat = _repeat_number(db, session, each)
            db.execute("INSERT INTO outbox VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, NULL)", (*row, repeat, each.at))
            if distil:
                db.execute("INSERT INTO transcripts VALUES (NULL, ?, ?, ?, ?, ?, ?)", (*row, each.at))


@dataclass(frozen=True)
class Queued:
    id: int
    state: str  # waiting, set aside, or left behind by a change of server or user
    server: str
    user_id: str
    session: str
    role: str
    text: str
    said_at: float
    refusal: str | None


_STATE = "CASE WHEN realm != ?1 THEN 'left behind' WHEN refusal IS NULL THEN 'waiting' ELSE 'set aside' END"


def backlog(user_ledger: UserLedger) -> dict[str, int]:
    counted = user_ledger.rows(f"SELECT {_STATE}, count(*) FROM outbox GROUP BY 1")
    return {"waiting": 0, "set aside": 0, "left behind": 0} | {row[0]: row[1] for row in counted}


def queued(user_ledger: UserLedger, limit: int, session: str | None = None) -> list[Queued]:
    """Oldest first, with those that need the user on top."""
    sql = (
        f"SELECT seq, {_STATE} AS state, server, user_id, session, role, content, said_at, refusal"
        " FROM outbox JOIN realms ON realms.id = realm WHERE ?2 IS NULL OR (session = ?2 AND realm = ?1)"
        " ORDER BY state = 'waiting', seq LIMIT ?3"
    )
    return [Queued(*row) for row in user_ledger.rows(sql, session, limit)]


def _chosen(user_ledger: UserLedger, ids: Sequence[int]) -> str:
    """SQL for these messages, or for all if none is named."""
    for number in ids:
        if not 0 < number < 2**63 or not user_ledger.ledger.value(
            "SELECT 1 FROM outbox WHERE seq = ?", number
        ):
            raise InputError(f"The outbox has no message {number}.")
    return f"seq IN ({', '.join(map(str, ids))})" if ids else "1"


async def requeue(user_ledger: UserLedger, ids: Sequence[int]) -> int:
    which = _chosen(user_ledger, ids)
    sql = f"UPDATE outbox SET refusal = NULL WHERE realm = ? AND refusal IS NOT NULL AND {which}"
    return await user_ledger.ledger.execute(sql, user_ledger.id)


async def drop(user_ledger: UserLedger, ids: Sequence[int]) -> int:
    """With no ids, drop those set aside."""
    which = _chosen(user_ledger, ids) if ids else f"realm = {user_ledger.id} AND refusal IS NOT NULL"
    dropped = await user_ledger.ledger.execute(f"DELETE FROM outbox WHERE {which}")
    await user_ledger.ledger.scrub()
    return dropped


async def adopt(user_ledger: UserLedger, ids: Sequence[int], server: str | None, user_id: str | None) -> int:
    """Take over what waits for one other server and user."""
    which = _chosen(user_ledger, ids)
    sources = user_ledger.rows(
        "SELECT DISTINCT realms.id, server, user_id FROM outbox JOIN realms ON realms.id = realm"
        f" WHERE realm != ? AND server = coalesce(?, server) AND user_id = coalesce(?, user_id) AND {which}",
        *(server, user_id),
    )
    if len(sources) > 1:
        choices = "; ".join(f"--server {row['server']} --user {row['user_id']}" for row in sources)
        raise InputError(f"Messages wait for several servers or users. Choose one: {choices}")
    if not sources:
        return 0
    sql = f"UPDATE outbox SET realm = ?, refusal = NULL WHERE realm = ? AND {which}"
    return await user_ledger.ledger.execute(sql, user_ledger.id, sources[0]["id"])
