"""The word index. It holds hashes of terms, since FTS5 keeps a deleted entry until its segments merge."""

import sqlite3
import zlib
from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from fake_server.text.terms import analyse, meaningful

_CONTEXT_MARK = "@"
_DEFINITION = """
CREATE VIRTUAL TABLE words USING fts5(
    terms, content=memories, content_rowid=doc, detail=none, columnsize=0,
    tokenize="ascii tokenchars '+#./:@'"
)
"""
# A few milliseconds of work, and the whole index of about a thousand memories.
_MERGED_PAGES = 50
# These two bound a look-up in a large store. A rare term still reaches all its memories.
_NEWEST_PER_TERM = 200
_TERMS_LOOKED_UP = 40


class Indexed(NamedTuple):
    tokens: str
    size: float  # how much the text says: the summed weight of its terms


def token(term: str) -> str:
    """The index's token for a term of a memory's own text."""
    return f"{zlib.crc32(term.encode()):x}"


def context_token(term: str) -> str:
    """The index's token for a term of the context that a memory answers."""
    return _CONTEXT_MARK + token(term)


def context_tokens(context: str) -> set[str]:
    return {context_token(term) for term in meaningful(context)}


def indexed(text: str, context: str = "") -> Indexed:
    terms = analyse(text)
    tokens = [*(token(term.text) for term in terms), *sorted(context_tokens(context))]
    return Indexed(" ".join(tokens), sum(term.weight for term in terms if not term.optional))


def reindexed(text: str, old_tokens: str) -> str:
    """Today's tokens for a memory. Its context is not stored, so those tokens stay as they are."""
    context = [old for old in old_tokens.split() if old.startswith(_CONTEXT_MARK)]
    return " ".join([indexed(text).tokens, *context])


def having_all(db: sqlite3.Connection, tokens: Iterable[str]) -> list[int]:
    """The docs that have every one of `tokens`."""
    query = " ".join(f'"{each}"' for each in tokens)
    if not query:
        return []
    return [doc for (doc,) in db.execute("SELECT rowid FROM words WHERE words MATCH ?", (query,))]


def sharing_terms(db: sqlite3.Connection, terms: Iterable[str]) -> list[int]:
    """The docs that have some of `terms`, those with the most and the rarest first."""
    shared: dict[int, float] = defaultdict(float)
    for term in sorted(terms)[:_TERMS_LOOKED_UP]:
        rows = db.execute(
            "SELECT rowid FROM words WHERE words MATCH ? ORDER BY rowid DESC LIMIT ?",
            (f'"{token(term)}"', _NEWEST_PER_TERM),
        ).fetchall()
        for (doc,) in rows:
            shared[doc] += 1 + 1 / len(rows)
    return sorted(shared, key=lambda doc: (shared[doc], doc), reverse=True)


def start_merging(db: sqlite3.Connection) -> None:
    """Begin to merge all segments, which drops deleted entries. `go_on_merging` finishes a large index."""
    _merge(db, -_MERGED_PAGES)


def go_on_merging(db: sqlite3.Connection) -> None:
    _merge(db, _MERGED_PAGES)


def is_merging(db: sqlite3.Connection) -> bool:
    return bool(db.execute("SELECT value FROM settings WHERE name = 'is_merging'").fetchone()[0])


def _merge(db: sqlite3.Connection, pages: int) -> None:
    before = db.total_changes
    db.execute("INSERT INTO words (words, rank) VALUES ('merge', ?)", (pages,))
    found_work = db.total_changes - before >= 2  # as FTS5's manual says to tell
    db.execute("UPDATE settings SET value = ? WHERE name = 'is_merging'", (found_work,))


def verify(db: sqlite3.Connection) -> None:
    """Raises sqlite3.DatabaseError unless the index agrees with the memories."""
    db.execute("INSERT INTO words (words, rank) VALUES ('integrity-check', 1)")


def rebuild(db: sqlite3.Connection) -> None:
    db.execute("INSERT INTO words (words) VALUES ('rebuild')")


def recreate(db: sqlite3.Connection) -> None:
    """Replace an index that is too damaged to open. It edits the schema by hand, so only a check may ask."""
    # DROP TABLE would have to open the damaged index first.
    db.execute("PRAGMA writable_schema = ON")
    db.execute("DELETE FROM sqlite_schema WHERE name = 'words'")
    db.execute("PRAGMA writable_schema = RESET")
    for part in ("data", "idx", "config"):
        db.execute(f"DROP TABLE IF EXISTS words_{part}")
    db.execute(_DEFINITION)
    rebuild(db)
