"""Memories: reading and writing their rows. Read them from the view `memories`, which adds the text."""

import hashlib
import json
import sqlite3
import uuid
from dataclasses import dataclass, field
from typing import Any

from fake_server import clock
from fake_server.errors import BadRequest
from fake_server.store import filters, history, queues, rivals, texts, words
from fake_server.store.scopes import Owner, ensure_thread
from fake_server.store.stamps import next_stamp
from fake_server.text.terms import gist
from fake_server.text.traits import traits_of

Json = dict[str, Any]
_END_OF_TIME = 2**62


@dataclass(frozen=True)
class Draft:
    """A memory about to be written."""

    text: str
    owner: Owner
    metadata: Json = field(default_factory=dict)
    created_at: str | None = None
    turn: int = 0  # the `seq` of the message that it came from, or 0
    context: str = ""  # the question or task that it answers, which helps to find it
    announces_change: bool = False


def metadata_of(row: sqlite3.Row) -> Json:
    return dict(json.loads(row["metadata"] or "{}"))


def has_chosen_kind(metadata: Json) -> bool:
    """Whether the plugin has marked the memory's kind as the user's choice, which no judgement may change."""
    return bool(metadata.get("dsh_confirmed"))


def to_json(row: sqlite3.Row, score: float | None = None) -> Json:
    metadata = metadata_of(row)
    if row["outdated_by"]:
        metadata["outdated_by"] = row["outdated_by"]
    return {
        "id": row["id"],
        "memory": row["text"],
        "hash": row["hash"],
        "score": score,
        "metadata": metadata or None,
        "created_at": row["created_at"],
        "updated_at": clock.to_iso(row["updated"]),
        "user_id": row["user_id"],
        "agent_id": row["agent_id"],
        "app_id": None,
        "run_id": row["run_id"],
    }


def find(db: sqlite3.Connection, memory_id: str) -> sqlite3.Row | None:
    row: sqlite3.Row | None = db.execute("SELECT * FROM memories WHERE id = ?", (memory_id,)).fetchone()
    return row


def get(db: sqlite3.Connection, memory_id: str) -> sqlite3.Row:
    row = find(db, memory_id)
    if row is None:
        raise BadRequest(f"Memory with id {memory_id} not found", 404)
    return row


def by_docs(db: sqlite3.Connection, docs: list[int]) -> list[sqlite3.Row]:
    """In the order of `docs`."""
    query = "SELECT memories.* FROM json_each(?) AS wanted CROSS JOIN memories ON doc = wanted.value"
    return db.execute(query, (json.dumps(docs),)).fetchall()


def owner_of(row: sqlite3.Row) -> Owner:
    return Owner(row["user_id"] or "", row["agent_id"] or "", row["run_id"] or "")


def saying(db: sqlite3.Connection, owner: Owner, text: str) -> list[sqlite3.Row]:
    """The memories of the owner's scope that have this text, but for case and punctuation. Newest first."""
    return db.execute(
        "SELECT * FROM memories WHERE gist = ?"
        " AND scope = (SELECT scope FROM scopes WHERE user_id = ? AND agent_id = ?) ORDER BY doc DESC",
        (gist(text), owner.user_id, owner.agent_id),
    ).fetchall()


def newest(
    db: sqlite3.Connection, wanted: filters.Filter, limit: int, *, before: int | None = None, offset: int = 0
) -> list[sqlite3.Row]:
    """Matching rows, last updated first. `before` is the `updated` of the previous page's last row."""
    # A plus keeps SQLite from walking a whole scope for the sake of its order.
    scope = "+scope" if wanted.names_few else "scope"
    order = "+updated" if wanted.names_few else "updated"
    before = _END_OF_TIME if before is None else before
    return db.execute(
        f"""
        SELECT * FROM memories WHERE doc IN (
            SELECT doc FROM memories WHERE {scope} IN ({wanted.scope_query}) AND {wanted.rows.sql}
            AND updated < ? ORDER BY {order} DESC LIMIT ? OFFSET ?
        ) ORDER BY updated DESC
        """,
        (*wanted.scopes.params, *wanted.rows.params, before, limit, offset),
    ).fetchall()


