"""The briefing: what opens a conversation whatever its prompt, in the order in which it gets room."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

from ..context import Context
from ..curation import catalog
from ..curation.entries import Entry, describe
from ..curation.judging import with_worded_rules
from ..model.block import Part
from ..model.scopes import USER, View
from .lines import is_followed

_SHORTEST_LINE = 35
_MOST_FACTS = 200
_MOST_RULES = 500
_RULES_RANKED = 100
_FINEST_SCORE = 1e-6  # the bundled server rounds to this
_LEAST_SPREAD = 1.5  # in log odds; smaller differences between rules are chance, and are not blown up
# Facts about the person get this share of the budget ahead of the rules, so that neither starves the other.
_FACTS_SHARE = 0.15
# What a rule is worth when not all fit, beside its `strength` of 0 to 1.
_WORTH_OF_BEARING = 1.0
_WORTH_OF_A_REPEAT = 0.15
_REPEATS_COUNTED = 3
_WORTH_OF_USER_WIDE = 0.3
# NeatMem cannot list by wording, so where a scope has more memories than this, the likeliest are read.
_READ_FOR_WORDING = 1000
_SOUNDS_LIKE_A_RULE = "rule convention always never must from now on 规则 约定 必须 禁止 一律"


@dataclass(frozen=True)
class Standing:
    """The memories that a briefing draws on."""

    pins: list[Entry] = field(default_factory=list)
    rules: list[Entry] = field(default_factory=list)
    facts: list[Entry] = field(default_factory=list)  # about the user


def _in_scope(view: View) -> dict[str, Any]:
    """Another client's memories are searched, but give no orders."""
    return {"agent_id": {"in": view.owners}}


async def _rules_by_wording(context: Context, view: View) -> list[Entry]:
    """On a server that knows no kinds: those that the user made rules, and those worded as one."""
    client = context.client
    said_by_user = {"AND": [_in_scope(view)], "NOT": [{"attr_source": "assistant"}]}
    found = await client.search(
        _SOUNDS_LIKE_A_RULE, filters=said_by_user, top_k=_READ_FOR_WORDING, threshold=-1
    )
    if len(found) == _READ_FOR_WORDING:
        declared = {"AND": [_in_scope(view), {"kind": "rule"}]}
        found += (await client.page(filters=declared, size=_MOST_RULES)).results
    entries = await with_worded_rules(context, describe(context, found))
    return list({entry.id: entry for entry in entries if entry.record.kind == "rule"}.values())


async def rules_in(context: Context, view: View) -> list[Entry]:
    if not await context.client.supports("judge"):
        return await _rules_by_wording(context, view)
    page = await context.client.page(filters=_in_scope(view) | {"kind": "rule"}, size=_MOST_RULES)
    return describe(context, page.results)


async def _facts_about_the_user(context: Context, view: View, most: int) -> list[Entry]:
    if view.fixed:  # one scope holds everything, so nothing marks a fact as the user's own
        return []
    facts: dict[str, Any] = {"agent_id": USER, "kind": "fact"}
    if not await context.client.supports("judge"):  # there most memories have no kind at all
        facts = {"agent_id": USER, "NOT": [{"kind": "episode"}, {"kind": "rule"}, {"kind": "chatter"}]}
    return describe(context, (await context.client.page(filters=facts, size=most)).results)


