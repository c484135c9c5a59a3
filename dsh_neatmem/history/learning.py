"""Learning from past conversations: their turns go through the same capture as live ones."""

import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from functools import partial

import anyio

from ..capture.delivery import deliver
from ..capture.flush import flush_everything
from ..capture.intake import queue
from ..context import Context
from ..curation.catalog import Progress, quietly, together
from ..curation.entries import Entry
from ..curation.reconcile import reconcile
from ..curation.sync import finish_sync
from ..errors import NeatMemError
from ..ledger import learning
from ..ledger import records as stored_records
from ..ledger.learning import LearningRun, LearntSpan
from ..transfer.importing import apply_import
from . import records
from .batches import Batch, BatchReader
from .newer import NewerMemories
from .past import LeftOut, in_order_of_time
from .runs import active_memories
from .survey import Survey

_DOWNLOAD_POLL_S = 1
_EMBEDDING_POLL_S = 0.1
_EMBEDDING_STALL_S = 30  # many times what a batch of vectors takes


@dataclass(frozen=True)
class Learnt:
    run: int  # its number, which `forget --learnt` takes
    turns: int
    memories: int
    rules: list[Entry]


async def _queue(context: Context, run: LearningRun, batch: Batch) -> int:
    """Queue the batch's new turns and note them as read, in one transaction. Returns their number."""
    user_ledger = context.user_ledger
    new = [each for logged_id, each in batch.turns.items() if not learning.has_turn(user_ledger, logged_id)]
    kept = []
    async with context.ledger.transaction() as db:
        for logged_id in batch.turns:
            learning.add_turn(db, user_ledger, logged_id)
        for turn in new:
            learning.widen_span(db, run, turn.conversation.id, LearntSpan(turn.at, turn.raw.end))
            if queue(db, user_ledger, turn) and turn.is_kept:
                kept.append(turn)
        learning.add_logs(db, user_ledger, batch.exhausted)
    for turn in kept:
        # A record tells where its conversation left off, so an earlier turn must not be added to its end.
        record = stored_records.of_session(user_ledger, turn.conversation.id)
        if record is None or record.ended_at <= turn.at:
            await records.note_turn(context, turn)
    return len(new)


async def _extract(context: Context, newer: NewerMemories, batch: Batch) -> None:
    try:
        await deliver(context)
        await flush_everything(context)
    finally:  # a flush that failed may have extracted a part
        if batch.turns:
            await newer.put_back(context, batch.newest_at)


async def learn(context: Context, found: Survey, progress: Progress = quietly) -> Learnt:
    """Read what the survey found. If it is cancelled, the next run goes on under the same number."""
    run = learning.find_run(context.user_ledger, None) if found.was_interrupted else None
    run = run or await learning.start_run(context.user_ledger, found.selection.agent.key)
    try:
        turns = await _learn_turns(context, run, found, progress)
        if found.notes_plan:
            await learning.add_notes(context.user_ledger, run, [each.id for each in found.notes_plan.records])
            await apply_import(context, found.notes_plan, progress)
        await finish_sync(context, progress)
        await reconcile(context)
        await _wait_for_embedding(context, progress)
    except NeatMemError as error:
        error.args = (f"{error} What was read is kept. Run `learn` again to go on.",)
        raise
    await learning.finish_run(context.user_ledger, run)
    memories, rules = 0, []
    async for entry in active_memories(context, run):
        memories += 1
        if entry.record.kind == "rule" and not entry.record.outdated_by:
            rules.append(entry)
    return Learnt(run.id, turns, memories, rules)


async def _learn_turns(context: Context, run: LearningRun, found: Survey, progress: Progress) -> int:
    newer = await NewerMemories.of(context)
    reader = BatchReader(context, in_order_of_time(context, found.selection, found.logs, LeftOut()), newer)
    turns = 0
    await reader.read_ahead()
    while batch := reader.take():
        progress("Learning", turns, found.turns)
        try:
            turns += await _queue(context, run, batch)
            jobs: list[Callable[[], Awaitable[None]]] = [
                partial(_extract, context, newer, batch),
                reader.read_ahead,
            ]
            await together(jobs)
        except anyio.get_cancelled_exc_class():
            # Left in the outbox, the batch would be sent later with nobody to guard the newer memories.
            if newer.before:
                with anyio.CancelScope(shield=True):
                    await _extract(context, newer, batch)
            raise
    await _wait_for_extraction(context, progress)
    return turns


async def _wait_for_extraction(context: Context, progress: Progress) -> None:
    """The bundled server puts extraction off for some minutes while it downloads its model."""
    while (stats := await context.client.stats()) and stats["pending_messages"]:
        progress("Waiting for the model to download", 0, None)
        await anyio.sleep(_DOWNLOAD_POLL_S)
        await flush_everything(context)


async def _wait_for_embedding(context: Context, progress: Progress) -> None:
    """The bundled server ends with this process, and cannot search by meaning what it has not embedded."""
    most, left, moved_at = 0, 0, time.monotonic()
    while (stats := await context.client.stats()) and stats["search"]["mode"] == "hybrid":
        if stats["search"]["unembedded"] != left:
            left, moved_at = stats["search"]["unembedded"], time.monotonic()
        if not left or time.monotonic() - moved_at > _EMBEDDING_STALL_S:
            return
        most = max(most, left)
        progress("Indexing", most - left, most)
        await anyio.sleep(_EMBEDDING_POLL_S)
