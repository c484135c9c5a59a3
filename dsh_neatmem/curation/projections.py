"""MEMORY.md and USER.md: readable views of the active rules and facts. No memory is ever read from them."""

import hashlib
import time
from collections import defaultdict
from pathlib import Path

import anyio

from ..context import Context, data_folder
from ..errors import InputError
from ..files import private_folder, write_private
from ..ledger import notes
from ..ledger.memories import MemoryRows
from ..model.scopes import USER, View
from . import catalog, projection_text
from .catalog import Progress, Where, quietly
from .projection_text import ListedLine, ProjectedLine
from .returned import note_returned

# Above this many memories a single edit leaves the rewrite to a running host, so that it stays quick.
_QUICK_COUNT = 1000
_TITLES = {"USER": "About you", "MEMORY": "Memory"}


def _identity(context: Context) -> str:
    server_and_user = f"{context.settings.server_name} {context.settings.user_id}"
    return hashlib.sha256(server_and_user.encode()).hexdigest()[:8]


def _marker(context: Context) -> str:
    return (
        f"<!-- dsh-neatmem view 1 {_identity(context)}: rewritten from memory, so edits here are lost -->\n"
    )


def _is_ours(context: Context, path: Path) -> bool:
    with path.open(encoding="utf-8-sig", errors="replace") as file:  # An editor may have added a BOM.
        return file.readline(200).rstrip() == _marker(context).rstrip()


def _lock_name(context: Context) -> str:
    return f"projections-{context.user_ledger.id}"


def paths(context: Context) -> dict[str, Path]:
    """A name that nexus, the user or another server's view has taken is left alone."""
    named = context.settings.projection_dir
    folder = context.home / Path(named).expanduser() if named else data_folder(context.home)
    found = {}
    for name in _TITLES:
        plain, apart = folder / f"{name}.md", folder / f"{name}.{_identity(context)}.md"
        is_taken = plain.exists() and not _is_ours(context, plain)
        found[name] = apart if is_taken or apart.exists() else plain
    return found


async def _is_quick(context: Context) -> bool:
    if stats := await context.client.stats():
        return sum(each["facts"] + each["episodes"] for each in stats["scopes"]) <= _QUICK_COUNT
    return context.user_ledger.note(notes.PROJECTED)["count"] <= _QUICK_COUNT


async def refresh(context: Context, progress: Progress = quietly, *, only_if_quick: bool = False) -> None:
    """Rewrite both files if memory has changed since they were written."""
    user_ledger, files = context.user_ledger, paths(context)
    changed = user_ledger.note(notes.CHANGED)
    if changed is None:
        return
    if user_ledger.note(notes.PROJECTED)["changed"] == changed and all(
        path.exists() for path in files.values()
    ):
        return
    if only_if_quick and not await _is_quick(context):
        return
    started = time.monotonic()
    async with context.ledger.exclusive(_lock_name(context)):
        by_owner, present = await _read_store(context, progress)
        groups = {"USER": {USER: by_owner.pop(USER, [])}, "MEMORY": by_owner}
        try:
            private_folder(files["USER"].parent)
            lost = await _lost_lines(context, files, present)
            for name, path in files.items():
                text = projection_text.document(_marker(context), _TITLES[name], groups[name], lost[name])
                await anyio.to_thread.run_sync(write_private, path, text)
        except OSError as error:
            raise InputError(
                f"Cannot write to projectionDir {files['USER'].parent}: {error.strerror}."
            ) from error
    took = time.monotonic() - started
    await user_ledger.save_note(
        notes.PROJECTED, notes.Projected(changed=changed, count=len(present), took=took)
    )


async def _read_store(
    context: Context, progress: Progress
) -> tuple[dict[str, list[ProjectedLine]], set[str]]:
    """The lines of each owner, and the ids of all active memories."""
    by_owner: dict[str, list[ProjectedLine]] = defaultdict(list)
    present: set[str] = set()
    where = Where(View(everything=True))
    async for chunk in catalog.server_chunks(context, where, progress):
        await note_returned(context, chunk)
        for entry in await catalog.visible(context, where, chunk):
            present.add(entry.id)
            if entry.record.kind in ("rule", "fact"):
                by_owner[entry.owner].append(projection_text.line_of(entry.record))
    return by_owner, present


async def _lost_lines(
    context: Context, files: dict[str, Path], present: set[str]
) -> dict[str, list[ListedLine]]:
    """For each file, its lines whose memories the store has lost. They may be the last copy."""
    survivors = 0
    absent: dict[str, list[ListedLine]] = {}
    for name, path in files.items():
        absent[name], found = await anyio.to_thread.run_sync(projection_text.absent_lines, path, present)
        absent[name] = _not_taken_out(context, absent[name])
        survivors += found
    newly_absent = [line for lines in absent.values() for line in lines if not line.is_lost]
    if len(newly_absent) >= survivors:
        return absent
    # A few among many were deleted by another client, on purpose.
    return {name: [line for line in lines if line.is_lost] for name, lines in absent.items()}


def _not_taken_out(context: Context, lines: list[ListedLine]) -> list[ListedLine]:
    rows = MemoryRows(context.user_ledger).by_id([line.id for line in lines])
    return [line for line in lines if line.id not in rows or rows[line.id].state == "active"]


async def drop_lines(context: Context, ids: set[str], texts: set[str]) -> None:
    """Take erased memories out of views that may be older than their deletion. Needs no server."""
    async with context.ledger.exclusive(_lock_name(context)):
        for path in paths(context).values():
            if path.exists():
                projection_text.blank_lines(path, ids, texts)
            for draft in path.parent.glob(f".{path.name}.*.tmp"):  # Left by a rewrite that was killed.
                draft.unlink()


async def drop_lost_lines(context: Context) -> None:
    """For forgetting everything: these lines belong to no memory that could be erased."""
    async with context.ledger.exclusive(_lock_name(context)):
        for path in paths(context).values():
            if path.exists():
                lines, _ = projection_text.absent_lines(path, set())
                projection_text.blank_lines(path, {line.id for line in lines if line.is_lost}, ())
