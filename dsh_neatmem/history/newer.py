"""Keeping old statements from overwriting newer memories, on a server that lets the last to arrive win."""

import time
from bisect import bisect
from contextlib import suppress
from dataclasses import dataclass, field

from ..client import Memory, iso
from ..context import Context
from ..errors import NotFound

_CLOCK_SKEW_S = 120  # between this machine and the server


@dataclass
class NewerMemories:
    """The memories that were there before a run. It is empty for a server that goes by the time said."""

    before: dict[str, Memory] = field(default_factory=dict)
    times: list[float] = field(default_factory=list)  # when each was said, in order
    checked_at: float = field(default_factory=time.time)

    @classmethod
    async def of(cls, context: Context) -> "NewerMemories":
        if await context.client.supports("outdating"):
            return cls()
        before = {memory.id: memory async for memory in context.client.memories(whole=True)}
        return cls(before, sorted(memory.said_at.timestamp() for memory in before.values()))

    def lie_between(self, earlier: float, later: float) -> bool:
        """If so, turns of these two times must be extracted apart: only one of them may replace it."""
        return bisect(self.times, earlier) != bisect(self.times, later)

    async def put_back(self, context: Context, said_at: float) -> None:
        """Undo what the turns up to `said_at`, just extracted, did to the memories that are newer."""
        if not self.times or self.times[-1] <= said_at:
            return
        filters = {"updated_at": {"gte": iso(self.checked_at - _CLOCK_SKEW_S)}}
        self.checked_at = time.time()
        for memory in [memory async for memory in context.client.memories(filters=filters)]:
            was = self.before.get(memory.id)
            if was and was.text != memory.text and was.said_at.timestamp() > said_at:
                with suppress(NotFound):
                    metadata = was.metadata | {"timestamp": was.said_at.isoformat()}
                    await context.client.update(memory.id, was.text, metadata=metadata)
