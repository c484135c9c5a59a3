"""Everything that is remembered, as one bundle."""

from collections import defaultdict
from contextlib import suppress

from ..account import Account
from ..curation.catalog import Progress, everything, quietly
from ..curation.entries import with_history
from ..curation.moves import moves_lock, settle
from ..errors import NotFound
from ..records import Ban, Bundle, Project
from ..scopes import project_name, scope_of


def _bans(account: Account) -> list[Ban]:
    return [
        Ban(
            row["text"],
            [row["digest"], row["claim"]],
            scope_of(row["owner"]),
            row["owner"] or None,
            memory_id=row["memory_id"],
            reason=row["reason"],
            at=row["at"],
            lasting=bool(row["banned"]),
        )
        for row in account.realm.rows("SELECT * FROM holds WHERE realm = ? ORDER BY seq")
    ]


async def collect(account: Account, progress: Progress = quietly) -> Bundle:
    await settle(account, progress)
    bundle = Bundle()
    async with moves_lock(account):  # or a memory on the move could be in no state, or in two
        entries = await everything(account, progress, whole=True)
        for entry in entries:
            with suppress(NotFound):
                bundle.records.append((await with_history(account, entry)).record)
            if len(bundle.records) % 100 == 0:
                progress("Reading histories", len(bundle.records), len(entries))
        bundle.bans = _bans(account)
    owners, earlier = {record.owner for record in bundle.records}, defaultdict(list)
    for owner, former in account.ledger.rows("SELECT owner, earlier FROM earlier_owners"):
        if former in owners:
            earlier[owner].append(former)
    bundle.projects = [Project(owner, project_name(owner), keys) for owner, keys in earlier.items()]
    return bundle
