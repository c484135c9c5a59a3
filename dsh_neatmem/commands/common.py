"""What the commands on memories share: arguments, scope, and tables."""

from __future__ import annotations

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import date, datetime, timedelta
from typing import TYPE_CHECKING

from ..errors import Error, InputError
from .table import Call, Result, Table, arg

if TYPE_CHECKING:
    from ..context import Context
    from ..curation.entries import Entry
    from ..ledger.conversations import Conversation
    from ..model.memories import Record
    from ..model.scopes import View

IDS = arg("ids", "ids, or unique prefixes", nargs="+", metavar="id")
ID = arg("id", "an id, or a unique prefix")
PROJECT = arg("--project", "a project's name or folder; by default the present folder's")
SESSION = arg("--session", "a conversation's id or a prefix of it; in a shell, by default the latest")
YES = arg("--yes", "do not ask", action="store_true")
_TEXT_CELLS = 100


async def begin(call: Call) -> tuple[Context, View]:
    """A shell sees everything. `/memory` sees its conversation's scope, as DSH may upload its output."""
    from ..curation.reconcile import bring_up_to_date

    context = await call.context()
    await bring_up_to_date(context, call.progress)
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
    if call.session:
        return Conversation(call.session, call.cwd)
    return find_conversation(context.user_ledger, typed)


async def found(call: Call, ids: list[str]) -> tuple[Context, list[Entry]]:
    from ..curation.catalog import find

    context, view = await begin(call)
    return context, await find(context, view, ids)


def looks_like_id(word: str) -> bool:
    """Among free text. "bad" and "8080" are hexadecimal too, so it takes a letter and a digit, or length."""
    return re.fullmatch(r"(?i)(?:(?=.*\d)(?=.*[a-f])|(?=.{8}))[0-9a-f-]{4,36}", word) is not None


async def in_project(call: Call, context: Context, view: View, typed: str | None) -> View:
    """The view, with the project that `--project` names."""
    from ..curation.counts import active_by_owner, kept_owners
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


def day_of(typed: str, option: str) -> date:
    """A day as the user typed it: 2026-01-31, today, yesterday, or 7d for seven days ago."""
    days_ago = {"today": "0d", "yesterday": "1d"}.get(typed.lower(), typed.lower())
    try:
        if re.fullmatch(r"[0-9]{1,4}d", days_ago):
            return date.today() - timedelta(days=int(days_ago[:-1]))
        day = date.fromisoformat(typed)
    except ValueError:
        day = None
    if day is None or not 1970 < day.year < 3000:
        raise InputError(
            f"{option} is {typed[:40]!r}; give a day such as 2026-01-31, today, yesterday or 7d."
        )
    return day


def start_of(day: date) -> float:
    """In this machine's time zone."""
    return datetime(day.year, day.month, day.day).timestamp()


def when(seconds: float | None, *, exact: bool = False) -> str:
    if not seconds:
        return ""
    return datetime.fromtimestamp(seconds).strftime("%Y-%m-%d %H:%M" if exact else "%Y-%m-%d")


def short(text: str) -> str:
    from rich.cells import cell_len, set_cell_size

    line = " ".join(text[: 4 * _TEXT_CELLS].split())
    return line if cell_len(line) <= _TEXT_CELLS else set_cell_size(line, _TEXT_CELLS - 1) + "…"


def count(number: int, one: str = "memory", many: str = "memories") -> str:
    return f"{number:,} {one if number == 1 else many}"


def _marked_text(record: Record) -> str:
    marks = []
    if record.pinned:
        marks.append("★")
    if record.outdated_by:
        marks.append(f"(outdated by {record.outdated_by[:8]})")
    if record.has_ended:
        marks.append("(ended)")
    return " ".join([*marks, short(record.text)])


def table_of(entries: Sequence[Entry]) -> Table:
    from ..model.scopes import label

    rows = []
    for entry in entries:
        record = entry.record
        day, speaker = when(record.updated_at), record.speaker or "-"
        rows.append([entry.id[:8], day, label(entry.owner), record.kind, speaker, _marked_text(record)])
    return Table(["id", "date", "scope", "kind", "speaker", "text"], rows)


def changed(entries: Sequence[Entry], sentence: str, *more: str) -> Result:
    """`sentence` has a {} for the number of memories."""
    said = sentence.replace("{}", count(len(entries)), 1)
    return Result({"ids": [entry.id for entry in entries]}, said, *more)
