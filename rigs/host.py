"""A throw-away DSH home, and the real host running in it.

home.install()                                  # bundled; or home.install(reference.url)
home.configure(topK=3)                          # the user's override of our row
with home.open() as host:
    host.run("Remember that I drink oolong.")   # one turn in a new conversation
with home.open() as host:                       # a restart
    session = host.start_session()
    assert "oolong" in recalls(session.run("What do I drink?"))[0]
    host.command("/memory list", session)["text"]
home.cli("list", "--json").stdout
"""

import json
import os
import re
import subprocess
import sys
import uuid
from contextlib import contextmanager
from pathlib import Path

import httpx
import psutil
from deepseek_harness import DeepSeekHarness

from dsh_neatmem.dsh.chat import recalls
from dsh_neatmem.dsh.install import install
from dsh_neatmem.dsh.profile import PATCH_FILE, ROW_ID
from rigs import run, stop, wait_until
from rigs.envs import NEW_HOST, dsh_executable, pnpm_folder, program

__all__ = ["CLI", "Chat", "Home", "Host", "Web", "recalls"]

RIGS = Path(__file__).parent
CLI = program(Path(sys.prefix), "dsh-neatmem")


class Home:
    """`path` is DSH_HOME, `workspace` the folder that hosts start in, and `env` what they get on top of
    this process's variables (add to it freely). Every method takes `profile=`; the default is `sdk`.
    """

    def __init__(self, root, model, version=NEW_HOST):
        self.root, self.model, self.version = Path(root), model, version
        self.path = self.root / "home"
        self.workspace = self.root / "workspace"
        self.workspace.mkdir(parents=True, exist_ok=True)
        self.env = {
            "DSH_HOME": str(self.path),
            "DSH_AGENTS_HOME": str(self.root / "agents"),
            "DSH_TELEMETRY_DISABLED": "1",
            "DEEPSEEK_BASE_URL": model.base_url,
            "DEEPSEEK_API_KEY": "scripted",
        }

    def install(self, server="bundled", *, profile="sdk"):
        """What `dsh-neatmem install` does. `server` is "bundled" or a URL."""
        return install(self.path, profile, server)

    def configure(self, *, profile="sdk", **row_config):
        """Write the profile's patch file anew, with this config for our row."""
        patch = self.path / "profiles" / profile / PATCH_FILE
        patch.parent.mkdir(parents=True, exist_ok=True)
        patch.write_text(json.dumps([{"id": ROW_ID, "config": row_config}]), encoding="utf-8")

    def run(self, *command, **options):
        """Run a program as this home's user. Returns the CompletedProcess; `check=False` allows failure."""
        return run(*command, **{"cwd": self.workspace, "env": os.environ | self.env, **options})

    def cli(self, *arguments, **options):
        """Run `dsh-neatmem`, like `run`; `input=` is its stdin."""
        return self.run(CLI, *arguments, **options)

    def dsh(self, *arguments, **options):
        """Run `dsh`, like `run`, with pnpm on PATH for `dsh plugin`."""
        env = os.environ | self.env
        if arguments[0] == "plugin":
            env["PATH"] = f"{pnpm_folder()}{os.pathsep}{env['PATH']}"
        return self.run(dsh_executable(self.version), *arguments, env=env, **options)

    def patch(self, *rows):
        """A patch file with these rows, for `patches=`."""
        path = self.root / f"patch-{uuid.uuid4().hex}.yml"
        path.write_text(json.dumps(rows), encoding="utf-8")
        return path

    @contextmanager
    def open(self, *, profile="sdk", cwd=None, patches=()):
        """A started `Host`, closed at the end. Opening again is a restart; two may be open at once."""
        port_file = self.root / f"commands-{uuid.uuid4().hex}.port"
        row = {
            "id": "test-commands",
            "name": str(RIGS / "commands.mjs"),
            "config": {"portFile": str(port_file)},
        }
        overlay = self.patch({"insert": [row]})
        host = Host(
            port_file,
            dsh_bin=str(dsh_executable(self.version)),
            dsh_home=str(self.path),
            cwd=str(cwd or self.workspace),
            profile=profile,
            patches=(str(overlay), *map(str, patches)),
            env=self.env,
            initialize_timeout_seconds=120,
            request_timeout_seconds=120,
            shutdown_timeout_seconds=15,  # the default of 1 s cuts the plugin's flush short
        )
        try:
            host.start()
            yield host
        finally:
            host.close()
            print(host.stderr, file=sys.stderr)  # pytest shows it when the test fails

    @contextmanager
    def web(self, *, profile="web", address="127.0.0.1", patches=()):
        """A running `dsh web`, as a `Web`. Call `install(profile="web")` first.

        On 0.1 only plugin routes work: that executable has no page and no sessions.
        """
        log = self.root / f"web-{uuid.uuid4().hex}.log"
        ours = [RIGS / "web.yml", *([RIGS / "web-page.yml"] if self.version == NEW_HOST else [])]
        command = [dsh_executable(self.version), "--profile", profile]
        command += [part for patch in (*ours, *patches) for part in ("--patch", patch)]
        command += ["--host", address, "--port", "0", "--no-open"]
        with log.open("wb") as output:
            streams = {"stdin": subprocess.DEVNULL, "stdout": output, "stderr": output}
            child = subprocess.Popen(command, cwd=self.workspace, env=os.environ | self.env, **streams)
        try:
            with httpx.Client(trust_env=False, timeout=60) as http:
                yield Web(child, log, http, self.workspace)
        finally:
            stop(child)
            print(log.read_text("utf-8"), file=sys.stderr)


