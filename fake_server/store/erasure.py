"""True deletion: taking a text out of every place in the store that could give it back."""

import json
import re
import sqlite3
from collections.abc import Collection, Iterable

from fake_server.store import history, links, retention, texts, words
from fake_server.store.database import Database

# Deleting one memory must stay quick, so it looks through this many messages. A scrub looks through all.
_RECENT_MESSAGES = 2000
_CLAUSE_START = "(?:^|(?<=[.!?:,。！？：，])|(?<=that )|(?<=记住))"
_CLAUSE_END = "(?:(?<=[.!?。！？])|(?= *(?:[.!。！]|$)))"


def delete_memory(db: sqlite3.Connection, row: sqlite3.Row) -> None:
    """Erase a memory, its history, and the messages that said it or replied to it."""
    said_in = [seq for (seq,) in db.execute("SELECT message FROM sources WHERE memory_id = ?", (row["id"],))]
    db.execute("DELETE FROM sources WHERE memory_id = ?", (row["id"],))
    db.execute("DELETE FROM undone_links WHERE earlier_id = ?", (row["id"],))
    links.step_aside(db, row)
    db.execute("DELETE FROM memory_rows WHERE doc = ?", (row["doc"],))
    history.record_deletion(db, row)
    seqs = [*said_in, *_replies_to(db, said_in)]
    retention.drop_texts(db, seqs)
    _forget_context(db, _docs_from(db, seqs), row["text"])


def erase_recent_quotations(db: sqlite3.Connection, row: sqlite3.Row) -> None:
    """Erase a memory's text from messages that it did not come from: pending ones, and the latest others."""
    last = db.execute("SELECT coalesce(max(seq), 0) FROM messages").fetchone()[0]
    user_id = row["user_id"] or ""
    retention.drop_texts(db, _quoting(db, user_id, [row["text"]], after=last - _RECENT_MESSAGES))
    _cut_from_pending(db, user_id, [row["text"]])


def scrub(database: Database, user_id: str | None, erased: Collection[str]) -> bool:
    """Clear what deletions left in the files, and `erased` out of a user's histories and messages.

    It does not rewrite the store. False if a reader kept old pages in use.
    """
    with database.write() as db:
        if user_id:
            retention.release_user(db, user_id)
            _erase_traces(db, user_id, [text for text in erased if _core(text)])
        words.start_merging(db)
    return database.empty_log()


def _erase_traces(db: sqlite3.Connection, user_id: str, erased: Collection[str]) -> None:
    if not erased:
        return
    cores = [_core(text) for text in erased]
    earlier = history.earlier_texts(db, user_id)
    texts.erase(db, [row["text_id"] for row in earlier if _quotes(row["text"], cores)])
    quoting = _quoting(db, user_id, erased, after=0)
    retention.drop_texts(db, quoting)
    _cut_from_pending(db, user_id, erased)
    for text in erased:
        answering = words.having_all(db, words.context_tokens(text))
        _forget_context(db, _docs_of_user(db, user_id, answering), text)


def _core(text: str) -> str:
    """What a quotation of `text` is sure to hold."""
    return text.casefold().strip().rstrip(".!。！")


def _quotes(text: str, cores: Iterable[str]) -> bool:
    folded = text.casefold()
    for core in cores:
        # "Our port is 80" is not quoted by "Our port is 8080".
        if core and core in folded and re.search(rf"(?<![a-z0-9]){re.escape(core)}(?![a-z0-9])", folded):
            return True
    return False


def _quoting(db: sqlite3.Connection, user_id: str, erased: Iterable[str], *, after: int) -> list[int]:
    """The user's extracted messages that hold one of these texts."""
    cores = [_core(text) for text in erased]
    rows = db.execute(
        "SELECT seq, text FROM messages INDEXED BY messages_with_text CROSS JOIN texts USING (text_id)"
        " WHERE messages.text_id NOT NULL AND seq > ? AND NOT pending"
        " AND thread IN (SELECT thread FROM threads JOIN scopes USING (scope) WHERE user_id = ?)",
        (after, user_id),
    )
    return [seq for seq, text in rows if _quotes(text, cores)]


def _cut_from_pending(db: sqlite3.Connection, user_id: str, erased: Collection[str]) -> None:
    """Only whole clauses go: deleting "I like tea" must not spoil a waiting "I like tea with milk"."""
    waiting = db.execute(
        "SELECT seq, text_id, content FROM whole_messages WHERE +user_id = ?"
        " AND seq IN (SELECT seq FROM messages INDEXED BY messages_pending WHERE pending)",
        (user_id,),
    )
    for seq, text_id, content in waiting.fetchall():
        kept = content
        for text in map(str.strip, erased):
            if text in kept:
                kept = re.sub(
                    rf"{_CLAUSE_START} *{re.escape(text)}{_CLAUSE_END}", "", kept, flags=re.MULTILINE
                )
        if kept != content:
            texts.erase(db, [text_id])
            db.execute("UPDATE messages SET text_id = ? WHERE seq = ?", (texts.add(db, kept), seq))


def _replies_to(db: sqlite3.Connection, seqs: Iterable[int]) -> list[int]:
    """The assistant's extracted answers to these messages, which often say them again in other words."""
    replies = []
    for seq in seqs:
        following = db.execute(
            "SELECT seq, role, pending FROM messages"
            " WHERE thread = (SELECT thread FROM messages WHERE seq = ?1) AND seq > ?1 ORDER BY seq",
            (seq,),
        )
        for message in following:
            if message["role"] == "user" or message["pending"]:
                break
            replies.append(message["seq"])
    return replies


def _docs_from(db: sqlite3.Connection, seqs: list[int]) -> list[int]:
    query = (
        "SELECT DISTINCT doc FROM sources CROSS JOIN memory_rows ON id = memory_id"
        " WHERE message IN (SELECT value FROM json_each(?))"
    )
    return [doc for (doc,) in db.execute(query, (json.dumps(seqs),))]


def _docs_of_user(db: sqlite3.Connection, user_id: str, docs: list[int]) -> list[int]:
    query = "SELECT doc FROM memory_rows WHERE doc IN (SELECT value FROM json_each(?)) AND user_id = ?"
    return [doc for (doc,) in db.execute(query, (json.dumps(docs), user_id))]


def _forget_context(db: sqlite3.Connection, docs: list[int], text: str) -> None:
    """These memories answered `text`, and must no longer be found by its words."""
    if not docs:
        return
    erased = words.context_tokens(text)
    for doc in docs:
        tokens = db.execute("SELECT terms FROM memory_rows WHERE doc = ?", (doc,)).fetchone()[0].split()
        kept = [token for token in tokens if token not in erased]
        if kept != tokens:
            db.execute("UPDATE memory_rows SET terms = ? WHERE doc = ?", (" ".join(kept), doc))
