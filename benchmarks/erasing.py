"""How long true deletion takes in a small store and in a large one, with three backups of each file.

The two stores take turns, so that both meet the same load. The command runs on an open context, as `/memory`
does. Afterwards every file is searched for the erased word.
"""

import random
import statistics
import tempfile
import time
from contextlib import AsyncExitStack
from pathlib import Path

import anyio

from benchmarks.plugin.report import options, progress
from dsh_neatmem import Note
from dsh_neatmem.backups.making import BACKUPS_KEPT, back_up
from dsh_neatmem.commands.result import Result
from dsh_neatmem.commands.table import Call, parse
from dsh_neatmem.config import load_settings
from dsh_neatmem.context import Context, open_context
from dsh_neatmem.curation import edits, projections
from dsh_neatmem.curation.reconcile import reconcile
from dsh_neatmem.ledger.memories import MemoryRows
from dsh_neatmem.model.scopes import USER

RUNS = 9
BATCH = 1000


async def run(context: Context, *words: str) -> None:
    async def opened() -> Context:
        return context

    command, values = parse(words, shell=False)
    call = Call(context.home, context.home, lambda: context.settings, opened, session="benchmark")
    pending = command.run(call, **values)
    if not isinstance(pending, Result):
        await pending


async def fill(context: Context, size: int) -> list[str]:
    """Returns the ids of the memories that are to be erased."""
    chance = random.Random(size)
    words = ["".join(chance.choices("bcdfgklmnprstaeiou", k=7)) for _ in range(5000)]
    await reconcile(context)
    for start in range(0, size, BATCH):
        texts = [" ".join(chance.choices(words, k=12)) for _ in range(min(BATCH, size - start))]
        await context.client.add_many([Note(text, USER) for text in texts])
    ids = [memory.id async for memory in context.client.memories()]
    async with context.ledger.transaction() as db:
        for memory_id in ids:
            MemoryRows(context.user_ledger).ensure(db, memory_id, memory_id, USER)
    view = context.view(None)
    doomed = [
        (await edits.remember(context, view, f"Vendor {number} is Zorblatt{number}x.", "user"))[0].id
        for number in range(RUNS)
    ]
    await projections.refresh(context)
    for _ in range(BACKUPS_KEPT):
        await back_up(context)
    return doomed


async def measure(root: Path, sizes: tuple[int, int]) -> None:
    settings = load_settings({"server": "bundled", "embeddingModel": "none"}, env={})
    waits: dict[int, list[float]] = {size: [] for size in sizes}
    async with AsyncExitStack() as stack:
        stores = {}
        for size in sizes:
            progress(f"writing {size:,} memories")
            context = await stack.enter_async_context(open_context(root / str(size), settings))
            stores[size] = context, await fill(context, size)
        for number in range(RUNS):
            for size, (context, doomed) in stores.items():
                await run(context, "delete", doomed[number])
                started = time.perf_counter()
                await run(context, "trash", "delete", doomed[number], "--yes")
                waits[size].append(1000 * (time.perf_counter() - started))
    print("| Memories | First | Median | Files that hold an erased word |\n|---|---|---|---|")
    for size, times in waits.items():
        left = await anyio.to_thread.run_sync(files_holding, root / str(size), b"zorblatt")
        print(f"| {size:,} | {times[0]:,.0f} ms | {statistics.median(times):,.0f} ms | {left} |")
    small, large = (statistics.median(times) for times in waits.values())
    print(f"\nThe large store takes {large / small:.1f} times as long.")


def files_holding(folder: Path, word: bytes) -> int:
    return sum(word in path.read_bytes().lower() for path in folder.rglob("*") if path.is_file())


def main() -> None:
    sizes = (100, 5000) if options(__doc__).parse_args().quick else (100, 100_000)
    with tempfile.TemporaryDirectory() as root:
        anyio.run(measure, Path(root), sizes)


if __name__ == "__main__":
    main()
