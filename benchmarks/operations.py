"""Each tool and command, recall, capture, import and export, at several sizes and on both servers."""

import json
import os
import re
import subprocess
import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from statistics import median
from typing import NamedTuple

import psutil
from deepseek_harness import Session

from benchmarks.plugin import corpus
from benchmarks.plugin.report import ms, options, progress, table, timed
from benchmarks.plugin.stage import (
    await_embeddings,
    await_rest,
    backlog,
    connect,
    home_at,
    post,
    scratch,
    take_turn,
)
from dsh_neatmem.commands.table import commands, parse
from dsh_neatmem.context import store_path
from dsh_neatmem.model.memories import Record
from dsh_neatmem.model.projects import find_checkout
from fake_server import DEFAULT_MODEL
from rigs import REPO, free_port, stop, wait_until
from rigs.host import CLI, Home, Host
from rigs.real_neatmem import RealNeatMem
from rigs.reference import ReferenceServer
from rigs.scripted_model import ToolCall

ROUNDS = 3
MEMORIES_FOR_A_LOGGED_TURN = 50
# Each script leaves the store much as it found it. {one} and {two} are active memories, new in each round.
SINGLE = """
list; list --state archived; search {question}; show {one}; remember {text}; edit {one} {other_text};
revert {one}; pin {one}; unpin {one}; archive {one}; restore {one}; scope {one} user; delete {one} {two};
trash list; trash delete {one} --yes; trash empty --yes; confirm {pending}; reject {pending}; conflict;
conflict keep-new {disputed}; briefing; conversations; list --kind rule; kind {spare} rule; undo;
forget {spare} --yes; restore {spare}; forget {spare_words} --yes; undo; projects list; backups list;
list --since 30d; list --speaker user; list --conversation this; search {word_start};
session; distill; why; cost; outbox list; outbox retry; outbox drop --set-aside
"""
PROJECTS = "projects join project-1; projects part project-1"
WHOLE = """
doctor; purge; integrate; export {file} --force; import {file}; export {notes} --force;
import {notes} --assign project; import {few_notes} --assign project --dry-run; backups make
"""
HISTORY = """
learn {logs} --dry-run; learn {logs} --yes; learn {same_logs} --yes; forget --learnt --yes;
forget --project project-19 --yes; undo
"""
RESTORE = "backups restore --yes"
START_OVER = "backups start-over --yes"
INSTRUCTIONS = """
add --title brief {text}; list; edit brief {other_text}; disable brief; enable brief; preview;
new-set work; sets; rename-set work office; use office; use {first_set}; delete-set office; mute; off;
on; budget; export {file} --force; remove brief; import {file}; remove brief
"""
SETUP = "outbox adopt; install --profile other --server bundled; uninstall --profile other"
TOOLS = {
    "memory_search": {"query": "{question}"},
    "memory_list": {},
    "memory_get": {"id": "{whole_id}"},
    "memory_update": {"id": "{whole_id}", "text": "{text}"},
    "memory_delete": {"id": "{whole_id}"},
}

CHAT_METHOD = """A real DSH 0.2 host with a scripted model, on generated memories in 20 projects, of which the
conversation sees about 30%. The bundled server searches by words unless the column names the model; NeatMem
has a mock embedder and language model. A *wait* runs from the SDK's call until the model has its request, and
so includes the host's own time; capture runs from a turn's end until the server has it; a tool is timed by
the host's events, and a slash command as a call to the host. Before each the worker comes to rest, except
where the row says otherwise. Ids are typed as 8-digit prefixes. Milliseconds, the median of {rounds}; the
last column divides the largest bundled store's figure by the smallest's."""

SHELL_METHOD = """The same stores, with no host running. Each figure is one run of `dsh-neatmem`, from the
start of its process to the end, in milliseconds. `mcp` gets an agent's greeting, answers it with the
briefing, and ends."""

