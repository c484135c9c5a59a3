"""Bringing a bundle in. Ids are kept or derived, so a repeated or interrupted import adds nothing twice."""

import sqlite3
import time
import uuid
from collections import Counter, defaultdict
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path, PureWindowsPath
from typing import Any

import anyio

from ..client import is_memory_id
from ..context import Context
from ..curation.catalog import Progress, everything, quietly
from ..curation.entries import Entry, annotate
from ..curation.reconcile import reconcile
from ..curation.sync import finish_sync, syncing
from ..model.memories import Bundle, Record, Skipped, Tombstone
from ..model.projects import Checkout, find_checkout, record_checkout
from ..model.scopes import UNOWNED, USER, project_owner, run_id, scope_of, session_owner
from ..privacy.sanitize import cleaned
from ..text.similar import ClaimIndex, digest

_NAMESPACE = uuid.UUID("6c1f3f0e-58f2-4d0a-9b57-2f1d0c9e7a41")
_CHUNK = 1000


@dataclass
class Report:
    kind: str
    imported: Counter[str] = field(default_factory=Counter)  # by state
    bans: int = 0
    conflicts: int = 0
    masked: int = 0
    unowned: int = 0
    skipped: list[Skipped] = field(default_factory=list)


@dataclass
class Plan:
    report: Report
    records: list[Record] = field(default_factory=list)
    bans: list[Tombstone] = field(default_factory=list)
    rivals: list[Entry] = field(default_factory=list)
    checkouts: set[Checkout] = field(default_factory=set)
    links: list[tuple[str, str]] = field(default_factory=list)


