"""What the ledger knows of conversations: their folders and modes."""

import sqlite3
import time
from dataclasses import dataclass
from pathlib import Path
from typing import cast, get_args

from ..config import Mode
from ..errors import InputError
from .realm import Realm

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


def default_mode(realm: Realm) -> Mode:
    return cast(Mode, realm.note("mode", "read-write"))


def mode_of(realm: Realm, session: str, parent: str | None = None) -> Mode:
    """A fork has its parent's mode until it is given one."""
    sql = "SELECT mode FROM conversations WHERE realm = ? AND session = ?"
    return cast(
        Mode, realm.value(sql, session) or (parent and realm.value(sql, parent)) or default_mode(realm)
    )


async def set_mode(realm: Realm, session: str | None, mode: str) -> None:
    """With no session, set the default."""
    if mode not in MODES:
        raise InputError(f"The mode is {mode!r}; it must be one of {', '.join(MODES)}.")
    if session is None:
        await realm.save_note("mode", mode)
        return
    await realm.ledger.execute(
        "INSERT INTO conversations VALUES (?, ?, NULL, ?, ?) ON CONFLICT DO UPDATE SET mode = excluded.mode",
        *(realm.id, session, mode, time.time()),
    )


def touch(db: sqlite3.Connection, realm: Realm, conversation: Conversation) -> None:
    folder = conversation.folder and str(conversation.folder).encode(errors="replace").decode()
    db.execute(
        "INSERT INTO conversations VALUES (?1, ?2, ?3,"
        " (SELECT mode FROM conversations WHERE realm = ?1 AND session = ?5), ?4)"
        " ON CONFLICT DO UPDATE SET folder = excluded.folder, seen_at = excluded.seen_at",
        (realm.id, conversation.id, folder, time.time(), conversation.parent),
    )


def recent(realm: Realm, limit: int = 50) -> list[sqlite3.Row]:
    sql = "SELECT session, folder, seen_at FROM conversations WHERE realm = ? ORDER BY seen_at DESC LIMIT ?"
    return realm.rows(sql, limit)


def find_conversation(realm: Realm, prefix: str | None) -> Conversation:
    """The conversation whose id starts with `prefix`, or the latest."""
    sql = "SELECT session, folder FROM conversations WHERE realm = ?1 AND substr(session, 1, length(?2)) = ?2"
    found = realm.rows(f"{sql} ORDER BY session LIMIT 2", prefix) if prefix else recent(realm, 1)
    if not found:
        raise InputError(
            f"No conversation has the id {prefix!r}." if prefix else "There is no conversation yet."
        )
    if len(found) > 1 and found[0]["session"] != prefix:
        raise InputError(f"Several conversations start with {prefix!r}. Give more of the id.")
    folder = found[0]["folder"]
    return Conversation(found[0]["session"], Path(folder) if folder else None)


async def prune(realm: Realm) -> None:
    """Drop the per-turn rows of conversations long idle. Modes and private marks stay."""
    before = time.time() - _KEPT_S
    stale = time.time() - _UNDISTILLED_S
    if (realm.ledger.value("SELECT said_at FROM transcripts ORDER BY seq LIMIT 1") or stale) < stale:
        await realm.ledger.execute("DELETE FROM transcripts WHERE said_at < ?", stale)
    if realm.ledger.value("SELECT 1 FROM turns WHERE said_at < ?", before):
        async with realm.ledger.transaction() as db:
            db.execute("DELETE FROM turns WHERE said_at < ?", (before,))
            db.execute("DELETE FROM repeats WHERE session NOT IN (SELECT session FROM turns)")
