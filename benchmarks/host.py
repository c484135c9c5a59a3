"""What the plugin costs a chat in the real host, beside no plugin and the TypeScript client's policy."""

import json
import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from itertools import count, groupby
from pathlib import Path
from statistics import median
from typing import Any, NamedTuple

import psutil

from benchmarks.plugin import corpus
from benchmarks.plugin.report import ms, options, progress, table, timed
from benchmarks.plugin.stage import (
    NAMES,
    USER_ID,
    Turn,
    await_embeddings,
    await_rest,
    connect,
    home_at,
    mebibytes,
    post,
    scratch,
    take_turn,
)
from dsh_neatmem.model.block import texts_in
from dsh_neatmem.model.memories import Record
from dsh_neatmem.model.projects import find_checkout
from fake_server import DEFAULT_MODEL
from rigs.host import Home, Host
from rigs.real_neatmem import RealNeatMem
from rigs.reference import ReferenceServer

PIECES = Path(__file__).with_name("plugin")
TURNS_IN_A_CONVERSATION = 8

TARGETS_METHOD = """Real DSH 0.2 hosts with a scripted model take turns in rotation: one with the plugin, one
with none, and a baseline that has the policy of NeatMem's TypeScript client (search each turn, inject the top
five as bare lines, wait up to 3 s). A turn's *wait* runs from the SDK's call until the model has its request.
The hung server accepts requests and never answers, from just before the first of the turns; the waits of the
host with no plugin are subtracted from both totals. The conversation on three topics and its 40 memories are
model-written (`benchmarks/plugin/topics.txt`); all that either plugin injects is counted, frames and ids too,
and a memory is missing if the baseline injects it in a turn whose request through the plugin lacks it. The
worker's memory is read after that conversation, and NeatMem's while it is empty. The next two tables give the
method of the other rows."""

RECALL_METHOD = """{size:,} generated memories in 20 projects, of which a conversation sees about 30%. The
bundled server has its default embedding model; NeatMem has a mock embedder that takes about 1 ms, and BM25
off. The bare search is one keep-alive request from Python for the user's top five, rerank off. What recall
adds is the median wait of a turn less that of a host with `recallEnabled: false`, so it includes the pipe to
the worker and the host's own work on the added message; the baseline is set against a host with no plugin. A
conversation's first turn also fetches the briefing, and is shown apart. Each turn asks a new question, once
the servers are at rest, and capture is off, so the store keeps its size. Milliseconds."""

START_METHOD = """Each host is started {starts} times, in rotation, on the stores of the table above. Start-up
lasts until the SDK's handshake is answered, for which the host waits for the worker's check of the config.
The first prompt follows at once, sooner than a person could type it, so its wait includes what the worker has
still to load. Medians, in milliseconds."""


class Arm(NamedTuple):
    home: Home
    host: Host


class Stage:
    def __init__(self, root: Path) -> None:
        self.root, self.workspace = root, root / "workspace"
        self.workspace.mkdir()
        self.targets: list[list[object]] = []
        self.questions = corpus.questions(seed=2)
        self._homes = count()

    def home(self, server: str | None, **config: Any) -> Any:
        return home_at(self.root / f"home-{next(self._homes)}", server, **config)

    @contextmanager
    def arm(self, server: str | None, patches: Sequence[Path] = (), **config: Any) -> Iterator[Arm]:
        with self.home(server, **config) as home, home.open(cwd=self.workspace, patches=patches) as host:
            yield Arm(home, host)

    def baseline(self, url: str) -> Any:
        row = {
            "id": "baseline",
            "name": str(PIECES / "baseline.mjs"),
            "config": {"url": url, "userId": USER_ID},
        }
        patch = self.root / "baseline.yml"
        patch.write_text(json.dumps([{"insert": [row]}]), encoding="utf-8")
        return self.arm(None, [patch])

    def judge(self, measure: str, ours: float, other: float, unit: str, against: str, most: str) -> None:
        top, _, bottom = most.partition("/")
        is_met = ours / other <= float(top) / float(bottom or 1)
        ratio = f"1/{other / ours:.1f}" if bottom else f"{ours / other:.2f}"
        digits = 1 if min(ours, other) < 100 else 0
        figures = [f"{ours:,.{digits}f} {unit}", f"{other:,.{digits}f} {unit} ({against})"]
        self.targets.append([measure, *figures, ratio, f"at most {most}", "met" if is_met else "**missed**"])
        progress(" | ".join(map(str, self.targets[-1])))


