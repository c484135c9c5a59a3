"""The queue of messages that wait for extraction, and the log of those that had it."""

import hashlib
import json
import sqlite3
import uuid
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from fake_server import clock
from fake_server.errors import Refused
from fake_server.store.memories import Json
from fake_server.store.scopes import Owner, ensure_thread, find_thread

_JOINED = "messages JOIN threads USING (thread) JOIN scopes USING (scope)"
_CLOCK_SKEW = 60 * clock.SECOND


class Incoming(NamedTuple):
    role: str
    content: str
    name: str | None
    event_at: object


def add(db: sqlite3.Connection, owner: Owner, app_id: str | None, messages: Sequence[Incoming]) -> list[Json]:
    """Queue the messages. One whose ids, role and content were seen before is not stored again."""
    thread, now, results = ensure_thread(db, owner)["thread"], clock.now(), []
    for role, content, name, event_at in messages:
        digest = hashlib.sha256(json.dumps([app_id, *owner, role, content]).encode()).digest()
        row = db.execute("SELECT message_id, seq FROM messages WHERE digest = ?", (digest,)).fetchone()
        deduped = row is not None
        if not deduped:
            instant = clock.from_iso(event_at)
            believable = instant is not None and instant <= now + _CLOCK_SKEW
            row = db.execute(
                "INSERT INTO messages (message_id, thread, pending, digest, app_id, role, name, event_at,"
                " created, content) VALUES (?, ?, 1, ?, ?, ?, ?, ?, ?, ?) RETURNING message_id, seq",
                (
                    str(uuid.uuid4()),
                    thread,
                    digest,
                    app_id,
                    role,
                    name,
                    event_at if believable else None,
                    now,
                    content,
                ),
            ).fetchall()[0]
        results.append({"message_id": row["message_id"], "seq": row["seq"], "deduped": deduped})
    return results


def pending(db: sqlite3.Connection, owner: Owner, limit: int) -> list[sqlite3.Row]:
    return db.execute(
        f"SELECT * FROM {_JOINED} WHERE user_id = ? AND agent_id = ? AND run_id = ? AND pending"
        " ORDER BY seq LIMIT ?",
        (*owner, limit),
    ).fetchall()


def by_ids(db: sqlite3.Connection, user_id: str, message_ids: Sequence[str]) -> list[sqlite3.Row]:
    rows = db.execute(
        f"SELECT * FROM {_JOINED} WHERE message_id IN (SELECT value FROM json_each(?))"
        " AND user_id = ? ORDER BY seq",
        (json.dumps(message_ids), user_id),
    ).fetchall()
    if unknown := set(message_ids) - {row["message_id"] for row in rows}:
        raise Refused(f"message_ids not found: {', '.join(sorted(unknown)[:5])}", 404)
    return rows


def backlog(db: sqlite3.Connection, owner: Owner | None = None) -> list[sqlite3.Row]:
    """For each thread with pending messages: its ids, their `count`, and when the `oldest` came."""
    return db.execute(
        "SELECT user_id, agent_id, run_id, count, oldest FROM (SELECT thread, count(*) AS count,"
        " min(created) AS oldest FROM messages INDEXED BY messages_pending WHERE pending GROUP BY thread)"
        " JOIN threads USING (thread) JOIN scopes USING (scope)"
        + (" WHERE user_id = ? AND agent_id = ? AND run_id = ?" if owner else " ORDER BY oldest"),
        owner or (),
    ).fetchall()


def cursor(db: sqlite3.Connection, owner: Owner) -> int:
    thread = find_thread(db, owner)
    return thread["cursor"] if thread else 0


def mark_processed(db: sqlite3.Connection, owner: Owner, seq: int) -> None:
    thread = ensure_thread(db, owner)["thread"]
    db.execute("UPDATE messages SET pending = 0 WHERE thread = ? AND seq <= ? AND pending", (thread, seq))
    db.execute("UPDATE threads SET cursor = max(cursor, ?) WHERE thread = ?", (seq, thread))


def _owned_by(ids: Mapping[str, str]) -> str:
    if not ids:
        raise Refused("At least one of app_id, user_id, agent_id and run_id is required")
    return " AND ".join(f"{name} = :{name}" for name in ids)


def query(db: sqlite3.Connection, ids: Mapping[str, str], options: Json) -> Json:
    matching = (
        f"FROM {_JOINED} WHERE {_owned_by(ids)} AND content != ''"
        " AND (:content_like IS NULL OR instr(lower(content), lower(:content_like)))"
        " AND (:roles IS NULL OR role IN (SELECT value FROM json_each(:roles)))"
        " AND (:after IS NULL OR created > :after) AND (:before IS NULL OR created < :before)"
    )
    params = {
        **options,
        **ids,
        "roles": json.dumps(options["roles"]) if options["roles"] else None,
        "after": clock.from_iso(options["after"]),
        "before": clock.from_iso(options["before"]),
    }
    order = "ASC" if options["order"] == "asc" else "DESC"
    rows = db.execute(f"SELECT * {matching} ORDER BY seq {order} LIMIT :limit OFFSET :offset", params)
    return {
        "messages": [
            {key: row[key] for key in ("message_id", "app_id", "role", "content", "name", "event_at")}
            | {key: row[key] or None for key in Owner._fields}
            | {"created_at": clock.to_iso(row["created"])}
            for row in rows
        ],
        "total": db.execute(f"SELECT count(*) {matching}", params).fetchone()[0],
        "limit": options["limit"],
        "offset": options["offset"],
    }


def sessions(db: sqlite3.Connection, ids: Mapping[str, str], limit: int, offset: int) -> Json:
    rows = db.execute(
        f"SELECT run_id, max(created) AS last FROM {_JOINED} WHERE {_owned_by(ids)} AND run_id != ''"
        " GROUP BY run_id ORDER BY last DESC",
        dict(ids),
    ).fetchall()
    page = rows[offset : offset + limit]
    return {
        "sessions": [{"run_id": row["run_id"], "last_active_at": clock.to_iso(row["last"])} for row in page],
        "total": len(rows),
    }


def erase(db: sqlite3.Connection, ids: Mapping[str, str]) -> None:
    """Drop the text of these messages, and keep the knowledge that they came."""
    owned = f"SELECT seq FROM {_JOINED} WHERE {_owned_by(ids)} AND content != ''"
    db.execute(f"UPDATE messages SET content = '', pending = 0 WHERE seq IN ({owned})", dict(ids))


def delete(db: sqlite3.Connection, ids: Mapping[str, str]) -> int:
    query = f"DELETE FROM messages WHERE seq IN (SELECT seq FROM {_JOINED} WHERE {_owned_by(ids)})"
    return db.execute(query, dict(ids)).rowcount
