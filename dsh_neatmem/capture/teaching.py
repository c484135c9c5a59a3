"""Teaching a conversation's redaction what the model was shown before a turn.

It comes from the host's own log, so it holds after a restart or a fork with nothing stored for it.
"""

from collections.abc import Iterable, Iterator, Set

import anyio

from ..ledger import Tombstones, UserLedger, conversations, private_marks, turns
from ..ledger.conversations import Conversation, mode_of, writes, wrote_throughout
from ..model.block import texts_in
from ..privacy.redaction import MESSAGE_MAX_CHARS, DeletedText, Redaction
from ..text import sentences
from ..text.forgetting import without_requests_to_forget
from .turns import Mention, Said, Turn


async def teach(redaction: Redaction, user_ledger: UserLedger, turn: Turn) -> None:
    """The secrets, the private text and what was said while paused. Each message is read once."""
    messages = [message for message in turn.earlier if message.id not in redaction.read]
    withheld = {message.id for message in messages if _was_withheld(user_ledger, turn, message)}
    for mention in turn.mentions:
        unread = [message for message in mention.messages if message.id not in redaction.read]
        if not unread:
            continue
        messages += unread
        redaction.marks.update(private_marks.of_sessions(user_ledger.ledger, [mention.session]))
        if _was_ever_paused(user_ledger, mention):
            withheld.update(message.id for message in unread)
    if messages:
        await anyio.to_thread.run_sync(_learn, redaction, messages, withheld)


async def teach_deletions(redaction: Redaction, user_ledger: UserLedger, owner: str, turn: Turn) -> None:
    """What the user has since deleted of all that. `owner` is that of the conversation's project."""
    last_deletion = turns.last_deletion(user_ledger)
    if last_deletion is None:
        return
    if last_deletion != redaction.deleted.last_deletion:
        redaction.deleted = DeletedText(last_deletion)
    await anyio.to_thread.run_sync(_learn_deletions, redaction, user_ledger, owner, turn)


def _learn_deletions(redaction: Redaction, user_ledger: UserLedger, owner: str, turn: Turn) -> None:
    tombstones, checked = Tombstones(user_ledger), redaction.deleted.checked

    def was_deleted(text: str) -> bool:
        return any(not tombstone.is_of_junk for tombstone in tombstones.on_claim(text, owner))

    for message, is_forgotten in _with_forgetting(user_ledger, owner, turn):
        if message.id not in checked:
            text = message.text[:MESSAGE_MAX_CHARS]
            redaction.note_deleted([text] if is_forgotten else filter(was_deleted, sentences.split(text)))
            checked.add(message.id)

    recalled = {text for block in turn.recalled for text in texts_in(block)} - checked
    redaction.note_deleted(filter(was_deleted, recalled))
    checked.update(recalled)


def _with_forgetting(user_ledger: UserLedger, owner: str, turn: Turn) -> Iterator[tuple[Said, bool]]:
    """Each earlier message, and whether its whole conversation has been forgotten since."""
    forgotten_at = 0 if turn.is_past else turns.forgotten_at(user_ledger, turn.conversation, owner)
    for message in turn.earlier:
        yield message, message.at <= forgotten_at
    for mention in turn.mentions:
        began_at = conversations.first_seen_at(user_ledger.ledger, mention.session) or 0
        forgotten_at = turns.forgotten_at(user_ledger, Conversation(mention.session), owner)
        for message in mention.messages:
            yield message, began_at < forgotten_at


def _was_withheld(user_ledger: UserLedger, turn: Turn, message: Said) -> bool:
    if message.is_guests:
        return True
    if turn.is_past:
        return False
    conversation = turn.conversation
    return not writes(mode_of(user_ledger, conversation.id, conversation.parent, message.first_at))


def _was_ever_paused(user_ledger: UserLedger, mention: Mention) -> bool:
    """A mention gives no times, so one pause counts for all of that conversation."""
    since = conversations.first_seen_at(user_ledger.ledger, mention.session)
    if since is None:
        return False
    return not wrote_throughout(user_ledger, Conversation(mention.session), since, mention.messages[0].at)


def _learn(redaction: Redaction, messages: Iterable[Said], withheld: Set[str]) -> None:
    for message in messages:
        text, _ = redaction.learn_from(message.text)
        _, requests = without_requests_to_forget(text)
        redaction.withhold([text] if message.id in withheld else requests)
        redaction.read.add(message.id)
