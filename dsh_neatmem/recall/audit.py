"""The record of each recall, and its explanation."""

import time
from dataclasses import asdict, dataclass, replace
from typing import Any, cast

from ..context import Context
from ..curation import catalog
from ..curation.entries import Entry, ensure_row
from ..curation.reconcile import bring_up_to_date
from ..errors import InputError
from ..history import records
from ..ledger import recalls
from ..ledger.conversations import Conversation, default_mode, reads, touch
from ..ledger.memories import MemoryRows
from ..ledger.recalls import AuditedLine, AuditedRecall
from ..model.block import Part
from ..model.scopes import View, label, scope_of
from ..text.tokens import estimate_tokens
from .gather import Recall, Skipped, budget_of, open_conversation
from .lines import Line, Reason
from .select import Decision

SKIPS: dict[Skipped, str] = {
    "paused": "Memory was paused, so nothing was recalled.",
    "write-only": "Memory was write-only, so nothing was recalled.",
    "down": "Memory was down, so nothing was recalled.",
    "late": "The server did not answer in time, so nothing was recalled.",
    "policy": "The server's policy asks for no search on this turn.",
    "too-short": "The prompt was too short to search.",
    "resuming": "The prompt asked for the last conversation, so nothing was searched.",
}
_NEAR_MISSES = 10
_FAINTEST_SCORE = 0.01
_EVERYTHING = View(everything=True)


@dataclass(frozen=True)
class Explanation:
    """One turn's recall, as `why` and the panel show it."""

    session: str
    at: float
    query: str | None  # None if it was not kept, or a true deletion has dropped it
    skipped: Skipped | None
    budget: int
    chars: int
    bytes: int
    briefing_budget: int | None
    briefing_chars: int | None
    lines: list[Line]
    seq: int | None

    def as_json(self) -> dict[str, Any]:
        return asdict(self) | {
            "left": self.budget - self.chars,
            "skipped_why": SKIPS[self.skipped] if self.skipped else None,
            "can_search": bool(self.query),
            "lines": [line.as_json() for line in self.lines],
        }


def _audited(session: str, recall: Recall, *, keep_query: bool) -> AuditedRecall:
    decision = recall.decision
    text = decision.text
    lines = (
        AuditedLine(line.id, line.part, line.reason, line.score, line.chars, line.bytes)
        for line in decision.lines
    )
    return AuditedRecall(
        session,
        time.time(),
        query=recall.query if keep_query else None,
        skipped=recall.skipped,
        budget=decision.budget.chars,
        chars=len(text),
        bytes=len(text.encode(errors="replace")),
        briefing_budget=decision.briefing_budget,
        briefing_chars=decision.briefing_chars,
        lines=tuple(lines),
    )


def _explanation(audited: AuditedRecall) -> Explanation:
    lines = [
        Line(
            each.id,
            cast(Part, each.part),
            cast(Reason | None, each.reason),
            each.score,
            each.chars,
            each.bytes,
        )
        for each in audited.lines
    ]
    fields: dict[str, Any] = vars(audited) | {"lines": lines}
    return Explanation(**fields)


def _nothing(context: Context, cause: Skipped) -> Recall:
    return Recall("", Decision([], budget_of(context)), skipped=cause)


async def record(context: Context, conversation: Conversation, recall: Recall, *, keep_query: bool) -> None:
    user_ledger = context.user_ledger
    audited = _audited(conversation.id, recall, keep_query=keep_query)
    recalled = [recall.entries[each] for each in recall.decision.ids if each in recall.entries]
    async with context.ledger.transaction() as db:
        touch(db, user_ledger, conversation)
        recalls.add(db, user_ledger, audited)
        for entry in recalled:
            ensure_row(db, context, entry)
        MemoryRows(user_ledger).count_recall(db, [entry.id for entry in recalled])
        if audited.chars:
            tokens = estimate_tokens(recall.decision.text)
            user_ledger.count(db, injections=1, injection_bytes=audited.bytes, injection_tokens=tokens)


async def record_skipped(context: Context, conversation: Conversation, cause: Skipped) -> None:
    """Note a turn that got nothing, so that an earlier one is not taken for the latest."""
    await record(context, conversation, _nothing(context, cause), keep_query=False)


