"""Backups of the ledger: putting one back, and true deletion inside one. These block."""

import json
import sqlite3
from dataclasses import dataclass
from pathlib import Path

from . import choices
from .leftovers import clear_leftovers
from .migrations import FORMAT, format_of, migrate
from .sqlite_files import connected, copying

# What passes through the ledger. Any of it may put an erased text in other words.
_PASSING = ("outbox", "transcripts", "recalls", "undo")


@dataclass(frozen=True)
class Erasure:
    """What one true deletion has taken from one user."""

    server: str
    user_id: str
    ids: frozenset[str]
    texts: frozenset[str]  # with their earlier wordings
    is_all: bool


def put_back(copy: Path, ledger: Path) -> None:
    """Replace a ledger that nobody has open. Today's modes and pins stay."""
    with copying(copy, ledger) as db:
        _begin_in_todays_format(db)
        choices.carry_over(db, ledger.parent)
        choices.save(db, ledger.parent)
        db.commit()


def erase_from(copy: Path, ledger: Path, erasure: Erasure) -> None:
    """Apply to a backup a true deletion that `ledger` has been through.

    A row that is the same in both is as clean as the ledger, so only the others need a look.
    """
    with connected(copy) as db:
        db.execute("ATTACH ? AS live", (f"{ledger.resolve().as_uri()}?mode=ro",))
        _begin_in_todays_format(db)
        realms = {"realm": _realm(db, "main", erasure), "live_realm": _realm(db, "live", erasure)}
        for table in _PASSING:
            db.execute(f"DELETE FROM main.{table} WHERE realm = :realm", realms)
        db.execute("UPDATE main.recalls SET query = NULL WHERE query IS NOT NULL")
        _follow_conversations(db, realms)
        _erase_tombstone_texts(db, realms, erasure)
        _erase_memories(db, realms, erasure)
        if erasure.is_all:
            db.execute(
                "DELETE FROM main.private_marks WHERE session NOT IN (SELECT session FROM live.private_marks)"
            )
        clear_leftovers(db, thorough=erasure.is_all)
        db.commit()


def _begin_in_todays_format(db: sqlite3.Connection) -> None:
    db.execute("BEGIN")
    if format_of(db) > FORMAT:
        raise sqlite3.DatabaseError("it is from a newer dsh-neatmem")
    migrate(db)


def _realm(db: sqlite3.Connection, schema: str, erasure: Erasure) -> int | None:
    """The two differ if the ledger was replaced."""
    sql = f"SELECT id FROM {schema}.realms WHERE server = ? AND user_id = ?"
    row = db.execute(sql, (erasure.server, erasure.user_id)).fetchone()
    return row["id"] if row else None


def _follow_conversations(db: sqlite3.Connection, realms: dict[str, int | None]) -> None:
    db.execute(
        """UPDATE main.conversations AS old SET title = NULL
        WHERE realm = :realm AND title IS NOT NULL AND NOT EXISTS (SELECT 1 FROM live.conversations
            WHERE realm = :live_realm AND session = old.session AND title = old.title)""",
        realms,
    )
    db.execute(
        """DELETE FROM main.conversation_records AS old
        WHERE realm = :realm AND NOT EXISTS (SELECT 1 FROM live.conversation_records
            WHERE realm = :live_realm AND session = old.session AND notes = old.notes)""",
        realms,
    )


def _erase_tombstone_texts(db: sqlite3.Connection, realms: dict[str, int | None], erasure: Erasure) -> None:
    db.execute(
        """UPDATE main.holds SET text = NULL, reason = NULL WHERE realm = :realm AND text IS NOT NULL AND (
            :is_all
            OR memory_id IN (SELECT value FROM json_each(:ids))
            OR text IN (SELECT value FROM json_each(:texts))
            OR EXISTS (SELECT 1 FROM live.holds AS now INDEXED BY holds_by_digest
                WHERE now.realm = :live_realm AND now.digest = holds.digest AND now.text IS NULL))""",
        {
            **realms,
            "is_all": erasure.is_all,
            "ids": json.dumps(list(erasure.ids)),
            "texts": json.dumps(list(erasure.texts)),
        },
    )


def _erase_memories(db: sqlite3.Connection, realms: dict[str, int | None], erasure: Erasure) -> None:
    changed_since = db.execute(
        """SELECT id, record, past FROM main.memory_texts AS old
        WHERE realm = :realm AND NOT EXISTS (SELECT 1 FROM live.memory_texts
            WHERE realm = :live_realm AND id = old.id AND record IS old.record AND past IS old.past)""",
        realms,
    )
    erased_ids = set(erasure.ids)
    for row in changed_since.fetchall():
        record = json.loads(row["record"]) if row["record"] else None
        history = record.get("history", []) if record else json.loads(row["past"])
        wordings = {step.get(side) for step in history for side in ("old", "new")}
        key = {**realms, "id": row["id"]}
        if erasure.is_all or (record and record["text"] in erasure.texts):
            erased_ids.add(row["id"])
        elif erasure.texts.isdisjoint(wordings):
            continue
        elif record:
            sql = "UPDATE main.memory_texts SET record = :record WHERE realm = :realm AND id = :id"
            db.execute(sql, key | {"record": json.dumps(record | {"history": []}, ensure_ascii=False)})
        else:
            db.execute("DELETE FROM main.memory_texts WHERE realm = :realm AND id = :id", key)

    keys = [{**realms, "id": memory_id} for memory_id in erased_ids]
    db.executemany("DELETE FROM main.memory_texts WHERE realm = :realm AND id = :id", keys)
    db.executemany(
        "UPDATE main.memories SET state = 'erased', pinned = FALSE, server_id = NULL, guard = NULL,"
        " written = NULL WHERE realm = :realm AND id = :id",
        keys,
    )
