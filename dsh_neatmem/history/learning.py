"""Learning from past conversations: their turns go through the same capture as live ones."""

import time
from dataclasses import dataclass, field, replace
from pathlib import Path

import anyio

from ..capture.delivery import deliver
from ..capture.flush import flush_everything
from ..capture.intake import PreparedTurn, prepare_turn, queue
from ..capture.turns import Turn
from ..context import Context
from ..curation.catalog import Progress, quietly
from ..curation.entries import Entry
from ..curation.reconcile import reconcile
from ..curation.sync import finish_sync
from ..errors import NeatMemError
from ..ledger import learning
from ..ledger import records as stored_records
from ..ledger.learning import LearningRun, LearntSpan, LogVersion
from ..privacy.redaction import Redaction
from ..transfer.importing import apply_import
from . import records
from .newer import NewerMemories
from .past import LeftOut, LogEnd, in_order_of_time, turn_id
from .runs import active_memories
from .survey import Survey

# A few seconds of extraction: enough to spread the cost of a commit, and little to wait for after Ctrl-C.
_BATCH_TURNS = 50
_DOWNLOAD_POLL_S = 1
_EMBEDDING_POLL_S = 0.1
_EMBEDDING_STALL_S = 30  # many times what a batch of vectors takes


@dataclass(frozen=True)
class Learnt:
    run: int  # its number, which `forget --learnt` takes
    turns: int
    memories: int
    rules: list[Entry]


@dataclass
class _Batch:
    turns: dict[str, tuple[PreparedTurn, LearntSpan]] = field(
        default_factory=dict
    )  # by their ids in the logs
    exhausted: list[LogVersion] = field(default_factory=list)
    newest_at: float = 0


class _Learner:
    def __init__(self, context: Context, run: LearningRun, newer: NewerMemories) -> None:
        self._context, self._run, self._newer = context, run, newer
        self._redactions: dict[str, Redaction] = {}  # of the conversations whose logs are open
        self._visited: set[Path] = set()
        self._batch = _Batch()
        self.turns = 0

    def end_log(self, end: LogEnd) -> None:
        self._redactions.pop(end.found.log.conversation.id, None)
        if end.is_exhausted:
            self._batch.exhausted.append(end.found.version)

    async def take(self, turn: Turn) -> None:
        span = LearntSpan(turn.messages[0].at, turn.end)
        is_full = len(self._batch.turns) >= _BATCH_TURNS
        if is_full or (self._batch.turns and self._newer.lie_between(self._batch.newest_at, span.first_at)):
            await self.send()
        prepared = await self._prepare(turn)  # a copy too, for the secrets in it
        is_copy = turn_id(turn) in self._batch.turns or learning.has_turn(
            self._context.user_ledger, turn_id(turn)
        )
        if not is_copy:
            self._batch.turns[turn_id(turn)] = (prepared, span)
            self._batch.newest_at = max(self._batch.newest_at, span.first_at)

    async def send(self) -> None:
        """Queue the batch and note it as read, in one transaction. Then have it extracted."""
        batch, self._batch = self._batch, _Batch()
        context, user_ledger = self._context, self._context.user_ledger
        kept = []
        async with context.ledger.transaction() as db:
            for logged_id, (prepared, span) in batch.turns.items():
                learning.add_turn(db, user_ledger, logged_id)
                learning.widen_span(db, self._run, prepared.conversation.id, span)
                if queue(db, user_ledger, prepared) and prepared.is_kept:
                    kept.append(prepared)
            learning.add_logs(db, user_ledger, batch.exhausted)
        try:
            for prepared in kept:
                await self._record(prepared)
            await self._extract(batch)
        except anyio.get_cancelled_exc_class():
            # Left in the outbox, the batch would be sent later with nobody to guard the newer memories.
            if self._newer.before:
                with anyio.CancelScope(shield=True):
                    await self._extract(batch)
            raise
        self.turns += len(batch.turns)

    async def _record(self, turn: PreparedTurn) -> None:
        """A record tells where its conversation left off, so an earlier turn must not be added to its end."""
        record = stored_records.of_session(self._context.user_ledger, turn.conversation.id)
        if record is None or record.ended_at <= turn.at:
            await records.note_turn(self._context, turn)

    async def _extract(self, batch: _Batch) -> None:
        try:
            await deliver(self._context)
            await flush_everything(self._context)
        finally:  # a flush that failed may have extracted a part
            if batch.turns:
                await self._newer.put_back(self._context, batch.newest_at)

    async def _prepare(self, turn: Turn) -> PreparedTurn:
        context, conversation = self._context, turn.conversation
        if conversation.folder and conversation.folder not in self._visited:
            self._visited.add(conversation.folder)
            await context.visit(conversation.folder)
        if conversation.id not in self._redactions:
            self._redactions[conversation.id] = await Redaction.of(context.ledger, conversation)
        # Capture takes each id once for all servers and users of a home, and each may learn the same log.
        messages = [replace(each, id=f"learnt:{context.user_ledger.id}:{each.id}") for each in turn.messages]
        redaction = self._redactions[conversation.id]
        return await prepare_turn(
            context.user_ledger, context.settings, replace(turn, messages=messages), redaction
        )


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
    learner = _Learner(context, run, await NewerMemories.of(context))
    for item in in_order_of_time(context, found.selection, found.logs, LeftOut()):
        progress("Learning", learner.turns, found.turns)
        await anyio.lowlevel.checkpoint()
        if isinstance(item, LogEnd):
            learner.end_log(item)
        else:
            await learner.take(item)
    await learner.send()
    await _wait_for_extraction(context, progress)
    return learner.turns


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
