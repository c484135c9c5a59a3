"""The server's copies that we have decided to delete, until the server has done it."""

import json
import sqlite3
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from .user import UserLedger


@dataclass(frozen=True)
class LeavingCopy:
    server_id: str
    digest: str  # of the text that it had when we decided


def every(user_ledger: UserLedger) -> list[LeavingCopy]:
    rows = user_ledger.rows("SELECT server_id, digest FROM leaving WHERE realm = ?")
    return [LeavingCopy(row["server_id"], row["digest"]) for row in rows]


def among(user_ledger: UserLedger, server_ids: Sequence[str]) -> set[str]:
    sql = "SELECT server_id FROM json_each(?2) CROSS JOIN leaving ON realm = ?1 AND server_id = value"
    return {row["server_id"] for row in user_ledger.rows(sql, json.dumps(server_ids))}


def add(db: sqlite3.Connection, user_ledger: UserLedger, copy: LeavingCopy) -> None:
    db.execute(
        "REPLACE INTO leaving (realm, server_id, digest) VALUES (?, ?, ?)",
        (user_ledger.id, copy.server_id, copy.digest),
    )


def remove(db: sqlite3.Connection, user_ledger: UserLedger, copies: Iterable[LeavingCopy]) -> None:
    sql = "DELETE FROM leaving WHERE realm = ? AND server_id = ?"
    db.executemany(sql, [(user_ledger.id, copy.server_id) for copy in copies])
