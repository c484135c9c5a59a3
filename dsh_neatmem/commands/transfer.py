"""Import and export."""

from collections import Counter
from contextlib import suppress
from dataclasses import asdict
from datetime import datetime

from ..errors import InputError, NeatMemError
from .common import PROJECT, begin, count, finish, in_project
from .table import Call, Result, Table, arg, command, text

_SKIPS_SHOWN = 20


@command(
    "import",
    "Import an export, a nexus store or a Markdown list",
    arg("--dry-run", "only say what would happen", action="store_true"),
    arg("--assign", "the scope for memories that have no owner", choices=["user", "project"]),
    PROJECT,
    text("path", "the file, or a DSH home that holds a nexus store"),
)
async def import_(call: Call, path: str, dry_run: bool, assign: str | None, project: str | None) -> Result:
    import anyio

    from ..curation.edits import owner_for
    from ..transfer.importing import apply_import, plan_import
    from ..transfer.read import read

    bundle = await anyio.to_thread.run_sync(read, call.path(path))
    context, view = await begin(call)
    assign = assign or ("project" if project else None)
    owner = owner_for(await in_project(call, context, view, project), assign) if assign else None
    plan = await plan_import(context, bundle, owner, call.progress)
    if not dry_run:
        await apply_import(context, plan, call.progress)
        await finish(call, is_bulk=True)
    report = plan.report
    states = ", ".join(f"{number:,} {state}" for state, number in report.imported.items())
    reasons = ", ".join(
        f"{number:,} {why}" for why, number in Counter(each.reason for each in report.skipped).items()
    )
    verb = "Would import" if dry_run else "Imported"
    lines = [
        f"{verb} {count(report.imported.total())}{f' ({states})' * bool(states)}.",
        report.bans and f"Blacklisted: {report.bans:,}.",
        report.skipped and f"Skipped: {reasons}.",
        report.masked and f"Secrets masked in {count(report.masked)}.",
        report.conflicts
        and f"In conflict: {report.conflicts:,}. Review them with `{call.program} conflict`.",
        report.unowned
        and f"With no owner, so not recalled: {report.unowned:,}. "
        f"Assign them with `{call.program} scope --unowned project`, or `user`.",
    ]
    skips = [[each.place, each.reason] for each in report.skipped if each.reason != "already here"][
        :_SKIPS_SHOWN
    ]
    data = vars(report) | {"skipped": [asdict(each) for each in report.skipped], "dry_run": dry_run}
    return Result(data, "\n".join(str(line) for line in lines if line), Table(["skipped", "why"], skips))


@command(
    "export",
    "Write all that is remembered to a file",
    arg("--force", "replace the file if it exists", action="store_true"),
    text("file", "where to; by default a dated name", required=False),
)
async def export(call: Call, file: str, force: bool) -> Result:
    import anyio

    from ..capture import delivery, flush, outbox
    from ..context import data_folder
    from ..files import private_folder
    from ..transfer import archive
    from ..transfer.exporting import collect

    context, _ = await begin(call)
    # Not into a conversation's workspace unasked: the agent reads it, and git may publish it.
    path = call.path(file) if file or not call.session else private_folder(data_folder(call.home) / "exports")
    if path.is_dir():
        path /= f"dsh-neatmem-{datetime.now():%Y%m%d-%H%M%S}.json"
    if path.exists() and not force:
        raise InputError(f"{path} exists. Name another file, or pass --force.")
    if not path.parent.is_dir():
        raise InputError(f"There is no folder {path.parent}.")
    with suppress(NeatMemError):
        await delivery.deliver(context)
        await flush.flush_conversations(context)
    bundle = await collect(context, call.progress)
    await anyio.to_thread.run_sync(archive.write, path, bundle)
    left = sum(outbox.backlog(context.user_ledger).values())
    said = f"Exported {count(len(bundle.records))} to {path}."
    remark = f" {count(left, 'message', 'messages')} in the outbox had not become memories yet." * bool(left)
    return Result({"file": str(path), "memories": len(bundle.records), "in_outbox": left}, said + remark)
