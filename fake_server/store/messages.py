"""The queue of messages that wait for extraction. The view `whole_messages` adds their ids and text."""

import hashlib
import json
import sqlite3
import uuid
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from fake_server import clock
from fake_server.errors import BadRequest
from fake_server.store import retention, texts
from fake_server.store.memories import Json
from fake_server.store.scopes import Owner, ensure_thread, find_thread

_CLOCK_SKEW = 60 * clock.SECOND


class Incoming(NamedTuple):
    role: str
    content: str
    name: str | None
    event_at: object


class ReachIds(NamedTuple):
    """The `agent_id` for statements that hold everywhere, and for those that hold in one conversation."""

    user: str | None = None
    session: str | None = None


class Backlog(NamedTuple):
    """The pending messages of one thread."""

    owner: Owner
    size: int
    oldest: int  # when the first of them came


def add(
    db: sqlite3.Connection,
    owner: Owner,
    app_id: str | None,
    messages: Sequence[Incoming],
    reach: ReachIds | None = None,
) -> list[Json]:
    """Queue the messages. One whose ids, role and content were seen before is not stored again."""
    thread = ensure_thread(db, owner)["thread"]
    results = []
    for message in messages:
        digest = hashlib.sha256(json.dumps([app_id, *owner, message.role, message.content]).encode()).digest()
        known = db.execute("SELECT message_id, seq FROM messages WHERE digest = ?", (digest,)).fetchone()
        if known:
            results.append({"message_id": known["message_id"], "seq": known["seq"], "deduped": True})
            continue
        values = {
            "message_id": str(uuid.uuid4()),
            "thread": thread,
            "pending": True,
            "digest": digest,
            "app_id": app_id,
            "role": message.role,
            "name": message.name,
            "event_at": message.event_at if _is_believable(message.event_at) else None,
            "created": clock.now(),
            "text_id": texts.add(db, message.content),
            "user_agent_id": reach and reach.user,
            "session_agent_id": reach and reach.session,
        }
        placeholders = ", ".join(f":{name}" for name in values)
        seq = db.execute(
            f"INSERT INTO messages ({', '.join(values)}) VALUES ({placeholders})", values
        ).lastrowid
        results.append({"message_id": values["message_id"], "seq": seq, "deduped": False})
    return results


def _is_believable(event_at: object) -> bool:
    instant = clock.from_iso(event_at)
    return instant is not None and instant <= clock.now() + _CLOCK_SKEW


def said_at(message: sqlite3.Row) -> str:
    """When it was said, with the speaker's UTC offset if the client gave one."""
    return message["event_at"] or clock.to_iso(message["created"])


def pending(db: sqlite3.Connection, owner: Owner) -> Iterator[sqlite3.Row]:
    """A thread's pending messages, oldest first. Each is read only when it is asked for."""
    thread = find_thread(db, owner)
    if thread:
        query = (
            "SELECT seq FROM messages INDEXED BY messages_pending WHERE thread = ? AND pending ORDER BY seq"
        )
        for (seq,) in db.execute(query, (thread["thread"],)):
            yield db.execute("SELECT * FROM whole_messages WHERE seq = ?", (seq,)).fetchone()


def first_exchange(messages: Iterable[sqlite3.Row]) -> list[sqlite3.Row]:
    """The first of a thread's messages, and all that follow it up to the user's next."""
    group: list[sqlite3.Row] = []
    for message in messages:
        if group and message["role"] == "user":
            break
        group.append(message)
    return group


def by_ids(db: sqlite3.Connection, user_id: str, message_ids: Sequence[str]) -> list[sqlite3.Row]:
    rows = db.execute(
        "SELECT * FROM whole_messages WHERE message_id IN (SELECT value FROM json_each(?))"
        " AND +user_id = ? ORDER BY seq",
        (json.dumps(message_ids), user_id),
    ).fetchall()
    if unknown := set(message_ids) - {row["message_id"] for row in rows}:
        raise BadRequest(f"message_ids not found: {', '.join(sorted(unknown)[:5])}", 404)
    return rows


def backlogs(db: sqlite3.Connection) -> list[Backlog]:
    """One for each thread with pending messages, the longest waiting first."""
    rows = db.execute("""
        SELECT user_id, agent_id, run_id, size, oldest FROM (
            SELECT thread, count(*) AS size, min(created) AS oldest
            FROM messages INDEXED BY messages_pending WHERE pending GROUP BY thread
        ) JOIN threads USING (thread) JOIN scopes USING (scope) ORDER BY oldest
    """)
    return [Backlog(Owner(*ids), size, oldest) for *ids, size, oldest in rows]


def cursor(db: sqlite3.Connection, owner: Owner) -> int:
    thread = find_thread(db, owner)
    return thread["cursor"] if thread else 0


def advance_cursor(db: sqlite3.Connection, thread: int, seq: int) -> None:
    db.execute("UPDATE threads SET cursor = max(cursor, ?) WHERE thread = ?", (seq, thread))


def skip_up_to(db: sqlite3.Connection, owner: Owner, seq: int) -> None:
    """A client says that it has dealt with these messages itself."""
    thread = ensure_thread(db, owner)["thread"]
    query = "SELECT seq FROM messages WHERE thread = ? AND seq <= ? AND pending"
    retention.drop_texts(db, [row["seq"] for row in db.execute(query, (thread, seq))])
    advance_cursor(db, thread, seq)
