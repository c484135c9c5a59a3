"""How long a message keeps its text.

It keeps it while it waits for extraction, and while it is a memory's source. Otherwise it is only *held* for
a short time, since the next message may answer it. Its digest stays for good, so that a resend is harmless.
"""

import sqlite3
from collections.abc import Iterable

from fake_server import clock
from fake_server.store import texts

EARLIER_MESSAGES = 4  # of the user's, which extraction reads for the subject of a short answer
_HOLD_PROMPT = 3600 * clock.SECOND
_HOLD_REPLY = clock.DAY  # its question may be answered the next morning
_HOLD_FOR_MODEL = clock.DAY
_HELD = "messages INDEXED BY messages_held WHERE held_until NOT NULL"


def mark_extracted(db: sqlite3.Connection, message: sqlite3.Row, *, awaits_model: bool) -> None:
    """One that `awaits_model` was read without the model that is on its way, and will be read again."""
    if awaits_model:
        hold = _HOLD_FOR_MODEL
    elif message["role"] == "assistant":
        hold = _HOLD_REPLY
    else:
        hold = _HOLD_PROMPT
    db.execute(
        "UPDATE messages SET pending = 0, held_until = ?, awaits_model = ? WHERE seq = ?",
        (clock.now() + hold, awaits_model, message["seq"]),
    )


def release_thread(db: sqlite3.Connection, thread: int, *, is_resting: bool) -> None:
    """Hold only what the thread's next message needs. A resting thread holds just the last reply."""
    room = {"assistant": 1, "user": 0 if is_resting else EARLIER_MESSAGES}
    released = []
    query = f"SELECT seq, role FROM {_HELD} AND thread = ? AND NOT awaits_model ORDER BY seq DESC"
    for seq, role in db.execute(query, (thread,)).fetchall():
        if room.get(role):
            room[role] -= 1
        else:
            released.append(seq)
    _release(db, released)


def release_user(db: sqlite3.Connection, user_id: str) -> None:
    threads = "SELECT thread FROM threads JOIN scopes USING (scope) WHERE user_id = ?"
    _release(
        db, [seq for (seq,) in db.execute(f"SELECT seq FROM {_HELD} AND thread IN ({threads})", (user_id,))]
    )


def release_all(db: sqlite3.Connection) -> None:
    _release(db, [seq for (seq,) in db.execute(f"SELECT seq FROM {_HELD}")])


def overdue(db: sqlite3.Connection) -> list[int]:
    """The held messages whose time is up."""
    return [seq for (seq,) in db.execute(f"SELECT seq FROM {_HELD} AND held_until <= ?", (clock.now(),))]


def release_overdue(db: sqlite3.Connection) -> None:
    _release(db, overdue(db))


def any_awaits_model(db: sqlite3.Connection) -> bool:
    return db.execute(f"SELECT 1 FROM {_HELD} AND awaits_model").fetchone() is not None


def queue_for_model(db: sqlite3.Connection) -> None:
    """The model has come: what was read without it is pending again."""
    db.execute(
        "UPDATE messages INDEXED BY messages_held SET pending = 1, held_until = NULL, awaits_model = 0"
        " WHERE held_until NOT NULL AND awaits_model"
    )


def drop_texts(db: sqlite3.Connection, seqs: Iterable[int]) -> None:
    """Erase the text of these messages, whatever kept it."""
    for seq in seqs:
        row = db.execute("SELECT text_id FROM messages WHERE seq = ? AND text_id NOT NULL", (seq,)).fetchone()
        if row:
            texts.erase(db, [row["text_id"]])
        db.execute(
            "UPDATE messages SET text_id = NULL, pending = 0, held_until = NULL, awaits_model = 0"
            " WHERE seq = ?",
            (seq,),
        )


def _release(db: sqlite3.Connection, seqs: Iterable[int]) -> None:
    for seq in seqs:
        if db.execute("SELECT 1 FROM sources WHERE message = ? AND NOT is_mention", (seq,)).fetchone():
            db.execute("UPDATE messages SET held_until = NULL, awaits_model = 0 WHERE seq = ?", (seq,))
        else:
            drop_texts(db, [seq])
