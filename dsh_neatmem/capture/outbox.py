"""The durable queue of messages that the server does not have yet."""

import hashlib
import sqlite3
from collections.abc import Sequence
from dataclasses import dataclass

import anyio

from ..account import view_of
from ..config import Settings
from ..errors import InputError, LedgerError
from ..ledger import Holds, Realm
from ..ledger.conversations import mode_of, touch, writes
from ..ledger.holds import retells
from ..text import sentences
from .confidences import Confidences
from .prepare import Said, Turn, prepare

OUTBOX_MAX_MESSAGES = 50_000
_ECHO_S = 3600  # this long after a deletion, the assistant may still be talking about it


def _repeat_number(db: sqlite3.Connection, session: str, message: Said) -> int:
    """How often this conversation has said just this before."""
    digest = hashlib.blake2b(f"{message.role}\n{message.text}".encode(), digest_size=7).digest()
    sql = "INSERT INTO repeats VALUES (?, ?, 0) ON CONFLICT DO UPDATE SET times = times + 1 RETURNING times"
    return int(db.execute(sql, (session, int.from_bytes(digest))).fetchall()[0][0])


def without_held(holds: Holds, role: str, text: str, owner: str, said_at: float) -> str:
    """Drop what was deleted since it was said. Only the user can bring a deleted claim back."""
    since = said_at if role == "user" else 0
    if holds.blocks(text, owner, since):
        return ""
    fresh = holds.made_between(owner, said_at if role == "user" else said_at - _ECHO_S)
    kept = (part for part in sentences.split(text) if not holds.blocks(part, owner, since))
    return "".join(part for part in kept if not any(retells(part, held) for held in fresh)).strip()


async def enqueue(realm: Realm, settings: Settings, turn: Turn, *, distil: bool) -> None:
    """Make a turn durable. A turn that was queued before is ignored."""
    ledger, holds, conversation = realm.ledger, Holds(realm), turn.conversation
    session = conversation.id
    confidences = await Confidences.of(ledger, conversation, turn.secrets)
    stored = set() if conversation.parent else set(confidences.marks)  # a fork keeps its parent's too
    view = view_of(ledger, settings, conversation.folder, session)
    messages = await anyio.to_thread.run_sync(prepare, turn, view, confidences)
    if not writes(mode_of(realm, session, conversation.parent)):
        messages = []
    said_again = [
        hold
        for message in messages
        if message.role == "user"
        for sentence in {message.text, *sentences.split(message.text)}
        for hold in holds.matching(sentence, message.owner)
        if not hold["banned"] and hold["at"] < message.at and hold["owner"] == message.owner
    ]
    messages = [
        Said(each.role, text, each.at, owner=each.owner)
        for each in messages
        if (text := without_held(holds, each.role, each.text, each.owner, each.at))
    ]
    async with ledger.transaction() as db:
        asked = [(each.id, session, each.at) for each in turn.messages if each.role == "user"]
        if not db.executemany("INSERT OR IGNORE INTO turns VALUES (?, ?, ?)", asked).rowcount:
            return
        if messages and db.execute("SELECT count(*) FROM outbox").fetchone()[0] >= OUTBOX_MAX_MESSAGES:
            raise LedgerError(
                f"The outbox is full at {OUTBOX_MAX_MESSAGES:,} messages. See `dsh-neatmem outbox list`."
            )
        touch(db, realm, conversation)
        db.executemany(
            "INSERT OR IGNORE INTO private_marks VALUES (?, ?)",
            [(session, m) for m in confidences.marks - stored],
        )
        holds.release(db, said_again)
        for each in messages:
            row = (realm.id, session, each.owner, each.role, each.text)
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


def backlog(realm: Realm) -> dict[str, int]:
    counted = realm.rows(f"SELECT {_STATE}, count(*) FROM outbox GROUP BY 1")
    return {"waiting": 0, "set aside": 0, "left behind": 0} | {row[0]: row[1] for row in counted}


def queued(realm: Realm, limit: int, session: str | None = None) -> list[Queued]:
    """Oldest first, with those that need the user on top."""
    sql = (
        f"SELECT seq, {_STATE} AS state, server, user_id, session, role, content, said_at, refusal"
        " FROM outbox JOIN realms ON realms.id = realm WHERE ?2 IS NULL OR (session = ?2 AND realm = ?1)"
        " ORDER BY state = 'waiting', seq LIMIT ?3"
    )
    return [Queued(*row) for row in realm.rows(sql, session, limit)]


def _chosen(realm: Realm, ids: Sequence[int]) -> str:
    """SQL for these messages, or for all if none is named."""
    for number in ids:
        if not 0 < number < 2**63 or not realm.ledger.value("SELECT 1 FROM outbox WHERE seq = ?", number):
            raise InputError(f"The outbox has no message {number}.")
    return f"seq IN ({', '.join(map(str, ids))})" if ids else "1"


async def requeue(realm: Realm, ids: Sequence[int]) -> int:
    sql = (
        f"UPDATE outbox SET refusal = NULL WHERE realm = ? AND refusal IS NOT NULL AND {_chosen(realm, ids)}"
    )
    return await realm.ledger.execute(sql, realm.id)


async def drop(realm: Realm, ids: Sequence[int]) -> int:
    """With no ids, drop those set aside."""
    which = _chosen(realm, ids) if ids else f"realm = {realm.id} AND refusal IS NOT NULL"
    dropped = await realm.ledger.execute(f"DELETE FROM outbox WHERE {which}")
    await realm.ledger.scrub()
    return dropped


async def adopt(realm: Realm, ids: Sequence[int], server: str | None, user_id: str | None) -> int:
    """Take over what waits for one other server and user."""
    which = _chosen(realm, ids)
    sources = realm.rows(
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
    return await realm.ledger.execute(sql, realm.id, sources[0]["id"])
