"""The bundled server's speed and size, beside real NeatMem: `python -m benchmarks.server_speed`.

The first run fills the stores, which takes a few minutes, and keeps them in .cache.
"""

import hashlib
import random
import shutil
import sqlite3
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from functools import cache
from itertools import cycle
from pathlib import Path

import httpx
import numpy as np
import psutil

import fake_server
from benchmarks.plugin.report import print_table
from benchmarks.server.rivals import NEATMEM_CAVEAT, Client
from benchmarks.server.suites import locomo
from dsh_neatmem.text.sentences import split
from fake_server.store import migrations
from rigs.envs import once
from rigs.real_neatmem import RealNeatMem
from rigs.reference import ReferenceServer

SMALL, LARGE, SEARCHES, STARTS = 10_000, 100_000, 200, 3
OWNER = {"user_id": "u", "agent_id": "dsh-neatmem:project"}
# What the plugin sends on every turn.
RECALL = {
    "user_id": "u",
    "OR": [
        {"agent_id": {"in": [OWNER["agent_id"]]}},
        {"NOT": [{"agent_id": {"startswith": "dsh-neatmem:"}}]},
    ],
}


@cache
def _chats():
    return locomo(held_out=False) + locomo(held_out=True)


def sentences(count, seed):
    """Sentences of LoCoMo's speakers. It has fewer than a large store needs, so those join two each."""
    said = (turn.text.partition(": ")[2] for chat in _chats() for turn in chat.turns)
    real = sorted({sentence.strip() for text in said for sentence in split(text)})
    draw = random.Random(seed)
    if count <= len(real):
        return draw.sample(real, count)
    return [" ".join(draw.sample(real, 2)) for _ in range(count)]


def questions():
    """LoCoMo's questions, in no order and without end."""
    asked = [question.text for chat in _chats() for question in chat.questions]
    return cycle(random.Random(2).sample(asked, len(asked)))


def ours(folder):
    return ReferenceServer(folder / "store", model=fake_server.DEFAULT_MODEL)


