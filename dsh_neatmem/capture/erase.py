"""Taking erased text and forgotten conversations out of all that waits for the server."""

import sqlite3
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable

from ..context import Context
from ..ledger import conversations, outbox, private_marks, transcripts, turns
from ..text.similar import words
from . import spool
from .deleted import without_deleted

_TELLING_WORDS = 2  # a title that shares this many words with an erased text may be made from it


async def take_in_spool(context: Context) -> int:
    """Move the spool's turns into the outbox, where erasing reaches them.

    A file that nobody can take in might hold the erased text, so it is deleted. Returns how many were.
    """
    unusable = (await spool.take_in(context)).unusable
    for path in unusable:
        path.unlink(missing_ok=True)
    return len(unusable)


def scrub_queues(db: sqlite3.Connection, context: Context, texts: Iterable[str] = ()) -> None:
    """Apply the committed tombstones to the outbox and transcripts, and drop titles that retell `texts`."""
    user_ledger, tombstones = context.user_ledger, context.tombstones
    for message in outbox.everything(db, user_ledger):
        kept = without_deleted(tombstones, message.role, message.text, message.owner, message.turn_ended_at)
        if kept != message.text:
            outbox.rewrite(db, message.seq, kept)
    for line in transcripts.everything(db, user_ledger):
        kept = without_deleted(tombstones, line.role, line.text, line.owner, line.said_at)
        if kept != line.text:
            transcripts.rewrite(db, line.seq, kept)
    for session in _titles_retelling(conversations.titles(user_ledger), texts):
        conversations.set_title(db, user_ledger, session, None)


def forget_conversations(
    db: sqlite3.Connection,
    context: Context,
    sessions: Collection[str] | None = None,
    owners: Collection[str] | None = None,
) -> None:
    """Drop what waits of these conversations, or of these projects, or of all; also a turn under way."""
    user_ledger = context.user_ledger
    for session in [turns.EVERY] if sessions is None else sessions:
        for owner in [turns.EVERY] if owners is None else owners:
            turns.mark_forgotten(db, user_ledger, session, owner)

    def is_meant(session: str, owner: str) -> bool:
        return (sessions is None or session in sessions) and (owners is None or owner in owners)

    waiting = outbox.everything(db, user_ledger)
    outbox.remove(db, [message.seq for message in waiting if is_meant(message.session, message.owner)])
    for line in transcripts.everything(db, user_ledger):
        if is_meant(line.session, line.owner):
            transcripts.rewrite(db, line.seq, "")
    for session in conversations.titles(user_ledger):
        known = conversations.known(user_ledger, session)
        view = context.view(known.folder if known else None)
        if any(is_meant(session, owner) for owner in view.project or view.owners):
            conversations.set_title(db, user_ledger, session, None)
    if sessions is None and owners is None:
        private_marks.delete_all(db, user_ledger)


def _titles_retelling(titles: dict[str, str], texts: Iterable[str]) -> set[str]:
    title_words = {session: words(title) for session, title in titles.items()}
    sessions_by_word = defaultdict(list)
    for session, its_words in title_words.items():
        for word in its_words:
            sessions_by_word[word].append(session)

    retelling = set()
    for text in texts if titles else ():
        text_words = words(text)
        shared = Counter(session for word in text_words for session in sessions_by_word.get(word, ()))
        for session, count in shared.items():
            if count >= min(_TELLING_WORDS, len(text_words), len(title_words[session])):
                retelling.add(session)
    return retelling
