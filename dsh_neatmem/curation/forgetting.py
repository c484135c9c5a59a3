"""Forgetting by words, conversation or project: find what is meant, then move just that to the trash."""

import sqlite3
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace

from ..capture.erase import forget_conversations, take_in_spool
from ..context import Context
from ..errors import InputError
from ..ledger import conversations, notes, recalls, records, turns
from ..model.memories import State
from ..model.records import ConversationRecord
from ..model.scopes import USER, View, run_id, scope_of, session_owner
from ..text.similar import words
from . import catalog, counts, projections, states
from .catalog import Progress, Where, quietly
from .entries import Entry
from .lookup import has_every_word, typed_words
from .sync import syncing

_IN_USE_OR_KEPT: tuple[State, ...] = ("active", "pending", "archived")
_EVERYTHING = View(everything=True)
_ALL = 10**9
# The newest memory is among those last written, with all that the same exchange left.
_LAST_WRITTEN = 100
_LONG_WORD = 8  # What is left of a shorter word would begin too many others.


@dataclass(frozen=True)
class Forgettable:
    """What one request to forget has found."""

    entries: list[Entry]
    sessions: list[str] = field(default_factory=list)  # conversations of which nothing is to stay
    owners: list[str] = field(default_factory=list)  # likewise projects
    is_all: bool = False
    records: list[ConversationRecord] = field(default_factory=list)  # named by their ids
    words: str = ""
    mentions: list[ConversationRecord] = field(default_factory=list)  # the records that have those words

    @property
    def is_empty(self) -> bool:
        return not any([self.entries, self.sessions, self.owners, self.records, self.mentions])


async def _in_any_state(context: Context, where: Where) -> list[Entry]:
    found: list[Entry] = []
    for state in _IN_USE_OR_KEPT:
        found += await catalog.every(context, replace(where, state=state))
    return found


def _is_about(text: str, query: str) -> bool:
    """Only a text that has every word counts: a search by meaning always finds something."""
    if words(query) <= words(text):
        return True
    return has_every_word(text, [_without_ending(word) for word in typed_words(query)])


def _without_ending(word: str) -> str:
    """So that "diabetes" finds "diabetic"."""
    if word.isascii() and word.isalpha() and len(word) >= _LONG_WORD:
        return word[:-2]
    return word


async def find_words(context: Context, view: View, query: str) -> Forgettable:
    if not words(query):
        raise InputError(f"{query[:60]!r} names nothing to forget. Give a word of the memory.")
    entries = [
        each for each in await _in_any_state(context, Where(view)) if _is_about(each.record.text, query)
    ]
    kept = records.latest(context.user_ledger, None, _ALL)
    mentions = [record for record in kept if view.sees(record.owner) and _is_about(record.text, query)]
    return Forgettable(entries, words=query, mentions=mentions)


async def find_last(context: Context, view: View) -> Forgettable:
    """What the last exchange left, or what the user last wrote. In a conversation, its own last."""
    entries = (await catalog.page(context, Where(view), _LAST_WRITTEN)).entries
    entries = [entry for entry in entries if _is_ours(context, entry.owner)]
    if view.session:
        entries = [entry for entry in entries if entry.record.session in (None, run_id(view.session))]
    if not entries:
        return Forgettable([])
    newest = max(entries, key=_said_at)
    session = newest.record.session
    if session is None:
        return Forgettable([newest])
    # A timestamp on the server is rounded, perhaps to before the message's own time.
    asked_at = turns.last_asked_at(context.ledger, session, _said_at(newest) + 0.001) or _said_at(newest)
    return Forgettable(
        [
            entry
            for entry in entries
            if entry.record.session == session and _said_at(entry) >= asked_at - 0.001
        ]
    )


def _said_at(entry: Entry) -> float:
    return entry.record.updated_at or 0


async def find_conversations(context: Context, view: View, sessions: Sequence[str]) -> Forgettable:
    """All that these conversations left, in whatever scope it was stored."""
    entries = [
        entry for session in sessions for entry in await _in_any_state(context, Where(view, session=session))
    ]
    return Forgettable(entries, sessions=list(sessions))


