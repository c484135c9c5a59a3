"""Checks of the memories themselves, and of the present folder's project."""

from pathlib import Path

from ...context import Context
from ...curation import catalog, cleanup, counts, projections
from ...curation.reconcile import bring_up_to_date
from ...ledger import projects
from ...ledger.memories import MemoryRows
from ...model.projects import find_checkout
from ...model.scopes import UNOWNED, project_name
from ..common import count
from ..projects import project_id, project_title
from ..table import Call
from .check import Check, warn_if

_KEPT_STATES = ("pending", "archived", "trashed")


async def check_project(call: Call, context: Context) -> list[Check]:
    """Warns if memories that may belong to this folder are now under another project."""
    await context.visit(call.cwd)
    seen = context.view(call.cwd).project
    active = await counts.active_by_owner(context)
    here = projects.checkout_at(context.ledger, find_checkout(call.cwd, context.settings.project).folder)
    checks = []

    former = here.former_owner if here else None
    if former and former not in seen and active.get(former):
        finding = f"this folder was the project {project_title(former)}, which has {count(active[former])}"
        remedy = (
            f"If it is the same work, run `dsh-neatmem projects join {project_id(former)}`. "
            f"If not, `dsh-neatmem projects part {project_id(former)}` ends this warning."
        )
        checks.append(Check("project", "warn", finding, remedy))

    is_empty = not any(active.get(owner) for owner in seen)
    for lost in _without_a_folder(context):
        has_this_name = project_name(lost.owner) == project_name(seen[0])
        is_candidate = has_this_name or (is_empty and call.session is None)  # /memory names no stranger
        if is_candidate and lost.owner not in seen and active.get(lost.owner):
            finding = (
                f"{project_title(lost.owner)} has {count(active[lost.owner])}, but {lost.folder} is gone"
            )
            remedy = (
                f"If it has moved, run `dsh-neatmem projects join {project_id(lost.owner)}` in its folder."
            )
            checks.append(Check("project", "warn", finding, remedy))
    return checks or [Check("project", "ok", ", with ".join(map(project_title, seen)))]


async def check_memories(call: Call, context: Context) -> list[Check]:
    view = context.view(call.cwd, call.session, everything=call.session is None)
    await bring_up_to_date(context, call.progress)
    active = junk = 0
    async for chunk in catalog.active_chunks(context, catalog.Where(view), call.progress):
        active += len(chunk)
        junk += len(cleanup.junk_among(chunk))
    kept = counts.kept_counts(context, view)
    finding = ", ".join([f"{active:,} active", *(f"{kept[state]:,} {state}" for state in _KEPT_STATES)])
    checks = [warn_if(kept["pending"], "memories", finding, "Review them with `list --state pending`.")]

    if unowned := (await counts.active_by_owner(context)).get(UNOWNED):
        remedy = "Run `scope --unowned project` or `scope --unowned user`."
        checks.append(Check("ownership", "warn", f"{count(unowned)} with no owner, never recalled", remedy))
    gate = MemoryRows(context.user_ledger).gate_counts()
    gate_finding = f"blocks nothing; it would have blocked {gate.blocked:,}, of which you kept {gate.kept:,}"
    await projections.refresh(context, call.progress)
    return [
        *checks,
        warn_if(kept["conflicts"], "conflicts", f"{kept['conflicts']:,}", "Review them with `conflict`."),
        warn_if(junk, "junk", f"{junk:,}", "Run `purge`."),
        Check("value gate", "ok", gate_finding),
        Check("projections", "ok", str(projections.paths(context)["MEMORY"])),
    ]


def _without_a_folder(context: Context) -> list[projects.ProjectRow]:
    """Projects that only their path named, whose folder is gone, and that no other project has taken over."""
    taken_over = {other for _, other in projects.links(context.ledger)}
    return [
        row
        for row in projects.known_projects(context.ledger)
        if row.folder and not row.origin and row.owner not in taken_over and not Path(row.folder).exists()
    ]
