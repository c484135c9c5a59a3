"""What the commands on memories share: arguments, scope, and tables."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from typing import TYPE_CHECKING

from ..errors import Error, InputError, NeatMemError
from .table import Call, Result, Table, arg

if TYPE_CHECKING:
    from ..context import Context
    from ..curation.entries import Entry
    from ..ledger.conversations import Conversation
    from ..model.scopes import View

IDS = arg("ids", "ids, or unique prefixes", nargs="+", metavar="id")
ID = arg("id", "an id, or a unique prefix")
PROJECT = arg("--project", "a project's name or folder; by default the present folder's")
SESSION = arg("--session", "a conversation's id or a prefix of it; in a shell, by default the latest")
_TEXT_CELLS = 100


async def begin(call: Call) -> tuple[Context, View]:
    """A shell sees everything. `/memory` sees its conversation's scope, as DSH may upload its output."""
    from ..curation.sync import finish_sync

    context = await call.context()
    with suppress(NeatMemError):
        await finish_sync(context, call.progress)
    return context, context.view(call.cwd, call.session, everything=call.session is None)


async def finish(call: Call, *, is_bulk: bool = False) -> None:
    """Bring the projections up to date. In DSH the worker does that after the answer."""
    from ..curation import projections

    if call.session is None:
        with suppress(Error):  # `doctor` reports it
            await projections.refresh(await call.context(), call.progress, only_if_quick=not is_bulk)


def conversation_of(call: Call, context: Context, typed: str | None) -> Conversation:
    from ..ledger.conversations import Conversation, find_conversation

    if call.session and typed:
        raise InputError("/memory works on this conversation. For another, use dsh-neatmem in a shell.")
    return (
        Conversation(call.session, call.cwd)
        if call.session
        else find_conversation(context.user_ledger, typed)
    )


async def in_project(call: Call, context: Context, view: View, typed: str | None) -> View:
    """The view, with the project that `--project` names."""
    from ..curation.catalog import active_by_owner, kept_owners
    from ..model.scopes import project_name

    if typed is None:
        await context.visit(call.cwd)
        return view
    if call.session:
        raise InputError("/memory works on this project. For another, use dsh-neatmem in a shell.")
    owners = kept_owners(context).union(await active_by_owner(context))
    named = [owner for owner in sorted(owners) if typed in (owner, project_name(owner))]
    if len(named) > 1:
        raise InputError(
            f"Several projects are called {typed}. Give its folder, or one of: {', '.join(named)}"
        )
    if named:
        return replace(view, project=(named[0],))
    if not call.path(typed).is_dir():
        raise InputError(f"{typed!r} is neither a project with memories nor a folder.")
    await context.visit(call.path(typed))
    return replace(view, project=context.view(call.path(typed)).project)


def when(seconds: float | None, *, exact: bool = False) -> str:
    return f"{datetime.fromtimestamp(seconds):{'%Y-%m-%d %H:%M' if exact else '%Y-%m-%d'}}" if seconds else ""


def short(text: str) -> str:
    from rich.cells import cell_len, set_cell_size

    line = " ".join(text[: 4 * _TEXT_CELLS].split())
    return line if cell_len(line) <= _TEXT_CELLS else set_cell_size(line, _TEXT_CELLS - 1) + "…"


def count(number: int, one: str = "memory", many: str = "memories") -> str:
    return f"{number:,} {one if number == 1 else many}"


def table_of(entries: Sequence[Entry]) -> Table:
    from ..model.scopes import label

    rows = [
        [entry.id[:8], when(record.updated_at), label(entry.owner), "★ " * record.pinned + short(record.text)]
        for entry in entries
        for record in [entry.record]
    ]
    return Table(["id", "date", "scope", "text"], rows)


def changed(entries: Sequence[Entry], sentence: str) -> Result:
    """`sentence` has a {} for the number of memories."""
    return Result({"ids": [entry.id for entry in entries]}, sentence.replace("{}", count(len(entries)), 1))
