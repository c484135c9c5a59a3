"""The kind and reach of a text that the bundled server's extraction has not judged."""

from collections.abc import Sequence

from ..client import Judgement
from ..context import Context
from .entries import Entry


def _by_cues(text: str) -> Judgement:
    from ..text.cues import explicit_reach, is_worded_as_rule  # Only NeatMem needs these long patterns.

    if is_worded_as_rule(text):
        return Judgement(kind="rule", reach=explicit_reach(text), strength=1)
    return Judgement(kind="fact", reach=explicit_reach(text), strength=0)


async def judge(context: Context, texts: Sequence[str]) -> list[Judgement]:
    """By the bundled server's model. On NeatMem, by what each text says outright."""
    judgements = await context.client.judge(texts)
    if judgements is None:
        return [_by_cues(text) for text in texts]
    return judgements


async def with_worded_rules(context: Context, entries: list[Entry]) -> list[Entry]:
    """On NeatMem, which knows no kinds, what the user worded as a rule counts as one."""
    if not entries or await context.client.supports("judge"):
        return entries
    from ..text.cues import is_worded_as_rule

    worded = {
        entry.memory.id: entry
        for entry in entries
        if entry.memory and not entry.has_kind and entry.record.scope != "other"
        if is_worded_as_rule(entry.record.text)
    }
    # A listing does not say who spoke.
    for memory in await context.client.whole([entry.memory for entry in worded.values() if entry.memory]):
        if memory.speaker in (None, "user"):
            worded[memory.id].record.kind = "rule"
            worded[memory.id].record.speaker = memory.speaker
    return entries
