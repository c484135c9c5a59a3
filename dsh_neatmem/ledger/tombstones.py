"""Records of deletions, which keep a claim from coming back.

A plain tombstone keeps out what was said before the deletion. A ban, the blacklist, keeps it out for good.
"""

import json
import math
import sqlite3
import time
from collections.abc import Iterable
from dataclasses import asdict, dataclass, replace

from ..model.memories import Tombstone
from ..model.scopes import UNOWNED, USER, scope_of
from ..text.similar import claim_digest, claim_digests, digest, same_claim
from .user import UserLedger

# More deletions than one turn makes. It bounds the comparisons after a purge of thousands.
_FRESH_TOMBSTONES = 50
# A user-wide deletion applies everywhere, and a project's applies under the ids that it has had since.
_IN_SCOPE = (
    f"(owner IN (?2, '{USER}', '{UNOWNED}')"
    " OR owner IN (SELECT earlier FROM earlier_owners WHERE owner = ?2))"
)


@dataclass(frozen=True)
class TombstoneRow:
    seq: int | None  # None until it is stored
    memory_id: str | None
    owner: str
    text: str | None  # None after true deletion
    digest: str
    claim: str  # a digest that other wordings of the text share
    banned: bool
    reason: str | None
    at: float

    @classmethod
    def of_text(cls, text: str, owner: str, memory_id: str, ban: str | None = None) -> "TombstoneRow":
        """A deletion made now. `ban` is the reason for blacklisting the text."""
        return cls(
            seq=None,
            memory_id=memory_id,
            owner=owner,
            text=text,
            digest=digest(text),
            claim=claim_digest(text),
            banned=ban is not None,
            reason=ban,
            at=time.time(),
        )

    @property
    def is_of_junk(self) -> bool:
        return self.reason is not None and self.reason.startswith("junk: ")

    def as_exported(self) -> Tombstone:
        return Tombstone(
            text=self.text,
            digests=[self.digest, self.claim],
            scope=scope_of(self.owner),
            owner=self.owner or None,
            memory_id=self.memory_id,
            reason=self.reason,
            at=self.at,
            lasting=self.banned,
        )


def _row(row: sqlite3.Row) -> TombstoneRow:
    return TombstoneRow(
        seq=row["seq"],
        memory_id=row["memory_id"],
        owner=row["owner"],
        text=row["text"],
        digest=row["digest"],
        claim=row["claim"],
        banned=bool(row["banned"]),
        reason=row["reason"],
        at=row["at"],
    )


@dataclass(frozen=True)
class Tombstones:
    user_ledger: UserLedger

    def on_claim(self, text: str, owner: str) -> list[TombstoneRow]:
        """The tombstones of this claim, in any wording, that apply in `owner`'s scope."""
        if not self.user_ledger.value("SELECT 1 FROM holds WHERE realm = ? LIMIT 1"):
            return []
        found = self._rows(
            "SELECT * FROM (SELECT * FROM holds WHERE realm = ?1 AND digest = ?3 UNION"
            " SELECT holds.* FROM json_each(?4) CROSS JOIN holds ON realm = ?1 AND claim = value)"
            f" WHERE {_IN_SCOPE}",
            *(owner, digest(text), json.dumps(list(claim_digests(text)))),
        )
        # The digests of an earlier release took "I" and "we" for one.
        return [each for each in found if each.text is None or same_claim(text, each.text)]

    def blocks(self, text: str, owner: str, said_at: float, stored_at: float = math.inf) -> bool:
        """A copy that the server stored before the deletion is the user's to judge, and is not blocked."""
        return any(
            stored_at > tombstone.at and (tombstone.banned or said_at <= tombstone.at)
            for tombstone in self.on_claim(text, owner)
        )

    def between(self, owner: str, start: float, end: float) -> list[TombstoneRow]:
        """The newest of those that were made in this time and apply in `owner`'s scope."""
        return self._rows(
            f"SELECT * FROM holds WHERE realm = ?1 AND at BETWEEN ?3 AND ?4 AND {_IN_SCOPE}"
            " ORDER BY at DESC LIMIT ?5",
            *(owner, start, end, _FRESH_TOMBSTONES),
        )

    def of_memory(self, memory_id: str) -> list[TombstoneRow]:
        return self._rows("SELECT * FROM holds WHERE realm = ? AND memory_id = ?", memory_id)

    def of_text(self, text: str) -> list[TombstoneRow]:
        """In every scope."""
        return self._rows("SELECT * FROM holds WHERE realm = ? AND digest = ?", digest(text))

    def every(self) -> list[TombstoneRow]:
        return self._rows("SELECT * FROM holds WHERE realm = ? ORDER BY seq")

    def add(self, db: sqlite3.Connection, tombstone: TombstoneRow) -> TombstoneRow:
        """Returns it with its `seq`."""
        [(seq,)] = db.execute(
            "REPLACE INTO holds (seq, realm, memory_id, owner, text, digest, claim, banned, reason, at)"
            " VALUES (:seq, :realm, :memory_id, :owner, :text, :digest, :claim, :banned, :reason, :at)"
            " RETURNING seq",
            asdict(tombstone) | {"realm": self.user_ledger.id},
        ).fetchall()
        return replace(tombstone, seq=seq)

    def add_exported(self, db: sqlite3.Connection, exported: Tombstone) -> None:
        """One of an erased text has two digests in its place."""
        text = exported.text
        text_digest, claim = (digest(text), claim_digest(text)) if text else exported.digests
        tombstone = TombstoneRow(
            seq=None,
            memory_id=exported.memory_id,
            owner=exported.owner or "",
            text=text,
            digest=text_digest,
            claim=claim,
            banned=exported.lasting,
            reason=exported.reason,
            at=exported.at or time.time(),
        )
        self.add(db, tombstone)

    def release(self, db: sqlite3.Connection, tombstones: Iterable[TombstoneRow]) -> None:
        db.executemany("DELETE FROM holds WHERE seq = ?", [(tombstone.seq,) for tombstone in tombstones])

    def keep_digests_only(self, db: sqlite3.Connection, tombstones: Iterable[TombstoneRow]) -> None:
        sql = "UPDATE holds SET text = NULL, reason = NULL WHERE seq = ?"
        db.executemany(sql, [(tombstone.seq,) for tombstone in tombstones])

    def without_a_memory(self) -> list[TombstoneRow]:
        """Those that hold a text which no trash can show, such as the entries of an imported blacklist."""
        return self._rows(
            "SELECT * FROM holds WHERE realm = ?1 AND text IS NOT NULL AND NOT EXISTS"
            " (SELECT 1 FROM memory_texts WHERE realm = ?1 AND id = memory_id AND record IS NOT NULL)"
        )

    async def correct_future_dates(self) -> None:
        """One that was made while the clock ran ahead would keep out what the user says until then."""
        now = time.time()
        if self.user_ledger.value("SELECT 1 FROM holds WHERE realm = ? AND at > ?", now):
            sql = "UPDATE holds SET at = ?2 WHERE realm = ?1 AND at > ?2"
            await self.user_ledger.ledger.execute(sql, self.user_ledger.id, now)

    def _rows(self, sql: str, *values: object) -> list[TombstoneRow]:
        return [_row(row) for row in self.user_ledger.rows(sql, *values)]
