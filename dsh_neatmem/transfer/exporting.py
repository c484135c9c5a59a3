"""Everything that is remembered, as one bundle."""

from collections import defaultdict
from contextlib import suppress

from ..context import Context
from ..curation.catalog import Progress, everything, quietly
from ..curation.entries import with_history
from ..curation.sync import finish_sync, sync_lock
from ..errors import NotFound
from ..model.memories import Bundle, Project, Tombstone
from ..model.scopes import project_name, scope_of


def _bans(context: Context) -> list[Tombstone]:
    return [
        Tombstone(
            row["text"],
            [row["digest"], row["claim"]],
            scope_of(row["owner"]),
            row["owner"] or None,
            memory_id=row["memory_id"],
            reason=row["reason"],
            at=row["at"],
            lasting=bool(row["banned"]),
        )
        for row in context.user_ledger.rows("SELECT * FROM holds WHERE realm = ? ORDER BY seq")
    ]


async def collect(context: Context, progress: Progress = quietly) -> Bundle:
    await finish_sync(context, progress)
    bundle = Bundle()
    async with sync_lock(context):  # or a memory on the move could be in no state, or in two
        entries = await everything(context, progress, whole=True)
        for entry in entries:
            with suppress(NotFound):
                bundle.records.append((await with_history(context, entry)).record)
            if len(bundle.records) % 100 == 0:
                progress("Reading histories", len(bundle.records), len(entries))
        bundle.bans = _bans(context)
    owners, earlier = {record.owner for record in bundle.records}, defaultdict(list)
    for owner, former in context.ledger.rows("SELECT owner, earlier FROM earlier_owners"):
        if former in owners:
            earlier[owner].append(former)
    bundle.projects = [Project(owner, project_name(owner), keys) for owner, keys in earlier.items()]
    return bundle
