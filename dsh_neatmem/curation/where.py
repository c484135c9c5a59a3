"""Which memories a listing or a search is about."""

from dataclasses import dataclass
from typing import Any, Literal

from ..client import iso
from ..model.memories import KINDS, Kind, Record, Scope, State
from ..model.scopes import View, run_id, scope_filter, scope_of, session_owner


@dataclass(frozen=True)
class Where:
    """A part of what a view sees."""

    view: View
    state: State | Literal["arriving"] = "active"
    scope: Scope | None = None
    owners: tuple[str, ...] = ()
    session: str | None = None  # only what came from, or belongs to, this conversation
    kind: Kind | None = None
    speaker: str | None = None
    since: float | None = None  # said at this time or later
    until: float | None = None  # said before this time

    @property
    def filters(self) -> dict[str, Any]:
        """For the server. They may let through a little more than `admits` does."""
        clauses: list[dict[str, Any]] = []
        if self.owners:
            clauses.append({"agent_id": {"in": list(self.owners)}})
        elif self.scope:
            clauses.append(scope_filter(self.scope))
        if self.session:
            clauses.append(
                {"OR": [{"run_id": run_id(self.session)}, {"agent_id": session_owner(self.session)}]}
            )
        if self.kind == "fact":  # A memory with no kind is a fact.
            clauses.append({"NOT": [{"kind": kind} for kind in KINDS if kind != "fact"]})
        elif self.kind:
            clauses.append({"kind": self.kind})
        if self.speaker:
            clauses.append({"speaker": self.speaker})
        for comparison, moment in (("gte", self.since), ("lt", self.until)):
            if moment is not None:
                # A memory with no timestamp counts as said when it was last written.
                clauses.append(
                    {"OR": [{key: {comparison: iso(moment)}} for key in ("timestamp", "updated_at")]}
                )
        return self.view.filters | ({"AND": clauses} if clauses else {})

    def admits(self, record: Record) -> bool:
        owner, said_at = record.owner or "", record.updated_at or 0
        if not self.view.sees(owner):
            return False
        if self.owners and owner not in self.owners:
            return False
        if self.scope and not self.owners and scope_of(owner) != self.scope:
            return False
        if self.session and record.session != run_id(self.session) and owner != session_owner(self.session):
            return False
        if self.kind and record.kind != self.kind:
            return False
        if self.speaker and record.speaker != self.speaker:
            return False
        if self.since is not None and said_at < self.since:
            return False
        return self.until is None or said_at < self.until
