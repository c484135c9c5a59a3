"""Flushes. The ledger lists each owner and session whose delivered messages may be unextracted."""

import sqlite3
from collections.abc import Callable

from ..account import Account
from ..errors import ServerFault
from ..scopes import run_id

# NeatMem keeps a scope's newest 1,000 messages, extracted or not. Half leaves room for other clients.
_SAFE_DEPTH = 500


async def _flush(account: Account, row: sqlite3.Row) -> None:
    await account.client.flush(agent_id=row["owner"], run_id=run_id(row["session"]))
    sql = "DELETE FROM unflushed WHERE realm = ? AND owner = ? AND session = ? AND last_seq = ?"
    await account.ledger.execute(sql, account.realm.id, row["owner"], row["session"], row["last_seq"])


def unflushed(account: Account) -> list[sqlite3.Row]:
    return account.realm.rows("SELECT * FROM unflushed WHERE realm = ? ORDER BY last_seq")


async def flush(account: Account, wanted: Callable[[sqlite3.Row], bool] = lambda row: True) -> None:
    """Oldest first, so that the newest statement wins. One failed extraction does not stop the others."""
    failure = None
    for row in filter(wanted, unflushed(account)):
        try:
            await _flush(account, row)
        except ServerFault as error:
            failure = error
    if failure:
        raise failure


async def make_room(account: Account, owner: str, count: int) -> None:
    """Before `count` writes for `owner`, extract what they could push out of NeatMem's message store."""
    await flush(account, lambda row: owner in ("", row["owner"]) and row["depth"] + count > _SAFE_DEPTH)


def note_writes(db: sqlite3.Connection, account: Account, owner: str, count: int) -> None:
    sql = "UPDATE unflushed SET depth = depth + ? WHERE realm = ? AND ? IN ('', owner)"
    db.execute(sql, (count, account.realm.id, owner))
