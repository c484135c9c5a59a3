"""Opening and searching the panel at two sizes of the bundled store, and a turn's recall while it is busy."""

import threading
import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, nullcontext
from itertools import islice
from statistics import median

import psutil
from playwright.sync_api import Browser, Page

from benchmarks.plugin import corpus
from benchmarks.plugin.report import ms, options, progress, table, timed
from benchmarks.plugin.stage import await_rest, mebibytes, scratch
from dsh_neatmem.panel.api import ENDPOINTS
from rigs import wait_until
from rigs.panel import Site, new_page, open_browser, open_site, panel_processes, press

VIEW_ROUNDS = 3

PAGE_METHOD = """Chromium on a real DSH 0.2 `dsh web`, with the bundled server searching by words, on
generated memories in 20 projects. Both hosts run at once and take turns. The page is open when the briefing
and the count of memories are drawn; each opening has an empty browser cache. A search in the page runs from
typing until the hits are drawn, and includes the 200 ms that the page waits for more keys. Milliseconds,
the median of {rounds}."""
VIEWS_METHOD = """Each request that the page makes to draw a view, on the same two hosts, with the panel's
process running. The project is the conversation's, which has about 28% of the memories. `junk` and
`duplicates` read every memory, and `forget` all of the project's. Milliseconds, the median of {rounds}."""
BUSY_METHOD = """The same host with {size:,} memories. The wait runs from sending a conversation's next
message until the model has its request, so it includes the host's own time. *Busy* is three clients that
never pause: one searches, one looks for junk in the whole store, and one archives and restores 50 memories.
Milliseconds, over {turns} turns each, with the same prompts, in alternating blocks. Not every prompt has a
hit. The panel's process held {memory:.0f} MiB after opening."""


def fill(site: Site, size: int) -> None:
    memories = corpus.records(size, site.home.workspace)
    site.home.cli("import", corpus.write_export(site.home.root / "seed.json", memories), timeout=3600)
    site.chat(next(corpus.questions(seed=1)))
    await_rest(*psutil.Process(site.web.pid).children())


def open_page(page: Page, site: Site) -> None:
    page.goto(f"{site.web.url}/nexus", wait_until="commit")
    page.wait_for_function(
        "() => document.querySelector('.briefing') && /\\d/.test(document.querySelector('.tile').innerText)"
    )


def list_memories(page: Page) -> None:
    press(page, "Memories", "tab")
    page.wait_for_function("() => document.querySelector('.memories')")


def type_search(page: Page, query: str) -> None:
    with page.expect_response(lambda response: "query=" in response.url):
        page.get_by_role("searchbox").fill(query)
    page.wait_for_function("() => !document.querySelector('[aria-busy]')")


def page_round(browser: Browser, site: Site, questions: Iterator[str]) -> Iterator[tuple[str, float]]:
    for process in panel_processes(site.web):
        process.kill()
        wait_until(lambda gone=process: not gone.is_running(), "the panel to end")
    first, page = new_page(browser, site.web), new_page(browser, site.web)
    yield "Open, starting the panel's process", timed(open_page, first, site)
    first.context.close()
    yield "Open again", timed(open_page, page, site)
    yield "List memories", timed(list_memories, page)
    for row in "The first search, in the page", "A later search, in the page":
        yield row, timed(type_search, page, next(questions))
    page.context.close()
    for _ in range(5):
        yield "A later search, the request alone", timed(search, site, next(questions))


def fetch(site: Site, path: str, query: dict[str, str]) -> None:
    site.web.http.get(f"/nexus/api/{path}", params=query).raise_for_status()


def search(site: Site, query: str) -> None:
    fetch(site, "memories", {"query": query})


def views(site: Site) -> dict[str, tuple[str, dict[str, str]]]:
    """By row: the path and the query of every GET, so that a new one is timed or fails here."""
    owners = site.store.project(site.home.workspace)
    session = site.web.http.get("/nexus/api/conversations").json()["items"][0]["id"]
    memory_id = site.web.http.get("/nexus/api/memories").json()["memories"][0]["id"]
    known = {"owners": owners, "session": session, "id": memory_id, "ids": memory_id}
    found = {}
    for endpoint in ENDPOINTS:
        if endpoint.method == "GET":
            query = {name: known[name] for name in endpoint.arguments.model_fields.keys() & known}
            if "owners" in query:
                query.pop("session", None)
            found[f"`{endpoint.path}`"] = endpoint.path, query
    found["`memories`, rules only"] = "memories", {"kind": "rule"}
    found["`memories`, by the start of a word"] = "memories", {"query": "thumbn"}
    return found


