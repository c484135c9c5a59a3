"""Copies that come back with an older store, of memories that the user has since taken out of use.

The ledger's word stands. `describe` never shows such a copy, and it is deleted wherever we come across it.
"""

from collections.abc import Sequence
from contextlib import suppress

from ..client import Memory, is_memory_id
from ..context import Context
from ..errors import NotFound
from ..ledger import leaving
from ..model.scopes import View
from ..text.similar import digest
from . import catalog
from .catalog import Progress, Where, quietly
from .entries import rows_of
from .sync import finish_sync, sync_lock

# For more memories than this, reading the whole store is quicker than asking for each.
_ASKED_SINGLY = 200


async def remove_returned(context: Context, progress: Progress = quietly) -> None:
    """Delete all such copies."""
    async for chunk in catalog.server_chunks(context, Where(View(everything=True)), progress):
        await note_returned(context, chunk)
    await finish_sync(context, progress)


async def remove_returned_of(context: Context, ids: Sequence[str]) -> None:
    """Delete the copies of these inactive memories, which a restore would double and an erasure miss."""
    if len(ids) > _ASKED_SINGLY:
        await remove_returned(context)
        return
    for memory_id in filter(is_memory_id, ids):
        with suppress(NotFound):
            await note_returned(context, [await context.client.get(memory_id)])
    await finish_sync(context)


async def note_returned(context: Context, memories: Sequence[Memory]) -> None:
    """Have the next sync delete those of these memories that are such copies."""
    if not _returned(context, memories):
        return
    async with sync_lock(context), context.ledger.transaction() as db:
        for memory in _returned(context, memories):
            leaving.add(db, context.user_ledger, leaving.LeavingCopy(memory.id, digest(memory.text)))


def _returned(context: Context, memories: Sequence[Memory]) -> list[Memory]:
    server_ids = [memory.id for memory in memories]
    inactive = {server_id for server_id, row in rows_of(context, server_ids).items() if row.state != "active"}
    inactive -= leaving.among(context.user_ledger, server_ids)
    return [memory for memory in memories if memory.id in inactive]
