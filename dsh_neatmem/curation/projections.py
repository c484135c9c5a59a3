"""MEMORY.md and USER.md: readable views of the active facts. No memory is ever read from them."""

import hashlib
import time
from collections import defaultdict
from collections.abc import Iterator
from datetime import date
from pathlib import Path

import anyio

from ..account import Account, data_folder
from ..errors import InputError
from ..files import private_folder, write_private
from ..records import Record
from ..scopes import USER, View, label
from .catalog import Progress, Where, active_chunks, quietly

# Above this many memories a single edit leaves the rewrite to a running host, so that it stays quick.
_QUICK_COUNT = 1000
_MARKDOWN = str.maketrans({char: f"\\{char}" for char in "<["})
# Two sort keys and the text. Whole entries would take the worker several times the memory.
_Line = tuple[bool, float, str]


def _identity(account: Account) -> str:
    return hashlib.sha256(f"{account.settings.server_name} {account.settings.user_id}".encode()).hexdigest()[
        :8
    ]


def _marker(account: Account) -> str:
    return (
        f"<!-- dsh-neatmem view 1 {_identity(account)}: rewritten from memory, so edits here are lost -->\n"
    )


def _is_ours(account: Account, path: Path) -> bool:
    with path.open("rb") as file:
        return file.readline(200).rstrip() == _marker(account).encode().rstrip()


def paths(account: Account) -> dict[str, Path]:
    """A name that nexus, the user or another server's view has taken is left alone."""
    named = account.settings.projection_dir
    folder = account.home / Path(named).expanduser() if named else data_folder(account.home)
    found = {}
    for name in ("USER", "MEMORY"):
        plain, apart = folder / f"{name}.md", folder / f"{name}.{_identity(account)}.md"
        found[name] = apart if apart.exists() or (plain.exists() and not _is_ours(account, plain)) else plain
    return found


def _line(record: Record) -> _Line:
    text = " ".join(record.text.split()).translate(_MARKDOWN)
    day = date.fromtimestamp(max(record.updated_at or 0, 86400))
    shown = f"- {'★ ' if record.pinned else ''}{text} ({day}) <!-- {record.id} -->\n"
    return not record.pinned, -(record.updated_at or 0), shown


def _lines(account: Account, title: str, groups: dict[str, list[_Line]]) -> Iterator[str]:
    yield f"{_marker(account)}# {title}\n"
    for owner in sorted(groups, key=label):
        yield "\n" if owner == USER else f"\n## {label(owner).translate(_MARKDOWN)}\n\n"
        yield from (shown for *_, shown in sorted(groups[owner], key=lambda line: line[:2]))


async def refresh(account: Account, progress: Progress = quietly, *, only_if_quick: bool = False) -> None:
    """Rewrite both files if memory has changed since they were written."""
    realm, files = account.realm, paths(account)
    written, changed = realm.note("projected", {}), realm.note("changed")
    if changed is None or (
        written.get("changed") == changed and all(path.exists() for path in files.values())
    ):
        return
    if only_if_quick:
        stats = await account.client.stats()
        count = (
            sum(each["facts"] + each["episodes"] for each in stats["scopes"])
            if stats
            else written.get("count", 0)
        )
        if count > _QUICK_COUNT:
            return
    started = time.monotonic()
    async with account.ledger.exclusive(f"projections-{realm.id}"):
        groups: dict[str, list[_Line]] = defaultdict(list)
        count = 0
        async for chunk in active_chunks(account, Where(View(everything=True)), progress):
            count += len(chunk)
            for entry in chunk:
                if entry.record.kind == "fact":
                    groups[entry.owner].append(_line(entry.record))
        personal = {USER: groups.pop(USER, [])}
        try:
            private_folder(files["USER"].parent)
            for name, title, shown in (("USER", "About you", personal), ("MEMORY", "Memory", groups)):
                await anyio.to_thread.run_sync(write_private, files[name], _lines(account, title, shown))
        except OSError as error:
            raise InputError(
                f"Cannot write to projectionDir {files['USER'].parent}: {error.strerror}."
            ) from error
    await realm.save_note(
        "projected", {"changed": changed, "count": count, "took": time.monotonic() - started}
    )


async def drop_lines(account: Account, ids: set[str]) -> None:
    """Take erased memories out of views that may be older than their deletion. Needs no server."""
    async with account.ledger.exclusive(f"projections-{account.realm.id}"):
        for path in paths(account).values():
            if path.exists():
                lines = path.read_text(encoding="utf-8", errors="replace").split("\n")
                kept = [line for line in lines if line[-40:-4] not in ids]
                if len(kept) < len(lines):
                    write_private(path, ["\n".join(kept)])
                for draft in path.parent.glob(f".{path.name}.*.tmp"):  # left by a killed rewrite
                    draft.unlink()