async def find_project(context: Context, owners: Sequence[str]) -> Forgettable:
    """A project's memories, and those that hold in just one of its conversations."""
    if context.settings.agent_id:
        raise InputError("agentId is set, so all memories share one scope. Unset it to use scopes.")
    sessions = [
        session for session, its_owners in _known_conversations(context).items() if its_owners & set(owners)
    ]
    scopes = {*owners, *map(session_owner, sessions)}
    entries = await _in_any_state(context, Where(_EVERYTHING, owners=tuple(sorted(scopes))))
    return Forgettable(entries, sessions=sessions, owners=list(owners))


async def find_all(context: Context) -> Forgettable:
    """Spares what other clients have stored."""
    entries = [
        each for each in await _in_any_state(context, Where(_EVERYTHING)) if _is_ours(context, each.owner)
    ]
    owners = {USER, *await counts.active_by_owner(context), *counts.kept_owners(context)}
    for its_owners in _known_conversations(context).values():
        owners |= its_owners
    return Forgettable(
        entries, owners=sorted(owner for owner in owners if _is_ours(context, owner)), is_all=True
    )


def _is_ours(context: Context, owner: str) -> bool:
    return scope_of(owner) != "other" or (owner != "" and owner == context.settings.agent_id)


def _known_conversations(context: Context) -> dict[str, set[str]]:
    """Each conversation, with the owners of its project."""
    known: dict[str, set[str]] = {}
    by_folder = {}
    for conversation in conversations.recent(context.user_ledger, _ALL):
        if conversation.folder not in by_folder:
            view = context.view(conversation.folder)
            by_folder[conversation.folder] = {view.fixed} if view.fixed else set(view.project)
        known[conversation.id] = set(by_folder[conversation.folder])
    for record in records.latest(context.user_ledger, None, _ALL):
        known.setdefault(record.session, set()).add(record.owner)
    return known


async def forget(
    context: Context, found: Forgettable, progress: Progress = quietly, *, action: str = "forget"
) -> int | None:
    """Move the memories to the trash, and drop what else is kept of their conversations.

    Returns the token that brings the memories back.
    """
    entries = [entry for entry in found.entries if entry.record.state != "trashed"]
    if found.sessions or found.owners:
        await take_in_spool(context)
    entries = await states.ready_to_move(context, entries, progress)
    async with syncing(context, progress, action=action) as writer:
        _drop_from_records(writer.db, context, found)
        states.throw_away(writer, entries)
        _drop_conversations(writer.db, context, found)
    if found.is_all:
        await projections.drop_lost_lines(context)
    await _drop_stored_messages(context, found.sessions, found.owners)
    return writer.token


def _drop_from_records(db: sqlite3.Connection, context: Context, found: Forgettable) -> None:
    records.delete(db, context.user_ledger, sessions=[record.session for record in found.records])
    for mention in found.mentions:
        if record := records.of_session(context.user_ledger, mention.session):
            headway = record.headway.without(lambda text: _is_about(text, found.words))
            records.save(db, context.user_ledger, replace(record, headway=headway))


def _drop_conversations(db: sqlite3.Connection, context: Context, found: Forgettable) -> None:
    user_ledger = context.user_ledger
    if found.is_all:
        forget_conversations(db, context)
        records.delete(db, user_ledger)
        recalls.delete(db, user_ledger)
        user_ledger.put_note(db, notes.FORGOT_ALL, True)
        context.tombstones.keep_digests_only(db, context.tombstones.without_a_memory())
        return
    if found.sessions:
        forget_conversations(db, context, sessions=found.sessions)
        records.delete(db, user_ledger, sessions=found.sessions)
        recalls.delete(db, user_ledger, found.sessions)
    if found.owners:
        forget_conversations(db, context, owners=found.owners)
        records.delete(db, user_ledger, owners=found.owners)


async def _drop_stored_messages(context: Context, sessions: Collection[str], owners: Collection[str]) -> None:
    """Their digests stay, so that a message which is sent again is not extracted again."""
    for session in sessions:
        await context.client.forget_messages(run_id=run_id(session), keep_digests=True)
    for owner in owners:
        await context.client.forget_messages(agent_id=owner, keep_digests=True)
