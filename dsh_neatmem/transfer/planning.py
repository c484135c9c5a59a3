"""Deciding what an import does with each part of a bundle. Nothing here changes anything.

Ids are kept or derived, so a repeated or interrupted import adds nothing twice.
"""

import time
import uuid
from collections import Counter, defaultdict
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path, PureWindowsPath
from typing import Any

import anyio

from ..client import is_memory_id
from ..context import Context, view_of
from ..curation.catalog import Progress, everything, quietly
from ..curation.entries import Entry
from ..ledger.memories import MemoryRows
from ..model.memories import Project, Record, Tombstone
from ..model.scopes import UNOWNED, USER, project_owner, run_id, scope_of, session_owner
from ..privacy.sanitize import cleaned
from ..privacy.secrets import MASK
from ..text.contradiction.index import ClaimIndex
from ..text.similar import digest
from .bundle import Bundle, Skipped

ALREADY_HERE = "already here"
_NAMESPACE = uuid.UUID("6c1f3f0e-58f2-4d0a-9b57-2f1d0c9e7a41")
_FROM_NOTES = "import: markdown"
_PROGRESS_STEP = 100


@dataclass
class ImportReport:
    kind: str
    imported: Counter[str] = field(default_factory=Counter)  # by state
    bans: int = 0
    conflicts: int = 0
    masked: int = 0
    unowned: int = 0
    reworded: int = 0
    skipped: list[Skipped] = field(default_factory=list)


@dataclass
class ImportPlan:
    report: ImportReport
    records: list[Record] = field(default_factory=list)
    bans: list[Tombstone] = field(default_factory=list)
    rivals: list[Entry] = field(default_factory=list)  # the active memories that a record contradicts
    rewordings: list[tuple[Entry, str]] = field(default_factory=list)
    folders: set[Path] = field(default_factory=set)  # those whose projects get memories
    projects: list[Project] = field(default_factory=list)
    # Each record that is here after the import, new or not, by its id in the bundle.
    present: dict[str, Record] = field(default_factory=dict)


