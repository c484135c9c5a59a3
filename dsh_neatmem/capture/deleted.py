"""Keeping what the user has deleted out of the messages that are on their way to the server."""

import sqlite3
from collections.abc import Sequence
from dataclasses import dataclass

from ..ledger import Tombstones
from ..ledger.tombstones import retells
from ..model.scopes import USER
from ..text import sentences

_ECHO_S = 3600  # this long after a deletion, the assistant may still be talking about it


@dataclass(frozen=True)
class Screened:
    texts: list[str]  # one for each message; "" drops it
    lifted: list[sqlite3.Row]  # the tombstones of what the user has said again


def without_deleted(tombstones: Tombstones, role: str, text: str, owner: str, said_at: float) -> str:
    """Drop what was deleted since it was said. Only the user can bring a deleted claim back."""
    since = said_at if role == "user" else 0
    if tombstones.blocks(text, owner, since):
        return ""
    fresh = tombstones.made_between(owner, said_at if role == "user" else said_at - _ECHO_S)
    kept = (part for part in sentences.split(text) if not tombstones.blocks(part, owner, since))
    return "".join(part for part in kept if not any(retells(part, held) for held in fresh)).strip()


def screen_turn(tombstones: Tombstones, owner: str, messages: Sequence[tuple[str, str, float]]) -> Screened:
    """Apply deletions to a turn's messages, each given as its role, its text and its time."""
    lifted = [
        tombstone
        for role, text, at in messages
        if role == "user"
        for sentence in {text, *sentences.split(text)}
        for tombstone in tombstones.matching(sentence, owner)
        if not tombstone["banned"] and tombstone["at"] < at and tombstone["owner"] in (owner, USER)
    ]
    texts = [without_deleted(tombstones, role, text, owner, at) for role, text, at in messages]
    return Screened(texts, lifted)
