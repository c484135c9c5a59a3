"""`dsh-neatmem chat`: a terminal conversation in the real host, showing what each turn recalled."""

from __future__ import annotations

import os
import sys
import textwrap
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, closing, suppress
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

import yaml
from dotenv import dotenv_values

from ..errors import Error, InputError
from ..text.terminal import printable
from .install import fetch_model, install
from .profile import CHAT_PROFILE, PACKAGE, ROW_ID, Json
from .scripted_model import ScriptedModel

if TYPE_CHECKING:
    from deepseek_harness import DeepSeekHarness, RunResult  # type: ignore[import-untyped]

KEY = "DEEPSEEK_API_KEY"
_HELP = "/new starts a new conversation, and /quit or Ctrl-D ends the chat."
_STAND_IN_REPLY = "(stand-in) What else?"  # replies are captured too, and a question makes no memory
_SHUTDOWN_SECONDS = 15  # the SDK's default of 1 would cut the last flush short


def chat(home: Path, workspace: Path) -> bool:
    """Talk until the input ends. Returns whether every turn was answered."""
    if not find_spec("deepseek_harness"):
        raise InputError(
            f"chat needs DSH itself, which is in the `chat` extra. Install {PACKAGE}[chat] from the same "
            'source, as with `uv tool install ".[chat]"` in its folder.'
        )
    from deepseek_harness import DeepSeekHarness
    from deepseek_harness.errors import HarnessError  # type: ignore[import-untyped]

    installed = install(home, CHAT_PROFILE, "bundled")
    _note(fetch_model(installed.settings))
    _note(f"Memory: {installed.server}, with DSH's home in {home}. {_HELP}")
    with ExitStack() as stack:
        # The model has the host's tools, and someone who is trying memory out expects no edits.
        permission = os.environ.get("DSH_PERMISSION_MODE") or "read-only"
        env = {"DSH_TELEMETRY_DISABLED": "1", "DSH_PERMISSION_MODE": permission}
        if not _has_key(home, workspace):
            _note(f"No {KEY} is set, so a stand-in model answers. The host and the memory are real.")
            stand_in = stack.enter_context(ScriptedModel(default=_STAND_IN_REPLY))
            env |= {KEY: "stand-in", "DEEPSEEK_BASE_URL": stand_in.base_url}
        host = DeepSeekHarness(
            dsh_home=str(home),
            cwd=str(workspace),
            profile=CHAT_PROFILE,
            env=env,
            initialize_timeout_seconds=120,
            shutdown_timeout_seconds=_SHUTDOWN_SECONDS,
        )
        try:
            with closing(host):
                return _converse(host)
        except (HarnessError, TimeoutError) as error:
            raise Error(f"DSH stopped: {error}") from error


def recalls(result: RunResult) -> list[str]:
    """The text of each message that the plugin added to a turn."""
    messages = (event["data"] for event in _events(result, "user/message"))
    ours = (message for message in messages if message["source"]["kind"] == f"plugin:{ROW_ID}")
    return ["".join(block["text"] for block in message["content"]) for message in ours]


def _converse(host: DeepSeekHarness) -> bool:
    session, answered = host.start_session(), True
    _pass_on_warnings(host)
    for line in _lines():
        if line == "/new":
            session = host.start_session()
            print("-- a new conversation --\n", flush=True)
        elif line.split()[0] in ("/help", "/memory"):
            _note(f"{_HELP} For /memory, use a shell: {PACKAGE} --help")
        else:
            answered &= _show(session.run(line))
        _pass_on_warnings(host)
    return answered


def _lines() -> Iterator[str]:
    typed = sys.stdin.isatty()
    if typed:
        with suppress(ImportError):  # line editing, where Python has it
            import readline  # noqa: F401
    else:
        sys.stdin.reconfigure(encoding="utf-8-sig", errors="replace")  # type: ignore[union-attr]
    with suppress(EOFError):
        while (line := input("you> " if typed else "").strip()) not in ("/quit", "/exit"):
            if line and not typed:
                print(printable(f"you> {line}"))
            if line:
                yield line


def _show(result: RunResult) -> bool:
    for recalled in recalls(result) or ["(nothing recalled)"]:
        print(printable(textwrap.indent(recalled, "   | ")))
    for call in _events(result, "tool/call"):
        print(printable(f"   | used {call['data']['name']}"))
    if result.finish_reason == "completed":
        print(printable(f"dsh> {result.final_response}\n"), flush=True)
        return True
    for end in _events(result, "turn/end"):
        reason = end["data"]["reason"]
        _note(
            f"The model did not finish its answer: {reason.get('error', {}).get('message', reason['kind'])}"
        )
    return False


def _events(result: RunResult, kind: str) -> list[Json]:
    return [event for event in result.events if event["type"] == kind]


def _pass_on_warnings(host: DeepSeekHarness) -> None:
    lines = host.client._stderr_lines  # the SDK takes the host's stderr, and offers no public way to it
    while lines:
        _note(lines.popleft())


def _note(text: str) -> None:
    if text:
        print(printable(text), file=sys.stderr, flush=True)


def _has_key(home: Path, workspace: Path) -> bool:
    """Whether the host will find a key: in the environment, a `.env` file or its credentials store."""
    sources: list[Mapping[str, object]] = [os.environ]
    sources += (dotenv_values(folder / ".env") for folder in (workspace, home))
    with suppress(OSError, yaml.YAMLError):  # the host reports a damaged store
        match yaml.safe_load((home / ".credentials.yaml").read_bytes()):
            case {"refs": dict(stored)}:
                sources.append(stored)
    return any(source.get(KEY) for source in sources)
