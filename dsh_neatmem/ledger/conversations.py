"""What the ledger knows of conversations: their folders and modes."""

import sqlite3
import time
from dataclasses import dataclass
from pathlib import Path
from typing import cast, get_args

from ..config import Mode
from ..errors import InputError
from . import notes
from .user import UserLedger

MODES: tuple[Mode, ...] = get_args(Mode)
_KEPT_S = 180 * 86400
_UNDISTILLED_S = 30 * 86400  # the budget never had room; the server has extracted them anyway


@dataclass(frozen=True)
class Conversation:
    id: str
    folder: Path | None = None
    parent: str | None = None  # the conversation that the user forked
    created_at: float = 0


def reads(mode: Mode) -> bool:
    return mode in ("read-write", "read-only")


def writes(mode: Mode) -> bool:
    return mode in ("read-write", "write-only")


def default_mode(user_ledger: UserLedger) -> Mode:
    return user_ledger.note(notes.DEFAULT_MODE)


def mode_of(user_ledger: UserLedger, session: str, parent: str | None = None) -> Mode:
    """A fork has its parent's mode until it is given one."""
    sql = "SELECT mode FROM conversations WHERE realm = ? AND session = ?"
    return cast(
        Mode,
        user_ledger.value(sql, session)
        or (parent and user_ledger.value(sql, parent))
        or default_mode(user_ledger),
    )


async def set_mode(user_ledger: UserLedger, session: str | None, mode: str) -> None:
    """With no session, set the default."""
    if mode not in MODES:
        raise InputError(f"The mode is {mode!r}; it must be one of {', '.join(MODES)}.")
    if session is None:
        await user_ledger.save_note(notes.DEFAULT_MODE, mode)
        return
    await user_ledger.ledger.execute(
        "INSERT INTO conversations VALUES (?, ?, NULL, ?, ?) ON CONFLICT DO UPDATE SET mode = excluded.mode",
        *(user_ledger.id, session, mode, time.time()),
    )


def touch(db: sqlite3.Connection, user_ledger: UserLedger, conversation: Conversation) -> None:
    folder = conversation.folder and str(conversation.folder).encode(errors="replace").decode()
    db.execute(
        "INSERT INTO conversations VALUES (?1, ?2, ?3,"
        " (SELECT mode FROM conversations WHERE realm = ?1 AND session = ?5), ?4)"
        " ON CONFLICT DO UPDATE SET folder = excluded.folder, seen_at = excluded.seen_at",
        (user_ledger.id, conversation.id, folder, time.time(), conversation.parent),
    )


def recent(user_ledger: UserLedger, limit: int = 50) -> list[sqlite3.Row]:
    sql = "SELECT session, folder, seen_at FROM conversations WHERE realm = ? ORDER BY seen_at DESC LIMIT ?"
    return user_ledger.rows(sql, limit)


def find_conversation(user_ledger: UserLedger, prefix: str | None) -> Conversation:
    """The conversation whose id starts with `prefix`, or the latest."""
    sql = "SELECT session, folder FROM conversations WHERE realm = ?1 AND substr(session, 1, length(?2)) = ?2"
    found = user_ledger.rows(f"{sql} ORDER BY session LIMIT 2", prefix) if prefix else recent(user_ledger, 1)
    if not found:
        raise InputError(
            f"No conversation has the id {prefix!r}." if prefix else "There is no conversation yet."
        )
    if len(found) > 1 and found[0]["session"] != prefix:
        raise InputError(f"Several conversations start with {prefix!r}. Give more of the id.")
    folder = found[0]["folder"]
    return Conversation(found[0]["session"], Path(folder) if folder else None)


async def prune(user_ledger: UserLedger) -> None:
    """Drop the per-turn rows of conversations long idle. Modes and private marks stay."""
    before = time.time() - _KEPT_S
    stale = time.time() - _UNDISTILLED_S
    if (user_ledger.ledger.value("SELECT said_at FROM transcripts ORDER BY seq LIMIT 1") or stale) < stale:
        await user_ledger.ledger.execute("DELETE FROM transcripts WHERE said_at < ?", stale)
    if user_ledger.ledger.value("SELECT 1 FROM turns WHERE said_at < ?", before):
        async with user_ledger.ledger.transaction() as db:
            db.execute("DELETE FROM turns WHERE said_at < ?", (before,))
            db.execute("DELETE FROM repeats WHERE session NOT IN (SELECT session FROM turns)")
