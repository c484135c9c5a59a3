"""From the outbox to the server: in order, by one process at a time, and again until it is acknowledged.

The server drops a message that it already holds, which makes a resend safe.
"""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta, timezone

import anyio

from ..client import Message
from ..context import Context
from ..errors import Error, NeatMemError, NotFound, ServerFault
from ..ledger import outbox, unflushed
from ..ledger.outbox import OutboxMessage
from ..model.scopes import PREFIX, USER, run_id, scope_of, session_owner
from ..text.cues import split_by_reach
from .deleted import without_deleted
from .flush import flush_conversations, flush_everything, make_room, note_writes

_BATCH_MESSAGES = 50
_BATCH_CHARS = 200_000
_BAD_MESSAGE = (400, 413, 422)
_TRIALS = 4
_BETWEEN_TRIALS_S = 0.1
_CANARY = f"{PREFIX}canary"
# Conversations that take turns within this time are left open, or each turn would cost NeatMem a model call.
_TAKING_TURNS_S = 120
_CATCH_UP_S = 5  # about one extraction by NeatMem's model


@dataclass(frozen=True)
class _Part:
    """What goes to one owner of a message in the outbox. Mostly that is all of it."""

    message: OutboxMessage
    is_last: bool = True

    @property
    def key(self) -> tuple[int, str]:
        return self.message.seq, self.message.owner


async def deliver(context: Context, progress: Callable[[int], None] = lambda count: None) -> int:
    """Empty the outbox of this server and user, and return how many messages were dealt with."""
    if not outbox.waiting(context.user_ledger, 1):
        return 0
    done = 0
    sent: set[tuple[int, str]] = set()  # the first parts of a message that is still in the outbox
    async with context.ledger.exclusive(f"deliver-{context.user_ledger.id}"):
        while batch := await _next_batch(context, sent):
            batch = await _extract_what_comes_first(context, batch)
            await _deliver_batch(context, batch)
            sent.update(part.key for part in batch if not part.is_last)
            done += len([part for part in batch if part.is_last])
            progress(done)
    return done


async def catch_up(context: Context, seconds: float = _CATCH_UP_S) -> bool:
    """Turn all that was said into memories, so that a read sees it. False if that failed or took too long."""
    with anyio.move_on_after(seconds), suppress(Error):
        await deliver(context)
        await flush_everything(context)
        return True
    return False


def _owners_by_reach(message: OutboxMessage) -> dict[str, str]:
    """Where a statement goes that holds more or less widely than the project."""
    if scope_of(message.owner) == "other":
        return {}  # a configured agentId stands for every scope
    return {"user": USER, "session": session_owner(message.session)}


def _split_by_cues(message: OutboxMessage) -> list[_Part]:
    """For a server that cannot judge a statement's reach."""
    owners = _owners_by_reach(message)
    if message.role != "user" or not owners:
        return [_Part(message)]
    texts: dict[str, str] = {}
    for reach, text in split_by_reach(message.text).items():
        owner = owners.get(reach, message.owner)
        texts[owner] = f"{texts.get(owner, '')} {text}".lstrip()
    if len(texts) < 2:
        return [_Part(replace(message, owner=next(iter(texts), message.owner)))]
    # Two messages may have a part in common, and the server must not take the second for a resend.
    parts = [replace(message, owner=owner, text=text, repeat=message.seq) for owner, text in texts.items()]
    return [_Part(part, is_last=part is parts[-1]) for part in parts]


async def _next_batch(context: Context, sent: set[tuple[int, str]]) -> list[_Part]:
    """The next parts that are of one owner and conversation."""
    judges_reach = await context.client.supports("reach")
    batch: list[_Part] = []
    chars = 0
    for message in outbox.waiting(context.user_ledger, _BATCH_MESSAGES):
        for part in [_Part(message)] if judges_reach else _split_by_cues(message):
            if part.key in sent and not part.is_last:
                continue
            chars += len(part.message.text)
            if batch and (chars > _BATCH_CHARS or _thread(part) != _thread(batch[0])):
                return batch
            batch.append(part)
    return batch


def _thread(part: _Part) -> tuple[str, str]:
    return part.message.owner, part.message.session


async def _extract_what_comes_first(context: Context, batch: list[_Part]) -> list[_Part]:
    """Flush what the server must extract before this batch, and return what can be sent now."""
    first = batch[0].message

    def is_over(earlier: unflushed.Unflushed) -> bool:
        if earlier.owner != first.owner or earlier.session == first.session:
            return False
        return first.said_at - earlier.said_at > _TAKING_TURNS_S

    with suppress(ServerFault, NotFound):
        await flush_conversations(context, is_over)

    messages = [Message(part.message.role, part.message.text) for part in batch]
    waiting = unflushed.oldest_first(context.user_ledger)
    runs = [run_id(each.session) for each in waiting if each.owner == first.owner]
    count = await context.client.sendable(messages, agent_id=first.owner, unflushed_runs=runs)
    if count == 0:
        with suppress(ServerFault):
            await flush_conversations(context, lambda each: each.owner == first.owner)
        count = await context.client.sendable(messages, agent_id=first.owner, unflushed_runs=[])
    return batch[: max(count, 1)]


async def _deliver_batch(context: Context, batch: list[_Part]) -> None:
    await make_room(context, batch[0].message.owner, len(batch))
    try:
        await _send(context, batch)
    except NeatMemError as error:
        if error.status not in (*_BAD_MESSAGE, 500):
            raise
        for part in batch:
            await _send_or_set_aside(context, part)


async def _send_or_set_aside(context: Context, part: _Part) -> None:
    """A 500 is the message's fault only if the server keeps taking another message in between."""
    for _ in range(_TRIALS):
        try:
            await _send(context, [part])
            return
        except NeatMemError as error:
            refusal = error
        if refusal.status in _BAD_MESSAGE:
            break
        if refusal.status != 500:
            raise refusal
        await context.client.probe(agent_id=_CANARY, run_id=_CANARY)
        await anyio.sleep(_BETWEEN_TRIALS_S)
    await outbox.set_aside(context.user_ledger, part.message.seq, str(refusal))


async def _send(context: Context, batch: Sequence[_Part]) -> None:
    last = batch[-1].message
    messages = []
    for part in batch:
        queued = part.message
        text = without_deleted(
            context.tombstones, queued.role, queued.text, queued.owner, queued.turn_ended_at
        )
        if text:
            messages.append(Message(queued.role, text, _local_time(queued), queued.repeat))
    if messages:
        await context.client.send(
            messages, agent_id=last.owner, run_id=run_id(last.session), reach=_owners_by_reach(last)
        )
    async with context.ledger.transaction() as db:
        outbox.remove(db, [part.message.seq for part in batch if part.is_last])
        unflushed.note_delivered(db, context.user_ledger, last)
        note_writes(db, context, last.owner, len(messages))


def _local_time(message: OutboxMessage) -> datetime:
    """With the user's offset, since the server reads "tomorrow" against the day on which it was said."""
    moment = datetime.fromtimestamp(message.said_at, UTC)
    if message.utc_offset is not None:
        return moment.astimezone(timezone(timedelta(seconds=message.utc_offset)))
    with suppress(OSError):  # Windows knows no local time for the first day of 1970
        return moment.astimezone()
    return moment
