"""Import and export."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from dataclasses import asdict
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING

from ..errors import InputError
from .common import PROJECT, begin, count, finish, in_project, short
from .offered_rules import ACCEPT_RULES, offer_rules
from .table import Call, Result, Table, arg, command, text

if TYPE_CHECKING:
    from ..context import Context
    from ..model.scopes import View
    from ..transfer.planning import ImportReport

_SKIPS_SHOWN = 20
_SHARED_NOTES = "NOTES.md"


def _summary(report: ImportReport, program: str, *, dry_run: bool) -> Iterator[str]:
    verb = "Would import" if dry_run else "Imported"
    if report.imported:
        states = ", ".join(f"{number:,} {state}" for state, number in report.imported.items())
        yield f"{verb} {count(report.imported.total())} ({states})."
    else:
        yield f"{verb} 0 memories."
    if report.reworded:
        yield f"Imported earlier without their headings, which they now get: {report.reworded:,}."
    if report.bans:
        yield f"Blacklisted: {report.bans:,}."
    if report.skipped:
        reasons = Counter(each.reason for each in report.skipped)
        yield f"Skipped: {', '.join(f'{number:,} {why}' for why, number in reasons.items())}."
    if report.masked:
        yield f"Secrets masked in {count(report.masked)}."
    if report.conflicts:
        yield f"In conflict: {report.conflicts:,}. Review them with `{program} conflict`."
    if report.unowned:
        yield (
            f"With no owner, so not recalled: {report.unowned:,}. "
            f"Assign them with `{program} scope --unowned project`, or `user`."
        )


@command(
    "import",
    "Import an export, a nexus store, or Markdown notes such as AGENTS.md",
    arg("--dry-run", "only say what would happen", action="store_true"),
    arg("--assign", "the scope for notes, and for memories with no owner", choices=["user", "project"]),
    PROJECT,
    ACCEPT_RULES,
    text("path", "the file, or a DSH home that holds a nexus store"),
)
async def import_(
    call: Call, path: str, dry_run: bool, assign: str | None, project: str | None, accept_rules: bool
) -> Result:
    import anyio

    from ..curation.edits import owner_for
    from ..transfer.importing import apply_import
    from ..transfer.planning import ALREADY_HERE, plan_import
    from ..transfer.read import read
    from ..transfer.rules import proposed_rules

    bundle = await anyio.to_thread.run_sync(read, call.path(path))
    context, view = await begin(call)
    owner = None
    if assign or project:
        owner = owner_for(await in_project(call, context, view, project), assign or "project")
    plan = await plan_import(context, bundle, owner, call.progress)
    proposed = await proposed_rules(context, bundle, plan)
    if not dry_run:
        await apply_import(context, plan, call.progress)
    offer = await offer_rules(call, context, proposed, accept=accept_rules, dry_run=dry_run)
    if not dry_run:
        await finish(call, is_bulk=True)
    report = plan.report
    skips = [[each.place, each.reason] for each in report.skipped if each.reason != ALREADY_HERE]
    data = vars(report) | {"skipped": [asdict(each) for each in report.skipped], "dry_run": dry_run}
    return Result(
        data | offer.data,
        "\n".join(_summary(report, call.program, dry_run=dry_run)),
        Table(["skipped", "why"], skips[:_SKIPS_SHOWN]),
        *offer.blocks,
    )


@command(
    "export",
    "Write all that is remembered to a file, or a project's rules and facts to a Markdown file",
    arg("--force", "replace the file if it exists", action="store_true"),
    PROJECT,
    text("file", "where to; a name that ends in .md gets the project's notes", required=False),
)
async def export(call: Call, file: str, force: bool, project: str | None) -> Result:
    from ..transfer.markdown import SUFFIXES

    context, view = await begin(call)
    path = _destination(call, file, project)
    is_notes = path.suffix.lower() in SUFFIXES
    if project and not is_notes:
        raise InputError(f"--project writes Markdown. Name a file such as {_SHARED_NOTES}.")
    if path.exists() and not force:
        raise InputError(f"{path} exists. Name another file, or pass --force.")
    if not path.parent.is_dir():
        raise InputError(f"There is no folder {path.parent}.")
    if is_notes:
        return await _export_notes(call, context, await in_project(call, context, view, project), path)
    return await _export_all(call, context, path)


def _destination(call: Call, file: str, project: str | None) -> Path:
    from ..context import data_folder
    from ..files import private_folder

    path = call.path(file)
    if call.session and not file:
        # Not into a conversation's workspace unasked: the agent reads it, and git may publish it.
        path = private_folder(data_folder(call.home) / "exports")
    if not path.is_dir():
        return path
    if project:
        return path / _SHARED_NOTES
    return path / f"dsh-neatmem-{datetime.now():%Y%m%d-%H%M%S}.json"


async def _export_all(call: Call, context: Context, path: Path) -> Result:
    import anyio

    from ..capture import catch_up
    from ..ledger.outbox import backlog
    from ..transfer import archive
    from ..transfer.exporting import collect

    await catch_up(context, seconds=float("inf"))
    bundle = await collect(context, call.progress)
    await anyio.to_thread.run_sync(archive.write, path, bundle)
    left = sum(backlog(context.user_ledger).values())
    said = f"Exported {count(len(bundle.records))} to {path}."
    if left:
        said += f" {count(left, 'message', 'messages')} in the outbox had not become memories yet."
    return Result({"file": str(path), "memories": len(bundle.records), "in_outbox": left}, said)


async def _export_notes(call: Call, context: Context, view: View, path: Path) -> Result:
    from ..curation.edits import owner_for
    from ..model.scopes import project_name
    from ..transfer import sharing
    from ..transfer.exporting import shareable
    from ..transfer.loading import save

    name = project_name(owner_for(view, "project"))
    found = await shareable(context, view.project, call.progress)
    save(path, sharing.render(name, found.records))
    said = f"Wrote {count(len(found.records))} of project {name} to {path}. Read it before you commit it."
    left_out = [[record.id[:8], short(record.text)] for record in found.personal]
    data = {
        "file": str(path),
        "memories": len(found.records),
        "personal": [each.id for each in found.personal],
    }
    return Result(data, said, Table(["id", "left out, as it is about you"], left_out))
