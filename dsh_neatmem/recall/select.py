"""Choosing lines within the budgets. Pure, so that the audit shows the decision that was made."""

from collections.abc import Iterator, Sequence, Set
from dataclasses import dataclass, replace

from ..model import block
from ..model.block import PART_LABELS, Part
from .lines import Line, Reason

# Kept beside the lines' marks, it tells later turns that some rules are still to come.
RULES_LEFT_OUT = "rules-left-out"


@dataclass(frozen=True)
class Budget:
    chars: int  # of the whole block, frame included
    briefing_chars: int  # of the frame and every part but the search hits
    hits: int


@dataclass(frozen=True)
class Decision:
    """Every line that was considered, in the order shown. Those that stay out have a reason."""

    lines: list[Line]
    budget: Budget
    follows_a_recall: bool = False

    @property
    def chosen(self) -> list[Line]:
        return [line for line in self.lines if line.reason is None]

    @property
    def ids(self) -> list[str]:
        return [line.id for line in self.chosen]

    @property
    def marks(self) -> list[str]:
        """What the conversation must keep, to know later what the model has seen."""
        marks = [line.mark for line in self.chosen]
        if any(line.is_rule and line.reason == "briefing-full" for line in self.lines):
            marks.append(RULES_LEFT_OUT)
        return marks

    @property
    def text(self) -> str:
        return _render(self.chosen, self.follows_a_recall)

    @property
    def briefing_budget(self) -> int:
        return self.budget.briefing_chars

    @property
    def briefing_chars(self) -> int:
        briefing = [line for line in self.chosen if line.part != "search"]
        return len(_render(briefing, self.follows_a_recall))


def _warning(has_rules: bool, follows_a_recall: bool) -> str:
    if has_rules:
        return block.WARNING_WITH_RULES
    if follows_a_recall:
        return block.REMINDER
    return block.WARNING


def _needs_labels(parts: Set[Part]) -> bool:
    """Search hits alone need none."""
    return bool(parts - {"search"})


def _render(lines: Sequence[Line], follows_a_recall: bool) -> str:
    if not lines:
        return ""
    is_labelled = _needs_labels({line.part for line in lines})
    shown: list[str] = []
    part = None
    for line in lines:
        if is_labelled and line.part != part:
            shown.append(PART_LABELS[line.part])
        part = line.part
        shown.append(line.shown)
    warning = _warning(any(line.is_rule for line in lines), follows_a_recall)
    return block.frame(shown, warning=warning)


class _Draft:
    """The block as it fills."""

    def __init__(self, in_view: Set[str]) -> None:
        self._follows_a_recall = bool(in_view)
        self._marks = set(in_view)
        self._taken: list[Line] = []
        self._visible: set[str] = set()  # ids of the lines that the model will have, from now or before
        self.decided: dict[str, Line] = {}

    def is_visible(self, memory_id: str) -> bool:
        return memory_id in self._visible

    def size_with(self, line: Line) -> int:
        return len(_render(_in_parts([*self._taken, line]), self._follows_a_recall))

    def size_alone(self, line: Line) -> int:
        return len(_render([line], self._follows_a_recall))

    def objection(self, line: Line) -> Reason | None:
        """What keeps a line out whatever the budgets."""
        if line.reason:
            return line.reason
        if line.mark in self._marks:
            return "in-view"
        if line.successor and line.successor not in self._visible:
            return "successor-out"
        return None

    def decide(self, line: Line, reason: Reason | None) -> None:
        self.decided[line.id] = replace(line, reason=reason)
        if reason in (None, "in-view", "in-project-notes"):
            self._visible.add(line.id)
        if reason is None:
            self._marks.add(line.mark)
            self._taken.append(line)


def _fill_briefing(draft: _Draft, lines: Sequence[Line], budget: Budget, room: int) -> None:
    for line in lines:
        if line.id in draft.decided:
            continue
        reason = draft.objection(line)
        if reason is None and draft.size_with(line) > room:
            reason = "briefing-full"
        if reason == "briefing-full" and draft.size_alone(line) > budget.chars:
            reason = "oversize"
        draft.decide(line, reason)


def _fill_hits(draft: _Draft, hits: Sequence[Line], budget: Budget) -> None:
    places = budget.hits
    for hit in hits:
        if draft.is_visible(hit.id):  # the briefing has it, and it needs no place
            continue
        reason = draft.objection(hit)
        if reason == "in-view" and hit.reason is None:
            places -= 1  # a weaker hit is no better for this one having been shown before
        if reason is None:
            reason = _lack_of_room(draft, hit, budget, places)
        if reason is None and _takes_a_place(hit):
            places -= 1
        if reason is None or hit.id not in draft.decided:
            draft.decide(hit, reason)


def _takes_a_place(hit: Line) -> bool:
    """An outdated memory shares its successor's place, and a record that was asked for needs none."""
    return hit.part == "search" and hit.successor is None


def _lack_of_room(draft: _Draft, hit: Line, budget: Budget, places: int) -> Reason | None:
    if draft.size_alone(hit) > budget.chars:
        return "oversize"
    if places <= 0 and _takes_a_place(hit):
        return "evicted"
    if draft.size_with(hit) > budget.chars:
        return "budget-full"
    return None


def _in_parts(lines: Sequence[Line]) -> list[Line]:
    order = list(PART_LABELS)
    return sorted(lines, key=lambda line: order.index(line.part))


def _after_successors(lines: Sequence[Line]) -> list[Line]:
    """Move each outdated line to just below the one that outdates it, and into that one's part."""
    chosen = {line.id for line in lines if line.reason is None}
    earlier: dict[str, list[Line]] = {}
    leading: list[Line] = []
    for line in lines:
        if line.reason is None and line.successor in chosen:
            earlier.setdefault(line.successor, []).append(line)
        else:
            leading.append(line)

    def with_earlier(line: Line) -> Iterator[Line]:
        yield line
        for each in earlier.get(line.id, []):
            yield from with_earlier(replace(each, part=line.part))

    return [each for line in _in_parts(leading) for each in with_earlier(line)]


def _briefing_room(hits: Sequence[Line], budget: Budget) -> int:
    """A budget too small for both is shared: the hits may claim up to half of it."""
    wanted = sum(hit.chars + 1 for hit in hits[: budget.hits] if hit.reason is None)
    return min(budget.briefing_chars, budget.chars - min(wanted, budget.chars // 2))


def select(briefing: Sequence[Line], hits: Sequence[Line], in_view: Set[str], budget: Budget) -> Decision:
    """Take lines in the order given while they fit. A successor must come before what it outdates."""
    draft = _Draft(in_view)
    pins = [line for line in briefing if line.part == "pinned"]
    _fill_briefing(draft, pins, budget, min(budget.briefing_chars, budget.chars))
    _fill_briefing(draft, briefing, budget, _briefing_room(hits, budget))
    _fill_hits(draft, hits, budget)
    return Decision(_after_successors(list(draft.decided.values())), budget, bool(in_view))
