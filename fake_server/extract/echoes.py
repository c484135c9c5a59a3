"""Tells when the assistant only says again what the user said. A copy would outlive a correction."""

import json
import sqlite3

from dsh_neatmem.text.contradiction import Closeness, contradicts
from dsh_neatmem.text.contradiction.assertions import NAME, read_words
from dsh_neatmem.text.contradiction.grammar import NOT
from dsh_neatmem.text.sentences import split
from fake_server.store import words
from fake_server.text.terms import meaningful, topical

_LONGEST_ECHO = 400  # characters
_LOOKED_UP = 60
_COMPARED = 5
# A rewording brings a few words of its own: "As configured, the service listens on…". An outcome brings more.
_OWN_WORDS = 2
_OWN_WORDS_IF_CLOSE = 5
_CLOSE = 0.55  # set on the tuning half of the echo cases in the tests
_CHARACTERS_PER_WORD = 2


def nearest_statements(db: sqlite3.Connection, user_id: str, claim: str) -> list[sqlite3.Row]:
    """The user's rules and facts, of any scope, that share most words with `claim`."""
    if len(claim) > _LONGEST_ECHO:
        return []
    return db.execute(
        "SELECT memories.* FROM json_each(?) AS found CROSS JOIN memories ON doc = found.value"
        " WHERE user_id = ? AND kind NOT IN ('episode', 'chatter') ORDER BY found.key LIMIT ?",
        (json.dumps(words.sharing_terms(db, topical(claim))[:_LOOKED_UP]), user_id, _COMPARED),
    ).fetchall()


def is_echo(claim: str, known: str, question: str, closeness: Closeness | None) -> bool:
    """Whether the assistant's `claim`, in answer to `question`, adds nothing to what is `known`."""
    if len(claim) > _LONGEST_ECHO:
        return False
    said, held = topical(claim), topical(known)
    if not said & held:
        return False
    if _specifics(claim) - meaningful(known) - meaningful(question):  # a new number, name or path is news
        return False
    is_about_it = 2 * len(said & held) >= min(len(held), len(said)) or bool(
        _specifics(claim) & _specifics(known)
    )
    if not is_about_it or _denies(claim) != _denies(known) or contradicts(claim, known):
        return False
    own_words = _word_count(said - meaningful(known) - meaningful(question))
    if own_words <= _OWN_WORDS:
        return True
    return closeness is not None and own_words <= _OWN_WORDS_IF_CLOSE and closeness(claim, known) >= _CLOSE


def _specifics(text: str) -> set[str]:
    """The terms of its numbers, names and paths."""
    found = [word for sentence in split(text) for word in read_words(sentence)]
    return topical(" ".join(word.text for word in found if word.is_amount or word.shape == NAME))


def _denies(text: str) -> bool:
    return any(word.text == NOT for word in read_words(text))


def _word_count(terms: set[str]) -> float:
    return sum(1 if term.isascii() else 1 / _CHARACTERS_PER_WORD for term in terms)
