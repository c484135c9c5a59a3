"""How many memories there are, and whose."""

from collections import Counter

from ..context import Context
from ..ledger.conflicts import ConflictRows
from ..ledger.memories import MemoryRows, RowState
from ..model.scopes import View

_KEPT_STATES: tuple[RowState, ...] = ("arriving", "pending", "archived", "trashed")


async def active_by_owner(context: Context) -> dict[str, int]:
    """A server that reports no counts has to send every memory."""
    if stats := await context.client.stats():
        return {scope["agent_id"] or "": scope["facts"] + scope["episodes"] for scope in stats["scopes"]}
    return Counter([memory.agent_id or "" async for memory in context.client.memories()])


def kept_owners(context: Context) -> set[str]:
    """The owners of the memories that the ledger holds, or holds a history of."""
    return MemoryRows(context.user_ledger).owners_with_text()


def _count_in(context: Context, view: View, state: RowState) -> int:
    by_owner = MemoryRows(context.user_ledger).count_by_owner(state)
    return sum(number for owner, number in by_owner.items() if view.sees(owner))


def pending_count(context: Context, view: View) -> int:
    return _count_in(context, view, "pending")


def kept_counts(context: Context, view: View) -> dict[str, int]:
    """How many memories the ledger holds in each state, and how many things wait for the user.

    `outdated` pairs need no decision, so they are not among the `conflicts` or the things to `review`.
    """
    counts: dict[str, int] = {state: _count_in(context, view, state) for state in _KEPT_STATES}
    in_view = [
        each for each in ConflictRows(context.user_ledger).all_open() if all(map(view.sees, each.owners))
    ]
    conflicts = [each for each in in_view if each.row.kind != "outdated"]
    pending_in_conflict = {each.row.new_id for each in conflicts if each.is_pending}
    return counts | {
        "conflicts": len(conflicts),
        "outdated": len(in_view) - len(conflicts),
        "review": counts["pending"] + len(conflicts) - len(pending_in_conflict),
    }
