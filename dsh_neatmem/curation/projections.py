"""MEMORY.md and USER.md: readable views of the active facts. No memory is ever read from them."""

import hashlib
import time
from collections import defaultdict
from collections.abc import Iterator
from datetime import date
from pathlib import Path

import anyio

from ..context import Context, data_folder
from ..errors import InputError
from ..files import private_folder, write_private
from ..ledger import notes
from ..model.memories import Record
from ..model.scopes import USER, View, label
from .catalog import Progress, Where, active_chunks, quietly

# Above this many memories a single edit leaves the rewrite to a running host, so that it stays quick.
_QUICK_COUNT = 1000
_MARKDOWN = str.maketrans({char: f"\\{char}" for char in "<["})
# Two sort keys and the text. Whole entries would take the worker several times the memory.
_Line = tuple[bool, float, str]


def _identity(context: Context) -> str:
    return hashlib.sha256(f"{context.settings.server_name} {context.settings.user_id}".encode()).hexdigest()[
        :8
    ]


def _marker(context: Context) -> str:
    return (
        f"<!-- dsh-neatmem view 1 {_identity(context)}: rewritten from memory, so edits here are lost -->\n"
    )


def _is_ours(context: Context, path: Path) -> bool:
    with path.open("rb") as file:
        return file.readline(200).rstrip() == _marker(context).encode().rstrip()


def paths(context: Context) -> dict[str, Path]:
    """A name that nexus, the user or another server's view has taken is left alone."""
    named = context.settings.projection_dir
    folder = context.home / Path(named).expanduser() if named else data_folder(context.home)
    found = {}
    for name in ("USER", "MEMORY"):
        plain, apart = folder / f"{name}.md", folder / f"{name}.{_identity(context)}.md"
        found[name] = apart if apart.exists() or (plain.exists() and not _is_ours(context, plain)) else plain
    return found


def _line(record: Record) -> _Line:
    text = " ".join(record.text.split()).translate(_MARKDOWN)
    day = date.fromtimestamp(max(record.updated_at or 0, 86400))
    shown = f"- {'★ ' if record.pinned else ''}{text} ({day}) <!-- {record.id} -->\n"
    return not record.pinned, -(record.updated_at or 0), shown


def _lines(context: Context, title: str, groups: dict[str, list[_Line]]) -> Iterator[str]:
    yield f"{_marker(context)}# {title}\n"
    for owner in sorted(groups, key=label):
        yield "\n" if owner == USER else f"\n## {label(owner).translate(_MARKDOWN)}\n\n"
        yield from (shown for *_, shown in sorted(groups[owner], key=lambda line: line[:2]))


async def refresh(context: Context, progress: Progress = quietly, *, only_if_quick: bool = False) -> None:
    """Rewrite both files if memory has changed since they were written."""
    user_ledger, files = context.user_ledger, paths(context)
    written, changed = user_ledger.note(notes.PROJECTED), user_ledger.note(notes.CHANGED)
    if changed is None or (
        written.get("changed") == changed and all(path.exists() for path in files.values())
    ):
        return
    if only_if_quick:
        stats = await context.client.stats()
        count = (
            sum(each["facts"] + each["episodes"] for each in stats["scopes"])
            if stats
            else written.get("count", 0)
        )
        if count > _QUICK_COUNT:
            return
    started = time.monotonic()
    async with context.ledger.exclusive(f"projections-{user_ledger.id}"):
        groups: dict[str, list[_Line]] = defaultdict(list)
        count = 0
        async for chunk in active_chunks(context, Where(View(everything=True)), progress):
            count += len(chunk)
            for entry in chunk:
                if entry.record.kind == "fact":
                    groups[entry.owner].append(_line(entry.record))
        personal = {USER: groups.pop(USER, [])}
        try:
            private_folder(files["USER"].parent)
            for name, title, shown in (("USER", "About you", personal), ("MEMORY", "Memory", groups)):
                await anyio.to_thread.run_sync(write_private, files[name], _lines(context, title, shown))
        except OSError as error:
            raise InputError(
                f"Cannot write to projectionDir {files['USER'].parent}: {error.strerror}."
            ) from error
    await user_ledger.save_note(
        notes.PROJECTED, notes.Projected(changed=changed, count=count, took=time.monotonic() - started)
    )


async def drop_lines(context: Context, ids: set[str]) -> None:
    """Take erased memories out of views that may be older than their deletion. Needs no server."""
    async with context.ledger.exclusive(f"projections-{context.user_ledger.id}"):
        for path in paths(context).values():
            if path.exists():
                lines = path.read_text(encoding="utf-8", errors="replace").split("\n")
                kept = [line for line in lines if line[-40:-4] not in ids]
                if len(kept) < len(lines):
                    write_private(path, ["\n".join(kept)])
                for draft in path.parent.glob(f".{path.name}.*.tmp"):  # left by a killed rewrite
                    draft.unlink()
