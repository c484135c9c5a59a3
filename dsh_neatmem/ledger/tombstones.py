"""What must not come back.

A plain hold keeps out what was said before a deletion. A ban, the blacklist, keeps it out for good.
"""

import math
import re
import sqlite3
import time

from ..model.scopes import UNOWNED, USER
from ..text.similar import claim_digest, digest, repeats, words
from .user import UserLedger

_FORGETTING = re.compile(
    r"\b(?:forg[eo]t\w*|delet\w+|remov\w+|eras\w+|(?:do not|don.t) remember)\b|忘[掉记了]?|删[除掉]?|别记住?",
    re.IGNORECASE,
)
_FILLER = re.compile(
    r"\b(?:please|memor\w+|about|fact|told|said)\b|请|把|关于|记忆|这[件条个]事?", re.IGNORECASE
)
_CHANGING = re.compile(
    r"\b(?:now|chang\w+|moved?|switch\w*|renam\w+|instead|longer|anymore|wrong|actually)\b|改|换|现在|不再|其实",
    re.IGNORECASE,
)
_FRESH_TOMBSTONES = 50
_IN_SCOPE = (
    f"(owner IN (?4, '{USER}', '{UNOWNED}')"
    " OR owner IN (SELECT earlier FROM earlier_owners WHERE owner = ?4))"
)


def retells(sentence: str, held: str) -> bool:
    """The sentence says what `held` does among other things, or only asks to forget it.

    A correction is neither: the model often deletes a memory in the very turn that brings its successor.
    """
    wanted = words(held)
    shared = len(wanted & words(sentence))
    if shared < 2 or 2 * shared < len(wanted):
        return False
    if len(_CHANGING.findall(sentence)) > len(_CHANGING.findall(held)):
        return False
    subject, requests = _FORGETTING.subn(" ", sentence)
    return repeats(held, sentence) or (requests > 0 and words(_FILLER.sub(" ", subject)) <= wanted)


class Tombstones:
    def __init__(self, user_ledger: UserLedger) -> None:
        self._user_ledger = user_ledger

    def matching(self, text: str, owner: str) -> list[sqlite3.Row]:
        """The holds on this claim, in any wording, that apply in `owner`'s scope."""
        if not self._user_ledger.value("SELECT 1 FROM holds WHERE realm = ? LIMIT 1"):
            return []
        return self._user_ledger.rows(
            "SELECT * FROM (SELECT * FROM holds WHERE realm = ?1 AND digest = ?2"
            " UNION SELECT * FROM holds WHERE realm = ?1 AND claim = ?3)"
            f" WHERE {_IN_SCOPE}",
            *(digest(text), claim_digest(text), owner),
        )

    def made_between(self, owner: str, start: float, end: float = math.inf) -> list[str]:
        """The texts of the newest holds that were made in this time and apply in `owner`'s scope."""
        sql = "SELECT text FROM holds WHERE realm = ?1 AND at BETWEEN ?2 AND ?3 AND text NOT NULL"
        sql += f" AND {_IN_SCOPE}"
        return [
            row[0]
            for row in self._user_ledger.rows(
                f"{sql} ORDER BY at DESC LIMIT ?5", start, end, owner, _FRESH_TOMBSTONES
            )
        ]

    def blocks(self, text: str, owner: str, said_at: float, stored_at: float = math.inf) -> bool:
        """A copy that the server stored before the hold is the user's to judge, and is not blocked."""
        return any(
            stored_at > tombstone["at"] and (tombstone["banned"] or said_at <= tombstone["at"])
            for tombstone in self.matching(text, owner)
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
            (self._user_ledger.id, memory_id, owner, text, *marks, banned, reason, at or time.time()),
        )

    def of(self, memory_id: str) -> list[sqlite3.Row]:
        return self._user_ledger.rows("SELECT * FROM holds WHERE realm = ? AND memory_id = ?", memory_id)

    @staticmethod
    def release(db: sqlite3.Connection, tombstones: list[sqlite3.Row]) -> None:
        db.executemany("DELETE FROM holds WHERE seq = ?", [(tombstone["seq"],) for tombstone in tombstones])

    @staticmethod
    def keep_digests_only(db: sqlite3.Connection, tombstones: list[sqlite3.Row]) -> None:
        sql = "UPDATE holds SET text = NULL, reason = NULL WHERE seq = ?"
        db.executemany(sql, [(tombstone["seq"],) for tombstone in tombstones])
