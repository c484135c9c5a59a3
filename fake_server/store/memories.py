"""Memories and their history."""

import hashlib
import json
import re
import sqlite3
import uuid
from dataclasses import dataclass, field
from typing import Any

from fake_server import clock
from fake_server.errors import Refused
from fake_server.store import filters
from fake_server.store.scopes import Owner, ensure_thread
from fake_server.text import claims
from fake_server.text.terms import analyse, as_context, gist, meaningful
from fake_server.text.traits import traits_of

Json = dict[str, Any]
_REPLIES_WITHIN = 3
_MESSAGES_SEARCHED = 2000
_CLAUSE_START = "(?:^|(?<=[.!?:,。！？：，])|(?<=that )|(?<=记住))"
_CLAUSE_END = "(?:(?<=[.!?。！？])|(?= *(?:[.!。！]|$)))"


@dataclass
class Draft:
    """A memory about to be written.

    `turn` is its message's place in the thread, or 0. `answers` is the question that it replies to, and
    `slot` what it takes over from a fact that it replaces; both help to find it.
    """

    text: str
    owner: Owner
    metadata: Json = field(default_factory=dict)
    created_at: str | None = None
    turn: int = 0
    answers: str = ""
    slot: claims.Slot | None = None


def to_json(row: sqlite3.Row, score: float | None = None) -> Json:
    return {
        "id": row["id"],
        "memory": row["text"],
        "hash": row["hash"],
        "score": score,
        "metadata": json.loads(row["metadata"] or "null"),
        "created_at": row["created_at"],
        "updated_at": clock.to_iso(row["updated"]),
        "user_id": row["user_id"],
        "agent_id": row["agent_id"],
        "app_id": None,
        "run_id": row["run_id"],
    }


def get(db: sqlite3.Connection, memory_id: str) -> sqlite3.Row:
    row: sqlite3.Row | None = db.execute("SELECT * FROM memories WHERE id = ?", (memory_id,)).fetchone()
    if row is None:
        raise Refused(f"Memory with id {memory_id} not found", 404)
    return row


def owner_of(row: sqlite3.Row) -> Owner:
    return Owner(row["user_id"] or "", row["agent_id"] or "", row["run_id"] or "")


def add(db: sqlite3.Connection, draft: Draft) -> sqlite3.Row:
    row = _insert(db, str(uuid.uuid4()), draft)
    _record(db, row, "ADD", None, draft.text)
    return row


def replace(db: sqlite3.Connection, old: sqlite3.Row, draft: Draft) -> sqlite3.Row:
    db.execute("DELETE FROM memories WHERE doc = ?", (old["doc"],))
    draft.created_at = draft.created_at or old["created_at"]
    row = _insert(db, old["id"], draft)
    _record(db, row, "UPDATE", old["text"], draft.text)
    return row


def delete(db: sqlite3.Connection, row: sqlite3.Row) -> None:
    """Erase the text from the row and its history, and from the messages that said it or replied to it."""
    db.execute(
        "UPDATE messages SET content = '' WHERE seq IN (SELECT near.seq FROM sources"
        " JOIN messages AS near ON near.seq BETWEEN message - ?2 AND message + ?2"
        " JOIN threads USING (thread) JOIN scopes USING (scope) WHERE memory_id = ?1 AND user_id = ?3"
        " AND (near.seq = message OR (role = 'assistant' AND NOT pending)))",
        (row["id"], _REPLIES_WITHIN, row["user_id"] or ""),
    )
    db.execute("DELETE FROM sources WHERE memory_id = ?", (row["id"],))
    db.execute("UPDATE history SET old_text = NULL, new_text = NULL WHERE memory_id = ?", (row["id"],))
    db.execute("DELETE FROM memories WHERE doc = ?", (row["doc"],))
    _record(db, row, "DELETE", None, None)


def erase_mentions(db: sqlite3.Connection, row: sqlite3.Row) -> None:
    """Erase a memory's exact text from messages it did not come from: pending ones, and the latest others."""
    text = row["text"].strip()
    db.execute(
        "UPDATE messages SET content = '' WHERE seq > (SELECT max(seq) FROM messages) - ? AND NOT pending"
        " AND instr(content, ?) AND +thread IN (SELECT thread FROM threads JOIN scopes USING (scope) WHERE"
        " user_id = ?)",
        (_MESSAGES_SEARCHED, text, row["user_id"] or ""),
    )
    for seq, content in db.execute(
        "SELECT seq, content FROM messages INDEXED BY messages_pending WHERE pending"
        " AND thread IN (SELECT thread FROM threads WHERE scope = ?) AND instr(content, ?)",
        (row["scope"], text),
    ).fetchall():
        # Only as a whole clause: deleting "tea" must not spoil "I like steam" before it is extracted.
        clause = rf"{_CLAUSE_START} *{re.escape(text)}{_CLAUSE_END}"
        db.execute(
            "UPDATE messages SET content = ? WHERE seq = ?", (re.sub(clause, "", content, flags=re.M), seq)
        )


