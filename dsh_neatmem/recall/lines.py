"""A memory as a line of a recall, and the reasons for which a line may stay out."""

import hashlib
from dataclasses import dataclass, replace
from typing import Any, Literal

from ..curation.entries import Entry
from ..model import block
from ..model.block import Part
from ..model.memories import Record
from ..model.scopes import View, label

Reason = Literal[
    "oversize",
    "briefing-full",
    "budget-full",
    "evicted",
    "successor-out",
    "expired",
    "chatter",
    "unowned",
    "other-project",
    "session",
    "inactive",
    "threshold",
    "not-searched",
    "in-view",
    "in-project-notes",
]

REASONS: dict[Reason, str] = {
    "oversize": "larger than the whole budget",
    "briefing-full": "no room in the briefing's budget",
    "budget-full": "no room left in the turn's budget",
    "evicted": "evicted by better hits",
    "successor-out": "outdated, and what outdates it stayed out",
    "expired": "its time is over",
    "chatter": "chatter, which is not recalled",
    "unowned": "unknown ownership",
    "other-project": "another project's",
    "session": "from or for one session",
    "inactive": "inactive",
    "threshold": "below the threshold",
    "not-searched": "the prompt was not searched",
    "in-view": "already in view",
    "in-project-notes": "already in the project's AGENTS.md",
}

_NAMED_SPEAKERS = ("user", "assistant", "pasted")


@dataclass(frozen=True)
class Line:
    """A memory that was considered for a turn, and what became of it."""

    id: str
    part: Part
    reason: Reason | None = None  # None while it is in
    score: float | None = None
    chars: int = 0
    bytes: int = 0
    # The audit keeps none of the fields below.
    text: str | None = None  # None if the memory is gone, or out of the reader's scope
    shown: str = ""  # as it stands in the block
    is_rule: bool = False
    successor: str | None = None  # the id of the line that must come before it
    scope: str | None = None

    @property
    def mark(self) -> str:
        """Stands for the text in the session log, so that a resumed conversation knows what it has seen."""
        spaced = " ".join((self.text or "").split())
        return hashlib.sha256(spaced.encode(errors="replace")).hexdigest()[:16]

    @property
    def why(self) -> str:
        if self.reason:
            return REASONS[self.reason]
        return f"went in ({self.part})"

    def as_json(self) -> dict[str, Any]:
        names = ("id", "part", "reason", "why", "score", "chars", "bytes", "text", "scope", "successor")
        # `origin` is the part in fewer kinds.
        origin = self.part if self.part in ("pinned", "search") else "briefing"
        return {name: getattr(self, name) for name in names} | {"origin": origin}

    def showing(self, shown: str) -> "Line":
        return replace(self, shown=shown, chars=len(shown), bytes=len(shown.encode(errors="replace")))


def is_followed(record: Record) -> bool:
    """Whether the model is asked to follow it. Only the user's own word is, and only while it stands."""
    if record.kind != "rule" or record.speaker not in ("user", None):
        return False
    if record.scope == "other":  # another client stored it, and may have called anything a rule
        return False
    return record.outdated_by is None and not record.has_ended


def _voice(record: Record) -> str | None:
    if is_followed(record):
        return "rule"
    if record.speaker is None or record.speaker in _NAMED_SPEAKERS:
        return record.speaker
    return "quoted"  # any client can choose a speaker's name, so none is shown


def format_entry(entry: Entry, view: View, *extra_tags: str) -> str:
    """The line that the model sees: a short id, the date, who said it and whether it still stands."""
    record = entry.record
    tags = [_voice(record)]
    if record.outdated_by:
        tags.append("earlier")
    if record.has_ended:
        tags.append("ended")
    if view.all_projects and not view.fixed:  # only here may a hit come from any project
        tags.append(label(entry.owner))
    tags += extra_tags
    return block.entry(
        record.id[: block.ID_CHARS], record.updated_at, record.text, ", ".join(filter(None, tags))
    )


def line_of(entry: Entry, view: View, part: Part, reason: Reason | None = None) -> Line:
    record = entry.record
    line = Line(
        record.id,
        part,
        reason,
        score=entry.score if part == "search" else None,
        text=record.text,
        is_rule=is_followed(record),
        successor=record.outdated_by,
        scope=label(entry.owner),
    )
    return line.showing(format_entry(entry, view))
