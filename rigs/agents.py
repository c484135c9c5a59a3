"""Claude Code and Codex themselves, each in a temporary home and talking to a scripted model on loopback.

with AgentModel(["Noted."]) as model:
    claude = ClaudeCode(tmp_path, model)
    session = claude.say("We deploy on Fridays.")
    claude.say("And never on Mondays.", resume=session)
"""

import json
import os
import shutil
import uuid
from functools import cache
from pathlib import Path

from rigs import run
from rigs.envs import once
from rigs.scripted_model import ScriptedModel, ToolCall

CLAUDE_CODE_VERSION = "2.1.358"
CODEX_VERSION = "0.177.4"
MCP_SERVER = "memory"


def _npm_install(name, package):
    """The node_modules folder that holds `package`."""
    npm = shutil.which("npm")
    if not npm:
        raise RuntimeError("The tests with other agents need Node.js with npm on PATH.")
    folder = once(name, lambda folder: run(npm, "install", "--ignore-scripts", "--prefix", folder, package))
    return folder / "node_modules"


@cache
def claude_executable():
    package = f"@anthropic-ai/claude-code@{CLAUDE_CODE_VERSION}"
    modules = _npm_install(f"claude-code-{CLAUDE_CODE_VERSION}", package)
    return min(modules.glob("@anthropic-ai/claude-code-*/claude*"))


@cache
def codex_executable():
    modules = _npm_install(f"codex-{CODEX_VERSION}", f"@openai/codex@{CODEX_VERSION}")
    found = modules.glob("@openai/codex-*/vendor/*/bin/codex*")
    return next(path for path in found if path.stem == "codex")


def _responses_stream(reply, number):
    """An answer of OpenAI's Responses API, which Codex speaks."""
    if isinstance(reply, ToolCall):
        namespace, _, name = reply.name.rpartition("__")
        item = {"type": "function_call", "call_id": f"call_{number}", "name": name}
        item["arguments"] = json.dumps(reply.arguments)
        if namespace:
            item["namespace"] = namespace
    else:
        item = {"type": "message", "id": f"msg_{number}", "role": "assistant"}
        item["content"] = [{"type": "output_text", "text": reply}]
    events = [
        {"type": "response.created", "response": {"id": f"resp_{number}"}},
        {"type": "response.output_item.done", "item": item},
        {"type": "response.completed", "response": {"id": f"resp_{number}"}},
    ]
    return "".join(f"event: {event['type']}\ndata: {json.dumps(event)}\n\n" for event in events)


class AgentModel(ScriptedModel):
    """The scripted model, for both agents. `bodies` has the text of each request."""

    def __init__(self, script=()):
        super().__init__(script)
        self.bodies = []

    def _answer(self, path, headers, raw):
        self.bodies.append(json.dumps(json.loads(raw), ensure_ascii=False))
        number = len(self.bodies)
        route = path.partition("?")[0]
        if route == "/v1/responses":
            return 200, _responses_stream(self.script.popleft() if self.script else self.default, number)
        status, stream = super()._answer(route, headers, raw)
        # Claude Code wants more in `message_start` than DSH does.
        start = (
            f'"message": {{"id": "msg_{number}", "role": "assistant", "model": "scripted", "content": [], '
        )
        return status, stream.replace('"message": {', start, 1)


class _Agent:
    """`root` is the agent's own folder, and `workspace` is where it starts."""

    def __init__(self, folder, model, root_name):
        home = Path(folder) / "agent-home"
        self.root, self.workspace = home / root_name, Path(folder) / "shop"
        for each in (self.root, self.workspace, home / "tmp"):
            each.mkdir(parents=True, exist_ok=True)
        self.env = {"PATH": os.environ["PATH"], "HOME": str(home), "TMPDIR": str(home / "tmp")}
        # The model is no proxy, so a call to anywhere else ends there.
        self.env |= {"HTTP_PROXY": model.base_url, "HTTPS_PROXY": model.base_url, "NO_PROXY": "127.0.0.1"}

    def _run(self, *command):
        return run(*command, cwd=self.workspace, env=self.env, timeout=240).stdout


class ClaudeCode(_Agent):
    def __init__(self, folder, model):
        super().__init__(folder, model, ".claude")
        self.env |= {
            "CLAUDE_CONFIG_DIR": str(self.root),
            "ANTHROPIC_BASE_URL": model.base_url,
            "ANTHROPIC_API_KEY": "scripted",
            "DISABLE_TELEMETRY": "1",
            "DISABLE_ERROR_REPORTING": "1",
            "DISABLE_AUTOUPDATER": "1",
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
        }

    def add_mcp_server(self, program, arguments, env):
        server = {"command": str(program), "args": arguments, "env": env, "alwaysLoad": True}
        self._run(claude_executable(), "mcp", "add-json", "--scope", "user", MCP_SERVER, json.dumps(server))

    def say(self, prompt, *, resume=None, fork=None):
        """One turn. Returns the id of its conversation."""
        if resume:
            options = ["--resume", resume]
        elif fork:
            options = ["--resume", fork, "--fork-session"]
        else:
            options = ["--session-id", uuid.uuid4()]
        options += ["--allowedTools", f"mcp__{MCP_SERVER},Bash,Write", "--permission-mode", "default"]
        printed = self._run(claude_executable(), *options, "--output-format", "json", "-p", prompt)
        return json.loads(printed)["session_id"]


class Codex(_Agent):
    def __init__(self, folder, model):
        super().__init__(folder, model, ".codex")
        self.env |= {"CODEX_HOME": str(self.root), "SCRIPTED_KEY": "scripted"}
        config = f"""
            model = "scripted"
            model_provider = "scripted"
            check_for_update_on_startup = false
            analytics = {{ enabled = false }}
            feedback = {{ enabled = false }}
            otel = {{ metrics_exporter = "none" }}
            features = {{ plugins = false, apps = false }}

            [model_providers.scripted]
            name = "scripted"
            base_url = "{model.base_url}/v1"
            env_key = "SCRIPTED_KEY"
            wire_api = "responses"
        """
        (self.root / "config.toml").write_text(config, encoding="utf-8")

    def add_mcp_server(self, program, arguments, env):
        lines = [f"[mcp_servers.{MCP_SERVER}]", f"command = {json.dumps(str(program))}"]
        lines += [f"args = {json.dumps(arguments)}", "required = true", "startup_timeout_sec = 120"]
        lines += [f"env.{name} = {json.dumps(value)}" for name, value in env.items()]
        with (self.root / "config.toml").open("a", encoding="utf-8") as config:
            config.write("\n".join(["", *lines, ""]))

    def say(self, prompt, *, resume=None, fork=None):
        """One turn. Returns the id of its conversation."""
        if resume:
            earlier = ["resume", resume]
        elif fork:
            earlier = ["fork", fork]
        else:
            earlier = []
        printed = self._run(codex_executable(), "exec", "--skip-git-repo-check", "--json", *earlier, prompt)
        return json.loads(printed.splitlines()[0])["thread_id"]
