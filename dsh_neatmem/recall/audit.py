"""The record of each recall, and its explanation. The record holds ids and sizes, and no memory's text."""

import json
import sqlite3
import time
from contextlib import suppress
from dataclasses import asdict, dataclass, field, replace
from typing import Any

from ..context import Context
from ..curation import catalog
from ..curation.entries import Entry, annotate
from ..errors import InputError, NotFound
from ..ledger.conversations import Conversation, touch
from ..model.scopes import View, label, scope_of
from ..text.tokens import estimate_tokens
from .gather import Prompt, Recall, gather
from .select import REASONS, Decision

RECALLS_KEPT = 2000
_AFIELD = 10


@dataclass(frozen=True)
class Line:
    id: str
    origin: str
    reason: str | None
    score: float | None = None
    chars: int = 0
    bytes: int = 0
    text: str | None = None  # looked up when asked; None if it is gone or out of the asker's scope
    scope: str | None = None

    @property
    def why(self) -> str:
        return REASONS[self.reason] if self.reason else f"went in ({self.origin})"


@dataclass(frozen=True)
class Explanation:
    session: str
    at: float
    query: str | None
    budget: int
    chars: int
    bytes: int
    lines: list[Line] = field(default_factory=list)
    seq: int | None = None

    def as_json(self) -> dict[str, Any]:
        lines = [asdict(line) | {"why": line.why} for line in self.lines]
        return asdict(self) | {"left": self.budget - self.chars, "lines": lines}


def _size(text: str) -> tuple[int, int]:
    return len(text), len(text.encode(errors="replace"))


def _summary(decision: Decision) -> list[Any]:
    lines = [
        [each.id, each.origin, each.reason, each.score, *_size(each.line)] for each in decision.candidates
    ]
    return [decision.budget, *_size(decision.text), lines]


def _explanation(session: str, at: float, query: str | None, summary: list[Any]) -> Explanation:
    budget, chars, size, lines = summary
    return Explanation(session, at, query, budget, chars, size, [Line(*line) for line in lines])


def _stored(row: sqlite3.Row) -> Explanation:
    return replace(
        _explanation(row["session"], row["at"], row["query"], json.loads(row["decision"])), seq=row["seq"]
    )


async def record(context: Context, conversation: Conversation, recall: Recall, *, keep_query: bool) -> None:
    user_ledger, decision = context.user_ledger, recall.decision
    async with context.ledger.transaction() as db:
        touch(db, user_ledger, conversation)
        row = (user_ledger.id, conversation.id, time.time(), recall.query if keep_query else None)
        added = db.execute(
            "INSERT INTO recalls VALUES (NULL, ?, ?, ?, ?, ?)", (*row, json.dumps(_summary(decision)))
        )
        db.execute("DELETE FROM recalls WHERE seq <= ? - ?", (added.lastrowid, RECALLS_KEPT))
        for each in decision.chosen:
            annotate(db, context, recall.entries[each.id])
            db.execute(
                "UPDATE memories SET recalled = recalled + 1 WHERE realm = ? AND id = ?",
                (user_ledger.id, each.id),
            )
        if text := decision.text:
            user_ledger.count(
                db, injections=1, injection_bytes=_size(text)[1], injection_tokens=estimate_tokens(text)
            )


def recalls_of(context: Context, session: str, limit: int = 50) -> list[Explanation]:
    """Newest first, without texts."""
    sql = "SELECT * FROM recalls WHERE realm = ? AND session = ? ORDER BY seq DESC LIMIT ?"
    return [_stored(row) for row in context.user_ledger.rows(sql, session, limit)]


def latest_recalls(context: Context, limit: int = 100) -> list[Explanation]:
    sql = "SELECT * FROM recalls WHERE realm = ? ORDER BY seq DESC LIMIT ?"
    return [_stored(row) for row in context.user_ledger.rows(sql, limit)]


def _far_reason(entry: Entry, view: View, threshold: float) -> str:
    if entry.record.state != "active":
        return "inactive"
    if not view.sees(entry.owner):
        return {"unowned": "unowned", "session": "session"}.get(scope_of(entry.owner), "other-project")
    return "evicted" if entry.score and entry.score >= threshold else "threshold"


async def _afield(context: Context, query: str, view: View) -> list[Entry]:
    """What a search with no limit of scope, state or score finds."""
    await catalog.model_loaded(context)
    anywhere, threshold = View(everything=True), context.settings.search_threshold
    found = await catalog.search(context, catalog.Where(view), query, context.settings.top_k + _AFIELD, 0.01)
    found += await catalog.search(context, catalog.Where(anywhere), query, _AFIELD, threshold)
    for state in catalog.STATES[1:]:
        found += await catalog.search(context, catalog.Where(view, state), query, _AFIELD, threshold)
    return found


async def _completed(
    context: Context,
    conversation: Conversation,
    told: Explanation,
    reader: View,
    also: Entry | None,
    afield: bool,
) -> Explanation:
    view = context.view(conversation.folder, conversation.id)
    lines = {line.id: line for line in told.lines}
    far = [
        *(await _afield(context, told.query, view) if afield and told.query else []),
        *([also] if also else []),
    ]
    entries: dict[str, Entry] = {}
    for entry in far:
        entries.setdefault(entry.id, entry)
        # One stored since then was no candidate.
        if entry is also or not entry.memory or entry.memory.changed_at.timestamp() <= told.at:
            reason = _far_reason(entry, view, context.settings.search_threshold)
            lines.setdefault(entry.id, Line(entry.id, "search", reason, entry.score))
    for memory_id in lines.keys() - entries.keys():
        with suppress(NotFound):
            [entries[memory_id]] = await catalog.find(context, View(everything=True), [memory_id])
    for entry in entries.values():
        is_open = reader.everything or (reader.sees(entry.owner) and entry.record.state != "trashed")
        if is_open and entry.id in lines:
            lines[entry.id] = replace(lines[entry.id], text=entry.record.text, scope=label(entry.owner))
    return replace(told, lines=list(lines.values()))


async def explain(
    context: Context,
    conversation: Conversation,
    reader: View,
    *,
    seq: int | None = None,
    also: Entry | None = None,
    afield: bool = True,
) -> Explanation:
    """A conversation's last recall, or the one numbered `seq`.

    `afield` searches for the near misses that the turn never saw; `also` gets a reason in any case.
    """
    sql = "SELECT * FROM recalls WHERE realm = ? AND session = ? AND seq <= ? ORDER BY seq DESC LIMIT 1"
    for row in context.user_ledger.rows(sql, conversation.id, seq or 2**62):
        return await _completed(context, conversation, _stored(row), reader, also, afield)
    raise InputError("No recall is on record for this conversation.")


async def rehearse(context: Context, conversation: Conversation, text: str, reader: View) -> Explanation:
    """What `text` would recall as the first prompt of a conversation in the same project. Records nothing."""
    await catalog.model_loaded(context)
    recall = await gather(context, Prompt(conversation, text))
    told = _explanation(conversation.id, time.time(), recall.query, _summary(recall.decision))
    return await _completed(context, conversation, told, reader, None, afield=True)
