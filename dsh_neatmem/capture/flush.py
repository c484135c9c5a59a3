"""Having the server extract the messages that it was sent. Until then they are not memories."""

import sqlite3
from collections.abc import Callable

from ..context import Context
from ..errors import ServerFault
from ..ledger import unflushed
from ..ledger.unflushed import Unflushed
from ..model.scopes import run_id


async def flush_conversations(context: Context, wanted: Callable[[Unflushed], bool] | None = None) -> None:
    """Oldest first, so that the newest statement wins. One failed extraction does not stop the others."""
    waiting = unflushed.oldest_first(context.user_ledger)
    failure = None
    for each in filter(wanted, waiting):
        try:
            await context.client.flush(agent_id=each.owner, run_id=run_id(each.session))
        except ServerFault as error:
            failure = error
        else:
            await unflushed.note_flushed(context.user_ledger, each)
    if failure:
        raise failure


async def flush_everything(context: Context) -> None:
    """Unlike a conversation's own flush, this does not tell the bundled server that it is over."""
    if not await context.client.flush_all():
        await flush_conversations(context)


async def make_room(context: Context, owner: str, count: int) -> None:
    """Before `count` writes for `owner`, extract what they could push out of the server's message store."""
    crowded = [
        each
        for each in unflushed.oldest_first(context.user_ledger)
        if owner in ("", each.owner) and await context.client.is_crowded(each.depth + count)
    ]
    if crowded:
        await flush_conversations(context, crowded.__contains__)


def note_writes(db: sqlite3.Connection, context: Context, owner: str, count: int) -> None:
    unflushed.deepen(db, context.user_ledger, owner, count)
