"""What a run of `learn` has added, so that it can be shown and taken back."""

from collections.abc import AsyncIterator

from ..context import Context
from ..curation.catalog import STATES, Where, active_chunks, every
from ..curation.entries import Entry
from ..curation.forgetting import Forgettable
from ..errors import InputError
from ..ledger import learning
from ..ledger.conversations import first_seen_at
from ..ledger.learning import LearningRun, LearntSpan
from ..model.scopes import View, run_id

_EVERYTHING = View(everything=True)
_ROUNDING_S = 0.001  # a time loses digits on its way through a server
_LARGEST_NUMBER = 2**63 - 1


class _Additions:
    """Tells which memories came from one run."""

    def __init__(self, context: Context, run: LearningRun) -> None:
        self.spans = learning.spans(context.user_ledger, run)
        self._by_run_id = {run_id(session): span for session, span in self.spans.items()}
        self._note_ids = learning.note_ids(context.user_ledger, run)
        self._run = run

    def has(self, entry: Entry) -> bool:
        if entry.id in self._note_ids:
            return True
        span = self._by_run_id.get(entry.record.session or "")
        if span is None:
            return False
        # The same conversation may have been read by another run too, or have gone on with the plugin.
        return self._is_within(span, entry.record.created_at or 0)

    def _is_within(self, span: LearntSpan, created_at: float) -> bool:
        if span.first_at - _ROUNDING_S <= created_at <= span.last_at + _ROUNDING_S:
            return True
        # NeatMem forgets when a memory was said once it has merged another into it.
        return self._run.started_at <= created_at <= (self._run.finished_at or created_at)


async def active_memories(context: Context, run: LearningRun) -> AsyncIterator[Entry]:
    additions = _Additions(context, run)
    async for chunk in active_chunks(context, Where(_EVERYTHING)):
        for entry in filter(additions.has, chunk):
            yield entry


async def find_learnt(context: Context, number: int | None) -> Forgettable:
    """All that a run added and that is not in the trash. With no number, the last run."""
    is_possible = number is None or 0 < number <= _LARGEST_NUMBER
    run = learning.find_run(context.user_ledger, number) if is_possible else None
    if run is None:
        raise InputError(
            "`learn` has not run yet." if number is None else f"`learn` has had no run {number}."
        )
    additions = _Additions(context, run)
    entries = [entry async for entry in active_memories(context, run)]
    for state in STATES:
        if state not in ("active", "trashed"):
            entries += filter(additions.has, await every(context, Where(_EVERYTHING, state)))
    # A conversation that has more than this run's turns keeps its record.
    shared = learning.sessions_of_other_runs(context.user_ledger, run)
    sessions = [
        session
        for session in additions.spans
        if session not in shared and first_seen_at(context.ledger, session) is None
    ]
    return Forgettable(entries, sessions=sessions)
