"""The fault run: does every turn arrive once, in order and with its own time, whatever crashes?"""

import random
import sys
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path
from typing import Any, get_args

import psutil
from deepseek_harness import Session
from deepseek_harness.errors import TransportClosedError

from benchmarks.plugin import arrival
from benchmarks.plugin.arrival import Said
from benchmarks.plugin.report import options, progress, table
from benchmarks.plugin.stage import NAMES, CrashableNeatMem, backlog, connect, home_at, prompt_of, scratch
from fake_server.api.faults import Switch
from rigs import wait_until
from rigs.envs import NEW_HOST
from rigs.host import Home, Host
from rigs.reference import ReferenceServer
from rigs.scripted_model import Request

SWITCHES: tuple[str, ...] = get_args(get_args(Switch.model_fields["fault"].annotation)[0])
TROUBLES = {
    "reference": ("worker", "host", "server", *SWITCHES),
    "neatmem": ("worker", "host", "worker", "host", "server"),
    "bundled": ("worker", "host"),
}
SAYINGS = (
    "Parcel {} leaves from the north dock.",
    "Invoice {} is due on Friday.",
    "包裹 {} 从三号仓库发出。",
)
REPEATED = 0.15
TURNS_IN_A_CONVERSATION = 15
STUCK_S = 90

METHOD = """{hosts} real hosts share one home and talk at once, each in one conversation after another; two of
them work in the same project. {repeated:.0%} of the turns repeat an earlier turn of their conversation word
for word. At moments drawn from seed {seed}, a worker, a host or the server gets SIGKILL, or one of the
bundled server's fault switches ({switches}) is thrown, on all routes or on the one that takes messages. A
killed host is started again, and resumes its conversation half of the time. A turn counts once the SDK has
reported its end; one that was cut short may arrive, but only once. Afterwards a host is left open with nobody
typing, and the messages that the server holds are compared with those that the hosts reported: text, count,
order (across a host's conversations too) and time, to the millisecond. Search is by words, and NeatMem's
language model is a mock. The seed fixes the plan, but not how the processes interleave."""


@dataclass
class Outcome:
    said: list[Said] = field(default_factory=list)
    held: list[dict[str, Any]] = field(default_factory=list)
    troubles: Counter[str] = field(default_factory=Counter)
    unextracted: int = 0
    orphans: int = 0

    @property
    def turns(self) -> int:
        return sum(each.counts and each.role == "user" for each in self.said)

    @property
    def faults(self) -> list[tuple[str, object]]:
        return arrival.compare(self.said, self.held)


def reply_to(prompt: str) -> str:
    return f"Receipt R{''.join(filter(str.isdigit, prompt))} has gone to the courier."


def slow_model(request: Request) -> str:
    """Takes a moment, so that kills land inside turns too."""
    time.sleep(random.uniform(0, 0.03))
    return reply_to(prompt_of(request))


class Speaker:
    """One person at one host, who starts it again whenever it dies."""

    def __init__(self, run: "FaultRun", number: int) -> None:
        self.run, self.number, self.random = run, number, random.Random(f"{run.seed} {number}")
        self.folder = run.home.root / f"project-{number // 2}"
        self.folder.mkdir(exist_ok=True)
        self.host: Host | None = None
        self._session_id = ""
        self._prompts: list[str] = []
        self._serials = count(100_000 * (number + 1))

    def talk(self) -> None:
        while not self.run.is_over:
            with suppress(TransportClosedError), self.run.home.open(cwd=self.folder) as self.host:
                self._converse(self.host)

    def _converse(self, host: Host) -> None:
        resumes = self._session_id and self.run.home.version == NEW_HOST and self.random.random() < 0.5
        session = host.resume_session(self._session_id) if resumes else None
        while not self.run.is_over:
            if session is None or self.random.random() < 1 / TURNS_IN_A_CONVERSATION:
                session, self._session_id, self._prompts = host.start_session(), "", []
            is_repeat = self._prompts and self.random.random() < REPEATED
            fresh = self.random.choice(SAYINGS).format(next(self._serials))
            self._prompts.append(self.random.choice(self._prompts) if is_repeat else fresh)
            self._say(session, self._prompts[-1])
            if len(self._prompts) > 2:  # by now the host has surely saved it
                self._session_id = session.id

    def _say(self, session: Session, prompt: str) -> None:
        events, started = [], time.time()
        try:
            session.run(prompt, on_notification=lambda note: events.append(note.payload.get("event", {})))
        finally:
            times = {
                event["type"]: event["time"] / 1000
                for event in events
                if event and (event["type"] != "user/message" or event["data"]["source"]["kind"] == "user")
            }
            for role, text in ("user", prompt), ("assistant", reply_to(prompt)):
                at = times.get(f"{role}/message")
                span = (at, at) if at else (started, time.time())
                said = Said(self.number, session.id, role, text, *span, "turn/end" in times)
                self.run.outcome.said.append(said)