WHOLE_METHOD = """Operations that read or write every memory, each run once, in milliseconds. The first import
fills an empty store; the later one reads the export just made, and finds it all there, as does that of the
project's notes. FEW_NOTES is one page of new ones. `learn` reads DSH logs that have one turn for every
{ratio} memories, and the project that is forgotten has about 1.4% of them. The last column divides the time
for each memory in the largest bundled store by that in the next smaller one: 1 or less is linear."""

FIXED_METHOD = """These do not touch the memories, so they are timed on the smallest store alone, in
milliseconds. `serve` and `panel` are timed until they print their address, and `chat` through one piped turn
with the stand-in model."""

Times = dict[tuple[str, str], list[float]]  # by table and row


class Store(NamedTuple):
    server: str
    size: int
    has_model: bool = False

    @property
    def title(self) -> str:
        name = "Bundled" if self.server == "bundled" else "NeatMem"
        return f"{name} {self.size:,}, model" if self.has_model else f"{name} {self.size:,}"


def lines(script: str, prefix: str = "") -> list[str]:
    return [prefix + line.strip() for line in script.split(";")]


def name_of(line: str) -> str:
    """The command as the tables show it, with a word in capitals for each text, id and file."""
    return "`" + re.sub(r"{(\w+)}", lambda slot: slot[1].upper(), line) + "`"


