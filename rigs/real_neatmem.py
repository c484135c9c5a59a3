"""Run the real NeatMem server on loopback, with a mock LLM and a mock embedder.

    with RealNeatMem() as server:  # or the session-wide `neatmem` fixture
        server.url, server.pid, server.log_path, server.backend.llm_status

The mock LLM is deterministic:
  extraction  each non-blank line of each user message becomes one fact, word for word
  dedup       equal text is skipped; "key = value" updates a fact with the same key
  merge       the new statement wins
  rerank      keeps candidates that share a word with the query, most shared first

BM25 is off, because NeatMem would download a model for it. Nothing leaves the machine.
"""

from __future__ import annotations

import json
import math
import os
import re
import subprocess
import tempfile
import threading
import time
import urllib.request
import zlib
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

from rigs import free_port, stop
from rigs.envs import neatmem_python

Embed = Callable[[str], Sequence[float]]
HOST = "127.0.0.1"
# `neatmem serve`, made to exit when its stdin closes, so a killed parent leaves no orphan.
SERVE = """import os, threading, neatmem.cli
threading.Thread(target=lambda: (os.read(0, 1), os._exit(1)), daemon=True).start()
neatmem.cli.main(["serve"])"""


def _words(text: str) -> list[str]:
    return re.findall(r"\w+", text.lower())


def hashed_embed(text: str, dims: int = 384) -> list[float]:
    """Unit-length bag of words; stable across processes."""
    vector = [0.0] * dims
    for word in _words(text) or [""]:
        vector[zlib.crc32(word.encode()) % dims] += 1.0
    norm = math.hypot(*vector)
    return [x / norm for x in vector]


def _between(text: str, start: str, end: str) -> str:
    return text.partition(start)[2].partition(end)[0]


def _judge(new: str, old: str) -> str:
    if new == old:
        return "none"
    key, equals, _ = new.partition(" = ")
    return "update" if equals and old.startswith(key + equals) else "keep"


def answer(prompt: str) -> tuple[str, str]:
    """Return (stage, reply) for one of NeatMem's default prompts."""
    if prompt.startswith("## Summary"):
        messages = json.loads(_between(prompt, "\n## New Messages\n", "\n\n## Observation Date"))
        said = "\n".join(str(m.get("content", "")) for m in messages if m.get("role") == "user")
        lines = [line.strip() for line in said.splitlines() if line.strip()]
        facts = [{"id": str(i), "text": t, "attributed_to": "user"} for i, t in enumerate(lines)]
        return "extract", json.dumps({"memory": facts})
    if '\nNew fact: "' in prompt:
        new = _between(prompt, '\nNew fact: "', '"\n\nExisting candidate')
        rows = re.findall(r"^\[(\d+)\] ID: \d+, Content: (.*), Created: ", prompt, re.M)
        verdicts = [{"action": _judge(new, old), "targetId": n, "reason": ""} for n, old in rows]
        return "dedup", json.dumps({"judgments": verdicts})
    if "\nCandidate memory list:" in prompt:
        query = set(_words(_between(prompt, '\nQuery: "', '"\n\nCandidate memory list:')))
        rows = re.findall(r"^\[(\d+)\] (.*)$", prompt, re.M)
        ranked = sorted((-len(query & set(_words(text))), int(n)) for n, text in rows)
        return "rerank", json.dumps({"relevant": [n for shared, n in ranked if shared]})
    if "\nStatement 1: " in prompt:
        return "merge", "<answer>" + _between(prompt, "\nStatement 1: ", "\nMetadata 1") + "</answer>"
    return "other", "<answer>No</answer>"