def _clean(value: Any) -> Any:
    if isinstance(value, dict):
        return {cleaned(key): _clean(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_clean(item) for item in value]
    return cleaned(value) if isinstance(value, str) else value


class _Planner:
    def __init__(self, context: Context, bundle: Bundle, assign: str | None, existing: list[Entry]) -> None:
        self._context, self._bundle, self._assign = context, bundle, assign
        self.plan = Plan(Report(bundle.kind, skipped=list(bundle.skipped)))
        self._project = cache(self._project_of)
        self._ids = {entry.id for entry in existing}
        incoming = {self._id(record.id, self._owner(record)) for record in bundle.records}
        others = [entry for entry in existing if entry.id not in incoming]
        self._texts = {(entry.owner, digest(entry.record.text)) for entry in others}
        self._active = {entry.id: entry for entry in others if entry.record.state == "active"}
        self._claims: dict[str, ClaimIndex[str]] = defaultdict(ClaimIndex)
        for entry in self._active.values():
            self._claims[entry.owner].add(entry.id, entry.record.text)
        self._erased = {
            r[0]
            for r in context.user_ledger.rows("SELECT id FROM memories WHERE realm = ? AND state = 'erased'")
        }

    def _project_of(self, folder: str) -> str:
        if not Path(folder).is_absolute():  # from another kind of machine
            return project_owner(PureWindowsPath(folder).name, f"folder:{folder}")
        checkout = find_checkout(Path(folder))
        self.plan.checkouts.add(checkout)
        return checkout.owner

    def _owner(self, item: Record | Tombstone) -> str:
        if self._bundle.kind == "export" and (item.owner or item.scope == "other"):
            owner = item.owner or ""
        elif fixed := self._context.settings.agent_id:
            owner = fixed
        elif item.scope == "session" and isinstance(item, Record) and item.session:
            owner = session_owner(item.session)
        else:
            owner = USER if item.scope == "user" else self._project(item.folder) if item.folder else UNOWNED
        return self._assign if self._assign and owner == UNOWNED and isinstance(item, Record) else owner

    def _id(self, found: str, owner: str = "") -> str:
        # One list of notes may be imported into several projects.
        name = f"{found} {owner}" if self._bundle.kind == "markdown" else found
        return found if is_memory_id(name) else str(uuid.uuid5(_NAMESPACE, cleaned(name)))

    def _refusal(self, record: Record) -> str | None:
        owner = record.owner or ""
        if not record.text:
            return "empty"
        if record.id in self._ids or (owner, digest(record.text)) in self._texts:
            return "already here"
        is_live = record.state in ("active", "pending")
        tombstones = self._context.tombstones.matching(record.text, owner)
        if record.id in self._erased or any(
            tombstone["text"] is None for tombstone in tombstones if not is_live
        ):
            return "deleted here"
        if is_live and self._context.tombstones.blocks(record.text, owner, record.updated_at or 0):
            return "blacklisted" if any(tombstone["banned"] for tombstone in tombstones) else "deleted here"
        return None

    def add_record(self, found: Record) -> None:
        owner, report = self._owner(found), self.plan.report
        record = replace(
            found,
            id=self._id(found.id, owner),
            text=cleaned(found.text),
            owner=owner or None,
            scope=scope_of(owner),
            folder=None,
            session=found.session and run_id(cleaned(found.session)),
            speaker=_clean(found.speaker),
            note=_clean(found.note),
            metadata=_clean(found.metadata),
            history=[
                replace(change, old=_clean(change.old), new=_clean(change.new)) for change in found.history
            ],
            conflict_with=found.conflict_with and self._id(found.conflict_with),
            source=_clean(found.source) if self._bundle.kind == "export" else f"import: {self._bundle.kind}",
        )
        if reason := self._refusal(record):
            report.skipped.append(Skipped(found.id, reason))
            return
        record.created_at = record.created_at or record.updated_at or time.time()
        record.updated_at = record.updated_at or record.created_at
        if (
            record.state == "active"
            and owner in self._claims
            and (rival := self._claims[owner].contradicted(record.text))
        ):
            record.state, record.conflict_with = "pending", rival
            self.plan.rivals.append(self._active[rival])
        self._ids.add(record.id)
        self.plan.records.append(record)
        report.imported[record.state] += 1
        report.conflicts += record.conflict_with is not None
        report.masked += record.text.count("[secret]") > found.text.count("[secret]")
        report.unowned += owner == UNOWNED and record.state == "active"

    def add_bans(self) -> None:
        sql = "SELECT owner, digest, banned, memory_id FROM holds WHERE realm = ?"
        known = {tuple(row) for row in self._context.user_ledger.rows(sql)}
        restored = {
            row[0]
            for row in self._context.user_ledger.rows(
                "SELECT id FROM memories WHERE realm = ? AND state = 'active'"
            )
        }
        for number, found in enumerate(self._bundle.bans, 1):
            memory_id = found.memory_id and self._id(found.memory_id)
            ban = replace(
                found,
                text=_clean(found.text),
                reason=_clean(found.reason),
                owner=self._owner(found),
                memory_id=memory_id,
            )
            mark = digest(ban.text) if ban.text else ban.digests[0] if len(ban.digests) == 2 else None
            key = (ban.owner, mark, ban.lasting, memory_id)
            if (
                reason := "empty"
                if mark is None
                else "already here"
                if key in known
                else "restored here"
                if memory_id in restored
                else None
            ):
                self.plan.report.skipped.append(Skipped(f"blacklist entry {number}", reason))
                continue
            known.add(key)
            self.plan.bans.append(ban)
            self.plan.report.bans += ban.lasting


async def plan_import(
    context: Context, bundle: Bundle, assign: str | None = None, progress: Progress = quietly
) -> Plan:
    """Decide what becomes of each record; changes nothing. `assign` is the owner for those with none."""
    planner = _Planner(context, bundle, assign, await everything(context, progress))
    for done, record in enumerate(bundle.records):
        planner.add_record(record)
        if done % 100 == 0:
            progress("Checking", done, len(bundle.records))
            await anyio.lowlevel.checkpoint()
    planner.add_bans()
    planner.plan.links = [(project.owner, earlier) for project in bundle.projects for earlier in project.keys]
    return planner.plan


def _add_ban(db: sqlite3.Connection, context: Context, ban: Tombstone) -> None:
    digests = None if ban.text else (ban.digests[0], ban.digests[1])
    context.tombstones.add(
        db,
        ban.text,
        ban.owner or "",
        ban.memory_id,
        banned=ban.lasting,
        reason=ban.reason,
        at=ban.at,
        digests=digests,
    )


async def apply_import(context: Context, plan: Plan, progress: Progress = quietly) -> None:
    await finish_sync(context, progress)
    for checkout in plan.checkouts:
        await record_checkout(context.ledger, checkout)
    async with context.ledger.transaction() as db:
        db.executemany("REPLACE INTO earlier_owners VALUES (?, ?)", plan.links)
        for rival in plan.rivals:
            annotate(db, context, rival)
    records = sorted(plan.records, key=lambda record: record.updated_at or 0)
    size = _CHUNK if await context.client.supports("bulk") else 100
    for start in range(0, len(records), size):
        progress("Importing", start, len(records))
        chunk = records[start : start + size]
        async with syncing(context) as writer:
            for record in chunk:
                writer.put(record)
            states = Counter(record.state for record in chunk)
            context.user_ledger.count(writer.db, writes=states["active"], pending=states["pending"])
    async with context.ledger.transaction() as db:  # last, so that a second run is not refused by them
        for ban in plan.bans:
            _add_ban(db, context, ban)
    await reconcile(context)  # now, or the next small command would have to read past all of it