def converse(arms: Sequence[Arm], prompts: Sequence[str]) -> list[list[Turn]]:
    """One conversation in each arm, a turn at a time."""
    sessions = [arm.host.start_session() for arm in arms]
    rounds = [
        [take_turn(arm.home, session, prompt) for arm, session in zip(arms, sessions, strict=True)]
        for prompt in prompts
    ]
    return [list(turns) for turns in zip(*rounds, strict=True)]


def fill(url: str, memories: Sequence[Record]) -> None:
    with connect(url) as http:
        for owner, group in groupby(sorted(memories, key=lambda each: each.owner), lambda each: each.owner):
            messages = [{"role": "user", "content": each.text} for each in group]
            for start in range(0, len(messages), 100):
                batch = messages[start : start + 100]
                post(http, "/v1/memories/", messages=batch, infer=False, user_id=USER_ID, agent_id=owner)


def hung_server(stage: Stage, turns: int) -> None:
    with (
        ReferenceServer(stage.root / "hung") as server,
        stage.arm(server.url) as ours,
        stage.baseline(server.url) as baseline,
        stage.arm(None) as plain,
    ):
        converse([ours, baseline, plain], ["Is everything up and running?"])
        server.fault("hang")
        talks = converse([ours, baseline, plain], [next(stage.questions) for _ in range(turns)])
        server.fault(None)
    with_ours, with_baseline, without = (sum(turn.wait for turn in talk) for talk in talks)
    measure = f"Total wait over {turns} turns with a hung server"
    stage.judge(measure, with_ours - without, with_baseline - without, "s", "baseline", "1/15")


def few_topics(stage: Stage, idle_neatmem: float) -> None:
    parts = (PIECES / "topics.txt").read_text(encoding="utf-8").split("\n\n")
    facts, prompts = ([line for line in part.splitlines() if not line.startswith("#")] for part in parts)
    owner = find_checkout(stage.workspace).owner
    with ReferenceServer(stage.root / "topics", model=DEFAULT_MODEL) as server, connect(server.url) as http:
        fill(server.url, [Record("", fact, owner=owner) for fact in facts])
        await_embeddings(http)
        # The baseline goes first, or it would be shown what the plugin captures.
        with stage.baseline(server.url) as arm:
            [baseline] = converse([arm], prompts)
        with stage.arm(server.url) as arm:
            [ours] = converse([arm], prompts)
            resident = mebibytes(arm.host.worker())
    characters = [sum(len(text) for turn in talk for text in turn.injected) for talk in (ours, baseline)]
    stage.judge(
        f"Injected over {len(prompts)} turns on three topics", *characters, "chars", "baseline", "1/3"
    )
    blocks = [text for turn in ours for text in turn.injected]
    texts = [text for block in blocks for text in texts_in(block)]
    progress(
        f"{len(blocks)} blocks held {len(texts)} memories, whose own text is {sum(map(len, texts)):,} chars"
    )
    shown = [
        fact in "\n".join(turn.request.texts("user"))
        for turn, other in zip(ours, baseline, strict=True)
        for fact in facts
        if fact in "\n".join(other.injected)
    ]
    verdict = "met" if shown and all(shown) else "**missed**"
    row = ["Memories missing from view meanwhile", shown.count(False), f"{len(shown)} shown (baseline)"]
    stage.targets.append([*row, "", "none", verdict])
    stage.judge("The worker's resident memory", resident, idle_neatmem, "MiB", "idle NeatMem", "1/3")


