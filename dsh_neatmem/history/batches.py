"""Past turns in batches, masked and ready to be queued."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

import anyio

from ..capture.intake import PreparedTurn, prepare_turn
from ..capture.turns import Turn
from ..context import Context
from ..ledger.learning import LogVersion
from ..privacy.redaction import Redaction
from .newer import NewerMemories
from .past import LogEnd, turn_id

# A second or two of extraction: enough to spread the cost of a commit, and little to wait for after Ctrl-C.
BATCH_TURNS = 25


@dataclass
class Batch:
    turns: dict[str, PreparedTurn] = field(default_factory=dict)  # by their ids in the logs
    exhausted: list[LogVersion] = field(default_factory=list)  # the logs that are done with once it is queued

    @property
    def newest_at(self) -> float:
        return max(turn.at for turn in self.turns.values())


class BatchReader:
    """Prepares the next batch while the server extracts the one before it."""

    def __init__(self, context: Context, items: Iterator[Turn | LogEnd], newer: NewerMemories) -> None:
        self._context, self._items, self._newer = context, items, newer
        self._next: Turn | LogEnd | None = next(items, None)
        self._batch = Batch()
        self._redactions: dict[str, Redaction] = {}  # of the conversations whose logs are open
        self._visited: set[Path] = set()

    def take(self) -> Batch | None:
        """What has been read ahead. None once the logs are at their end."""
        batch, self._batch = self._batch, Batch()
        return batch if batch.turns or batch.exhausted else None

    async def read_ahead(self) -> None:
        while self._next is not None:
            await anyio.lowlevel.checkpoint()
            if isinstance(self._next, LogEnd):
                self._end_log(self._next)
            elif self._has_room_for(self._next):
                prepared = await self._prepare(self._next)  # a copy too, for the secrets in it
                self._batch.turns.setdefault(turn_id(self._next), prepared)
            else:
                return
            self._next = next(self._items, None)

    def _has_room_for(self, turn: Turn) -> bool:
        if not self._batch.turns:
            return True
        if self._newer.lie_between(self._batch.newest_at, turn.messages[0].at):
            return False
        return len(self._batch.turns) < BATCH_TURNS

    def _end_log(self, end: LogEnd) -> None:
        self._redactions.pop(end.found.log.conversation.id, None)
        if end.is_exhausted:
            self._batch.exhausted.append(end.found.version)

    async def _prepare(self, turn: Turn) -> PreparedTurn:
        context, conversation = self._context, turn.conversation
        if conversation.folder and conversation.folder not in self._visited:
            self._visited.add(conversation.folder)
            await context.visit(conversation.folder)
        if conversation.id not in self._redactions:
            self._redactions[conversation.id] = await Redaction.of(context.ledger, conversation)
        # Capture takes each id once for all servers and users of a home, and each may learn the same log.
        messages = [replace(each, id=f"learnt:{context.user_ledger.id}:{each.id}") for each in turn.messages]
        turn = replace(turn, messages=messages)
        return await prepare_turn(
            context.user_ledger, context.settings, turn, self._redactions[conversation.id]
        )
