"""A record's fields as a server's metadata, and back."""

import math
from collections.abc import Mapping
from datetime import UTC, datetime
from typing import Any

from ..client import Memory, Note, iso
from ..model.memories import KINDS, Kind, Record
from ..model.scopes import scope_of

TICKET = "dsh_ticket"
WAS_RULE = "dsh_was_rule"  # set on a rule that the model has edited, until the user has seen to it
_SOURCE, _NOTE, _CONFIRMED = "dsh_source", "dsh_note", "dsh_confirmed"
_OUR_KEYS = ("timestamp", "speaker", "attr_source", "outdated_by", _SOURCE, _NOTE, _CONFIRMED, TICKET)
_NEATMEM_DEFAULTS = (("source", "custom_add"), ("dedup_count", 0), ("category", ""))


def _word(value: object) -> str | None:
    return value if isinstance(value, str) and value else None


def _number(value: object, most: float) -> float | None:
    if isinstance(value, int | float) and not isinstance(value, bool) and 0 <= value <= most:
        return value
    return None


def _kind(memory: Memory) -> Kind:
    kind: Kind = next((kind for kind in KINDS if kind == memory.metadata.get("kind")), "fact")
    # Rules are followed, so nobody but the user can make one.
    if kind == "rule" and memory.speaker not in (None, "user"):
        return "fact"
    return kind


def _foreign(metadata: Mapping[str, Any], understood: Mapping[str, bool]) -> dict[str, Any]:
    """What other clients have stored. They may use one of our keys for a value of their own."""
    return {
        key: value
        for key, value in metadata.items()
        if key not in _OUR_KEYS and not understood.get(key) and (key, value) not in _NEATMEM_DEFAULTS
    }


def record_of(memory: Memory, memory_id: str) -> Record:
    """What the server alone knows of a memory."""
    metadata = memory.metadata
    said_at = memory.said_at.timestamp()
    stored_at = memory.created_at.timestamp() if memory.created_at else math.inf
    repeats, strength = _number(metadata.get("repeats"), 1e9), _number(metadata.get("strength"), 1)
    source = _word(metadata.get(_SOURCE))
    if source is None and memory.run_id:
        source = "conversation"
    understood = {
        "kind": metadata.get("kind") in KINDS,
        "expires_at": memory.expires_at is not None or metadata.get("expires_at") is None,
        "repeats": repeats is not None or metadata.get("repeats") is None,
        WAS_RULE: metadata.get(WAS_RULE) is None,
        "strength": strength is not None or metadata.get("strength") is None,
    }
    # Before this was noted, `remember` was the only way to write a memory of one's own.
    is_confirmed = metadata.get(_CONFIRMED, source == "remember") is True
    return Record(
        id=memory_id,
        text=memory.text,
        scope=scope_of(memory.agent_id or ""),
        owner=memory.agent_id or None,
        session=memory.run_id,
        kind=_kind(memory),
        speaker=memory.speaker,
        created_at=min(said_at, stored_at),
        updated_at=said_at,
        source=source,
        note=_word(metadata.get(_NOTE)),
        metadata=_foreign(metadata, understood),
        expires_at=memory.expires_at.timestamp() if memory.expires_at else None,
        repeats=int(repeats or 0),
        strength=strength,
        confirmed=is_confirmed,
    )


def metadata_of(record: Record) -> dict[str, Any]:
    """Without `outdated_by`: a link can be made only when the server has both memories."""
    ours = {
        "kind": record.kind,
        "speaker": record.speaker,
        "timestamp": iso(record.updated_at) if record.updated_at else None,
        "expires_at": iso(record.expires_at) if record.expires_at else None,
        "repeats": record.repeats or None,
        "strength": record.strength,
        _SOURCE: record.source,
        _NOTE: record.note,
        _CONFIRMED: record.confirmed if record.confirmed or record.source == "remember" else None,
    }
    foreign = {key: value for key, value in record.metadata.items() if key not in _OUR_KEYS}
    if "kind" in foreign and foreign["kind"] in KINDS:
        del foreign["kind"]  # An import could otherwise slip a rule past the record's own kind.
    return {key: value for key, value in ours.items() if value is not None} | foreign


def as_note(record: Record, ticket: str) -> Note:
    created_at = datetime.fromtimestamp(record.created_at, UTC) if record.created_at else None
    return Note(record.text, record.owner, record.session, created_at, metadata_of(record) | {TICKET: ticket})
