"""Tells when the assistant only says again what the user said. A copy would outlive a correction."""

import sqlite3

from dsh_neatmem.text.contradiction import Closeness, contradicts
from dsh_neatmem.text.contradiction.assertions import NAME, read_words
from dsh_neatmem.text.contradiction.grammar import NOT, plain
from fake_server.store import memories, words
from fake_server.text.terms import meaningful, topical

_LONGEST_ECHO = 400  # characters
_LOOKED_UP = 60
_COMPARED = 5
# A rewording brings a few words of its own: "As configured, the service listens on…". An outcome brings more,
# or is further in meaning. All are set on the pairs in tests/server/echoes.txt.
_SHARE_REPEATED = 0.7
_FEW_WORDS = 1
_SOME_WORDS = 3
_MANY_WORDS = 5
_CLOSE = 0.6
_CHARACTERS_PER_WORD = 2


def nearest_statements(db: sqlite3.Connection, user_id: str, claim: str) -> list[sqlite3.Row]:
    """The user's rules and facts, of any scope, that share most words with `claim`."""
    if len(claim) > _LONGEST_ECHO:
        return []
    rows = memories.by_docs(db, words.sharing_terms(db, topical(claim))[:_LOOKED_UP])
    lasting = [row for row in rows if row["user_id"] == user_id and row["kind"] not in ("episode", "chatter")]
    return lasting[:_COMPARED]


def is_echo(claim: str, known: str, closeness: Closeness | None) -> bool:
    """Whether the assistant's `claim` adds nothing to what is `known`."""
    if len(claim) > _LONGEST_ECHO or not _restates(claim, known):
        return False
    if _is_denial(claim) != _is_denial(known) or contradicts(claim, known):
        return False
    specifics = [word.text for word in read_words(plain(claim)) if word.is_amount or word.shape == NAME]
    if topical(" ".join(specifics)) - meaningful(known):  # A new number, name or path is news.
        return False
    own_words = _word_count(topical(claim) - meaningful(known))
    if own_words <= _FEW_WORDS:
        return True
    if closeness:
        return own_words <= _MANY_WORDS and closeness(claim, known) >= _CLOSE
    # "We use pnpm" has one word, which any work with pnpm repeats.
    return own_words <= _SOME_WORDS and _word_count(topical(known)) > 1


def _restates(claim: str, known: str) -> bool:
    """It gives the same numbers, or if there are none, most of the same words."""
    held = topical(known)
    if amounts := _amounts(known):
        return amounts <= _amounts(claim)
    return bool(held) and len(held & topical(claim)) >= _SHARE_REPEATED * len(held)


def _amounts(text: str) -> set[str]:
    return {word.stem for word in read_words(plain(text)) if word.is_amount}


def _is_denial(text: str) -> bool:
    return any(word.text == NOT for word in read_words(plain(text)))


def _word_count(terms: set[str]) -> float:
    return sum(1 if term.isascii() else 1 / _CHARACTERS_PER_WORD for term in terms)