class _Planner:
    def __init__(self, context: Context, bundle: Bundle, assign: str | None, existing: list[Entry]) -> None:
        self._context, self._bundle, self._assign = context, bundle, assign
        self.plan = ImportPlan(
            ImportReport(bundle.kind, skipped=list(bundle.skipped)), projects=bundle.projects
        )
        self._project = cache(self._project_of)
        self._cleaned = cache(cleaned)  # A text comes again in its history, and a source in every record.
        self._erased = MemoryRows(context.user_ledger).ids_in("erased")
        self._by_id = {entry.id: entry for entry in existing}
        incoming = {self._id(record.id, self._owner(record)) for record in bundle.records}
        others = [entry for entry in existing if entry.id not in incoming]
        self._by_text = {(entry.owner, digest(entry.record.text)): entry for entry in others}
        self._standing: dict[str, list[Entry]] = defaultdict(list)
        for entry in others:
            if entry.record.state == "active" and not entry.record.outdated_by:
                self._standing[entry.owner].append(entry)
        self._claims = cache(self._claims_of)

    def add_record(self, found: Record) -> None:
        record = self._as_stored(found)
        owner = record.owner or ""
        if found.id in self.plan.present:  # two files of one folder may hold the same note
            return
        twin = self._by_id.get(record.id) or self._by_text.get((owner, digest(record.text)))
        if twin:
            self.plan.present[found.id] = twin.record
            self.plan.report.skipped.append(Skipped(found.id, ALREADY_HERE))
        elif bare_twin := self._imported_bare(found, owner):
            self.plan.present[found.id] = replace(bare_twin.record, text=record.text)
            self.plan.rewordings.append((bare_twin, record.text))
            self.plan.report.reworded += 1
        elif reason := self._refusal(found, record):
            self.plan.report.skipped.append(Skipped(found.id, reason))
        else:
            self._accept(found, record)

    def link_to_twins(self) -> None:
        """A memory that outdates another may be here already, under an id of its own."""
        here = {self._id(found_id): record.id for found_id, record in self.plan.present.items()}
        for record in self.plan.records:
            if record.outdated_by:
                record.outdated_by = here.get(record.outdated_by)

    def add_bans(self) -> None:
        known = {
            (row.owner, row.digest, row.banned, row.memory_id) for row in self._context.tombstones.every()
        }
        restored = MemoryRows(self._context.user_ledger).ids_in("active")
        for number, found in enumerate(self._bundle.bans, 1):
            owner, memory_id = self._owner(found), found.memory_id and self._id(found.memory_id)
            ban = replace(
                found,
                text=self._clean(found.text),
                reason=self._clean(found.reason),
                owner=owner,
                memory_id=memory_id,
            )
            place = f"blacklist entry {number}"
            if not ban.text and len(ban.digests) != 2:
                self.plan.report.skipped.append(Skipped(place, "empty"))
                continue
            key = (owner, digest(ban.text) if ban.text else ban.digests[0], ban.lasting, memory_id)
            if key in known:
                self.plan.report.skipped.append(Skipped(place, ALREADY_HERE))
            elif memory_id in restored:
                self.plan.report.skipped.append(Skipped(place, "restored here"))
            else:
                known.add(key)
                self.plan.bans.append(ban)
        self.plan.report.bans = len([ban for ban in self.plan.bans if ban.lasting])

    def _claims_of(self, owner: str) -> ClaimIndex[str]:
        """Slow to make, so it is made only for an owner that gets something new."""
        claims: ClaimIndex[str] = ClaimIndex()
        for entry in self._standing[owner]:
            claims.add(entry.id, entry.record.text)
        return claims

    def _clean(self, value: Any) -> Any:
        if isinstance(value, dict):
            return {self._cleaned(key): self._clean(item) for key, item in value.items()}
        if isinstance(value, list):
            return [self._clean(item) for item in value]
        if isinstance(value, str):
            return self._cleaned(value)
        return value

    def _project_of(self, folder: str | Path) -> str:
        if not Path(folder).is_absolute():  # from another kind of machine
            return project_owner(PureWindowsPath(folder).name, f"folder:{folder}")
        self.plan.folders.add(Path(folder))
        settings = self._context.settings
        if self._bundle.kind == "nexus":  # a store of many projects, which the `project` key must not merge
            settings = settings.model_copy(update={"project": ""})
        return view_of(self._context.ledger, settings, Path(folder), None).project[0]

    def _owner(self, item: Record | Tombstone) -> str:
        owner = self._owner_in_file(item)
        if owner != UNOWNED or isinstance(item, Tombstone):
            return owner
        if self._assign:
            return self._assign
        if self._bundle.folder:
            return self._project(self._bundle.folder)
        return UNOWNED

    def _owner_in_file(self, item: Record | Tombstone) -> str:
        if self._bundle.kind == "export" and (item.owner or item.scope == "other"):
            return item.owner or ""
        if self._context.settings.agent_id:
            return self._context.settings.agent_id
        if item.scope == "session" and isinstance(item, Record) and item.session:
            return session_owner(item.session)
        if item.scope == "user":
            return USER
        if item.folder:
            return self._project(item.folder)
        return UNOWNED

    def _id(self, found: str, owner: str = "") -> str:
        # One list of notes may be imported into several projects.
        name = f"{found} {owner}" if self._bundle.kind == "markdown" else found
        return found if is_memory_id(name) else str(uuid.uuid5(_NAMESPACE, self._cleaned(name)))

    def _as_stored(self, found: Record) -> Record:
        """With its id and its owner here, and with nothing secret or private in any field."""
        owner = self._owner(found)
        return replace(
            found,
            id=self._id(found.id, owner),
            text=self._cleaned(found.text),
            owner=owner or None,
            scope=scope_of(owner),
            folder=None,
            session=found.session and run_id(self._cleaned(found.session)),
            speaker=self._clean(found.speaker),
            note=self._clean(found.note),
            metadata=self._clean(found.metadata),
            history=[
                replace(each, old=self._clean(each.old), new=self._clean(each.new)) for each in found.history
            ],
            conflict_with=found.conflict_with and self._id(found.conflict_with),
            outdated_by=found.outdated_by and self._id(found.outdated_by),
            source=self._clean(found.source)
            if self._bundle.kind == "export"
            else f"import: {self._bundle.kind}",
        )

    def _imported_bare(self, found: Record, owner: str) -> Entry | None:
        """The same list item, as an earlier release imported it: without its headings."""
        key = (owner, digest(self._cleaned(self._bundle.bare_texts.get(found.id, ""))))
        entry = self._by_text.get(key)
        if entry and entry.record.source == _FROM_NOTES and entry.record.state == "active":
            return self._by_text.pop(key)
        return None

    def _refusal(self, found: Record, record: Record) -> str | None:
        owner, tombstones = record.owner or "", self._context.tombstones
        if not record.text:
            return "empty"
        if record.id in self._erased:
            return "deleted here"
        if record.state not in ("active", "pending"):
            # Out of use it does no harm, unless the user wanted the very text gone.
            was_erased = any(row.text is None for row in tombstones.on_claim(record.text, owner))
            return "deleted here" if was_erased else None
        for text in {record.text, self._cleaned(self._bundle.bare_texts.get(found.id, record.text))}:
            if tombstones.blocks(text, owner, record.updated_at or 0):
                is_banned = any(row.banned for row in tombstones.on_claim(text, owner))
                return "blacklisted" if is_banned else "deleted here"
        return None

    def _accept(self, found: Record, record: Record) -> None:
        report = self.plan.report
        record.created_at = record.created_at or record.updated_at or time.time()
        record.updated_at = record.updated_at or record.created_at
        if rival := self._rival(record):
            record.state, record.conflict_with = "pending", rival.id
            self.plan.rivals.append(rival)
        self.plan.records.append(record)
        self.plan.present[found.id] = record
        report.imported[record.state] += 1
        if record.conflict_with:
            report.conflicts += 1
        if record.text.count(MASK) > found.text.count(MASK):
            report.masked += 1
        if record.owner == UNOWNED and record.state == "active":
            report.unowned += 1

    def _rival(self, record: Record) -> Entry | None:
        owner = record.owner or ""
        if owner not in self._standing or record.state != "active" or record.outdated_by:
            return None
        return self._by_id.get(self._claims(owner).contradicted(record.text) or "")


async def plan_import(
    context: Context, bundle: Bundle, assign: str | None = None, progress: Progress = quietly
) -> ImportPlan:
    """`assign` is the owner for the memories that name none."""
    planner = _Planner(context, bundle, assign, await everything(context, progress))
    for done, record in enumerate(bundle.records):
        planner.add_record(record)
        if done % _PROGRESS_STEP == 0:
            progress("Checking", done, len(bundle.records))
            await anyio.lowlevel.checkpoint()
    planner.link_to_twins()
    planner.add_bans()
    return planner.plan
