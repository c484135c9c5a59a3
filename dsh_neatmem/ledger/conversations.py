"""What the ledger knows of conversations: their folders, titles, forks and modes."""

import math
import sqlite3
import time
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import cast, get_args

from ..config import Mode
from ..errors import InputError
from . import notes
from .database import Ledger
from .user import UserLedger

MODES: tuple[Mode, ...] = get_args(Mode)
_THE_DEFAULT = ""  # as a session in `earlier_modes`
_FOLLOWS_THE_DEFAULT = "default"  # as a stored mode; NULL would let a fork follow its parent again
_MOST_ANCESTORS = 100  # ends a loop of parents, which only a faulty host could report
_KNOWN = "SELECT session, folder, seen_at, title, mode FROM conversations WHERE realm = ?1"


@dataclass(frozen=True)
class Conversation:
    """A conversation as the host describes it."""

    id: str
    folder: Path | None = None
    parent: str | None = None  # the conversation that the user forked
    created_at: float = 0


@dataclass(frozen=True)
class KnownConversation:
    id: str
    folder: Path | None
    seen_at: float
    title: str | None
    mode: Mode | None  # its own; None while it follows the default or its parent


def _known(row: sqlite3.Row) -> KnownConversation:
    folder = Path(row["folder"]) if row["folder"] else None
    mode = row["mode"] if row["mode"] in MODES else None
    return KnownConversation(row["session"], folder, row["seen_at"], row["title"], mode)


def known(user_ledger: UserLedger, session: str) -> KnownConversation | None:
    rows = user_ledger.rows(f"{_KNOWN} AND session = ?2", session)
    return _known(rows[0]) if rows else None


def recent(user_ledger: UserLedger, limit: int = 50, before: float | None = None) -> list[KnownConversation]:
    """Newest first. For the next page, pass the last one's `seen_at` as `before`."""
    sql = f"{_KNOWN} AND seen_at < ?2 ORDER BY seen_at DESC LIMIT ?3"
    return [_known(row) for row in user_ledger.rows(sql, math.inf if before is None else before, limit)]


def find_conversation(user_ledger: UserLedger, prefix: str | None) -> Conversation:
    """The conversation whose id starts with `prefix`, or the latest."""
    if not prefix:
        for latest in recent(user_ledger, 1):
            return Conversation(latest.id, latest.folder)
        raise InputError("There is no conversation yet.")
    sql = f"{_KNOWN} AND substr(session, 1, length(?2)) = ?2 ORDER BY session LIMIT 2"
    found = [_known(row) for row in user_ledger.rows(sql, prefix)]
    if not found:
        raise InputError(f"No conversation has the id {prefix!r}.")
    if len(found) > 1 and found[0].id != prefix:
        raise InputError(f"Several conversations start with {prefix!r}. Give more of the id.")
    return Conversation(found[0].id, found[0].folder)


def touch(db: sqlite3.Connection, user_ledger: UserLedger, conversation: Conversation) -> None:
    """Note that the conversation is in use now."""
    now = time.time()
    folder = conversation.folder and str(conversation.folder).encode(errors="replace").decode()
    db.execute(
        "INSERT INTO conversations (realm, session, folder, seen_at) VALUES (?, ?, ?, ?)"
        " ON CONFLICT DO UPDATE SET folder = excluded.folder, seen_at = excluded.seen_at",
        (user_ledger.id, conversation.id, folder, now),
    )
    note_sighting(db, conversation, now)


def set_title(db: sqlite3.Connection, user_ledger: UserLedger, session: str, title: str | None) -> None:
    sql = "UPDATE conversations SET title = ? WHERE realm = ? AND session = ?"
    db.execute(sql, (title, user_ledger.id, session))


def titles(user_ledger: UserLedger) -> dict[str, str]:
    rows = user_ledger.rows("SELECT session, title FROM conversations WHERE realm = ? AND title IS NOT NULL")
    return {row["session"]: row["title"] for row in rows}


# Sightings and forks


def note_sighting(db: sqlite3.Connection, conversation: Conversation, at: float) -> None:
    db.execute(
        "INSERT INTO sightings (session, first_seen_at, parent, forked_at) VALUES (?, ?, ?, ?)"
        " ON CONFLICT DO UPDATE SET first_seen_at = min(first_seen_at, excluded.first_seen_at),"
        " parent = coalesce(parent, excluded.parent), forked_at = coalesce(forked_at, excluded.forked_at)",
        (conversation.id, at, conversation.parent, conversation.created_at or None),
    )


