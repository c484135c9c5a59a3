"""One turn's recall: ask the server, and hand what it found to `select`."""

import math
import time
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import Literal

from ..client import Memory, Policy
from ..context import Context
from ..curation import catalog
from ..curation.entries import Entry, describe, is_tombstoned
from ..ledger.conversations import Conversation
from ..ledger.turns import time_said
from ..model.block import Part
from ..model.scopes import View, run_id
from ..privacy.sanitize import query_text
from ..text.characters import count_han
from ..text.similar import normal, words
from . import briefing, resuming
from .briefing import Lineage, Standing
from .lines import Line, Reason, line_of
from .select import RULES_LEFT_OUT, Budget, Decision, select

# Why a turn was not searched for.
Skipped = Literal["paused", "write-only", "down", "late", "policy", "too-short", "resuming"]

# Hits beyond topK stand in for those that this conversation itself produced.
_SPARE_HITS = 10
# A rule that the briefing had no room for comes in if it is among this many that bear most on a later prompt,
# and stands out at least this far.
_RULES_ADDED = 3
_BEARING_NEEDED = 0.5
_WORDS_OF_A_TASK = 2
_CLOCK_ROUNDING_S = 0.001


@dataclass(frozen=True)
class Prompt:
    conversation: Conversation
    text: str  # empty for a turn that no person started, which gets the briefing alone
    in_view: frozenset[str] = frozenset()  # the marks of the recalls that the model can still see
    oldest_message: str | None = None  # the first user message that it can still see
    is_first: bool = True
    wants_briefing: bool = True
    project_notes: str = ""  # the AGENTS.md that the host has shown it


@dataclass(frozen=True)
class Recall:
    query: str
    decision: Decision
    entries: dict[str, Entry] = field(default_factory=dict)
    skipped: Skipped | None = None


def budget_of(context: Context) -> Budget:
    settings = context.settings
    return Budget(settings.context_max_chars, settings.briefing_max_chars, settings.top_k)


