"""`dsh-neatmem`: the shell's face on the command table."""

from __future__ import annotations

import inspect
import io
import json
import os
import sys
from collections.abc import Sequence
from contextlib import AsyncExitStack, ExitStack
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

from .commands.result import Result
from .commands.table import Call, Command, Help, parse
from .dsh import profile as profiles
from .errors import Error, InputError
from .startup import collect_garbage_rarely, lower_priority, skip_httpx_cli
from .text.terminal import printable

if TYPE_CHECKING:
    from rich.progress import Progress

    from .config import Settings
    from .context import Context, LazyContext


def _profile_settings(home: Path, name: str | None) -> Settings:
    from .config import load_settings

    if name and not (home / "profiles" / name).is_dir():
        raise InputError(f"There is no profile {name!r} in {home / 'profiles'}.")
    names = [name] if name else profiles.installed_profiles(home)
    names = [each for each in names if each != profiles.CHAT_PROFILE] or names
    found = [load_settings(profiles.row_config(home, n), profiles.install_record(home, n)) for n in names]
    if len({(each.server_name, each.user_id, each.agent_id) for each in found}) > 1:
        raise InputError(f"These profiles keep different memories: {', '.join(names)}. Pass --profile.")
    return found[0] if found else load_settings()


def _confirm(question: str) -> bool:
    if not sys.stdin.isatty():
        return False
    print(f"{question} [y/N] ", end="", file=sys.stderr, flush=True)
    return sys.stdin.readline().strip().lower() in ("y", "yes")


class _Shell:
    """Opens, on first use, what one command needs."""

    def __init__(self, profile: str | None) -> None:
        self._home, self._profile = profiles.dsh_home(), profile
        self._stack, self._display = AsyncExitStack(), ExitStack()
        self._lazy: LazyContext | None = None
        self._bar: Progress | None = None
        self.call = Call(
            self._home,
            Path.cwd(),
            self._settings,
            self._open,
            profile,
            confirm=self._ask,
            progress=self._show,
        )

    def _settings(self) -> Settings:
        return _profile_settings(self._home, self._profile)

    async def _open(self) -> Context:
        from .context import lazy_context  # here, so that a command that needs no memory starts sooner

        if self._lazy is None:
            self._lazy = await self._stack.enter_async_context(lazy_context(self._home, self._settings))
        return await self._lazy.get()

    def _ask(self, question: str) -> bool:
        self._display.close()  # a live progress bar would draw over the question
        self._bar = None
        return _confirm(question)

    def _show(self, label: str, done: int, total: int | None) -> None:
        if not sys.stderr.isatty():
            return
        if self._bar is None:
            from rich.console import Console
            from rich.progress import Progress

            self._bar = self._display.enter_context(Progress(console=Console(stderr=True), transient=True))
            self._bar.add_task(label)
        self._bar.update(self._bar.task_ids[0], description=label, completed=done, total=total)

    async def run(self, found: Command, values: dict[str, Any]) -> Result:
        with self._display:
            try:
                pending = found.run(self.call, **values)
                return pending if isinstance(pending, Result) else await pending
            finally:
                # Closed outside the error's path, where a task group would wrap the error in a group.
                await self._stack.aclose()


def _run(words: Sequence[str]) -> int:
    if words[:1] == ["--profile"] and len(words) > 2:
        words = [*words[2:], *words[:2]]
    if words == ["--version"]:
        from importlib.metadata import version

        raise Help(f"dsh-neatmem {version('dsh-neatmem')}")
    found, values = parse(words, shell=True)
    if found.is_heavy:
        lower_priority()
    as_json, shell = values.pop("json"), _Shell(values.pop("profile"))
    if inspect.iscoroutinefunction(found.run):
        import anyio

        result = anyio.run(shell.run, found, values)
    else:
        answer = found.run(shell.call, **values)
        assert isinstance(answer, Result)
        result = answer
    output = json.dumps(result.data, ensure_ascii=False, indent=2, default=asdict) if as_json else str(result)
    if output:
        print(output, flush=True)
    return int(result.failed)


def main() -> int:
    skip_httpx_cli()
    collect_garbage_rarely()
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    try:
        return _run(sys.argv[1:])
    except Help as asked:
        print(asked)
        return 0
    except BrokenPipeError:  # `| head`; Python would complain again when it flushes at exit
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except (Error, OSError) as error:
        print(printable(f"dsh-neatmem: {error}"), file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