class MockBackend(ThreadingHTTPServer):
    """OpenAI-compatible chat and embeddings. The attributes may be changed while it runs."""

    def __init__(self, embed: Embed) -> None:
        super().__init__((HOST, 0), _Handler)
        self.embed = embed
        self.llm_delay_s = 0.0
        self.llm_status = 200  # anything else makes every chat call fail with that status
        self.calls: Counter[str] = Counter()  # "embed", or a stage name from answer()
        self.last_prompt: dict[str, str] = {}  # by stage

    def reply(self, path: str, body: dict[str, Any]) -> tuple[int, dict[str, Any]]:
        if path.endswith("/embeddings"):
            self.calls["embed"] += 1
            texts = body["input"] if isinstance(body["input"], list) else [body["input"]]
            data = [{"index": i, "embedding": [*map(float, self.embed(t))]} for i, t in enumerate(texts)]
            return 200, {"object": "list", "model": "mock", "data": data}
        prompt = body["messages"][-1]["content"]
        stage, text = answer(prompt)
        self.calls[stage] += 1
        self.last_prompt[stage] = prompt
        time.sleep(self.llm_delay_s)
        if self.llm_status != 200:
            return self.llm_status, {"error": {"message": "mock failure"}}
        choice = {"index": 0, "finish_reason": "stop", "message": {"role": "assistant", "content": text}}
        return 200, {"id": "mock", "object": "chat.completion", "model": "mock", "choices": [choice]}


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True  # otherwise delayed ACKs distort latency figures
    server: MockBackend

    def do_POST(self) -> None:
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        status, payload = self.server.reply(self.path, body)
        data = json.dumps(payload).encode()
        with suppress(ConnectionError):  # NeatMem may have been stopped meanwhile
            self.send_response(status)
            self.send_header("Content-Type", "application/json")
            self.send_header("Content-Length", str(len(data)))
            self.end_headers()
            self.wfile.write(data)

    def log_message(self, format: str, *args: Any) -> None:
        pass


class RealNeatMem:
    """A fresh `neatmem serve`, for the length of a `with` block.

    `env` adds or overrides NeatMem settings; the bind address stays on loopback.
    `data_dir` keeps the data for a restart; by default it is temporary.
    """

    url: str
    backend: MockBackend
    pid: int
    log_path: Path
    startup_s: float

    def __init__(
        self,
        *,
        embed: Embed = hashed_embed,
        env: Mapping[str, str] | None = None,
        data_dir: str | Path | None = None,
        timeout_s: float = 90.0,
    ) -> None:
        self._python = neatmem_python()
        self._embed, self._env, self._timeout_s = embed, dict(env or {}), timeout_s
        self._data_dir = str(Path(data_dir).absolute()) if data_dir else None

    def __enter__(self) -> RealNeatMem:
        with ExitStack() as stack:
            home = stack.enter_context(tempfile.TemporaryDirectory(prefix="neatmem-"))
            self.backend = stack.enter_context(MockBackend(self._embed))
            threading.Thread(target=self.backend.serve_forever, args=(0.05,), daemon=True).start()
            stack.callback(self.backend.shutdown)
            port = free_port()
            self.log_path = Path(home, "server.log")
            started = time.monotonic()
            child = subprocess.Popen(
                [self._python, "-c", SERVE],
                cwd=home,
                env=self._child_env(home, port),
                stdin=subprocess.PIPE,
                stdout=stack.enter_context(self.log_path.open("wb")),
                stderr=subprocess.STDOUT,
            )
            stack.callback(stop, stack.enter_context(child))
            self.pid = child.pid
            self.url = f"http://{HOST}:{port}"
            self._await_ping(child, self.url)
            self.startup_s = time.monotonic() - started
            self._cleanup = stack.pop_all()
        return self

    def __exit__(self, *exc: object) -> None:
        self._cleanup.close()

    def _child_env(self, home: str, port: int) -> dict[str, str]:
        """Built from scratch, so that the caller's keys and proxies are not inherited."""
        mock = f"http://{HOST}:{self.backend.server_port}/v1"
        return {
            **{k: os.environ[k] for k in ("PATH", "LD_LIBRARY_PATH", "SYSTEMROOT") if k in os.environ},
            "HOME": home, "NEATMEM_DIR": self._data_dir or str(Path(home, "data")),
            "OPENAI_BASE_URL": mock, "LLM_API_KEY": "mock", "LLM_MODEL": "mock",
            "EMBEDDER_PROVIDER": "openai", "EMBEDDER_BASE_URL": mock, "EMBEDDER_API_KEY": "mock",
            "EMBEDDER_MODEL": "mock", "EMBEDDING_MAX_TOKENS": "8192", "ENABLE_BM25": "false",
            "HF_HUB_OFFLINE": "1", "HF_HUB_DISABLE_TELEMETRY": "1", "DO_NOT_TRACK": "1",
            "PYTHON_DOTENV_DISABLED": "1", "PYTHONUNBUFFERED": "1",
            **self._env,
            "NEATMEM_HOST": HOST, "NEATMEM_PORT": str(port),
        }  # fmt: skip

    def _await_ping(self, child: subprocess.Popen[bytes], url: str) -> None:
        opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        deadline = time.monotonic() + self._timeout_s
        while child.poll() is None and time.monotonic() < deadline:
            with suppress(OSError), opener.open(f"{url}/v1/ping/", timeout=2):
                return
            time.sleep(0.05)
        raise RuntimeError("NeatMem did not start:\n" + self.log_path.read_text(errors="replace")[-3000:])