class FaultRun:
    def __init__(self, home: Home, server: Any, seed: int, hosts: int) -> None:
        self.home, self.server, self.seed = home, server, seed
        self.outcome, self.is_over = Outcome(), False
        self.random = random.Random(seed)
        self.speakers = [Speaker(self, number) for number in range(hosts)]
        self._widowed: list[psutil.Process] = []
        self._restart = threading.Thread()
        home.model.default = slow_model

    def play(self, turns: int, plan: list[str]) -> None:
        with self.home.open():  # the first start writes the profile
            pass
        with ThreadPoolExecutor(len(self.speakers)) as pool:
            talks = [pool.submit(speaker.talk) for speaker in self.speakers]

            def reach(turn: float) -> None:
                wait_until(
                    lambda: any(talk.done() for talk in talks) or self.outcome.turns >= turn,
                    "turns",
                    300,
                    0.01,
                )

            try:
                for number, trouble in enumerate(plan):
                    reach(turns * (number + self.random.random()) / len(plan))
                    time.sleep(self.random.uniform(0, 0.1))
                    self._cause(trouble)
                reach(turns)
            finally:
                self.is_over = True
                self._await_server()
        for talk in talks:
            talk.result()
        self.outcome.orphans = sum(map(_is_alive, psutil.wait_procs(self._widowed, timeout=5)[1]))

    def _cause(self, trouble: str) -> None:
        if trouble in ("worker", "host"):
            speakers = self.random.sample(self.speakers, len(self.speakers))
            wait_until(
                lambda: any(self._kill(each.host, trouble) for each in speakers), f"a {trouble} to kill"
            )
        elif trouble == "server":
            self._await_server()
            self.server.kill()
            self._restart = threading.Timer(self.random.uniform(0, 1), self.server.start)
            self._restart.start()
        else:
            self._await_server()
            path = self.random.choice([None, "/v1/messages/add/"])
            self.server.fault(trouble, path=path, delay=self.random.uniform(0.2, 4))
            time.sleep(self.random.uniform(0.5, 1.5))
            self.server.fault(None)
        self.outcome.troubles[trouble] += 1

    def _kill(self, host: Host | None, victim: str) -> bool:
        """False if that host is just being restarted."""
        with suppress(AttributeError, psutil.NoSuchProcess):
            if host and (worker := host.worker()):
                self._widowed.append(worker)
                (worker if victim == "worker" else psutil.Process(host.pid)).kill()
                return True
        return False

    def _await_server(self) -> None:
        if self._restart.is_alive():
            self._restart.join()

    def settle(self) -> None:
        """The next host has to deliver all that is left, unasked. What it does not will show as lost."""
        with self.home.open():
            before, moved_at = 0, time.monotonic()
            while (
                left := backlog(self.home, "outbox", "unflushed")
            ) and time.monotonic() < moved_at + STUCK_S:
                if left != before:
                    before, moved_at = left, time.monotonic()
                time.sleep(0.2)


def _is_alive(process: psutil.Process) -> bool:
    with suppress(psutil.NoSuchProcess):
        return process.status() != psutil.STATUS_ZOMBIE
    return False


def fault_run(
    root: Path, kind: str, *, turns: int, hosts: int, rounds: int, seed: int, version: str = NEW_HOST
) -> Outcome:
    """`kind` is a key of TROUBLES. Each of its troubles is caused `rounds` times."""
    with ExitStack() as stack:
        servers = {"reference": lambda: ReferenceServer(root / "server"), "neatmem": CrashableNeatMem}
        server = stack.enter_context(servers[kind]()) if kind in servers else None
        home = stack.enter_context(
            home_at(root, server.url if server else kind, version, embeddingModel="none")
        )
        run = FaultRun(home, server, seed, hosts)
        run.play(turns, run.random.sample(TROUBLES[kind] * rounds, len(TROUBLES[kind]) * rounds))
        run.settle()
        server = server or stack.enter_context(ReferenceServer(home.path / "neatmem"))
        with connect(server.url) as http:
            is_bundled = isinstance(server, ReferenceServer)
            held = arrival.held_in_store(server.data_dir) if is_bundled else arrival.held_messages(http)
            run.outcome.unextracted = arrival.unextracted(http, held)
            run.outcome.held = arrival.with_texts(http, run.outcome.said, held) if is_bundled else held
    return run.outcome


def main() -> int:
    parser = options(__doc__)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--hosts", type=int, default=3)
    parser.add_argument("--server", choices=TROUBLES, action="append", help="by default, each in turn")
    chosen = parser.parse_args()
    rows, failed = [], False
    for kind in chosen.server or TROUBLES:
        progress(f"fault run: {kind}")
        turns, rounds = (
            (60, 1) if chosen.quick else (1000, {"reference": 5, "neatmem": 4, "bundled": 8}[kind])
        )
        with scratch() as root:
            outcome = fault_run(root, kind, turns=turns, hosts=chosen.hosts, rounds=rounds, seed=chosen.seed)
        for fault, message in outcome.faults[:20]:
            progress(f"{fault}: {message}")
        found = Counter(fault for fault, _ in outcome.faults)
        results = [*(found[fault] for fault in arrival.FAULTS), outcome.unextracted, outcome.orphans]
        kills = " / ".join(str(outcome.troubles[victim]) for victim in ("worker", "host", "server"))
        switches = sum(outcome.troubles[switch] for switch in SWITCHES)
        rows.append([NAMES[kind], outcome.turns, len(outcome.held), kills, switches, *results])
        failed |= any(results)
    head = ["Server", "Turns", "Messages held", "Kills: worker / host / server", "Switches thrown"]
    head += [*map(str.capitalize, arrival.FAULTS), "Not extracted", "Workers left running"]
    method = METHOD.format(
        hosts=chosen.hosts, repeated=REPEATED, seed=chosen.seed, switches=", ".join(SWITCHES)
    )
    table("The fault run", method, head, rows)
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
