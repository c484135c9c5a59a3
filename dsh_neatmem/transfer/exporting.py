"""Gathering what `export` writes: all that is remembered, or what a project can share."""

import time
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass, replace

from ..context import Context
from ..curation.catalog import Progress, Where, every, everything, quietly
from ..curation.entries import with_history
from ..curation.judging import judge
from ..curation.sync import finish_sync, sync_lock
from ..errors import NotFound
from ..ledger import projects
from ..model.memories import Project, Record
from ..model.scopes import View, project_name
from ..privacy.sanitize import cleaned
from ..text.cues import split_by_reach
from .archive import with_unique_ids
from .bundle import Bundle

_PROGRESS_STEP = 100


async def collect(context: Context, progress: Progress = quietly) -> Bundle:
    """Every memory in every state, the tombstones, and the earlier owners of the projects."""
    await finish_sync(context, progress)
    records: list[Record] = []
    async with sync_lock(context):  # or a memory between server and ledger could be in no state, or in two
        entries = await everything(context, progress, whole=True)
        for done, entry in enumerate(entries):
            with suppress(NotFound):
                records.append((await with_history(context, entry)).record)
            if done % _PROGRESS_STEP == 0:
                progress("Reading histories", done, len(entries))
        bans = [row.as_exported() for row in context.tombstones.every()]
    return Bundle("export", with_unique_ids(records), bans, _projects(context, records))


def _projects(context: Context, records: list[Record]) -> list[Project]:
    owners = {record.owner for record in records}
    earlier_owners = defaultdict(list)
    for owner, earlier in projects.links(context.ledger):
        if earlier in owners:
            earlier_owners[owner].append(earlier)
    return [Project(owner, project_name(owner), keys) for owner, keys in earlier_owners.items()]


@dataclass(frozen=True)
class Shareable:
    records: list[Record]
    personal: list[Record]  # the project's, but left out as they are about the user


def _stands(record: Record) -> bool:
    """A rule or a fact that still holds."""
    if record.kind not in ("rule", "fact") or record.speaker == "pasted" or record.outdated_by:
        return False
    return record.expires_at is None or record.expires_at > time.time()


def _is_personal(record: Record, judged_reach: str) -> bool:
    if "user" in split_by_reach(record.text):
        return True
    # A rule that the user gave to this project is the project's, though it could hold anywhere.
    return record.kind == "fact" and judged_reach == "user"


async def shareable(context: Context, project: tuple[str, ...], progress: Progress = quietly) -> Shareable:
    """The rules and facts of the project that has these owners."""
    entries = await every(context, Where(View(everything=True), owners=project), progress, whole=True)
    # Masked once more: another client, or an earlier release, may have let a secret through.
    records = [
        replace(each.record, text=cleaned(each.record.text)) for each in entries if _stands(each.record)
    ]
    records = [record for record in records if record.text]
    judgements = await judge(context, [record.text for record in records])
    found = Shareable([], [])
    for record, judged in zip(records, judgements, strict=True):
        if _is_personal(record, judged.reach):
            found.personal.append(record)
        else:
            found.records.append(record)
    return found
