"""Listing, joining and parting projects."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

from ..errors import InputError
from .common import begin
from .table import Call, Result, Table, arg, command

if TYPE_CHECKING:
    from ..context import Context

_OTHER = arg("other", "the other project's id, name or folder")
_THIS = arg("--project", "this project's id, name or folder; by default the present folder's")
_ID_CHARS = 8


@dataclass(frozen=True)
class ListedProject:
    id: str
    name: str
    owner: str
    origin: str
    folder: str
    memories: int
    sees: list[str]  # the owners of the other projects whose memories it recalls
    is_current: bool


def project_id(owner: str) -> str:
    """What tells two projects of one name apart."""
    return owner.rpartition(":")[2][:_ID_CHARS]


def project_title(owner: str) -> str:
    from ..model.scopes import project_name

    return f"{project_name(owner)} ({project_id(owner)})"


async def list_projects(call: Call, context: Context) -> list[ListedProject]:
    """Those that were visited or have memories."""
    from ..curation.counts import active_by_owner, kept_owners
    from ..ledger import projects
    from ..model.scopes import project_name, scope_of

    current, *seen_here = context.view(call.cwd).project
    active = await active_by_owner(context)
    rows = {row.owner: row for row in projects.known_projects(context.ledger)}
    owners = {current, *seen_here, *rows, *active, *kept_owners(context)}
    return [
        ListedProject(
            id=project_id(owner),
            name=project_name(owner),
            owner=owner,
            origin=rows[owner].origin if owner in rows else "",
            folder=rows[owner].folder if owner in rows else "",
            memories=active.get(owner, 0),
            sees=seen_here if owner == current else projects.linked_owners(context.ledger, owner),
            is_current=owner == current,
        )
        for owner in sorted(owners)
        if scope_of(owner) == "project"
    ]


@command("projects list", "List the projects, and whose memories each one sees")
async def list_(call: Call) -> Result:
    context, view = await begin(call)
    await context.visit(call.cwd)
    listed = [each for each in await list_projects(call, context) if view.sees(each.owner)]
    rows = [
        [
            "*" if each.is_current else "",
            each.id,
            each.name,
            f"{each.memories:,}",
            each.origin or each.folder,
            ", ".join(map(project_title, each.sees)),
        ]
        for each in listed
    ]
    return Result({"projects": listed}, Table(["", "id", "name", "memories", "where", "also sees"], rows))


@command("projects join", "Let two projects see each other's memories", _OTHER, _THIS, shell_only=True)
async def join(call: Call, other: str, project: str | None) -> Result:
    from ..ledger import projects

    context, _ = await begin(call)
    first, second = await _two_projects(call, context, project, other)
    async with context.ledger.transaction() as db:
        projects.add_links(db, [(first, second), (second, first)], "joined")
    said = f"{project_title(first)} and {project_title(second)} now see each other's memories."
    return Result({"joined": [first, second]}, said)


@command(
    "projects part", "Stop two projects from seeing each other's memories", _OTHER, _THIS, shell_only=True
)
async def part(call: Call, other: str, project: str | None) -> Result:
    from ..ledger import projects

    context, _ = await begin(call)
    first, second = await _two_projects(call, context, project, other)
    async with context.ledger.transaction() as db:
        projects.separate(db, first, second)
        projects.separate(db, second, first)
    said = f"{project_title(first)} and {project_title(second)} are apart. Each keeps what was said in it."
    if project is None and second in context.view(call.cwd).project:
        said += f" This folder is in a submodule, and always sees {project_title(second)}."
    return Result({"parted": [first, second]}, said)


async def _two_projects(call: Call, context: Context, this: str | None, other: str) -> tuple[str, str]:
    await context.visit(call.cwd)
    listed = await list_projects(call, context)
    first = await _owner_named(call, context, listed, this) if this else context.view(call.cwd).project[0]
    # Two projects often share a name, and then the other one is meant.
    others = [each for each in listed if each.owner != first]
    is_among_others = any(each.name == other for each in others)
    second = await _owner_named(call, context, others if is_among_others else listed, other)
    if first == second:
        raise InputError(f"Both are the project {project_title(first)}. See `dsh-neatmem projects`.")
    return first, second


async def _owner_named(call: Call, context: Context, listed: list[ListedProject], typed: str) -> str:
    named = [each.owner for each in listed if typed in (each.id, each.name, each.owner, each.origin)]
    folder = call.path(typed).resolve()
    if not named and folder.is_dir():
        await context.visit(folder)
        return context.view(folder).project[0]
    named = named or [each.owner for each in listed if each.folder == str(folder)]
    if not named:
        raise InputError(f"No project has the id, name or folder {typed!r}. See `dsh-neatmem projects`.")
    if len(named) > 1:
        raise InputError(
            f"Several projects are {typed!r}: {', '.join(map(project_title, named))}. Give the id."
        )
    return named[0]
