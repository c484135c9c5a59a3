"""NeatMem's routes over stored messages: querying and deleting them by their ids."""

import json
import sqlite3
from collections.abc import Mapping

from fake_server import clock
from fake_server.errors import BadRequest
from fake_server.store import retention
from fake_server.store.memories import Json
from fake_server.store.scopes import Owner


def _owned_by(ids: Mapping[str, str]) -> str:
    if not ids:
        raise BadRequest("At least one of app_id, user_id, agent_id and run_id is required")
    return " AND ".join(f"{name} = :{name}" for name in ids)


def _to_json(row: sqlite3.Row) -> Json:
    message = {key: row[key] for key in ("message_id", "app_id", "role", "content", "name", "event_at")}
    ids = {key: row[key] or None for key in Owner._fields}
    return message | ids | {"created_at": clock.to_iso(row["created"])}


def query(db: sqlite3.Connection, ids: Mapping[str, str], options: Json) -> Json:
    """The messages that still have their text."""
    matching = (
        f"FROM whole_messages WHERE {_owned_by(ids)} AND text_id NOT NULL"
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
        "messages": [_to_json(row) for row in rows],
        "total": db.execute(f"SELECT count(*) {matching}", params).fetchone()[0],
        "limit": options["limit"],
        "offset": options["offset"],
    }


def sessions(db: sqlite3.Connection, ids: Mapping[str, str], limit: int, offset: int) -> Json:
    rows = db.execute(
        f"SELECT run_id, max(created) AS last FROM whole_messages WHERE {_owned_by(ids)} AND run_id != ''"
        " GROUP BY run_id ORDER BY last DESC",
        dict(ids),
    ).fetchall()
    page = rows[offset : offset + limit]
    return {
        "sessions": [{"run_id": row["run_id"], "last_active_at": clock.to_iso(row["last"])} for row in page],
        "total": len(rows),
    }


def erase(db: sqlite3.Connection, ids: Mapping[str, str]) -> list[int]:
    """Erase the text of these messages, and return their `seq`s. Their digests stay, so a resend is known."""
    seqs = [seq for (seq,) in db.execute(f"SELECT seq FROM whole_messages WHERE {_owned_by(ids)}", dict(ids))]
    retention.drop_texts(db, seqs)
    return seqs


def delete(db: sqlite3.Connection, ids: Mapping[str, str]) -> list[int]:
    seqs = erase(db, ids)
    db.executemany("DELETE FROM sources WHERE message = ?", [(seq,) for seq in seqs])
    db.executemany("DELETE FROM messages WHERE seq = ?", [(seq,) for seq in seqs])
    return seqs