def recall_time(stage: Stage, name: str, server: Any, size: int, conversations: int) -> list[object]:
    waits: dict[str, list[float]] = defaultdict(list)
    with ExitStack() as stack:
        arms = {
            "ours": stack.enter_context(stage.arm(server.url, captureEnabled=False)),
            "off": stack.enter_context(stage.arm(server.url, captureEnabled=False, recallEnabled=False)),
            "baseline": stack.enter_context(stage.baseline(server.url)),
            "plain": stack.enter_context(stage.arm(None)),
        }
        http = stack.enter_context(connect(server.url))
        busy = [psutil.Process(server.pid), arms["ours"].host.worker()]

        def search() -> None:
            body = {"filters": {"user_id": USER_ID}, "top_k": 5, "threshold": 0.3, "rerank": False}
            post(http, "/v2/memories/search/", query=next(stage.questions), **body)

        converse(list(arms.values()), [next(stage.questions) for _ in range(3)])
        search()
        for _ in range(conversations):
            sessions = {key: arm.host.start_session() for key, arm in arms.items()}
            for number in range(TURNS_IN_A_CONVERSATION):
                for key, arm in arms.items():
                    await_rest(*busy)
                    turn = take_turn(arm.home, sessions[key], next(stage.questions))
                    waits[key if number else f"first {key}"].append(turn.wait)
                    waits[f"hits {key}"].append(bool(turn.injected))
                await_rest(*busy)
                waits["bare"].append(timed(search))
        assert "Memory is down" not in arms["ours"].host.stderr, arms["ours"].host.stderr
    usual = {key: median(values) for key, values in waits.items()}
    added, first = usual["ours"] - usual["off"], usual["first ours"] - usual["first off"]
    measure = f"Time that recall adds, {size:,} memories: {name}"
    stage.judge(measure, added * 1000, usual["bare"] * 1000, "ms", "bare search", "1.5")
    times = [usual["bare"], usual["baseline"] - usual["plain"], added, first, usual["off"] - usual["plain"]]
    return [name, f"{sum(waits['hits ours'])} of {len(waits['bare'])}", *map(ms, [*times, usual["plain"]])]


def start_up(stage: Stage, homes: dict[str, Home], starts: int) -> list[list[object]]:
    """The first of `homes` has no plugin."""
    ready, turns = defaultdict(list), defaultdict(list)
    for _ in range(starts + 1):
        for name, home in homes.items():
            started = time.perf_counter()
            with home.open(cwd=stage.workspace) as host:
                ready[name].append(time.perf_counter() - started)
                turns[name].append(take_turn(home, host.start_session(), next(stage.questions)))
    usual = {name: median(times[1:]) for name, times in ready.items()}  # the first start writes the profile
    plain, *others = homes
    for name in others:
        stage.judge(
            f"Host start-up: {name}", usual[name] * 1000, usual[plain] * 1000, "ms", "no plugin", "1.3"
        )
    return [
        [
            name,
            ms(usual[name]),
            ms(median(turn.wait for turn in turns[name][1:])),
            f"{sum(bool(texts_in(' '.join(turn.injected))) for turn in turns[name][1:])} of {starts}",
        ]
        for name in homes
    ]


def large_stores(stage: Stage, neatmem: RealNeatMem, size: int, conversations: int, starts: int) -> None:
    memories = corpus.records(size, stage.workspace)
    with ExitStack() as stack:
        bundled = stack.enter_context(stage.home("bundled", captureEnabled=False))
        reference = stack.enter_context(ReferenceServer(bundled.path / "neatmem", model=DEFAULT_MODEL))
        servers = {NAMES["reference"]: reference, NAMES["neatmem"]: neatmem}
        progress(f"storing {size:,} memories")
        for server in servers.values():
            fill(server.url, memories)
        await_embeddings(stack.enter_context(connect(reference.url)))
        recalls = [recall_time(stage, name, server, size, conversations) for name, server in servers.items()]
        homes = {"No plugin": stack.enter_context(stage.home(None)), NAMES["bundled"]: bundled}
        for name, server in servers.items():
            homes[name] = stack.enter_context(stage.home(server.url, captureEnabled=False))
        startings = start_up(stage, homes, starts)
    table(
        "Targets in the real host",
        TARGETS_METHOD,
        ["Measure", "Plugin", "Against", "Ratio", "Target", ""],
        stage.targets,
    )
    head = ["Server", "Turns that recalled", "Bare search", "Baseline adds", "Recall adds", "In a first turn"]
    head += ["The rest of the plugin adds", "Wait with no plugin"]
    table("Time that recall adds", RECALL_METHOD.format(size=size), head, recalls)
    head = ["Server", "Start-up", "First turn's wait", "First turns that recalled"]
    table("Start-up and the first turn", START_METHOD.format(starts=starts), head, startings)


def main() -> None:
    is_quick = options(__doc__).parse_args().quick
    with scratch() as root, RealNeatMem() as neatmem:
        stage = Stage(root)
        hung_server(stage, turns=3 if is_quick else 20)
        few_topics(stage, mebibytes(psutil.Process(neatmem.pid)))
        large_stores(stage, neatmem, *((300, 1, 1) if is_quick else (10_000, 20, 5)))
    if is_quick:
        print("The targets are set for the full sizes, so these verdicts mean little.\n")


if __name__ == "__main__":
    main()
