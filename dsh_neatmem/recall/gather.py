"""One turn's recall: ask the server, and hand what it found to `select`."""

import math
import time
from dataclasses import dataclass, field
from functools import partial

from ..client import Memory, Policy
from ..context import Context
from ..curation import catalog
from ..curation.entries import Entry, describe, is_tombstoned
from ..ledger.conversations import Conversation
from ..model import block
from ..model.scopes import USER, View, label, run_id
from ..privacy.sanitize import query_text
from .select import Candidate, Decision, Origin, select

_SHORTEST_LINE = 35
# Hits beyond topK stand in for those that this conversation itself produced.
_SPARE_HITS = 10
_UNFILTERED_HITS = 120


@dataclass(frozen=True)
class Prompt:
    conversation: Conversation
    text: str
    in_view: frozenset[str] = frozenset()  # marks of the memories that the model can still see
    oldest_message: str | None = None  # the first user message that it can still see
    is_first: bool = True
    wants_briefing: bool = True


@dataclass(frozen=True)
class Recall:
    query: str
    decision: Decision
    entries: dict[str, Entry] = field(default_factory=dict)


def _is_searched(query: str, prompt: Prompt, policy: Policy) -> bool:
    # One Chinese, Japanese or Korean character says about as much as three letters.
    weight = sum(3 if char >= "\u2e80" and char.isalpha() else 1 for char in query)
    return weight >= max(policy.min_query_chars, 1) and (policy.inject_timing != "first" or prompt.is_first)


def _runs_in_view(context: Context, prompt: Prompt) -> dict[str, tuple[float, float]]:
    """For this conversation, and the one it was forked from, when what is still in view was said."""
    conversation = prompt.conversation
    since = context.ledger.value("SELECT said_at FROM turns WHERE message_id = ?", prompt.oldest_message)
    if since is None:
        return {}
    forked = (
        {run_id(conversation.parent): (since - 0.001, conversation.created_at)} if conversation.parent else {}
    )
    return forked | {run_id(conversation.id): (since - 0.001, math.inf)}


def _reason(
    context: Context, entry: Entry, prompt: Prompt, runs: dict[str, tuple[float, float]], policy: Policy
) -> str | None:
    if is_tombstoned(context, entry):
        return "inactive"
    # A merge keeps the old run_id, so a replaced text may have been said anywhere.
    if entry.memory is None or entry.memory.was_replaced or entry.record.pinned:
        return None
    said_at, run = entry.memory.said_at.timestamp(), entry.memory.run_id or ""
    if run in runs and runs[run][0] <= said_at <= runs[run][1]:
        return "in-view"
    is_recent = time.time() - said_at < policy.recent_memory_delay_seconds
    return "session" if is_recent and run == run_id(prompt.conversation.id) else None


def source_of(entry: Entry, view: View) -> str:
    """Named only where a hit may come from any project."""
    return label(entry.owner) if view.all_projects and not view.fixed else ""


def candidate(entry: Entry, view: View, origin: Origin, reason: str | None) -> Candidate:
    record = entry.record
    line = block.entry(record.id[: block.ID_CHARS], record.updated_at, record.text, source_of(entry, view))
    score = entry.score if origin == "search" else None
    return Candidate(record.id, record.text, line, origin, score, reason)


async def _search(context: Context, view: View, query: str) -> list[Memory]:
    client, settings = context.client, context.settings
    wanted, threshold = settings.top_k + _SPARE_HITS, settings.search_threshold
    if not await client.supports("prefix"):
        # NeatMem tests a filter on every memory, which doubles a search; more hits cost it far less.
        hits = await client.search(query, top_k=_UNFILTERED_HITS, threshold=threshold)
        ours = [hit for hit in hits if view.sees(hit.agent_id or "")][:wanted]
        earlier = sum(hit.run_id != run_id(view.session or "") for hit in ours)
        if len(hits) < _UNFILTERED_HITS or earlier >= settings.top_k:
            return ours
    return await client.search(query, filters=view.filters, top_k=wanted, threshold=threshold)


async def _fetch(context: Context, view: View, origin: Origin, query: str) -> list[Entry]:
    settings = context.settings
    most = min(settings.briefing_max_chars // _SHORTEST_LINE + 1, 200)
    if origin == "pinned":
        return await catalog.pinned(context, view, most)
    if origin == "briefing":
        facts = {"agent_id": USER, "NOT": [{"kind": "episode"}]}
        entries = describe(context, (await context.client.page(filters=facts, size=most)).results)
        return sorted(entries, key=lambda entry: -(entry.record.updated_at or 0))
    return describe(context, await _search(context, view, query))


async def gather(context: Context, prompt: Prompt) -> Recall:
    settings, conversation = context.settings, prompt.conversation
    view, query = context.view(conversation.folder, conversation.id), query_text(prompt.text)
    policy = (await context.client.info()).policy
    origins: list[Origin] = ["search"] if _is_searched(query, prompt, policy) else []
    if prompt.wants_briefing and settings.briefing_max_chars:
        origins += ["pinned"] if view.fixed else ["pinned", "briefing"]
    origins = origins if policy.inject_timing != "off" else []
    fetched = await catalog.together([partial(_fetch, context, view, origin, query) for origin in origins])
    found = dict(zip(origins, fetched, strict=True))
    runs = _runs_in_view(context, prompt)
    candidates = [
        candidate(entry, view, origin, _reason(context, entry, prompt, runs, policy))
        for origin, entries in found.items()
        for entry in entries
        if view.sees(entry.owner)
    ]
    decision = select(
        candidates,
        prompt.in_view,
        top_k=settings.top_k,
        budget=settings.context_max_chars,
        briefing_budget=settings.briefing_max_chars,
    )
    return Recall(query, decision, {entry.id: entry for entries in found.values() for entry in entries})