def lend_vectors(path):
    """Give each waiting memory a blend of two real vectors. Their values do not change the cost."""
    draw = random.Random(5)
    with closing(sqlite3.connect(path)) as db, db:
        real = [np.frombuffer(vector, np.int8) // 2 for (vector,) in db.execute("SELECT vector FROM vectors")]
        db.create_function("blend", 0, lambda: (draw.choice(real) + draw.choice(real)).tobytes())
        db.execute("INSERT INTO vectors (model, doc, vector) SELECT model, doc, blend() FROM unembedded")
        db.execute("DELETE FROM unembedded")
        db.execute("DELETE FROM uncompared")  # or the server would be busy with that while it is timed


def fill_small(folder):
    """Seconds until the memories are stored, and until all are embedded and compared; processor seconds."""
    shutil.rmtree(folder / "store", ignore_errors=True)
    texts = sentences(SMALL, seed=1)
    with ours(folder) as server:
        client = Client(server.url)
        client.await_vectors()
        started = time.perf_counter()
        client.store(texts, **OWNER)
        stored = time.perf_counter()
        client.await_vectors()
        processor = sum(psutil.Process(server.pid).cpu_times()[:2])
        return stored - started, time.perf_counter() - started, processor


def kept_store(name, fill):
    formats = [file.read_bytes() for file in sorted(Path(migrations.__file__).parent.glob("*.sql"))]
    stamp = hashlib.sha256(repr([formats, SMALL, LARGE, fake_server.DEFAULT_MODEL]).encode()).hexdigest()[:8]
    return once(f"sentences-{stamp}-{name}", fill)


def stores(scratch):
    """Fresh copies of our two stores and NeatMem's."""
    small = kept_store("small", fill_small)

    def fill_large(folder):
        shutil.rmtree(folder / "store", ignore_errors=True)
        with ReferenceServer(shutil.copytree(small / "store", folder / "store")) as server:
            Client(server.url).store(sentences(LARGE - SMALL, seed=4), **OWNER)
        lend_vectors(folder / "store" / "server.sqlite")

    def fill_theirs(folder):
        shutil.rmtree(folder / "store", ignore_errors=True)
        with RealNeatMem(data_dir=folder / "store") as server:
            Client(server.url).store(sentences(SMALL, seed=1), **OWNER)

    kept = [small, kept_store("large", fill_large), kept_store("neatmem", fill_theirs)]
    return [Path(shutil.copytree(folder, scratch / folder.name)) for folder in kept]


def timed(client, filters, query):
    """Milliseconds, or NaN for a search that failed."""
    started = time.perf_counter()
    try:
        client.search(filters, query)
    except httpx.HTTPError:
        return float("nan")
    return 1000 * (time.perf_counter() - started)


def first_answer(server, filters):
    """Seconds from starting the process to a search's reply."""
    started = time.perf_counter()
    with server:
        Client(server.url).search(filters, "what did the family paint last summer")
        return time.perf_counter() - started


def searches_around(work, url, queries):
    """Search times: idle before and after `work`, and during it."""
    searcher = Client(url)

    def search():
        return timed(searcher, RECALL, next(queries))

    searcher.await_vectors()
    idle, busy = [search() for _ in range(SEARCHES)], []
    with ThreadPoolExecutor(1) as pool:
        working = pool.submit(work)
        while not working.done():
            busy.append(search())
            time.sleep(0.02)
        working.result()
    searcher.await_vectors()
    return idle + [search() for _ in range(SEARCHES)], busy


def strain_rows(during, idle, busy):
    calm, strained = np.nanpercentile(idle, 95), np.nanpercentile(busy, 95)
    return [
        [f"Our p95 {during} to idle", f"{strained / calm:.2f} ({strained:.1f} ms to {calm:.1f} ms)"],
        [f"Searches that failed {during}", f"{np.isnan(busy).sum()} of {len(busy)}"],
    ]


def while_extracting(url, queries):
    """Search times around another client's having 10,000 messages extracted."""
    writer = Client(url)
    messages = [{"role": "user", "content": text} for text in sentences(SMALL, seed=3)]

    def write():
        for start in range(0, SMALL, 1000):
            writer.post("/v1/messages/add/", messages=messages[start : start + 1000], run_id="r", **OWNER)
        writer.post("/v1/messages/flush/", run_id="r", **OWNER)

    return searches_around(write, url, queries)


def models_memory(store):
    """MiB that the models add to a process: the first one's resident, and a second one's own."""

    def measured(server):
        Client(server.url).search(RECALL, "what did the family paint last summer")
        return psutil.Process(server.pid).memory_full_info()

    with ReferenceServer(store / "store") as without, ours(store) as first, ours(store) as second:
        for server in (first, second):
            Client(server.url).await_vectors()
        bare, one, other = map(measured, (without, first, second))
    return (one.rss - bare.rss) / 2**20, (other.uss - bare.uss) / 2**20


def main():
    queries = questions()
    with ExitStack() as stack:
        small, large, theirs = stores(Path(stack.enter_context(tempfile.TemporaryDirectory())))
        names = [f"NeatMem, {SMALL:,}", f"Bundled, {SMALL:,}", f"Bundled, {LARGE:,}"]
        filters = [OWNER, RECALL, RECALL]

        def servers():
            return [RealNeatMem(data_dir=theirs / "store"), ours(small), ours(large)]

        starts = np.median([list(map(first_answer, servers(), filters)) for _ in range(STARTS)], axis=0)
        first_copy, second_copy = models_memory(small)
        running = [stack.enter_context(server) for server in servers()]
        clients = [Client(server.url) for server in running]
        for client in clients[1:]:
            client.await_vectors()
        # Short turns, so that a busy machine slows all alike and each still runs with warm caches.
        times = [[], [], []]
        for _ in range(SEARCHES // 10):
            turn = [next(queries) for _ in range(10)]
            for client, wanted, taken in zip(clients, filters, times, strict=True):
                taken += [timed(client, wanted, query) for query in turn]
        middle, tail = np.percentile(times, [50, 95], axis=1)
        resident = [psutil.Process(server.pid).memory_info().rss / 2**20 for server in running]
        idle, busy = while_extracting(running[1].url, queries)
    print_table(
        ["Server, memories", "Search p50, ms", "Search p95, ms", "Start to first answer, s", "Resident, MiB"],
        [
            [names[n], f"{middle[n]:.1f}", f"{tail[n]:.1f}", f"{starts[n]:.2f}", f"{resident[n]:.0f}"]
            for n in range(3)
        ],
    )
    print_table(
        ["Ratio", "Measured"],
        [
            ["NeatMem's p50 to ours", f"{middle[0] / middle[1]:.1f}"],
            [f"Our p50 at {LARGE:,} to ours at {SMALL:,}", f"{middle[2] / middle[1]:.2f}"],
            *strain_rows("while extracting", idle, busy),
            [
                "The models in a second process to the first",
                f"{second_copy / first_copy:.2f} ({second_copy:.0f} MiB to {first_copy:.0f} MiB)",
            ],
            ["Our start to NeatMem's", f"{starts[1] / starts[0]:.2f}"],
            ["Our resident memory to NeatMem's", f"{resident[1] / resident[0]:.2f}"],
        ],
    )
    print(NEATMEM_CAVEAT, "Its embedder only hashes words, and its memory leaves that out.", end="\n\n")
    with tempfile.TemporaryDirectory() as empty:
        seconds = fill_small(Path(empty))
    print_table(
        ["Importing", "Stored, s", "Embedded and compared, s", "Processor, s"],
        [[f"{SMALL:,} memories", *(f"{each:.1f}" for each in seconds)]],
    )


if __name__ == "__main__":
    main()
