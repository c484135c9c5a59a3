"""Storing a fact that a model has distilled. It is the assistant's text, and never a rule."""

from collections.abc import Sequence
from dataclasses import replace

from pydantic import BaseModel, Field

from ..context import Context
from ..ledger.conflicts import ConflictRow
from ..ledger.transcripts import TranscriptLine
from ..model.scopes import USER, View, run_id
from ..text.contradiction import contradicts
from ..text.gate import verdict
from ..text.similar import same_claim, words
from .catalog import Where, search
from .entries import Entry, ensure_row, named, new_record
from .judging import judge
from .sync import syncing

_SURE = 0.85  # Below this confidence a fact waits for the user.
_NEIGHBOURS = 10
_EVERYTHING = View(everything=True)


class DistilledFact(BaseModel):
    text: str = Field(max_length=600)
    confidence: float = Field(0.5, ge=0, le=1)
    personal: bool = False


async def _owner(context: Context, fact: DistilledFact, lines: Sequence[TranscriptLine]) -> str:
    if context.settings.agent_id:
        return context.settings.agent_id
    [judgement] = await judge(context, [fact.text])
    if fact.personal or judgement.reach == "user":
        return USER
    return next((line.owner for line in lines if line.owner != USER), USER)


def _is_source(entry: Entry, text: str, lines: Sequence[TranscriptLine]) -> bool:
    """Whether the server extracted this memory from the talk that `text` sums up."""
    record = entry.record
    if record.session != run_id(lines[0].session) or record.source != "conversation":
        return False
    # A model's text must not take the place of what is followed, or of what the user vouches for.
    if record.kind == "rule" or record.pinned or record.confirmed or record.outdated_by:
        return False
    shared = words(text) & words(record.text)
    if record.speaker == "assistant":
        return bool(shared)
    # The user's word outranks it, unless it sums that word up.
    return 2 * len(shared) >= len(words(record.text)) and not contradicts(text, record.text)


async def keep(context: Context, fact: DistilledFact, lines: Sequence[TranscriptLine]) -> None:
    """Store a fact that was distilled from these lines, unless it is known or was deleted."""
    owner = await _owner(context, fact, lines)
    if context.tombstones.blocks(fact.text, owner, lines[0].said_at):
        return
    where = Where(_EVERYTHING, owners=(owner, USER))
    near = await search(context, where, fact.text, _NEIGHBOURS, 0)
    waiting = await search(context, replace(where, state="pending"), fact.text, _NEIGHBOURS, 0)
    if any(same_claim(fact.text, entry.record.text) for entry in near + waiting):
        return
    in_scope = [entry for entry in near if entry.owner == owner and not entry.record.outdated_by]
    sources = [entry for entry in in_scope if _is_source(entry, fact.text, lines)]
    rivals = [
        entry for entry in in_scope if entry not in sources and contradicts(fact.text, entry.record.text)
    ]

    record = named(new_record(fact.text, owner, "distillation", at=lines[-1].said_at))
    record = replace(record, speaker="assistant", session=run_id(lines[0].session))
    if rivals or fact.confidence < _SURE:
        record = replace(record, state="pending", note=f"confidence {fact.confidence:g}")
    async with syncing(context) as writer:
        writer.put(record)
        writer.memories.set_verdict(writer.db, record.id, verdict(fact.text)[1])
        for source in sources:
            ensure_row(writer.db, context, source)
            writer.add_conflict(ConflictRow(record.id, source.id, "outdated"))
        for rival in rivals:
            ensure_row(writer.db, context, rival)
            writer.add_conflict(ConflictRow(record.id, rival.id, "contradiction"))
        context.user_ledger.count(writer.db, **{"pending" if record.state == "pending" else "writes": 1})