def first_seen_at(ledger: Ledger, session: str) -> float | None:
    """Since when the plugin has followed a conversation. From then on, only the ledger knows its pauses."""
    at: float | None = ledger.value("SELECT first_seen_at FROM sightings WHERE session = ?", session)
    return at


def lineage(ledger: Ledger, session: str, parent: str | None = None) -> list[tuple[str, float]]:
    """The conversation and those that it was forked from, each with the time up to which it counts."""
    line = [(session, math.inf)]
    while len(line) <= _MOST_ANCESTORS:
        child, until = line[-1]
        for row in ledger.rows("SELECT parent, forked_at FROM sightings WHERE session = ?", child):
            parent = row["parent"] or parent
            until = min(until, row["forked_at"] or math.inf)
        if parent is None:
            break
        line.append((parent, until))
        parent = None
    return line


# Modes


def reads(mode: Mode) -> bool:
    return mode in ("read-write", "read-only")


def writes(mode: Mode) -> bool:
    return mode in ("read-write", "write-only")


def default_mode(user_ledger: UserLedger) -> Mode:
    return user_ledger.note(notes.DEFAULT_MODE)


def mode_of(user_ledger: UserLedger, session: str, parent: str | None = None, at: float = math.inf) -> Mode:
    """The mode now, or `at` an earlier time. A fork starts with the mode that its parent had then."""
    for each, until in lineage(user_ledger.ledger, session, parent):
        own = _stored_mode(user_ledger, each, min(at, until))
        if own == _FOLLOWS_THE_DEFAULT:
            break
        if own:
            return cast(Mode, own)
    return cast(Mode, _stored_mode(user_ledger, _THE_DEFAULT, at))


def wrote_throughout(user_ledger: UserLedger, conversation: Conversation, start: float, end: float) -> bool:
    """Whether the conversation's mode allowed storing during all of this time."""
    line = lineage(user_ledger.ledger, conversation.id, conversation.parent)
    sessions = [_THE_DEFAULT, *(session for session, _ in line)]
    moments = [start, *_changes(user_ledger, sessions, start, end)]
    return all(writes(mode_of(user_ledger, conversation.id, conversation.parent, at)) for at in moments)


async def set_mode(user_ledger: UserLedger, session: str | None, mode: str | None) -> None:
    """With no session, set the default. With no mode, the conversation follows the default again."""
    is_back_to_default = mode is None and session is not None
    if mode not in MODES and not is_back_to_default:
        raise InputError(f"The mode is {mode!r}; it must be one of {', '.join(MODES)}.")
    async with user_ledger.ledger.transaction() as db:
        now, changed = time.time(), session or _THE_DEFAULT
        db.execute(
            "INSERT INTO earlier_modes (realm, session, until, mode) VALUES (?, ?, ?, ?)",
            (user_ledger.id, changed, now, _stored_mode(user_ledger, changed, math.inf)),
        )
        if session is None:
            user_ledger.put_note(db, notes.DEFAULT_MODE, cast(Mode, mode))
            return
        db.execute(
            "INSERT INTO conversations (realm, session, mode, seen_at) VALUES (?, ?, ?, ?)"
            " ON CONFLICT DO UPDATE SET mode = excluded.mode",
            (user_ledger.id, session, mode or _FOLLOWS_THE_DEFAULT, now),
        )
        note_sighting(db, Conversation(session), now)


def _stored_mode(user_ledger: UserLedger, session: str, at: float) -> str | None:
    sql = (
        "SELECT mode FROM earlier_modes WHERE realm = ? AND session = ? AND until > ? ORDER BY until LIMIT 1"
    )
    for row in user_ledger.rows(sql, session, at):
        return cast(str | None, row["mode"])
    if session == _THE_DEFAULT:
        return default_mode(user_ledger)
    sql = "SELECT mode FROM conversations WHERE realm = ? AND session = ?"
    return cast(str | None, user_ledger.value(sql, session))


def _changes(user_ledger: UserLedger, sessions: Iterable[str], start: float, end: float) -> list[float]:
    sql = "SELECT until FROM earlier_modes WHERE realm = ? AND session = ? AND until BETWEEN ? AND ?"
    return [row["until"] for session in sessions for row in user_ledger.rows(sql, session, start, end)]
