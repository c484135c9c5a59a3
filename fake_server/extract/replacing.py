"""Which stored fact a new statement clearly replaces. In doubt, none."""

import sqlite3

from fake_server.text import claims
from fake_server.text.claims import Claim, Slot
from fake_server.text.terms import meaningful, topical

_NEWEST = (
    "SELECT memories.*, topic FROM topics JOIN memories USING (doc) WHERE topics.scope = ? AND {}"
    " AND coalesce(speaker, 'user') = ? ORDER BY doc DESC LIMIT 50"
)


def find_replaced(
    db: sqlite3.Connection, scope: int, speaker: str, text: str
) -> tuple[sqlite3.Row, Slot | None] | None:
    """The fact, and the slot that the new one takes over from it."""
    sentence = claims.plain(text)
    if sentence is None:
        return None
    if claim := claims.find_claim(text):
        prefix = f"={claim.slot.subject}|"
        rows = db.execute(
            _NEWEST.format("topic >= ? AND topic < ?"), (scope, prefix, f"{prefix}\U0010ffff", speaker)
        )
        rivals = [
            (row, slot) for row in rows if _fills(claim, slot := Slot(*row["topic"][1:].rsplit("|", 2)))
        ]
        if len(rivals) == 1:
            row, slot = rivals[0]
            old = claims.find_claim(row["text"])
            if not (
                old and claim.value < old.value
            ):  # "I live in Paris" takes nothing from "…in central Paris"
                return row, slot
    terms = [f"~{term}" for term in sorted(topical(sentence))]
    rows = db.execute(_NEWEST.format(f"topic IN ({', '.join('?' * len(terms))})"), (scope, *terms, speaker))
    denied = [row for row in rows if _denies(sentence, claims.plain(row["text"]) or "")]
    return (denied[0], None) if len(denied) == 1 else None


def _fills(claim: Claim, slot: Slot) -> bool:
    if claim.slot.shape != slot.shape:
        return False
    if claim.slot.attribute == slot.attribute:
        return claim.single or claim.changed
    # "We moved SSH to 2200" does not say "port", but a number can only stand in for a number.
    return claim.changed and not claim.slot.attribute and slot.shape != "words" and bool(slot.subject)


def _denies(new: str, old: str) -> bool:
    """Whether `new` says the opposite of `old`, or that all `old` says is over."""
    if claims.is_negative(new) != claims.is_negative(old) and claims.stance(new) == claims.stance(old):
        return True
    over = claims.retired(new)
    if not over or claims.is_negative(old) or claims.retired(old) or not topical(old) & topical(over):
        return False
    # "I stopped drinking coffee at night" leaves "I drink coffee" true, and "no longer use" leaves "like".
    said = meaningful(old) - {"use", "用", "使"}
    return (
        topical(over) <= topical(old)
        and said <= meaningful(new)
        and claims.persons(new) <= claims.persons(old)
    )
