"""Teaching a conversation's redaction what the model was shown before a turn.

It comes from the host's own log, so it holds after a restart or a fork with nothing stored for it.
"""

from collections.abc import Callable, Iterable, Set

import anyio

from ..ledger import Tombstones, UserLedger, conversations, private_marks, turns
from ..ledger.conversations import Conversation, mode_of, writes, wrote_throughout
from ..model.block import texts_in
from ..privacy.redaction import Redaction
from ..text import sentences
from ..text.forgetting import without_requests_to_forget
from .turns import Mention, Said, Turn


async def teach(redaction: Redaction, user_ledger: UserLedger, owner: str, turn: Turn) -> None:
    """`owner` is that of the conversation's project."""
    ledger = user_ledger.ledger
    forgotten_at = 0.0 if turn.is_past else turns.forgotten_at(user_ledger, turn.conversation, owner)
    erasures = private_marks.count_erasures(user_ledger)
    redaction.reread_if_changed((forgotten_at, erasures))

    messages = [message for message in turn.earlier if message.id not in redaction.read]
    withheld = {message.id for message in messages if _was_withheld(user_ledger, turn, message, forgotten_at)}
    for mention in turn.mentions:
        unread = [message for message in mention.messages if message.id not in redaction.read]
        if unread:
            messages += unread
            redaction.marks.update(private_marks.of_sessions(ledger, [mention.session]))
            if _was_ever_withheld(user_ledger, mention, owner):
                withheld.update(message.id for message in unread)

    def was_erased(text: str) -> bool:
        return erasures > 0 and any(
            each.text is None for each in Tombstones(user_ledger).on_claim(text, owner)
        )

    if messages:
        await anyio.to_thread.run_sync(_learn, redaction, messages, withheld, was_erased)
    if erasures:
        recalled = {text for block in turn.recalled for text in texts_in(block)} - redaction.read
        redaction.withhold(filter(was_erased, recalled))
        redaction.read.update(recalled)


def _was_withheld(user_ledger: UserLedger, turn: Turn, message: Said, forgotten_at: float) -> bool:
    if message.is_guests:
        return True
    if turn.is_past:
        return False
    sent_at = message.sent_at or message.at
    conversation = turn.conversation
    return sent_at <= forgotten_at or not writes(
        mode_of(user_ledger, conversation.id, conversation.parent, sent_at)
    )


def _was_ever_withheld(user_ledger: UserLedger, mention: Mention, owner: str) -> bool:
    """A mention gives no times, so one pause counts for all of that conversation."""
    mentioned = Conversation(mention.session)
    since = conversations.first_seen_at(user_ledger.ledger, mention.session)
    if since is None:
        return False
    if since <= turns.forgotten_at(user_ledger, mentioned, owner):
        return True
    return not wrote_throughout(user_ledger, mentioned, since, mention.messages[0].at)


def _learn(
    redaction: Redaction, messages: Iterable[Said], withheld: Set[str], was_erased: Callable[[str], bool]
) -> None:
    for message in messages:
        text, _ = redaction.learn_from(message.text)
        if message.id in withheld:
            redaction.withhold([text])
        else:
            _, requests = without_requests_to_forget(text)
            redaction.withhold([*requests, *filter(was_erased, sentences.split(text))])
        redaction.read.add(message.id)