def add(db: sqlite3.Connection, draft: Draft) -> sqlite3.Row:
    row = _insert(db, str(uuid.uuid4()), draft, draft.created_at)
    history.record_add(db, row)
    return row


def update(db: sqlite3.Connection, old: sqlite3.Row, draft: Draft) -> sqlite3.Row:
    """A client's change. What a client has filed is not sorted anew, and a new text is not yet outdated."""
    has_same_dates = draft.created_at in (None, old["created_at"])
    if draft.text == old["text"] and draft.owner == owner_of(old) and has_same_dates:
        set_metadata(db, old, draft.metadata)
        touch(db, old)
        row = get(db, old["id"])
        if queues.remove_unsorted(db, old["doc"]):
            rivals.enrol(db, row)
        return row
    # It keeps its id and takes a new doc, since the search index only appends.
    db.execute("DELETE FROM memory_rows WHERE doc = ?", (old["doc"],))
    row = _insert(db, old["id"], draft, draft.created_at or old["created_at"])
    history.record_update(db, old, row)
    return row


def set_metadata(db: sqlite3.Connection, row: sqlite3.Row, metadata: Json) -> None:
    """Replace a memory's metadata, and leave the time of its last write alone."""
    columns = _described_by(metadata, row["created"])
    assignments = ", ".join(f"{name} = :{name}" for name in columns)
    db.execute(f"UPDATE memory_rows SET {assignments} WHERE doc = :doc", columns | {"doc": row["doc"]})
    if (columns["kind"], columns["speaker"]) != (row["kind"], row["speaker"]):
        rivals.enrol(db, get(db, row["id"]))


def touch(db: sqlite3.Connection, row: sqlite3.Row) -> None:
    """Let clients that poll for changes see this memory again."""
    db.execute("UPDATE memory_rows SET updated = ? WHERE doc = ?", (next_stamp(db), row["doc"]))


def _described_by(metadata: Json, created: int) -> Json:
    """The columns that repeat metadata, so that it can be indexed."""
    kind = metadata.get("kind")
    speaker = metadata.get("speaker")
    stored = {key: value for key, value in metadata.items() if key != "outdated_by"}
    return {
        "kind": kind if isinstance(kind, str) else "fact",
        "speaker": speaker if isinstance(speaker, str) else None,
        "said": clock.from_iso(metadata.get("timestamp")) or created,
        "expires": clock.from_iso(metadata.get("expires_at")),
        "metadata": json.dumps(stored, ensure_ascii=False) if stored else None,
    }


def _insert(db: sqlite3.Connection, memory_id: str, draft: Draft, created_at: str | None) -> sqlite3.Row:
    thread = ensure_thread(db, draft.owner)
    updated = next_stamp(db)
    created = clock.from_iso(created_at) or updated
    indexed = words.indexed(draft.text, draft.context)
    values = _described_by(draft.metadata, created) | {
        "id": memory_id,
        "scope": thread["scope"],
        "user_id": draft.owner.user_id or None,
        "agent_id": draft.owner.agent_id or None,
        "run_id": draft.owner.run_id or None,
        "thread": thread["thread"],
        "turn": draft.turn,
        "created": created,
        "created_at": created_at or clock.to_iso(updated),
        "updated": updated,
        "announces_change": draft.announces_change,
        "text_id": texts.add(db, draft.text),
        "terms": indexed.tokens,
        "size": indexed.size,
        "traits": traits_of(draft.text),
        "gist": gist(draft.text),
        "hash": hashlib.md5(draft.text.encode(), usedforsecurity=False).hexdigest(),
    }
    placeholders = ", ".join(f":{name}" for name in values)
    db.execute(f"INSERT INTO memory_rows ({', '.join(values)}) VALUES ({placeholders})", values)
    row = get(db, memory_id)
    rivals.enrol(db, row)
    return row
