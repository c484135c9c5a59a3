"""Listing, making and restoring backups."""

from __future__ import annotations

from contextlib import suppress
from typing import TYPE_CHECKING

from ..errors import InputError, NeatMemError
from .common import YES, finish, when
from .table import Call, Result, Table, arg, command

if TYPE_CHECKING:
    from ..backups.listing import Part


@command("backups list", "List the backups of the store and the ledger")
def list_(call: Call) -> Result:
    from ..backups.listing import TITLES, list_backups

    backups = list_backups(call.home)
    listed = [
        {"id": each.id, "of": TITLES[each.part], "made_at": each.made_at, "bytes": each.path.stat().st_size}
        for each in backups
    ]
    rows = [
        [each.id, TITLES[each.part], when(each.made_at, exact=True), f"{each.path.stat().st_size / 1e6:,.1f}"]
        for each in backups
    ]
    table = Table(["id", "of", "made", "MB"], rows)
    return Result({"backups": listed}, table if backups else "There is no backup yet.")


@command("backups make", "Make a backup now")
async def make(call: Call) -> Result:
    from ..backups.making import back_up
    from ..curation.reconcile import bring_up_to_date

    context = await call.context()
    await bring_up_to_date(context, call.progress)
    backup_id = await back_up(context)
    return Result({"id": backup_id}, f"Made the backup {backup_id}.")


@command(
    "backups restore",
    "Put back what is lost or damaged, or go back to a backup",
    arg("id", "a backup's id; by default the newest sound one", nargs="?"),
    arg("--only", "put back just this", choices=["store", "ledger"]),
    YES,
    shell_only=True,
)
async def restore(call: Call, id: str | None, only: str | None, yes: bool) -> Result:
    from ..backups import restoring
    from ..backups.listing import TITLES, parts_in_use

    in_use = parts_in_use(call.settings())
    wanted = [part for part in in_use if TITLES[part] == only]
    if only and not wanted:
        raise InputError("This config uses an external server, so there is no store of ours to restore.")
    backups = restoring.plan(call.home, in_use, wanted, id)
    what = " and ".join(f"the {TITLES[each.part]} of {when(each.made_at, exact=True)}" for each in backups)
    _confirm(call, f"Go back to {what}?", yes)

    present_id = restoring.restore(call.home, backups)
    await _bring_into_step(call)
    said = f"Restored {what}. Your pauses and pins are as they were."
    if present_id:
        said += f" To undo this, run `dsh-neatmem backups restore {present_id}`."
    restored = [{"id": each.id, "of": TITLES[each.part]} for each in backups]
    return Result({"restored": restored, "undo": present_id}, said)


@command(
    "backups start-over",
    "Replace a lost or damaged store or ledger with an empty one",
    YES,
    shell_only=True,
)
async def start_over(call: Call, yes: bool) -> Result:
    from ..backups import restoring
    from ..backups.listing import TITLES, parts_in_use

    lost = restoring.lost_parts(call.home, parts_in_use(call.settings()))
    if not lost:
        raise InputError("Nothing is lost or damaged. To delete your memories, run `forget --all`.")
    what = " and ".join(f"an empty {TITLES[part]}" for part in lost)
    _confirm(call, f"Go on with {what}?", yes)

    restoring.start_over(call.home, lost)
    await _bring_into_step(call)
    return Result({"replaced": [TITLES[part] for part in lost]}, f"Made {what}.", *map(_consequence, lost))


def _consequence(part: Part) -> str:
    if part == "server":
        return "MEMORY.md and USER.md still list the rules and facts that the store had."
    return "Active memories, pauses and pins are kept. The trash, the archive and the blacklist are not."


def _confirm(call: Call, question: str, yes: bool) -> None:
    if not (yes or call.confirm(question)):
        raise InputError(f"{question} Nothing was changed. To confirm, run it again with --yes.")


async def _bring_into_step(call: Call) -> None:
    """The store and the ledger may now be of different days."""
    from ..curation.returned import remove_returned
    from ..curation.sync import mark_changed

    context = await call.context()
    async with context.ledger.transaction() as db:
        mark_changed(db, context)
    with suppress(NeatMemError):  # an external server is down; writing MEMORY.md does the same later
        await remove_returned(context, call.progress)
    await finish(call, is_bulk=True)