class Bench:
    def __init__(self, home: Home, store: Store, server_pid: int | None) -> None:
        self.home, self.store = home, store
        self.times: Times = defaultdict(list)
        self._busy = [psutil.Process(server_pid)] if server_pid else []
        self._memories = corpus.records(store.size, home.workspace)
        self._notes = corpus.notes(seed=2)
        mine = self._memories[: 7 * (ROUNDS + 1)]
        for memory in mine:
            memory.scope, memory.owner = "project", find_checkout(home.workspace).owner
        self._cases = [self._case(*mine[6 * n : 6 * n + 6]) for n in range(ROUNDS + 1)]
        self._active = mine[6 * (ROUNDS + 1) :]

    @staticmethod
    def _case(
        one: Record, two: Record, pending: Record, disputed: Record, rival: Record, spare: Record
    ) -> dict[str, str]:
        pending.state = disputed.state = "pending"
        disputed.conflict_with = rival.id
        return {
            "one": one.id[:8],
            "two": two.id[:8],
            "pending": pending.id[:8],
            "disputed": disputed.id[:8],
            "spare": spare.id[:8],
            "spare_words": spare.text,
        }

    def _values(self) -> dict[str, str]:
        note, other = next(self._notes), next(self._notes)
        return {
            "question": note.question,
            "word_start": "thumbn",
            "text": note.text,
            "other_text": other.text,
            "file": (self.home.root / "export.json").as_posix(),
            "few_notes": (REPO / "docs" / "contributing.md").as_posix(),
            "notes": (self.home.root / "notes.md").as_posix(),
        }

    def _play(
        self, group: str, script: Sequence[str], run: Callable[[str], object], prefix: str = "", **values: str
    ) -> None:
        values = self._values() | values
        for line in script:
            await_rest(*self._busy)
            self.times[group, name_of(prefix + line)].append(timed(run, line.format(**values)))

    def shell(self, line: str) -> str:
        return self.home.cli(*line.split(), timeout=3600).stdout

    def fill(self) -> None:
        file = corpus.write_export(self.home.root / "seed.json", self._memories)
        self.times["whole", "`import` into an empty store"].append(timed(self.shell, f"import {file}"))
        if self.store.has_model:
            with (
                ReferenceServer(self.home.path / "neatmem", model=DEFAULT_MODEL) as server,
                connect(server.url) as http,
            ):
                await_embeddings(http)

    @contextmanager
    def _slash(self, host: Host, session: Session) -> Iterator[Callable[[str], None]]:
        """Like `host.command`, on one connection, whose making would cost more than most commands."""
        host.command("/memory help", session)
        with connect(f"http://127.0.0.1:{host._port_file.read_text()}") as http:

            def run(line: str) -> None:
                answer = post(http, "/", line=f"/memory {line}", sessionId=session.id)
                assert answer["kind"] == "success", f"{line}: {answer['text']}"

            yield run

    def _turn(self, row: str, session: Session, *, rests: bool = True) -> None:
        note = next(self._notes)
        if rests:
            await_rest(*self._busy)
        turn = take_turn(
            self.home, session, f"{note.text} {note.question}", f"Look at {next(self._notes).text}"
        )
        self.times["chat", row].append(turn.wait)

    def _tool(self, session: Session, name: str, values: dict[str, str]) -> None:
        await_rest(*self._busy)
        self.home.model.script.append(
            ToolCall(name, {key: text.format(**values) for key, text in TOOLS[name].items()})
        )
        at = {event["type"]: event["time"] for event in session.run("go").events}
        assert not (result := self.home.model.requests[-1].texts("tool")[-1]).startswith("Error"), result
        self.times["chat", f"`{name}`"].append((at["tool/result"] - at["tool/call"]) / 1000)

    def in_host(self, *, with_fixed: bool) -> None:
        with self.home.open() as host:
            self._busy.append(host.worker())
            self._turn("Wait, first turn after start", host.start_session(), rests=False)
            for _ in range(ROUNDS):
                self._turn("Wait, first turn of a conversation", session := host.start_session())
                self._turn("Wait, later turn", session)
                self.times["chat", "Capture"].append(timed(self._await_delivery))
                with self._slash(host, session) as slash:
                    self._play("chat", lines(SINGLE), slash, "/memory ", **self._cases.pop())
                    slash("remember {text}".format(**self._values()))
                    time.sleep(0.05)
                    self._turn("Wait, turn 50 ms after `remember`", session, rests=False)
                values = self._values() | {"whole_id": self._active.pop().id}
                for name in TOOLS:
                    self._tool(session, name, values)
            with self._slash(host, session) as slash:
                if self.store.size <= 10_000:
                    self._play("whole", lines(WHOLE), slash, "/memory ")
                if with_fixed:
                    self._instructions("slash", slash)
            self._busy.pop()

    def _await_delivery(self) -> None:
        wait_until(lambda: not backlog(self.home, "outbox"), "delivery", interval=0.002)

    def _instructions(self, group: str, run: Callable[[str], object]) -> None:
        first_set = json.loads(self.shell("instructions sets --json"))[0]["name"]
        self._play(group, lines(INSTRUCTIONS, "instructions "), run, first_set=first_set)

    def in_shell(self, *, with_fixed: bool) -> None:
        self._play("shell", ["--version", *lines(SINGLE), *lines(PROJECTS)], self.shell, **self._cases.pop())
        self._play("shell", ["mcp"], self._mcp)
        self._play("whole", lines(WHOLE), self.shell)
        logs = self.home.root / "logs"
        corpus.write_logs(logs, self.store.size // MEMORIES_FOR_A_LOGGED_TURN, self.home.workspace)
        self._play("whole", lines(HISTORY), self.shell, logs=logs.as_posix(), same_logs=logs.as_posix())
        self._play("whole", [RESTORE], self.shell)
        if with_fixed:
            self._instructions("fixed", self.shell)
            self._play("fixed", lines(SETUP), self.shell)
            self._play("fixed", ["serve", "panel"], self._serve)
            self._play("fixed", ["chat"], self._chat)
        if self.store.server == "bundled":
            store_path(self.home.path).unlink()
            self._play("whole", [START_OVER], self.shell)

    def _mcp(self, name: str) -> None:
        agent = {
            "protocolVersion": "2025-06-18",
            "capabilities": {},
            "clientInfo": {"name": "a", "version": "1"},
        }
        greeting = {"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": agent}
        assert "instructions" in self.home.cli(name, input=json.dumps(greeting) + "\n").stdout

    def _serve(self, name: str) -> None:
        command = [CLI, name, "--port", str(free_port())]
        with subprocess.Popen(
            command, env=os.environ | self.home.env, stdout=subprocess.PIPE, text=True
        ) as child:
            try:
                assert any("http://" in line for line in child.stdout)
            finally:
                stop(child)

    def _chat(self, _: str) -> None:
        env = {name: value for name, value in self.home.env.items() if not name.startswith("DEEPSEEK_")}
        self.home.cli("chat", input="Where are the billing logs?\n", env=os.environ | env)


def measure(store: Store, *, with_fixed: bool) -> Times:
    progress(f"operations: {store.title}")
    with scratch() as root, ExitStack() as stack:
        server = stack.enter_context(RealNeatMem()) if store.server == "neatmem" else None
        home = stack.enter_context(home_at(root, server.url if server else "bundled"))
        home.env["DSH_NEATMEM_EMBEDDING_MODEL"] = "" if store.has_model else "none"
        bench = Bench(home, store, server and server.pid)
        bench.fill()
        bench.in_host(with_fixed=with_fixed)
        bench.in_shell(with_fixed=with_fixed)
    return bench.times


def report(results: dict[Store, Times]) -> None:
    first = next(iter(results))
    series = [each for each in results if (each.server, each.has_model) == (first.server, first.has_model)]

    def cell(store: Store, group: str, row: str) -> str:
        return ms(median(times)) if (times := results[store].get((group, row))) else "–"

    def rows(group: str, small: Store, scale: float = 1) -> Iterator[list[str]]:
        for key in (key for key in results[first] if key[0] == group):
            large = results[series[-1]].get(key)
            growth = (
                f"{median(large) / max(median(results[small][key]), 0.001) / scale:.1f}" if large else "–"
            )
            yield [key[1], *(cell(store, *key) for store in results), growth]

    head = ["", *(store.title for store in results), "Growth"]
    table("In a conversation", CHAT_METHOD.format(rounds=ROUNDS), head, rows("chat", first))
    table("In a shell", SHELL_METHOD, head, rows("shell", first))
    smaller = series[-2:][0]
    method = WHOLE_METHOD.format(ratio=MEMORIES_FOR_A_LOGGED_TURN)
    table("On the whole store", method, head, rows("whole", smaller, series[-1].size / smaller.size))
    fixed = [
        [row, cell(first, "slash", row), cell(first, group, row)]
        for group, row in results[first]
        if group == "fixed"
    ]
    table("Instructions and set-up", FIXED_METHOD, ["", "`/memory`", "`dsh-neatmem`"], fixed)


def untimed() -> set[str]:
    """Commands that the scripts have not caught up with."""
    scripts = [
        *lines(SINGLE),
        *lines(PROJECTS),
        *lines(WHOLE),
        *lines(HISTORY),
        RESTORE,
        START_OVER,
        "mcp",
        *lines(INSTRUCTIONS, "instructions "),
        *lines(SETUP),
        "serve",
        "panel",
        "chat",
    ]
    return commands(shell=True).keys() - {parse(line.split(), shell=True)[0].name for line in scripts}


def main() -> None:
    parser = options(__doc__)
    parser.add_argument("--large", action="store_true", help="NeatMem at 10,000 memories too")
    parser.add_argument("--model", action="store_true", help="the default embedding model at every size")
    parser.add_argument(
        "--sizes", type=int, nargs="+", metavar="N", help="only bundled stores, of these sizes"
    )
    chosen = parser.parse_args()
    stores = [Store("bundled", size, chosen.model) for size in (100, 10_000, 100_000)]
    stores += [Store("bundled", 100, True), Store("neatmem", 100), Store("neatmem", 1000)]
    if chosen.large:
        stores.append(Store("neatmem", 10_000))
    stores = [stores[0], stores[4]] if chosen.quick else list(dict.fromkeys(stores))
    if chosen.sizes:
        stores = [Store("bundled", size, chosen.model) for size in chosen.sizes]
    report({store: measure(store, with_fixed=store == stores[0]) for store in stores})
    if names := untimed():
        print(f"Not timed: {', '.join(f'`{name}`' for name in sorted(names))}.\n")


if __name__ == "__main__":
    main()