class Host(DeepSeekHarness):
    """The SDK's host (`run`, `start_session`, `resume_session`), with `pid`, `stderr` and `command`."""

    def __init__(self, port_file, **options):
        super().__init__(**options)
        self._port_file = port_file

    @property
    def pid(self):
        return self.client._proc.pid

    @property
    def stderr(self):
        """The last 400 lines so far. Still readable after the host has closed."""
        return "\n".join(self.client._stderr_lines.copy())

    def worker(self):
        """This host's Python worker as a psutil.Process, or None while there is none."""
        for child in psutil.Process(self.pid).children(recursive=True):
            try:
                if "dsh_neatmem.worker" in child.cmdline():
                    return child
            except psutil.NoSuchProcess:
                continue
        return None

    def command(self, line, session=None):
        """Run a slash command and return its {"kind", "text"}.

        `session` must have had a turn. Without one, the command runs in a new conversation.
        """
        return self.order("command", session, line=line)

    def chat(self):
        """A new conversation, as a `Chat`."""
        return Chat(self, self.order("create"))

    def order(self, action, session=None, **order):
        """Have the test plugin (commands.mjs) do one of its actions, and return the result."""
        port = wait_until(lambda: self._port_file.exists() and self._port_file.read_text(), "the test plugin")
        body = {"action": action, "sessionId": session and session.id, "cwd": self.config.cwd, **order}
        reply = httpx.post(f"http://127.0.0.1:{port}", json=body, trust_env=False, timeout=120)
        assert reply.is_success, reply.text
        return reply.json()


class Chat:
    """A conversation in a `Host`, with what a person can do to it on the host's page."""

    def __init__(self, host, session_id):
        self._host, self.id = host, session_id

    def send(self, text, *, steer=False, **source):
        """Returns at once. `source` adds to the message's source, whose `kind` is "user" by default."""
        how = "steer" if steer else "followup"
        self._host.order("send", self, how=how, text=text, source={"kind": "user", **source})

    def run(self, text, **source):
        self.send(text, **source)
        self.wait()

    def wait(self):
        self._host.order("idle", self)

    def cancel(self):
        self._host.order("cancel", self)

    def command(self, line):
        return self._host.command(line, self)

    def will_answer(self, *answers):
        """The user's reply to the model's next call of ask_user_question."""
        self._host.order("answer", self, answers=answers)

    def fork(self):
        return Chat(self._host, self._host.order("fork", self))


class Web:
    """`url` is the origin, `login_url` logs a browser in, and `http` is an httpx.Client that is logged in."""

    def __init__(self, child, log, http, workspace):
        self.pid, self.http, self._log, self._workspace = child.pid, http, log, workspace

        def printed_url():
            assert child.poll() is None, self.stderr
            return re.search(r"dsh web: ((http://[\d.]+:\d+)/\?token=\S+)\s", self.stderr)

        self.login_url, self.url = wait_until(printed_url, "dsh web to start", timeout=120).groups()
        http.base_url = self.url
        http.get(self.login_url)

    @property
    def stderr(self):
        """All that the host has printed so far."""
        return self._log.read_text("utf-8", errors="replace")

    def api(self, method, **args):
        """Call the page's own API, and return the value."""
        body = {"type": "client-request", "rpcId": str(uuid.uuid4()), "method": method}
        reply = self.http.post(f"/api/{method}", json=body | {"payload": {"args": args}})
        result = reply.raise_for_status().json()["result"]
        assert result["ok"], result
        return result.get("value")

    def start_session(self, cwd=None, **request):
        """A new conversation's id. `agentPreset=` chooses a preset."""
        return self.api("session/create", request={"cwd": str(cwd or self._workspace), **request})[
            "sessionId"
        ]

    def prompt(self, session_id, text):
        """Queue a message, and return without waiting for the turn."""
        request = {"requestId": str(uuid.uuid4()), "sessionId": session_id, "mode": "queue"}
        return self.api("session/prompt", request=request | {"content": [{"type": "text", "text": text}]})

    def command(self, line, session_id):
        """Run a slash command and return its {"kind", "text"}."""
        return self.api("commands/execute", agentId=session_id, line=line, submittedAttachments=[])["result"]
