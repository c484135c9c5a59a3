"""Keeping each conversation's record up to date, turn by turn, at no cost in tokens."""

import math
import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from ..capture.deleted import ECHO_S
from ..capture.intake import PreparedTurn
from ..capture.turns import CommandRun
from ..context import Context
from ..curation.entries import new_record
from ..ledger import records as stored
from ..ledger.memories import MemoryRows
from ..model.memories import Record
from ..model.records import ConversationRecord, FailedCommand, Headway, Task, mentions_any
from ..model.scopes import View, run_id
from ..text import sentences
from ..text.episodes import ARROW
from ..text.similar import words
from .records_commands import does_work, is_honest_fix, is_retry
from .records_plan import remaining_steps

_ASKED_CHARS = 160
_OUTCOME_CHARS = 220
_READ_CHARS = 8000
_TASKS_KEPT = 6
_FILES_KEPT = 12
_FAILURES_KEPT = 4
_MARKUP = re.compile(r"\*\*|^#+\s*", re.MULTILINE)


def _opening(text: str, limit: int) -> str:
    """The first sentences that fit, as one line and without code."""
    opening = ""
    for sentence in sentences.split(_MARKUP.sub("", text[:_READ_CHARS])):
        if sentences.is_code(sentence):
            continue
        longer = " ".join(f"{opening} {sentence}".split())
        if len(longer) > limit:
            return opening if len(opening) > limit // 3 else f"{longer[: limit - 1]}…"
        opening = longer
    return opening


def _with_task(tasks: list[Task], task: Task) -> list[Task]:
    """The first task says what the conversation is about, and the last few how far it came."""
    if not tasks and len(words(task.asked)) < 2:
        return []  # a greeting would stand for the whole conversation
    first, *later = [*tasks, task]
    return [first, *later[1 - _TASKS_KEPT :]]


def _within_project(file: str, folder: Path | None) -> str:
    path = Path(file)
    if folder and path.is_relative_to(folder):
        return path.relative_to(folder).as_posix()
    return file


def _lesson(failed: FailedCommand, worked: str) -> str:
    """In the form of every episode, which search knows: the task, an arrow, and the outcome."""
    outcome = f"`{worked}` worked, after `{failed.line}` had failed."
    return failed.task + ARROW + outcome if failed.task else outcome


def _follow_commands(
    failed: list[FailedCommand], task: str, commands: Sequence[CommandRun]
) -> tuple[list[FailedCommand], list[str]]:
    """The failures that are still open, and a lesson for each that a changed command mended."""
    lessons = []
    for command in commands:
        line = command.line.strip()
        if command.exit_code is None or not does_work(line):
            continue
        if command.exit_code != 0:
            failed = [*failed, FailedCommand(line, task)][-_FAILURES_KEPT:]
            continue
        tries = [each for each in failed if is_retry(each.line, line)]
        # The same line may pass now because the code changed, and that teaches nothing.
        if tries and all(is_honest_fix(each.line, line) for each in tries):
            lessons.append(_lesson(tries[0], line))
        failed = [each for each in failed if each not in tries]
    return failed, lessons


def _after_turn(before: Headway, turn: PreparedTurn, folder: Path | None) -> tuple[Headway, list[str]]:
    task = Task(_opening(turn.asked, _ASKED_CHARS), _opening(turn.answer, _OUTCOME_CHARS))
    files = [*before.files, *(_within_project(file, folder) for file in turn.work.files)]
    failed, lessons = _follow_commands(before.failed, task.asked, turn.work.commands)
    after = Headway(
        tasks=_with_task(before.tasks, task),
        remains=remaining_steps(before.remains, task.asked, turn.answer[-_READ_CHARS:], turn.work.todo),
        files=list(dict.fromkeys(files))[-_FILES_KEPT:],
        failed=failed,
    )
    return after, lessons


def _as_episode(lesson: str, record: ConversationRecord) -> Record:
    episode = new_record(lesson, record.owner, "conversation", at=record.ended_at)
    return replace(episode, kind="episode", speaker="assistant", session=run_id(record.session))


async def note_turn(context: Context, turn: PreparedTurn) -> None:
    """Add a turn to its conversation's record. A command that worked waits in the ledger for the server."""
    user_ledger, conversation, owner = context.user_ledger, turn.conversation, turn.owner
    deletions = context.tombstones.between(owner, turn.at - ECHO_S, math.inf)
    is_deleted = mentions_any([each.text for each in deletions if each.text and not each.is_of_junk])
    async with context.ledger.transaction() as db:
        record = stored.of_session(user_ledger, conversation.id)
        record = record or ConversationRecord(conversation.id, owner, turn.at, turn.at)
        headway, lessons = _after_turn(record.headway, turn, conversation.folder)
        record = replace(record, ended_at=max(record.ended_at, turn.at), headway=headway.without(is_deleted))
        stored.save(db, user_ledger, record)
        for lesson in lessons:
            if not is_deleted(lesson):
                MemoryRows(user_ledger).put(db, _as_episode(lesson, record))


def owners_in(view: View) -> list[str] | None:
    """Whose records a view sees; None for all. Another project's work is never where this one left off."""
    if view.everything:
        return None
    if view.fixed:
        return [view.fixed]
    return list(view.project)


def latest(context: Context, view: View, limit: int, before: float | None = None) -> list[ConversationRecord]:
    """Last ended first. `before` is the `ended_at` of the previous page's last record."""
    found = stored.latest(context.user_ledger, owners_in(view), limit, ended_before=before or math.inf)
    return [record for record in found if record.text]


def find(context: Context, view: View, id_prefix: str) -> ConversationRecord | None:
    """The one record in view whose id starts so."""
    found = stored.starting_with(context.user_ledger, id_prefix.strip("[], ").lower())
    seen = [record for record in found if view.sees(record.owner)]
    return seen[0] if len(seen) == 1 else None
