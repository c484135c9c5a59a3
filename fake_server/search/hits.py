"""Hits, and the rules that need their whole rows: what has come back, and what has been outdated."""

import math
import sqlite3
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

from dsh_neatmem.text.episodes import ARROW
from dsh_neatmem.text.machine import names_error
from fake_server.search.query import Query
from fake_server.text.terms import meaningful, topical

_LEAD = 0.05  # in log odds: enough to go first, and too little to matter otherwise
# Set by hand: two facts are rivals if their odds are this near and they share this much of their terms.
_RIVALS_WITHIN = 0.7
_RIVALS_SHARE = 1 / 3
_RIVALS_AMONG = 8
# Set by hand. An error that comes back may differ in a line number or a name, and a short task is routine.
_SAME_SHARE = 0.8
_TELLING_TERMS = 5
_RECURRENCE_ODDS = 1.0


@dataclass
class Hit:
    """`odds` are the log odds that the memory bears on the query."""

    row: sqlite3.Row
    odds: float

    @property
    def score(self) -> float:
        return round(0.5 + math.tanh(self.odds / 2) / 2, 6)

    @property
    def age_order(self) -> tuple[int, int]:
        return self.row["said"], self.row["doc"]

    @cached_property
    def terms(self) -> set[str]:
        return meaningful(self.row["text"])

    def lead(self, other: "Hit") -> None:
        self.odds = max(self.odds, other.odds + _LEAD)


def in_order(hits: list[Hit]) -> list[Hit]:
    return sorted(hits, key=lambda hit: (hit.odds, hit.row["doc"]), reverse=True)


def _answers_the_same(hit: Hit, asked: set[str], query: Query) -> bool:
    opening, arrow, outcome = hit.row["text"].partition(ARROW)
    if not arrow:
        return False
    # The command that did a task is wanted for just such routine prompts as recall nothing else.
    if outcome.startswith("`"):
        task, topic = topical(opening), topical(query.text)
        return len(task & topic) > min(len(task), len(topic)) / 2
    terms = meaningful(opening)
    if not terms & query.specific or len(terms & asked) < _SAME_SHARE * len(terms):
        return False
    return names_error(opening) or len(terms) >= _TELLING_TERMS


def with_recurrences(hits: list[Hit], query: Query) -> list[Hit]:
    """An episode that opens with the very error or task that the query holds is always recalled."""
    asked = {term.text for term in query.terms}
    for hit in hits:
        if _answers_the_same(hit, asked, query):
            hit.odds = max(hit.odds, _RECURRENCE_ODDS)
    return in_order(hits)


def _may_outdate(new: Hit, old: Hit, asked: set[str]) -> bool:
    if new.row["outdated_by"] or old.odds - new.odds >= _RIVALS_WITHIN:
        return False
    # The assistant's word never displaces the user's, nor one quoted person's another's.
    if new.row["speaker"] not in (old.row["speaker"], "user", None):
        return False
    if len(new.terms & old.terms) < _RIVALS_SHARE * len(new.terms | old.terms):
        return False
    # The newer must have all that the older was found by.
    return set() < old.terms & asked <= new.terms


def with_newer_first(hits: list[Hit], query: Query) -> list[Hit]:
    """Of two like facts that suit the query about equally, the later leads, though nothing links them."""
    asked = {term.text for term in query.terms}
    facts = [hit for hit in hits[:_RIVALS_AMONG] if hit.row["kind"] != "episode"]
    facts.sort(key=lambda hit: hit.age_order)
    for at, new in enumerate(facts):
        for old in facts[:at]:
            if _may_outdate(new, old, asked):
                new.lead(old)
    return in_order(hits)


def with_successors(hits: list[Hit], find: Callable[[str], sqlite3.Row | None]) -> list[Hit]:
    """What outdates a hit bears on the query at least as much, so it is a hit too, and goes before it.

    `find` gives a memory by its id, if the search may show it.
    """
    by_id = {hit.row["id"]: hit for hit in hits}
    for hit in hits:
        earlier, chain = hit, {hit.row["id"]}
        while (successor_id := earlier.row["outdated_by"]) and successor_id not in chain:
            chain.add(successor_id)
            if successor_id not in by_id:
                row = find(successor_id)
                if row is None:
                    break
                by_id[successor_id] = Hit(row, -math.inf)
            by_id[successor_id].lead(earlier)
            earlier = by_id[successor_id]
    return in_order(list(by_id.values()))
