"""Keeps what the user has deleted from being stored again by the talk around it."""

import math
import time
from collections.abc import Sequence
from dataclasses import dataclass

from ..ledger.tombstones import TombstoneRow, Tombstones
from ..text import retelling, sentences
from ..text.forgetting import speaks_of_removal

# This long after a deletion, a conversation may still be talking about it.
ECHO_S = 3600


@dataclass(frozen=True)
class Screened:
    texts: list[str]  # one for each message, and "" for one that is dropped
    lifted: list[TombstoneRow]  # of the claims that the user has now made again


def without_deleted(tombstones: Tombstones, role: str, text: str, owner: str, said_at: float) -> str:
    """A message without what has been deleted since. Only the user can bring a deleted claim back."""
    if role == "user":
        return _users_part(tombstones, text, owner, said_at)
    return _assistants_part(tombstones, text, owner, said_at)


def screen_turn(tombstones: Tombstones, owner: str, messages: Sequence[tuple[str, str, float]]) -> Screened:
    """`without_deleted` for a whole turn, which also shows what a reply is an answer to.

    Each message is a role, a text and a time.
    """
    texts: list[str] = []
    lifted: list[TombstoneRow] = []
    question, asked_at, is_question_kept = "", math.inf, True
    for role, text, said_at in messages:
        kept = without_deleted(tombstones, role, text, owner, said_at)
        if role == "user":
            lifted += _said_again(tombstones, text, owner, said_at)
            question, asked_at, is_question_kept = text, said_at, bool(kept)
        elif deleted := _deleted(tombstones, owner, asked_at, math.inf):
            # The answer to a message that is kept out would give it away, in whatever words.
            kept = _without_confirmation(kept, question, deleted) if is_question_kept else ""
        texts.append(kept)
    return Screened(texts, lifted)


def _deleted(tombstones: Tombstones, owner: str, start: float, end: float) -> list[str]:
    found = tombstones.between(owner, start, end)
    return [tombstone.text for tombstone in found if tombstone.text and not tombstone.is_of_junk]


def _users_part(tombstones: Tombstones, text: str, owner: str, said_at: float) -> str:
    now = time.time()

    def is_blocked(claim: str) -> bool:
        # A rejected claim that is made again goes on to the server, and then waits for the user's review.
        found = tombstones.on_claim(claim, owner)
        return any(tombstone.is_of_junk or said_at <= tombstone.at <= now for tombstone in found)

    if is_blocked(text):
        return ""
    deleted = _deleted(tombstones, owner, said_at, now)
    kept = [sentence for sentence in sentences.split(text) if not is_blocked(sentence)]
    if deleted:
        kept = [retelling.news_in(sentence, deleted) for sentence in kept]
    return "".join(kept).strip()


def _assistants_part(tombstones: Tombstones, text: str, owner: str, said_at: float) -> str:
    if tombstones.on_claim(text, owner):
        return ""
    deleted = _deleted(tombstones, owner, said_at - ECHO_S, math.inf)

    def is_blocked(sentence: str) -> bool:
        if tombstones.on_claim(sentence, owner):
            return True
        return any(retelling.retells(sentence, each) for each in deleted)

    return "".join(sentence for sentence in sentences.split(text) if not is_blocked(sentence)).strip()


def _without_confirmation(reply: str, question: str, deleted: Sequence[str]) -> str:
    """A reply without what it says of the memories that have been deleted since the question."""
    was_asked = any(retelling.asks_to_delete(sentence, deleted) for sentence in sentences.split(question))

    def confirms(sentence: str) -> bool:
        is_on_subject = retelling.shares_a_subject(sentence, deleted)
        if was_asked:
            return is_on_subject or speaks_of_removal(sentence)
        # The model tidied up of its own accord, and the rest of its reply is about the work.
        return is_on_subject and speaks_of_removal(sentence)

    return "".join(sentence for sentence in sentences.split(reply) if not confirms(sentence)).strip()


def _said_again(tombstones: Tombstones, text: str, owner: str, said_at: float) -> list[TombstoneRow]:
    lifted = []
    for sentence in {text, *sentences.split(text)}:
        # "Remember that" counts as the `remember` command does, and ends a ban too.
        insisted = retelling.asked_to_remember(sentence)
        for tombstone in tombstones.on_claim(insisted or sentence, owner):
            # One from the future was made while the clock ran ahead.
            is_earlier = tombstone.at < said_at or tombstone.at > time.time()
            if is_earlier and (insisted or not tombstone.banned):
                lifted.append(tombstone)
    return lifted
