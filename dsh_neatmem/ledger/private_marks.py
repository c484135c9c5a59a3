"""Keyed hashes of what a conversation keeps out of memory, by which the assistant's echoes are known."""

import sqlite3
import time
from collections.abc import Iterable
from secrets import token_hex

from . import notes
from .database import Ledger
from .user import UserLedger

# A conversation that is resumed later than this has the user's own words read again from the host's log.
_KEPT_S = 30 * 86400
_ALL_USERS = 0  # the realm of the notes that belong to the whole ledger


async def marking_key(ledger: Ledger) -> bytes:
    shared = UserLedger(ledger, _ALL_USERS)
    if not shared.note(notes.MARKING_KEY):
        async with ledger.transaction() as db:
            if not shared.note(notes.MARKING_KEY):  # another process may have been first
                shared.put_note(db, notes.MARKING_KEY, token_hex(16))
    return bytes.fromhex(shared.note(notes.MARKING_KEY))


def of_sessions(ledger: Ledger, sessions: Iterable[str]) -> set[int]:
    sql = "SELECT mark FROM private_marks WHERE session = ?"
    return {row["mark"] for session in sessions for row in ledger.rows(sql, session)}


def add(db: sqlite3.Connection, session: str, marks: Iterable[int]) -> None:
    sql = "INSERT OR IGNORE INTO private_marks (session, mark) VALUES (?, ?)"
    db.executemany(sql, [(session, mark) for mark in marks])


def delete_all(db: sqlite3.Connection, user_ledger: UserLedger) -> None:
    sql = "DELETE FROM private_marks WHERE session IN (SELECT session FROM conversations WHERE realm = ?)"
    db.execute(sql, (user_ledger.id,))


async def prune(ledger: Ledger) -> None:
    """Drop the marks of conversations long idle, unless a fork of theirs is in use."""
    idle = """
        WITH RECURSIVE in_use (session) AS (
            SELECT session FROM conversations WHERE seen_at >= ?
            UNION SELECT parent FROM sightings JOIN in_use USING (session) WHERE parent IS NOT NULL)
        SELECT DISTINCT session FROM private_marks WHERE session NOT IN in_use"""
    if sessions := [(row["session"],) for row in ledger.rows(idle, time.time() - _KEPT_S)]:
        async with ledger.transaction() as db:
            db.executemany("DELETE FROM private_marks WHERE session = ?", sessions)
