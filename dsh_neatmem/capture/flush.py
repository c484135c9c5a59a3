"""Flushes. The ledger lists each owner and session whose delivered messages may be unextracted."""

import sqlite3
from collections.abc import Callable

from ..context import Context
from ..errors import ServerFault
from ..model.scopes import run_id

# NeatMem keeps a scope's newest 1,000 messages, extracted or not. Half leaves room for other clients.
_SAFE_DEPTH = 500


async def _flush(context: Context, row: sqlite3.Row) -> None:
    await context.client.flush(agent_id=row["owner"], run_id=run_id(row["session"]))
    sql = "DELETE FROM unflushed WHERE realm = ? AND owner = ? AND session = ? AND last_seq = ?"
    await context.ledger.execute(sql, context.user_ledger.id, row["owner"], row["session"], row["last_seq"])


def unflushed(context: Context) -> list[sqlite3.Row]:
    return context.user_ledger.rows("SELECT * FROM unflushed WHERE realm = ? ORDER BY last_seq")


async def flush_conversations(
    context: Context, wanted: Callable[[sqlite3.Row], bool] = lambda row: True
) -> None:
    """Oldest first, so that the newest statement wins. One failed extraction does not stop the others."""
    failure = None
    for row in filter(wanted, unflushed(context)):
        try:
            await _flush(context, row)
        except ServerFault as error:
            failure = error
    if failure:
        raise failure


async def make_room(context: Context, owner: str, count: int) -> None:
    """Before `count` writes for `owner`, extract what they could push out of NeatMem's message store."""
    await flush_conversations(
        context, lambda row: owner in ("", row["owner"]) and row["depth"] + count > _SAFE_DEPTH
    )


def note_writes(db: sqlite3.Connection, context: Context, owner: str, count: int) -> None:
    sql = "UPDATE unflushed SET depth = depth + ? WHERE realm = ? AND ? IN ('', owner)"
    db.execute(sql, (count, context.user_ledger.id, owner))