async def standing_in(context: Context, view: View) -> Standing:
    most = min(context.settings.briefing_max_chars // _SHORTEST_LINE + 1, _MOST_FACTS)
    pins, rules, facts = await catalog.together(
        [
            partial(catalog.pinned, context, view, most),
            partial(rules_in, context, view),
            partial(_facts_about_the_user, context, view, most),
        ]
    )
    as_rules = {rule.id: rule for rule in rules}
    return Standing(
        pins=[as_rules.get(pin.id, pin) for pin in pins],
        rules=rules,
        facts=[fact for fact in facts if fact.id not in as_rules],
    )


def _log_odds(score: float | None) -> float:
    chance = min(max(score or 0, _FINEST_SCORE), 1 - _FINEST_SCORE)
    return math.log(chance / (1 - chance))


async def bearing_of_rules(context: Context, view: View, query: str) -> dict[str, float]:
    """How far each rule stands out from the others for a prompt, from 0 to 1, by id and best first.

    The scores are compared with each other and not with the threshold, since a task shares few words
    with the rule that governs it.
    """
    filters: dict[str, Any] = {"AND": [_in_scope(view)]}
    if await context.client.supports("judge"):
        filters["kind"] = "rule"
    hits = await context.client.search(query, filters=filters, top_k=_RULES_RANKED, threshold=0)
    odds = {entry.id: _log_odds(entry.score) for entry in describe(context, hits)}
    if not odds:
        return {}
    lowest = min(odds.values())
    spread = max(max(odds.values()) - lowest, _LEAST_SPREAD)
    return {memory_id: (each - lowest) / spread for memory_id, each in odds.items()}


async def successors_of(context: Context, view: View, entries: Sequence[Entry]) -> list[Entry]:
    """The memories that outdate these, and those that outdate them in turn, if they are not among them."""
    known = {entry.id for entry in entries}
    wanted = [entry.record.outdated_by for entry in entries]
    found = []
    while wanted:
        memory_id = wanted.pop()
        if memory_id is None or memory_id in known:
            continue
        known.add(memory_id)
        successor = await catalog.get(context, memory_id)
        if successor and successor.record.state == "active" and view.sees(successor.owner):
            found.append(successor)
            wanted.append(successor.record.outdated_by)
    return found


class Lineage:
    """Which of the memories at hand outdate which."""

    def __init__(self, entries: Sequence[Entry]) -> None:
        """A link to a memory that is not among `entries`, or whose time is over, counts for nothing."""
        self._standing = {entry.id: entry for entry in entries if not entry.record.has_ended}

    def newest_first(self, entry: Entry) -> list[Entry]:
        """`entry`, after all that outdates it."""
        chain = [entry]
        while successor := self._standing.get(chain[0].record.outdated_by or ""):
            if any(each.id == successor.id for each in chain):  # another client may have written a loop
                break
            chain.insert(0, successor)
        newest = chain[0]
        chain[0] = replace(newest, record=replace(newest.record, outdated_by=None))
        return chain

    def latest_and_own(self, entry: Entry) -> list[Entry]:
        """What now stands in the place of `entry`, then `entry` if that is another, without those between."""
        latest, *earlier = self.newest_first(entry)
        if not earlier:
            return [latest]
        return [latest, replace(entry, record=replace(entry.record, outdated_by=latest.id))]


def _worth(rule: Entry, bearing: Mapping[str, float]) -> tuple[float, float]:
    record = rule.record
    # One that nobody judged was made a rule by the user, or is worded as one.
    worth = 1.0 if record.strength is None or record.confirmed else record.strength
    worth += _WORTH_OF_A_REPEAT * min(record.repeats, _REPEATS_COUNTED)
    if rule.owner == USER:
        worth += _WORTH_OF_USER_WIDE  # it is about how to behave, which no prompt's words will call up
    worth += _WORTH_OF_BEARING * bearing.get(rule.id, 0)
    return worth, record.updated_at or 0


def part_of(entry: Entry) -> Part:
    if entry.owner != USER:
        return "project-rules"
    if is_followed(entry.record):
        return "user-rules"
    return "about-user"


def _leading(facts: Sequence[Entry], chars: float) -> list[Entry]:
    """The first of `facts`, as many as take about `chars`."""
    leading = []
    for fact in facts:
        chars -= len(fact.record.text) + _SHORTEST_LINE
        if chars < 0:
            break
        leading.append(fact)
    return leading


def in_order_of_need(
    standing: Standing, lineage: Lineage, bearing: Mapping[str, float], budget: int
) -> list[tuple[Entry, Part]]:
    """Pins, a few facts about the user, the rules, the other facts, and last what all those outdated.

    An outdated memory is kept while there is room, so that a wrong link costs a line and not a rule.
    """
    pinned = [each for pin in standing.pins for each in lineage.latest_and_own(pin)]
    rules: dict[str, Entry] = {}
    facts: dict[str, Entry] = {}
    outdated: list[Entry] = []
    for group, entries in ((rules, standing.rules), (facts, standing.facts)):
        for entry in entries:
            latest, *earlier = lineage.newest_first(entry)
            group.setdefault(latest.id, latest)
            if len(earlier) == 1:
                outdated.append(entry)

    by_worth = sorted(rules.values(), key=lambda rule: _worth(rule, bearing), reverse=True)
    by_date = sorted(facts.values(), key=lambda fact: fact.record.updated_at or 0, reverse=True)
    others = [*_leading(by_date, budget * _FACTS_SHARE), *by_worth, *by_date, *outdated]
    placed: list[tuple[Entry, Part]] = [(entry, "pinned") for entry in pinned]
    return placed + [(entry, part_of(entry)) for entry in others]
