"""Finds the few memories that a statement might contradict, without reading its whole scope."""

import json
import sqlite3
import zlib

from fake_server.store import queues, words
from fake_server.text.terms import topical

_PER_TOPIC = 30
# Rules and changes are worded freely, so they meet more candidates. A project has about a hundred rules.
_NEWEST_RULES = 200
_NEWEST_FACTS = 50
_NEWEST_CHANGES = 30
_SHARING_TERMS = 50
# What a comparison reads. Whole rows took twice as long to fetch.
_COMPARED = "text, said, metadata, doc, turn, expires, speaker, announces_change, kind, updated, id"
_IS_ENROLLED = "EXISTS (SELECT 1 FROM topics WHERE topics.doc = memories.doc)"


def enrol(db: sqlite3.Connection, row: sqlite3.Row) -> None:
    """Let later statements find this memory, and queue it to be compared with the earlier ones."""
    db.execute("DELETE FROM topics WHERE doc = ?", (row["doc"],))
    if row["kind"] == "chatter" or row["speaker"] == "pasted":
        return
    announces_change = bool(row["announces_change"])
    # The assistant says "now" all the time, so only extraction can tell when it reports a change.
    if not announces_change and row["speaker"] in ("user", None) and _tells_of_change(row["text"]):
        announces_change = True
        db.execute("UPDATE memory_rows SET announces_change = 1 WHERE doc = ?", (row["doc"],))
    if row["kind"] == "episode" and not announces_change:  # What happened stays true.
        return
    db.executemany(
        "INSERT OR IGNORE INTO topics VALUES (?, ?, ?)",
        [(row["scope"], topic, row["doc"]) for topic in _topics(row["text"])],
    )
    queues.add_uncompared(db, row["doc"])


def on_topic(db: sqlite3.Connection, scope: int, text: str) -> list[int]:
    """The docs whose wording is close enough to that of `text` to repeat or contradict it."""
    query = "SELECT doc FROM topics WHERE scope = ? AND topic = ? ORDER BY doc DESC LIMIT ?"
    return [doc for topic in _topics(text) for (doc,) in db.execute(query, (scope, topic, _PER_TOPIC))]


def candidates(db: sqlite3.Connection, row: sqlite3.Row) -> list[sqlite3.Row]:
    """The current memories of the same scope that this one might contradict, newest first."""
    scope = row["scope"]
    docs = on_topic(db, scope, row["text"])
    docs += _newest(db, scope, "announces_change", "doc", _NEWEST_CHANGES)
    if row["kind"] == "rule" or row["announces_change"]:
        docs += _newest(db, scope, "kind = 'rule'", "updated", _NEWEST_RULES)
        docs += _newest(db, scope, "kind = 'fact'", "updated", _NEWEST_FACTS)
        docs += words.sharing_terms(db, topical(row["text"]))[:_SHARING_TERMS]
    return db.execute(
        f"SELECT {_COMPARED} FROM memories WHERE doc IN (SELECT value FROM json_each(?))"
        f" AND doc != ? AND +scope = ? AND outdated_by IS NULL AND {_IS_ENROLLED} ORDER BY doc DESC",
        (json.dumps(docs), row["doc"], scope),
    ).fetchall()


def _newest(db: sqlite3.Connection, scope: int, condition: str, order: str, count: int) -> list[int]:
    query = f"SELECT doc FROM memory_rows WHERE scope = ? AND {condition} ORDER BY {order} DESC LIMIT ?"
    return [doc for (doc,) in db.execute(query, (scope, count))]


def _tells_of_change(text: str) -> bool:
    from dsh_neatmem.text import contradiction  # slow to import, and a command that only reads never needs it

    return contradiction.tells_of_change(text)


def _topics(text: str) -> list[int]:
    from dsh_neatmem.text import contradiction

    return [zlib.crc32(topic.encode()) for topic in contradiction.topics(text)]
