"""Learning from past conversations."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from ..errors import InputError
from ..text.terminal import printable
from .common import YES, begin, count, day_of, finish, in_project, start_of, when
from .offered_rules import ACCEPT_RULES, listed_whole, offer_rules
from .table import Call, Result, arg, command, text

if TYPE_CHECKING:
    from ..history.learning import Learnt
    from ..history.survey import Survey

_SHOWN = 10  # projects, and files that cannot be read


def _findings(call: Call, found: Survey) -> Iterator[str]:
    from ..model.scopes import project_name

    agent, root = found.selection.agent, found.selection.root(call.home)
    if found.turns and found.spends_tokens:
        yield (
            "This spends tokens: your NeatMem server has its model read every turn. "
            f"They hold {found.characters:,} characters."
        )
    if found.turns:
        yield (
            f"Found {count(found.turns, 'new turn', 'new turns')} in "
            f"{count(found.conversations, 'conversation', 'conversations')} of {agent.name}, "
            f"from {when(found.first_at)} to {when(found.last_at)}, in {root}."
        )
    else:
        yield f"Found no new turn of {agent.name} in {root}."
    for owner, turns in found.turns_by_owner.most_common(_SHOWN):
        yield f"  {project_name(owner) or '(no project)'}: {count(turns, 'turn', 'turns')}"
    if len(found.turns_by_owner) > _SHOWN:
        yield f"  and {count(len(found.turns_by_owner) - _SHOWN, 'other project', 'other projects')}"
    if found.new_notes:
        yield f"Found {count(found.new_notes, 'new note', 'new notes')} in its memory folders."
    if found.was_interrupted:
        yield "The last run was interrupted, and this one finishes it."
    yield from _omissions(found)


def _omissions(found: Survey) -> Iterator[str]:
    left_out = found.left_out
    if left_out.unchanged_logs:
        yield f"Unchanged since they were read: {count(left_out.unchanged_logs, 'log', 'logs')}."
    for reason, turns in left_out.turns.items():
        yield f"Left out: {count(turns, 'turn', 'turns')} ({reason})."
    if left_out.damage.lines:
        yield f"Skipped: {count(left_out.damage.lines, 'line', 'lines')}, cut off or of an unknown form."
    files = list(left_out.damage.files.items())
    for path, reason in files[:_SHOWN]:
        yield f"Skipped {path}: {reason}."
    if len(files) > _SHOWN:
        yield f"Skipped {count(len(files) - _SHOWN, 'more file', 'more files')}. --json lists them."


def _findings_as_json(found: Survey) -> dict[str, Any]:
    return {
        "from": found.selection.agent.key,
        "conversations": found.conversations,
        "turns": found.turns,
        "notes": found.new_notes,
        "projects": dict(found.turns_by_owner),
        "spends_tokens": found.spends_tokens,
        "left_out": dict(found.left_out.turns),
        "unchanged_logs": found.left_out.unchanged_logs,
        "skipped_lines": found.left_out.damage.lines,
        "skipped_files": {str(path): reason for path, reason in found.left_out.damage.files.items()},
    }


def _outcome(learnt: Learnt) -> Iterator[str]:
    yield (f"Learnt {count(learnt.memories)}. To take them back: dsh-neatmem forget --learnt {learnt.run}")
    if learnt.rules:
        rules = listed_whole([entry.record for entry in learnt.rules])
        yield f"The model will follow these rules of yours. `dsh-neatmem delete ID` removes one.\n{rules}"
    elif learnt.memories:
        yield "None of them is a rule."


@command(
    "learn",
    "Learn from past conversations with DSH, Claude Code or Codex",
    arg("--from", "whose logs to read", choices=["dsh", "claude-code", "codex"], default="dsh", dest="agent"),
    arg("--since", "only what was said from this day on, such as 2026-09-30 or 30d"),
    arg("--project", "only this project, by its name or folder; by default all"),
    arg("--dry-run", "only say what was found", action="store_true"),
    YES,
    ACCEPT_RULES,
    text("path", "a log, or a folder of them; by default the agent's own", required=False),
    shell_only=True,
    is_heavy=True,
)
async def learn(
    call: Call,
    agent: str,
    since: str | None,
    project: str | None,
    dry_run: bool,
    yes: bool,
    accept_rules: bool,
    path: str,
) -> Result:
    from ..history import learning
    from ..history.logs import agent_named
    from ..history.past import Selection
    from ..history.survey import survey
    from ..transfer.rules import proposed_rules

    since_time = start_of(day_of(since, "--since")) if since else None
    context, view = await begin(call)
    owners = (await in_project(call, context, view, project)).project if project else ()
    selection = Selection(agent_named(agent), call.path(path) if path else None, since_time, owners)
    found = await survey(context, selection, call.progress)
    findings = "\n".join(_findings(call, found))
    data, blocks = _findings_as_json(found) | {"dry_run": dry_run}, [findings]
    if found.has_work and not dry_run:
        if not yes and not call.confirm(printable(f"{findings}\nLearn from them?")):
            raise InputError(f"{findings}\nNothing was learnt. Pass --yes to go ahead without a question.")
        if not yes:
            blocks.clear()  # the question has shown them
        learnt = await learning.learn(context, found, call.progress)
        rules = [{"id": entry.id, "text": entry.record.text} for entry in learnt.rules]
        data |= {"run": learnt.run, "memories": learnt.memories, "rules": rules}
        blocks += _outcome(learnt)
    if found.notes and found.notes_plan and (found.new_notes or accept_rules):
        proposed = await proposed_rules(context, found.notes, found.notes_plan)
        offer = await offer_rules(call, context, proposed, accept=accept_rules, dry_run=dry_run)
        data, blocks = data | offer.data, blocks + offer.blocks
    if not dry_run:
        await finish(call, is_bulk=True)
    return Result(data, *blocks)
