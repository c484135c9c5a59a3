"""A memory as users know it: what the server holds, joined with what the ledger adds."""

import json
import sqlite3
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, replace
from datetime import UTC, datetime
from typing import Any

from pydantic_core import to_json

from ..client import Memory, Note, iso
from ..context import Context
from ..ledger.tombstones import retells
from ..model.memories import Record, Revision
from ..model.scopes import project_name, scope_of
from ..text.similar import digest

TICKET = "dsh_ticket"
_DESCRIBED = ("timestamp", "speaker", "dsh_source", "dsh_note", "attr_source", TICKET)
# The kinds that `Record.kind` holds, and NeatMem's own bookkeeping.
_IMPLIED = (
    ("kind", "fact"),
    ("kind", "episode"),
    ("source", "custom_add"),
    ("dedup_count", 0),
    ("category", ""),
)


@dataclass(frozen=True)
class Entry:
    record: Record
    memory: Memory | None = None  # None while the ledger holds the text
    row: sqlite3.Row | None = None

    @property
    def id(self) -> str:
        return self.record.id

    @property
    def owner(self) -> str:
        return self.record.owner or ""

    @property
    def score(self) -> float | None:
        return (self.memory.score or None) if self.memory else None

    @property
    def is_users_own(self) -> bool:
        """The user wrote or accepted just this text."""
        return bool(self.row and self.row["written"] and self.row["written"] == digest(self.record.text))

    @property
    def was_changed(self) -> bool:
        """Its text may have changed on the server. One that we wrote with an old date only looks so."""
        if self.memory is None or not self.memory.was_replaced:
            return False
        return not (
            self.memory.metadata.get(TICKET) and self.is_users_own and self.row and not self.row["seen"]
        )

    def as_json(self) -> dict[str, Any]:
        shown = asdict(self.record) | {"project": project_name(self.owner) or None}
        del shown["folder"]
        return shown | {"score": self.score}


def dump_record(record: Record) -> str:
    return to_json(record).decode()


def load_history(stored: Iterable[dict[str, Any]]) -> list[Revision]:
    return [Revision(**change) for change in stored]


def from_row(row: sqlite3.Row) -> Entry:
    stored = json.loads(row["record"])
    stored |= {"history": load_history(stored["history"]), "id": row["id"], "conflict_with": row["conflict"]}
    return Entry(Record(**stored | {"pinned": bool(row["pinned"]), "recalled": row["recalled"]}), row=row)


def _word(value: object) -> str | None:
    return value if isinstance(value, str) and value else None


def _from_memory(memory: Memory, row: sqlite3.Row | None) -> Entry:
    metadata, said_at = memory.metadata, memory.said_at.timestamp()
    record = Record(
        id=row["id"] if row else memory.id,
        text=memory.text,
        scope=scope_of(memory.agent_id or ""),
        owner=memory.agent_id or None,
        session=memory.run_id,
        kind="episode" if metadata.get("kind") == "episode" else "fact",
        speaker=_word(metadata.get("speaker"))
        or ("assistant" if metadata.get("attr_source") == "assistant" else None),
        pinned=bool(row and row["pinned"]),
        created_at=min(said_at, memory.created_at.timestamp() if memory.created_at else said_at),
        updated_at=said_at,
        source=_word(metadata.get("dsh_source")) or ("conversation" if memory.run_id else None),
        note=_word(metadata.get("dsh_note")),
        conflict_with=row["conflict"] if row else None,
        recalled=row["recalled"] if row else 0,
        metadata={
            key: value
            for key, value in metadata.items()
            if key not in _DESCRIBED and (key, value) not in _IMPLIED
        },
    )
    return Entry(record, memory, row)


def describe(context: Context, memories: Sequence[Memory]) -> list[Entry]:
    """Leaves out those that are on their way off the server."""
    ids = json.dumps([memory.id for memory in memories])
    # CROSS JOIN fixes the order: left to itself, SQLite may walk the whole ledger.
    sql = "SELECT {0}.* FROM json_each(?2) CROSS JOIN {0} ON realm = ?1 AND server_id = value"
    rows = {row["server_id"]: row for row in context.user_ledger.rows(sql.format("memories"), ids)}
    leaving = {row["server_id"] for row in context.user_ledger.rows(sql.format("leaving"), ids)}
    return [_from_memory(memory, rows.get(memory.id)) for memory in memories if memory.id not in leaving]


def is_tombstoned(context: Context, entry: Entry) -> bool:
    """The server has extracted again what the user deleted or rejected."""
    memory = entry.memory
    if memory is None or entry.is_users_own:
        return False
    times = memory.said_at.timestamp(), memory.changed_at.timestamp()
    if context.tombstones.blocks(memory.text, entry.owner, *times):
        return True
    deleted_meanwhile = [] if memory.was_replaced else context.tombstones.made_between(entry.owner, *times)
    return any(retells(memory.text, held) for held in deleted_meanwhile)


async def with_history(context: Context, entry: Entry) -> Entry:
    memory, record = entry.memory, entry.record
    if memory is None:
        return entry
    past = load_history(json.loads(entry.row["past"])) if entry.row and entry.row["past"] else []
    updates = [
        Revision(
            (change.updated_at or change.created_at or memory.changed_at).timestamp(),
            "UPDATE",
            change.old,
            change.new,
        )
        for change in (await context.client.history(memory) if entry.was_changed else [])
        if change.event == "UPDATE"
    ]
    first = Revision(record.created_at, "ADD", None, updates[0].old if updates else record.text)
    return replace(entry, record=replace(record, history=[*(past or [first]), *updates]))


def earlier_text(record: Record) -> str | None:
    """What the memory said before its last change."""
    return next((change.old for change in reversed(record.history) if change.event == "UPDATE"), None)


def as_note(record: Record, ticket: str) -> Note:
    described = {
        "kind": record.kind,
        "speaker": record.speaker,
        "dsh_source": record.source,
        "dsh_note": record.note,
    }
    if record.speaker == "assistant":  # NeatMem merges only what one speaker said
        described["attr_source"] = "assistant"
    described |= {"timestamp": iso(record.updated_at) if record.updated_at else None, TICKET: ticket}
    created_at = datetime.fromtimestamp(record.created_at, UTC) if record.created_at else None
    metadata = {key: value for key, value in described.items() if value}
    metadata |= {key: value for key, value in record.metadata.items() if key not in _DESCRIBED}
    return Note(record.text, record.owner, record.session, created_at, metadata)


def annotate(db: sqlite3.Connection, context: Context, entry: Entry, **columns: object) -> None:
    """Set columns of the entry's ledger row, which an active memory gets on first need."""
    if entry.memory and not entry.row:
        sql = "INSERT OR IGNORE INTO memories (realm, id, server_id, owner) VALUES (?, ?, ?, ?)"
        db.execute(sql, (context.user_ledger.id, entry.id, entry.memory.id, entry.owner))
    if columns:
        sql = f"UPDATE memories SET {', '.join(f'{name} = ?' for name in columns)} WHERE realm = ? AND id = ?"
        db.execute(sql, (*columns.values(), context.user_ledger.id, entry.id))
