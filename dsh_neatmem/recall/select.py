"""Choosing within the budget. Pure, so that the audit shows the decision that was made."""

import hashlib
from collections.abc import Sequence, Set
from dataclasses import dataclass, replace
from typing import Literal

from ..model.block import REMINDER, WARNING, frame

Origin = Literal["pinned", "search", "briefing"]
REASONS = {
    "oversize": "larger than the whole budget",
    "evicted": "evicted by better hits",
    "unowned": "unknown ownership",
    "other-project": "another project's",
    "session": "from or for one session",
    "inactive": "inactive",
    "threshold": "below the threshold",
    "in-view": "already in view",
}


@dataclass(frozen=True)
class Candidate:
    id: str
    text: str
    line: str  # as it would stand in the block
    origin: Origin
    score: float | None = None
    reason: str | None = None  # a key of REASONS; None while it is in

    @property
    def mark(self) -> str:
        """Stands for the text in the session log, so that a resumed conversation knows what it has seen."""
        return hashlib.sha256(" ".join(self.text.split()).encode(errors="replace")).hexdigest()[:16]


@dataclass(frozen=True)
class Decision:
    candidates: list[Candidate]
    budget: int
    warning: str

    @property
    def chosen(self) -> list[Candidate]:
        return [each for each in self.candidates if each.reason is None]

    @property
    def text(self) -> str:
        return frame((each.line for each in self.chosen), warning=self.warning) if self.chosen else ""


def select(
    candidates: Sequence[Candidate], in_view: Set[str], *, top_k: int, budget: int, briefing_budget: int
) -> Decision:
    """Pins get room first, then hits in the server's order, then the rest of the briefing.

    A hit already in view uses up one of the `top_k` places: a weaker one is no better for its absence.
    """
    decided: dict[str, Candidate] = {}
    shown, warning = set(in_view), REMINDER if in_view else WARNING
    frame_chars = len(frame([], warning=warning))
    room, briefing_room, places = budget - frame_chars, briefing_budget - frame_chars, top_k
    for each in sorted(candidates, key=lambda each: ("pinned", "search", "briefing").index(each.origin)):
        is_hit, size, reason = each.origin == "search", len(each.line) + 1, each.reason
        places -= is_hit and reason is None
        if each.id in decided and (decided[each.id].reason is None or each.origin == "briefing"):
            continue
        if reason is None:
            if each.mark in shown:
                reason = "in-view"
            elif size > (budget if is_hit else min(budget, briefing_budget)) - frame_chars:
                reason = "oversize"
                places += is_hit
            elif size > room or (places < 0 if is_hit else size > briefing_room):
                reason = "evicted"
            else:
                shown.add(each.mark)
                room -= size
                briefing_room -= 0 if is_hit else size
        decided[each.id] = replace(each, reason=reason)
    return Decision(list(decided.values()), budget, warning)
