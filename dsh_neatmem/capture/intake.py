"""Taking a finished turn in: what may be stored of it goes into the outbox, once."""

import sqlite3
from dataclasses import dataclass, replace

import anyio

from ..config import Settings
from ..context import view_of
from ..ledger import Tombstones, UserLedger, conversations, outbox, private_marks, transcripts, turns
from ..ledger.conversations import Conversation, wrote_throughout
from ..model.scopes import USER
from ..privacy.redaction import Redaction
from .deleted import Screened, screen_turn
from .prepare import public_turn
from .repeats import without_repeats
from .talk import rounds_of
from .teaching import teach, teach_deletions
from .turns import Said, Turn, Work


@dataclass(frozen=True)
class PreparedTurn:
    """A turn that is ready to be queued. Only `raw` holds anything that must not be stored."""

    raw: Turn
    owner: str  # of its project
    talk: list[Said]  # masked, and without what is private or deleted
    to_send: list[Said]  # the talk, without the assistant's repeats
    work: Work
    title: str | None
    marks: set[int]
    screened: Screened

    @property
    def conversation(self) -> Conversation:
        return self.raw.conversation

    @property
    def is_kept(self) -> bool:
        """False if it was paused, cancelled or all private."""
        return bool(self.talk)

    @property
    def at(self) -> float:
        return self.raw.messages[0].at if self.raw.messages else self.raw.end

    @property
    def asked(self) -> str:
        return "\n".join(message.text for message in self.talk if message.role == "user")

    @property
    def answer(self) -> str:
        """The assistant's last word on the turn."""
        return self.talk[-1].text if self.talk and self.talk[-1].role == "assistant" else ""


async def enqueue(
    user_ledger: UserLedger,
    settings: Settings,
    turn: Turn,
    *,
    distil: bool = False,
    redaction: Redaction | None = None,
) -> PreparedTurn | None:
    """Make a turn durable. None if it was taken in before. A `redaction` that is kept saves work."""
    redaction = redaction or await Redaction.of(user_ledger.ledger, turn.conversation)
    prepared = await prepare_turn(user_ledger, settings, turn, redaction)
    async with user_ledger.ledger.transaction() as db:
        is_new = queue(db, user_ledger, prepared, distil=distil)
    return prepared if is_new else None


async def prepare_turn(
    user_ledger: UserLedger, settings: Settings, turn: Turn, redaction: Redaction
) -> PreparedTurn:
    """Writes nothing. `redaction` is the conversation's, and learns from the turn."""
    owner = _owner_of(user_ledger, settings, turn.conversation)
    await teach(redaction, user_ledger, turn)
    await teach_deletions(redaction, user_ledger, owner, turn)
    withheld = set() if turn.is_past else _withheld_messages(user_ledger, turn, owner)
    public = await anyio.to_thread.run_sync(public_turn, turn, withheld, redaction)

    said = [(message.role, message.text, message.at) for message in public.messages]
    screened = screen_turn(Tombstones(user_ledger), owner, said)
    texts = zip(public.messages, screened.texts, strict=True)
    talk = [replace(message, text=text) for message, text in texts if text]
    to_send = await anyio.to_thread.run_sync(without_repeats, talk, turn.recalled)
    title = public.title if _may_keep_title(user_ledger, turn, owner, talk) else None
    return PreparedTurn(turn, owner, talk, to_send, public.work, title, public.marks, screened)


def queue(
    db: sqlite3.Connection, user_ledger: UserLedger, prepared: PreparedTurn, *, distil: bool = False
) -> bool:
    """Put a prepared turn into the outbox, within the caller's transaction. False if it was there before."""
    turn, session = prepared.raw, prepared.conversation.id
    if turn.messages and not turns.note_messages(db, session, _identifying_messages(turn)):
        return False
    if not turn.is_past:
        _note_conversation(db, user_ledger, prepared)
    Tombstones(user_ledger).release(db, prepared.screened.lifted)

    messages = [
        outbox.OutboxMessage(
            session=session,
            owner=prepared.owner,
            role=message.role,
            text=message.text,
            repeat=turns.count_repeat(db, session, message.role, message.text),
            said_at=message.at,
            utc_offset=turn.utc_offset,
            turn_ended_at=turn.end,
        )
        for message in prepared.to_send
    ]
    outbox.add(db, user_ledger, messages)
    if distil:
        transcripts.add(db, user_ledger, messages)
    return True


def _owner_of(user_ledger: UserLedger, settings: Settings, conversation: Conversation) -> str:
    """Whose messages a conversation's are: its project's, or the user's where it has no folder."""
    view = view_of(user_ledger.ledger, settings, conversation.folder, conversation.id)
    if view.fixed:
        return view.fixed
    return view.project[0] if view.project else USER


def _withheld_messages(user_ledger: UserLedger, turn: Turn, owner: str) -> set[str]:
    """The ids of the messages that are a guest's, were paused, or were forgotten while on their way."""
    forgotten_at = turns.forgotten_at(user_ledger, turn.conversation, owner)
    openings = [each.opening for each in rounds_of(turn)]
    withheld = {message.id for message in openings if message.is_guests}
    for message in openings:
        sent_at = message.first_at
        # Pausing before the answer has come takes the message back, so the mode counts up to the turn's end.
        if sent_at <= forgotten_at or not wrote_throughout(user_ledger, turn.conversation, sent_at, turn.end):
            withheld.add(message.id)
    return withheld


def _may_keep_title(user_ledger: UserLedger, turn: Turn, owner: str, talk: list[Said]) -> bool:
    """A title retells how the conversation began."""
    if not turn.title or (turn.messages and not talk):
        return False
    began_at = min((message.at for message in [*turn.earlier, *turn.messages]), default=turn.end)
    if began_at <= turns.forgotten_at(user_ledger, turn.conversation, owner):
        return False
    return wrote_throughout(user_ledger, turn.conversation, began_at, turn.end)


def _identifying_messages(turn: Turn) -> dict[str, float]:
    """The user's messages. A later round of a goal has none, and is known by the assistant's."""
    asked = [message for message in turn.messages if message.role == "user"]
    return {message.id: message.at for message in asked or turn.messages}


def _note_conversation(db: sqlite3.Connection, user_ledger: UserLedger, prepared: PreparedTurn) -> None:
    conversation = prepared.conversation
    conversations.note_sighting(db, conversation, prepared.at)
    if prepared.raw.messages:
        conversations.touch(db, user_ledger, conversation)
    if prepared.title:
        conversations.set_title(db, user_ledger, conversation.id, prepared.title)
    private_marks.add(db, conversation.id, prepared.marks)

    # The record of a recall keeps its prompt, and was made before the message could be taken back.
    kept = {message.id for message in prepared.talk}
    left_out = [each for each in prepared.raw.messages if each.role == "user" and each.id not in kept]
    if left_out:
        turns.drop_prompts(db, user_ledger, conversation.id, left_out[0].first_at, prepared.raw.end)