def recalls_of(
    context: Context, session: str, limit: int = 50, before: int | None = None
) -> list[Explanation]:
    """Newest first, without texts. `before` is the `seq` of the previous page's last."""
    return [_explanation(each) for each in recalls.of_session(context.user_ledger, session, limit, before)]


def latest_recalls(context: Context, limit: int = 100) -> list[Explanation]:
    return [_explanation(each) for each in recalls.latest(context.user_ledger, limit)]


def _why_never_seen(entry: Entry, view: View, told: Explanation, threshold: float) -> Reason:
    """The reason for a memory that the turn did not even consider."""
    scope = scope_of(entry.owner)
    if entry.record.state != "active":
        return "inactive"
    if not view.sees(entry.owner) and scope in ("unowned", "session"):
        return "unowned" if scope == "unowned" else "session"
    if not view.sees(entry.owner):
        return "other-project"
    if entry.record.kind == "chatter":
        return "chatter"
    if entry.record.has_ended:
        return "expired"
    if told.skipped:
        return "not-searched"
    if entry.score and entry.score >= threshold:
        return "evicted"
    return "threshold"


async def _near_misses(context: Context, told: Explanation, view: View) -> list[Entry]:
    """What a search with no limit of scope, state or score finds, of what was stored at the time."""
    if not told.query:
        return []
    await context.client.wait_for_model()
    query, threshold = told.query, context.settings.search_threshold
    most = context.settings.top_k + _NEAR_MISSES
    found = await catalog.search(context, catalog.Where(view), query, most, _FAINTEST_SCORE)
    found += await catalog.search(context, catalog.Where(_EVERYTHING), query, _NEAR_MISSES, threshold)
    for state in ("pending", "archived", "trashed"):
        found += await catalog.search(context, catalog.Where(view, state), query, _NEAR_MISSES, threshold)
    return [entry for entry in found if not entry.memory or entry.memory.changed_at.timestamp() <= told.at]


async def _with_text(context: Context, line: Line, reader: View, known: Entry | None) -> Line:
    """The line with its text, if the memory is still there and the reader may see it."""
    if line.part == "conversations":
        found = records.find(context, reader, line.id)
        return replace(line, text=found.text, scope=label(found.owner)) if found else line

    entry = known or await catalog.get(context, line.id)
    if entry is None:
        return line
    is_in_scope = reader.sees(entry.owner) and entry.record.state != "trashed"
    if reader.everything or is_in_scope:
        record = entry.record
        return replace(line, text=record.text, scope=label(entry.owner), successor=record.outdated_by)
    return line


async def _completed(
    context: Context, told: Explanation, view: View, reader: View, others: list[Entry]
) -> Explanation:
    """With texts, and a line for each of `others` that the turn did not consider."""
    lines = {line.id: line for line in told.lines}
    for entry in others:
        reason = _why_never_seen(entry, view, told, context.settings.search_threshold)
        lines.setdefault(entry.id, Line(entry.id, "search", reason, entry.score))
    known = {entry.id: entry for entry in others}
    shown = [await _with_text(context, line, reader, known.get(line.id)) for line in lines.values()]
    return replace(told, lines=shown)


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
    found = recalls_of(context, conversation.id, 1, before=seq + 1 if seq else None)
    if not found:
        raise InputError("No recall is on record for this conversation.")
    view = context.view(conversation.folder, conversation.id)
    others = await _near_misses(context, found[0], view) if afield else []
    if also:
        others.append(also)
    return await _completed(context, found[0], view, reader, others)


async def rehearse(context: Context, view: View, text: str) -> Explanation:
    """What `text` would get as the first prompt of a new conversation in the project of `view`."""
    mode = default_mode(context.user_ledger)
    if not reads(mode):
        cause: Skipped = "paused" if mode == "pause" else "write-only"
        return _explanation(_audited("", _nothing(context, cause), keep_query=False))

    await bring_up_to_date(context)
    await context.client.wait_for_model()
    view = replace(view, session=None, everything=False)
    recall = await open_conversation(context, view, text)
    told = _explanation(_audited("", recall, keep_query=True))
    return await _completed(context, told, view, _EVERYTHING, await _near_misses(context, told, view))
