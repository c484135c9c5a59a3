"""What `learn` would read, found without changing anything."""

from collections import Counter
from contextlib import closing
from dataclasses import dataclass, field
from functools import cache, partial
from pathlib import Path

import anyio

from ..capture.turns import Turn
from ..context import Context
from ..curation.catalog import Progress, quietly
from ..errors import InputError
from ..ledger import learning
from ..ledger.conversations import default_mode, writes
from ..transfer import claude_memory
from ..transfer.bundle import Bundle
from ..transfer.planning import ImportPlan, plan_import
from .logs import CLAUDE_CODE, Damage
from .past import COPIED, FoundLog, LeftOut, Selection, find_logs, new_turns, project_of, turn_id


@dataclass
class Survey:
    selection: Selection
    spends_tokens: bool  # the server asks a model to extract memories
    logs: list[FoundLog] = field(default_factory=list)
    conversations: int = 0
    turns_by_owner: Counter[str] = field(default_factory=Counter)
    characters: int = 0
    first_at: float | None = None
    last_at: float | None = None
    left_out: LeftOut = field(default_factory=LeftOut)
    notes: Bundle | None = None  # Claude Code's memory folders
    notes_plan: ImportPlan | None = None
    was_interrupted: bool = False  # the last run on this agent's logs has not finished

    @property
    def turns(self) -> int:
        return self.turns_by_owner.total()

    @property
    def new_notes(self) -> int:
        return len(self.notes_plan.records) if self.notes_plan else 0

    @property
    def has_work(self) -> bool:
        return bool(self.turns or self.new_notes or self.was_interrupted)

    def count(self, turn: Turn, owner: str) -> None:
        at = turn.messages[0].at
        self.turns_by_owner[owner] += 1
        self.characters += sum(len(message.text) for message in turn.messages)
        self.first_at = min(at, self.first_at or at)
        self.last_at = max(at, self.last_at or at)


async def survey(context: Context, selection: Selection, progress: Progress = quietly) -> Survey:
    _require_capture(context)
    found = Survey(selection, spends_tokens=not await context.client.supports("stats"))
    last_run = learning.find_run(context.user_ledger, None)
    if last_run and last_run.agent == selection.agent.key:
        found.was_interrupted = last_run.finished_at is None
    found.logs = await find_logs(context, selection, found.left_out, progress)
    await _count_turns(context, found, progress)
    if selection.agent is CLAUDE_CODE:
        found.notes = _claude_notes(context, found)
    if found.notes and found.notes.records:
        assign = selection.project[0] if selection.project else None
        found.notes_plan = await plan_import(context, found.notes, assign, progress)
    return found


def _require_capture(context: Context) -> None:
    if not (context.settings.enabled and context.settings.capture_enabled):
        raise InputError("Capture is turned off: `enabled` or `captureEnabled` is false.")
    mode = default_mode(context.user_ledger)
    if not writes(mode):
        raise InputError(f"The default mode is {mode}. Run `dsh-neatmem session read-write --default` first.")


async def _count_turns(context: Context, found: Survey, progress: Progress) -> None:
    owner_of = cache(partial(project_of, context))
    with closing(learning.TurnsMet()) as met:
        for done, log in enumerate(found.logs):
            progress("Reading logs", done, len(found.logs))
            turns_before = found.turns
            for item in new_turns(context, found.selection, log, found.left_out):
                await anyio.lowlevel.checkpoint()
                if isinstance(item, Turn) and met.add(turn_id(item)):
                    found.count(item, owner_of(item.conversation.folder))
                elif isinstance(item, Turn):
                    found.left_out.turns[COPIED] += 1
            if found.turns > turns_before:
                found.conversations += 1


def _claude_notes(context: Context, found: Survey) -> Bundle:
    selection, notes = found.selection, Bundle("markdown")
    for folder in claude_memory.find_folders(selection.root(context.home)):
        project = _project_of_notes(folder)
        is_named = folder == selection.path  # then `--project` says whose the notes are, if nothing else does
        is_wanted = not selection.project or project_of(context, project) in selection.project
        if not is_wanted and not (is_named and project is None):
            continue
        for path in sorted(folder.glob("*.md")):
            try:
                records = claude_memory.read_note(path, project).records
            except InputError as error:
                found.left_out.damage.files[path] = str(error).removeprefix(str(path)).strip(",. ")
                continue
            notes.records += [each for each in records if (each.created_at or 0) >= (selection.since or 0)]
    return notes


def _project_of_notes(memory_folder: Path) -> Path | None:
    """The transcripts beside it name its project. Claude Code deletes them after 30 days."""
    for path in sorted(memory_folder.parent.glob("*.jsonl")):
        if log := CLAUDE_CODE.identify(path, Damage()):
            return log.conversation.folder
    return claude_memory.project_folder(memory_folder.parent.name)
