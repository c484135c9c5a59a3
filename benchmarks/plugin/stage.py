"""A throw-away DSH home with a scripted model, and the servers that it can be given."""

import io
import os
import signal
import sqlite3
import subprocess
import tempfile
import time
from collections import deque
from collections.abc import Iterator
from contextlib import closing, contextmanager, redirect_stderr
from pathlib import Path
from typing import Any, NamedTuple
from unittest import mock

import httpx
import psutil
from deepseek_harness import Session

from dsh_neatmem.context import data_folder
from rigs import REPO, stop, wait_until
from rigs.envs import NEW_HOST
from rigs.host import Home
from rigs.real_neatmem import SERVE, RealNeatMem
from rigs.scripted_model import Request, ScriptedModel

USER_ID = "default"
NAMES = {"bundled": "Bundled", "reference": "Bundled, on a port", "neatmem": "NeatMem 0.8.3"}


@contextmanager
def scratch() -> Iterator[Path]:
    """A temporary folder. Meanwhile, child processes get none of the developer's settings or keys."""
    env = {name: value for name, value in os.environ.items() if not name.startswith(("DSH_", "DEEPSEEK_"))}
    env |= dict.fromkeys(("NO_PROXY", "no_proxy"), "localhost,127.0.0.1")
    env.pop("PYTHONDONTWRITEBYTECODE", None)  # or each start would compile every module anew
    env["PYTHONPATH"] = str(REPO / "rigs" / "guard")  # refuses NeatMem's default port
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that hosts and servers are stopped
    with (
        tempfile.TemporaryDirectory(prefix="dsh-bench-") as root,
        mock.patch.dict(os.environ, env, clear=True),
        redirect_stderr(io.StringIO()),  # the rig repeats there all that a host has printed
    ):
        yield Path(root)


@contextmanager
def home_at(root: Path, server: str | None, version: str = NEW_HOST, **config: Any) -> Iterator[Home]:
    """`server` is "bundled", a URL, or None for a home without the plugin."""
    with ScriptedModel() as model:
        model.requests = deque(maxlen=8)  # type: ignore[assignment]  # each holds a whole conversation
        home = Home(root, model, version)
        if server:
            home.install(server)
            home.configure(**({"server": server} if server == "bundled" else {"baseUrl": server}), **config)
        yield home


def prompt_of(request: Request) -> str:
    """What the user typed last, as against what the host and plugins added."""
    added = ("plugin/", "<", "Current runtime context")
    return next(text for text in reversed(request.texts("user")) if not text.startswith(added))


def connect(url: str) -> httpx.Client:
    return httpx.Client(base_url=url, trust_env=False, timeout=600)


def post(http: httpx.Client, path: str, **body: Any) -> Any:
    return http.post(path, json=body).raise_for_status().json()


class CrashableNeatMem(RealNeatMem):
    """`.kill()` is a crash, and `.start()` brings it back on the same port with the same data."""

    def kill(self) -> None:
        process = psutil.Process(self.pid)
        process.kill()
        process.wait()

    def start(self) -> None:
        folder = str(self.log_path.parent)
        with self.log_path.open("ab") as log:
            child = subprocess.Popen(
                [self._python, "-c", SERVE],
                cwd=folder,
                env=self._child_env(folder, httpx.URL(self.url).port),
                stdin=subprocess.PIPE,
                stdout=log,
                stderr=subprocess.STDOUT,
            )
        self._cleanup.callback(stop, self._cleanup.enter_context(child))
        self.pid = child.pid
        self._await_ping(child, self.url)


class Turn(NamedTuple):
    wait: float  # from the SDK's call until the model has its request
    took: float  # until the SDK has the turn's end
    request: Request
    injected: list[str]


def take_turn(home: Home, session: Session, prompt: str, reply: str = "ok") -> Turn:
    asked: list[tuple[float, Request]] = []
    home.model.script.append(lambda request: asked.append((time.perf_counter(), request)) or reply)
    started = time.perf_counter()
    result = session.run(prompt)
    took = time.perf_counter() - started
    assert result.finish_reason == "completed", result.events[-1]
    added = [event["data"] for event in result.events if event["type"] == "user/message"]
    injected = [each["content"][0]["text"] for each in added if each["source"]["kind"].startswith("plugin:")]
    return Turn(asked[0][0] - started, took, asked[0][1], injected)


def await_embeddings(http: httpx.Client, user_id: str = USER_ID) -> None:
    """The bundled server embeds in the background, and searches by words meanwhile."""

    def is_ready() -> bool:
        search = post(http, "/v1/stats/", user_id=user_id)["search"]
        return search["mode"] != "words" and not search["unembedded"]

    wait_until(is_ready, "the server to embed its memories", timeout=3600, interval=0.5)


def await_rest(*processes: psutil.Process) -> None:
    """Until background work is over, so that it is not charged to whatever is timed next."""

    def is_resting() -> bool:
        before = sum(sum(each.cpu_times()[:2]) for each in processes)
        time.sleep(0.1)
        return sum(sum(each.cpu_times()[:2]) for each in processes) - before < 0.015

    wait_until(lambda: not processes or is_resting(), "background work to end", timeout=600, interval=0)


def mebibytes(process: psutil.Process) -> float:
    return process.memory_info().rss / 2**20


def backlog(home: Home, *tables: str) -> int:
    """How much is still in the bridge's spool and in these tables of the ledger."""
    folder = data_folder(home.path)
    spooled = len(list((folder / "spool").glob("*.turn-v2")))
    with closing(sqlite3.connect(folder / "ledger.sqlite")) as ledger:
        return spooled + sum(ledger.execute(f"SELECT count(*) FROM {name}").fetchone()[0] for name in tables)
