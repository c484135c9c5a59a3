"""Carrying out the plan of an import."""

from collections import Counter

from ..context import Context
from ..curation import edits
from ..curation.catalog import Progress, quietly
from ..curation.entries import ensure_row
from ..curation.reconcile import reconcile
from ..curation.sync import finish_sync, syncing
from ..ledger import projects
from .planning import ImportPlan

# Memories in one transaction: a few seconds' work for the server, with and without bulk writes.
_BULK_CHUNK = 1000
_CHUNK = 100


async def apply_import(context: Context, plan: ImportPlan, progress: Progress = quietly) -> None:
    await finish_sync(context, progress)
    for folder in plan.folders:
        await context.visit(folder)
    async with context.ledger.transaction() as db:
        projects.add_links(db, [(each.owner, earlier) for each in plan.projects for earlier in each.keys])
        for rival in plan.rivals:
            ensure_row(db, context, rival)
    for entry, text in plan.rewordings:
        await edits.edit(context, entry, text)
    await _write_records(context, plan, progress)
    async with context.ledger.transaction() as db:  # last, so that a second run is not refused by them
        for ban in plan.bans:
            context.tombstones.add_exported(db, ban)
    await reconcile(context)  # now, or the next small command would have to read past all of it


async def _write_records(context: Context, plan: ImportPlan, progress: Progress) -> None:
    records = sorted(plan.records, key=lambda record: record.updated_at or 0)
    size = _BULK_CHUNK if await context.client.supports("bulk") else _CHUNK
    for start in range(0, len(records), size):
        progress("Importing", start, len(records))
        chunk = records[start : start + size]
        async with syncing(context) as writer:
            for record in chunk:
                writer.put(record)
            states = Counter(record.state for record in chunk)
            context.user_ledger.count(writer.db, writes=states["active"], pending=states["pending"])