def view_round(site: Site) -> Iterator[tuple[str, float]]:
    site.web.http.timeout = 900
    for row, (path, query) in views(site).items():
        await_rest(*psutil.Process(site.web.pid).children())
        yield row, timed(fetch, site, path, query)


def compare(title: str, method: str, rounds: Iterable[tuple[int, Iterable[tuple[str, float]]]]) -> None:
    """Each round is the size of a store, and the rows that were timed on it."""
    times: dict[str, dict[int, list[float]]] = defaultdict(lambda: defaultdict(list))
    for size, timings in rounds:
        for row, seconds in timings:
            times[row][size].append(seconds)
    sizes = sorted(next(iter(times.values())))
    medians = {row: [median(taken[size]) for size in sizes] for row, taken in times.items()}
    table(
        title,
        method,
        ["", *(f"{size:,} memories" for size in sizes), "Ratio"],
        [[row, ms(small), ms(large), f"{large / small:.2f}"] for row, (small, large) in medians.items()],
    )


@contextmanager
def busy(site: Site) -> Iterator[None]:
    http, done, questions = site.web.http, threading.Event(), corpus.questions(seed=3)
    ids = [memory["id"] for memory in http.get("/nexus/api/memories").json()["memories"]]

    def archive_and_restore() -> None:
        for action in "archive", "restore":
            site.post("memories/move", ids=ids, action=action).raise_for_status()

    def repeat(work: Callable[[], object]) -> None:
        while not done.is_set():
            work()

    jobs = [
        lambda: search(site, next(questions)),
        lambda: http.get("/nexus/api/junk").raise_for_status(),
        archive_and_restore,
    ]
    http.timeout = 900
    with ThreadPoolExecutor() as pool:
        running = [pool.submit(repeat, job) for job in jobs]
        try:
            yield
        finally:
            done.set()
    for each in running:
        each.result()


def turns(site: Site, questions: list[str]) -> list[tuple[float, bool]]:
    """For each, its wait and whether a recall came with it."""
    session, asked, results = site.chat("Hello there"), [], []
    time.sleep(1)
    for number, question in enumerate(questions):
        site.home.model.script.append(lambda request: asked.append((time.perf_counter(), request)) or "ok")
        started = time.perf_counter()
        site.web.prompt(session, question)
        at, request = wait_until(lambda n=number: asked[n:], "the model's request")[0]
        texts = request.texts("user")
        results.append((at - started, any("/recall" in text for text in texts[texts.index(question) :])))
        time.sleep(0.3)
    return results


def main() -> None:
    parser = options(__doc__)
    parser.add_argument("--large", type=int, default=100_000, metavar="N", help="the larger store's size")
    chosen = parser.parse_args()
    sizes, rounds, blocks = ((200, 1000), 1, 1) if chosen.quick else ((1000, chosen.large), 7, 4)
    with ExitStack() as stack:
        root, sites = stack.enter_context(scratch()), {}
        for size in sizes:
            progress(f"filling a store of {size:,}")
            sites[size] = stack.enter_context(open_site(root / str(size), captureEnabled=False))
            fill(sites[size], size)

        questions = {size: corpus.questions(seed=2) for size in sizes}
        with open_browser() as browser:
            pages = ((size, page_round(browser, sites[size], questions[size])) for size in sizes * rounds)
            compare("The panel and the size of the store", PAGE_METHOD.format(rounds=rounds), pages)
        memory = mebibytes(panel_processes(sites[sizes[-1]].web)[0])
        requests = ((size, view_round(sites[size])) for size in sizes * VIEW_ROUNDS)
        compare("Each view's request", VIEWS_METHOD.format(rounds=VIEW_ROUNDS), requests)

        site, waits = sites[sizes[-1]], defaultdict(list)
        for block in range(blocks):
            asked = list(islice(questions[sizes[-1]], 10))
            # The second to ask finds the worker's caches warm, so the order alternates.
            for state in ("Busy", "Idle") if block % 2 else ("Idle", "Busy"):
                await_rest(*psutil.Process(site.web.pid).children())
                with busy(site) if state == "Busy" else nullcontext():
                    waits[state] += turns(site, asked)
        table(
            "A turn while the panel is busy",
            BUSY_METHOD.format(size=sizes[-1], turns=10 * blocks, memory=memory),
            ["Panel", "Median wait", "Longest wait", "Turns with a recall"],
            [
                [name, ms(median(taken)), ms(max(taken)), f"{sum(recalled)} of {len(recalled)}"]
                for name, results in waits.items()
                for taken, recalled in [zip(*results, strict=True)]
            ],
        )


if __name__ == "__main__":
    main()
