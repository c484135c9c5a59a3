"""Scopes, carried by `agent_id`: the only key that survives NeatMem's extraction."""

import hashlib
import re
from dataclasses import dataclass
from typing import Any

from .memories import Scope

PREFIX = "dsh-neatmem:"
USER = f"{PREFIX}user"
UNOWNED = f"{PREFIX}unowned"
PROJECTS = f"{PREFIX}project:"
SESSIONS = f"{PREFIX}session:"
_OURS = {"agent_id": {"startswith": PREFIX}}


def project_owner(name: str, key: str) -> str:
    """The name is part of the id, so that a machine which never met the project can still name it."""
    slug = re.sub(r"[^\w.-]+", "-", name).strip("-")[:40] or "project"
    return f"{PROJECTS}{slug}:{hashlib.sha256(key.encode(errors='replace')).hexdigest()[:16]}"


def run_id(session: str) -> str:
    """The session's id, with what NeatMem cannot take in an id escaped."""
    return re.sub(r"[\s*]", lambda found: f"%{ord(found[0]):02X}", session)


def session_owner(session: str) -> str:
    return SESSIONS + run_id(session)


def scope_of(owner: str) -> Scope:
    if owner.startswith(PROJECTS):
        return "project"
    if owner.startswith(SESSIONS):
        return "session"
    if owner == USER:
        return "user"
    return "unowned" if owner.startswith(PREFIX) else "other"


def project_name(owner: str) -> str:
    return owner.removeprefix(PROJECTS).rpartition(":")[0] if owner.startswith(PROJECTS) else ""


def label(owner: str) -> str:
    """A scope as people read it, such as "project shop"."""
    return f"{scope_of(owner)} {project_name(owner)}".strip()


def scope_filter(scope: Scope) -> dict[str, Any]:
    """Matches all the owners of one kind."""
    clauses: dict[Scope, dict[str, Any]] = {
        "user": {"agent_id": USER},
        "unowned": {"agent_id": UNOWNED},
        "project": {"agent_id": {"startswith": PROJECTS}},
        "session": {"agent_id": {"startswith": SESSIONS}},
        "other": {"NOT": [_OURS]},
    }
    return clauses[scope]


@dataclass(frozen=True)
class View:
    """Which memories someone sees, and where their writes go."""

    project: tuple[str, ...] = ()  # the project's owner, then those that it had before
    session: str | None = None
    fixed: str = ""  # a configured agentId, which stands for every scope
    all_projects: bool = False
    everything: bool = False  # the user in a shell or the panel

    @property
    def owners(self) -> list[str]:
        if self.fixed:
            return [self.fixed]
        return [USER, *self.project, *([session_owner(self.session)] if self.session else [])]

    @property
    def filters(self) -> dict[str, Any]:
        if self.everything:
            return {}
        if self.fixed:
            return {"agent_id": self.fixed}
        wider = [scope_filter("project")] if self.all_projects else []
        return {"OR": [{"agent_id": {"in": self.owners}}, scope_filter("other"), *wider]}

    def sees(self, owner: str) -> bool:
        if self.everything or owner in self.owners:
            return True
        scope = scope_of(owner)
        return not self.fixed and (scope == "other" or (scope == "project" and self.all_projects))