def history(db: sqlite3.Connection, memory_id: str) -> list[Json]:
    return [
        {
            "id": str(uuid.uuid5(uuid.UUID(memory_id), str(row["seq"]))),
            "memory_id": memory_id,
            "old_memory": row["old_text"],
            "new_memory": row["new_text"],
            "event": row["event"],
            "created_at": row["created_at"],
            "updated_at": clock.to_iso(row["updated"]),
            "is_deleted": row["event"] == "DELETE",
            "actor_id": None,
            "role": None,
        }
        for row in db.execute("SELECT * FROM history WHERE memory_id = ? ORDER BY seq", (memory_id,))
    ]


def newest(
    db: sqlite3.Connection, wanted: filters.Filter, limit: int, *, before: int | None = None, offset: int = 0
) -> list[sqlite3.Row]:
    """Matching rows, last updated first. `before` is the `updated` of the previous page's last row."""
    # The plus keeps SQLite from walking a whole scope for the sake of its order.
    scope = "+scope" if wanted.names_ids else "scope"
    return db.execute(
        f"SELECT * FROM memories WHERE {scope} IN ({wanted.scope_query}) AND {wanted.rows.sql}"
        " AND updated < ? ORDER BY updated DESC LIMIT ? OFFSET ?",
        (*wanted.scopes.params, *wanted.rows.params, 2**62 if before is None else before, limit, offset),
    ).fetchall()


def _tick(db: sqlite3.Connection) -> int:
    """Now, but later than every earlier write, so that paging and polling by time miss nothing."""
    query = "UPDATE settings SET value = max(value + 1, ?) WHERE name = 'last_write' RETURNING value"
    return int(db.execute(query, (clock.now(),)).fetchall()[0][0])


def _insert(db: sqlite3.Connection, memory_id: str, draft: Draft) -> sqlite3.Row:
    thread, updated = ensure_thread(db, draft.owner), _tick(db)
    created = clock.from_iso(draft.created_at) or updated
    own = analyse(draft.text)
    terms = [term.text for term in own] + [as_context(term) for term in sorted(meaningful(draft.answers))]
    if draft.slot:
        terms += [term for term in draft.slot.attribute.split() if term != "=" and term not in terms]
    kind, speaker = draft.metadata.get("kind"), draft.metadata.get("speaker")
    values = {
        "id": memory_id,
        "scope": thread["scope"],
        "user_id": draft.owner.user_id or None,
        "agent_id": draft.owner.agent_id or None,
        "run_id": draft.owner.run_id or None,
        "kind": kind if isinstance(kind, str) else "fact",
        "speaker": speaker if isinstance(speaker, str) else None,
        "thread": thread["thread"],
        "turn": draft.turn,
        "said": clock.from_iso(draft.metadata.get("timestamp")) or created,
        "created": created,
        "updated": updated,
        "size": sum(term.weight for term in own if not term.optional),
        "traits": traits_of(draft.text),
        "gist": gist(draft.text),
        "hash": hashlib.md5(draft.text.encode(), usedforsecurity=False).hexdigest(),
        "created_at": draft.created_at or clock.to_iso(updated),
        "metadata": json.dumps(draft.metadata, ensure_ascii=False) if draft.metadata else None,
        "text": draft.text,
        "terms": " ".join(terms),
    }
    query = f"INSERT INTO memories ({', '.join(values)}) VALUES ({', '.join('?' * len(values))}) RETURNING *"
    row: sqlite3.Row = db.execute(query, tuple(values.values())).fetchall()[0]
    if row["kind"] != "episode":
        topics = claims.topics(draft.text, draft.slot)
        db.executemany("INSERT INTO topics VALUES (?, ?, ?)", [(row["scope"], t, row["doc"]) for t in topics])
    return row


def _record(db: sqlite3.Connection, row: sqlite3.Row, event: str, old: str | None, new: str | None) -> None:
    db.execute(
        "INSERT INTO history (memory_id, event, old_text, new_text, created_at, updated)"
        " VALUES (?, ?, ?, ?, ?, ?)",
        (row["id"], event, old, new, row["created_at"], _tick(db) if event == "DELETE" else row["updated"]),
    )