class _Turn:
    """Finds the lines for one prompt."""

    def __init__(self, context: Context, view: View, prompt: Prompt, policy: Policy) -> None:
        self._context, self._view, self._prompt, self._policy = context, view, prompt, policy
        self._budget = budget_of(context)
        self._query = query_text(prompt.text)
        self._look_back = resuming.look_back(self._query, is_first=prompt.is_first)
        self._skipped = self._why_not_search()
        self._is_briefed = prompt.wants_briefing and self._budget.briefing_chars > 0
        self._standing = Standing()
        self._hits: list[Entry] = []
        self._deleted: set[str] = set()  # the ids of what the server has yet to drop

    async def recall(self) -> Recall:
        await catalog.together([self._find_standing, self._find_hits])
        bearing = await self._rank_rules()
        standing = self._standing
        if not self._is_briefed:
            needed = [each for each in bearing if bearing[each] >= _BEARING_NEEDED][:_RULES_ADDED]
            standing = Standing(rules=[rule for rule in standing.rules if rule.id in needed])

        found = [*self._hits, *standing.pins, *standing.facts, *standing.rules]
        found += await briefing.successors_of(self._context, self._view, found)
        self._deleted = {entry.id for entry in found if is_tombstoned(self._context, entry)}
        lineage = Lineage([entry for entry in found if entry.id not in self._deleted])
        placed = briefing.in_order_of_need(standing, lineage, bearing, self._budget.briefing_chars)
        opening = [self._line(entry, part) for entry, part in placed]
        hits = [self._line(each, "search") for hit in self._hits for each in lineage.latest_and_own(hit)]

        decision = self._with_records(opening, hits)
        return Recall(self._query, decision, {entry.id: entry for entry in found}, self._skipped)

    def _why_not_search(self) -> Skipped | None:
        if self._policy.inject_timing == "first" and not self._prompt.is_first:
            return "policy"
        # Its words would only match by accident, as "leave" does in "where did we leave off?".
        if self._look_back and not self._look_back.has_topic and not self._look_back.during:
            return "resuming"
        # One Chinese character says about as much as three letters.
        length = len(self._query) + 2 * count_han(self._query)
        if length < max(self._policy.min_query_chars, 1):
            return "too-short"
        return None

    def _sets_a_task(self) -> bool:
        """False for a follow-up such as "go ahead", on which no rule bears."""
        return not self._skipped and len(words(self._query)) >= _WORDS_OF_A_TASK

    async def _find_standing(self) -> None:
        if self._is_briefed:
            self._standing = await briefing.standing_in(self._context, self._view)
        elif RULES_LEFT_OUT in self._prompt.in_view and self._sets_a_task():
            self._standing = Standing(rules=await briefing.rules_in(self._context, self._view))

    async def _find_hits(self) -> None:
        if self._skipped:
            return
        settings, view = self._context.settings, self._view

        def has_enough_from_elsewhere(hits: Sequence[Memory]) -> bool:
            this_run = run_id(self._prompt.conversation.id)
            return len([hit for hit in hits if hit.run_id != this_run]) >= settings.top_k

        hits = await self._context.client.search_admitted(
            self._query,
            filters=view.filters,
            admits=lambda hit: view.sees(hit.agent_id or ""),
            is_enough=has_enough_from_elsewhere,
            top_k=settings.top_k + _SPARE_HITS,
            threshold=settings.search_threshold,
        )
        self._hits = [entry for entry in describe(self._context, hits) if view.sees(entry.owner)]

    async def _rank_rules(self) -> dict[str, float]:
        """Each rule's bearing on the prompt. It costs a search, so it is asked only if rules compete."""
        if self._skipped or not self._standing.rules:
            return {}
        if self._is_briefed and self._all_rules_fit():
            return {}
        return await briefing.bearing_of_rules(self._context, self._view, self._query)

    def _all_rules_fit(self) -> bool:
        wanted = briefing.in_order_of_need(self._standing, Lineage([]), {}, self._budget.briefing_chars)
        lines = [line_of(entry, self._view, part) for entry, part in wanted]
        return RULES_LEFT_OUT not in select(lines, [], set(), self._budget).marks

    def _with_records(self, opening: list[Line], hits: list[Line]) -> Decision:
        """A record repeats nothing, so what goes in without it is decided first."""
        choose = partial(select, in_view=self._prompt.in_view, budget=self._budget)
        decision = choose(opening, hits)
        if not (self._look_back or self._is_briefed):
            return decision

        records = resuming.earlier_records(
            self._context, self._view, self._prompt.conversation, self._look_back
        )
        recalled = [line.text or "" for line in decision.chosen]
        is_asked_for = self._look_back is not None
        lines = [resuming.record_line(record, recalled, is_whole=is_asked_for) for record in records]
        added = [line for line in lines if line]
        if not added:
            return decision
        if is_asked_for:
            return choose(opening, [*added, *hits])
        return choose([*added, *opening], hits)

    def _line(self, entry: Entry, part: Part) -> Line:
        return line_of(entry, self._view, part, self._objection(entry))

    def _objection(self, entry: Entry) -> Reason | None:
        record = entry.record
        if entry.id in self._deleted:
            return "inactive"
        if record.pinned:
            return None
        if record.kind == "chatter":
            return "chatter"
        if record.has_ended:
            return "expired"
        if self._project_notes and normal(record.text).rstrip(".!") in self._project_notes:
            return "in-project-notes"
        return self._said_here(entry.memory) if entry.memory else None

    def _said_here(self, memory: Memory) -> Reason | None:
        # NeatMem's merge keeps the old run_id, so a replaced text may have been said anywhere.
        if memory.was_replaced:
            return None
        said_at = memory.said_at.timestamp()
        start, end = self._runs_in_view.get(memory.run_id or "", (math.inf, math.inf))
        if start <= said_at <= end:
            return "in-view"
        is_recent = time.time() - said_at < self._policy.recent_memory_delay_seconds
        if is_recent and memory.run_id == run_id(self._prompt.conversation.id):
            return "session"
        return None

    @cached_property
    def _project_notes(self) -> str:
        return normal(self._prompt.project_notes)

    @cached_property
    def _runs_in_view(self) -> dict[str, tuple[float, float]]:
        """For this conversation, and the one it was forked from, when what is still in view was said."""
        conversation, oldest = self._prompt.conversation, self._prompt.oldest_message
        since = time_said(self._context.ledger, oldest) if oldest else None
        if since is None:
            return {}
        since -= _CLOCK_ROUNDING_S
        runs = {run_id(conversation.id): (since, math.inf)}
        if conversation.parent:
            runs[run_id(conversation.parent)] = (since, conversation.created_at)
        return runs


async def gather(context: Context, prompt: Prompt, view: View | None = None) -> Recall:
    """What the turn gets. `view` is by default that of the prompt's conversation."""
    conversation = prompt.conversation
    policy = (await context.client.info()).policy
    if policy.inject_timing == "off":
        return Recall(query_text(prompt.text), Decision([], budget_of(context)), skipped="policy")
    return await _Turn(
        context, view or context.view(conversation.folder, conversation.id), prompt, policy
    ).recall()


async def open_conversation(context: Context, view: View, text: str = "") -> Recall:
    """What a new conversation in the project of `view` would get, with `text` as its first prompt."""
    as_new = replace(view, everything=False)
    return await gather(context, Prompt(Conversation(""), text), as_new)


async def brief(context: Context, view: View) -> Decision:
    """The briefing of a new conversation in the project of `view`, with no prompt to favour any rule."""
    return (await open_conversation(context, view)).decision
