"""What must not come back.

A plain hold keeps out what was said before a deletion. A ban, the blacklist, keeps it out for good.
"""

import math
import sqlite3
import time

from ..scopes import UNOWNED, USER
from ..text.similar import claim_digest, digest
from .realm import Realm


class Holds:
    def __init__(self, realm: Realm) -> None:
        self._realm = realm

    def matching(self, text: str, owner: str) -> list[sqlite3.Row]:
        """The holds on this claim, in any wording, that apply in `owner`'s scope."""
        if not self._realm.value("SELECT 1 FROM holds WHERE realm = ? LIMIT 1"):
            return []
        return self._realm.rows(
            "SELECT * FROM (SELECT * FROM holds WHERE realm = ?1 AND digest = ?2"
            " UNION SELECT * FROM holds WHERE realm = ?1 AND claim = ?3)"
            " WHERE owner IN (?4, ?5, ?6) OR owner IN (SELECT earlier FROM earlier_owners WHERE owner = ?4)",
            *(digest(text), claim_digest(text), owner, USER, UNOWNED),
        )

    def blocks(self, text: str, owner: str, said_at: float, stored_at: float = math.inf) -> bool:
        """A copy that the server stored before the hold is the user's to judge, and is not blocked."""
        return any(
            stored_at > hold["at"] and (hold["banned"] or said_at <= hold["at"])
            for hold in self.matching(text, owner)
        )

    def add(
        self,
        db: sqlite3.Connection,
        text: str | None,
        owner: str,
        memory_id: str | None,
        *,
        banned: bool = False,
        reason: str | None = None,
        at: float | None = None,
        digests: tuple[str, str] | None = None,
    ) -> None:
        """`digests` stand in for a text that was erased."""
        marks = digests or (digest(text or ""), claim_digest(text or ""))
        db.execute(
            "INSERT INTO holds VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            (self._realm.id, memory_id, owner, text, *marks, banned, reason, at or time.time()),
        )

    def of(self, memory_id: str) -> list[sqlite3.Row]:
        return self._realm.rows("SELECT * FROM holds WHERE realm = ? AND memory_id = ?", memory_id)

    @staticmethod
    def release(db: sqlite3.Connection, holds: list[sqlite3.Row]) -> None:
        db.executemany("DELETE FROM holds WHERE seq = ?", [(hold["seq"],) for hold in holds])

    @staticmethod
    def keep_digests_only(db: sqlite3.Connection, holds: list[sqlite3.Row]) -> None:
        sql = "UPDATE holds SET text = NULL, reason = NULL WHERE seq = ?"
        db.executemany(sql, [(hold["seq"],) for hold in holds])
