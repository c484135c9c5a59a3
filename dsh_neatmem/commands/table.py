"""The one command table. A module named in `_MODULES` adds its commands when it is imported:

    @command(
        "instructions add",                       # one or two words
        "Add a standing instruction",
        text("content", "what the model should do"),   # free text: last, and needs no quotes
        arg("--priority", "its rank", choices=["high", "normal", "low"]),   # as for argparse
    )
    async def add(call: Call, content: str, priority: str | None) -> Result:
        return Result({"id": ...}, "Added.")      # the value for --json, then texts and Tables

A failure is an `errors.Error`. `shell_only=True` keeps a command out of `/memory`. The CLI adds
`--profile` (as `call.profile`) and `--json` to each. A handler may be a plain function: the CLI then
calls it outside the event loop, so it can run a server or read the keyboard. The modules are imported
in order until one has the command, so a handler imports what is heavy inside itself, and commands that share
their first word share a module.
"""

from __future__ import annotations

import argparse
import difflib
import importlib
import re
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from typing import Any, NoReturn, TypeVar

from ..errors import InputError
from .call import Call
from .result import Result, Table

__all__ = ["Call", "Command", "Result", "Table", "arg", "command", "commands", "parse", "split_line", "text"]

_MODULES = (
    "briefing",
    "browse",
    "edit",
    "forget",
    "review",
    "audit",
    "projects",
    "transfer",
    "learn",
    "backups",
    "outbox",
    "instructions",
    "panel",
    "mcp",
    "setup",
)
_TOKEN = re.compile(r"""(["'])(.*?)\1(?!\S)|\S+""", re.DOTALL)
Handler = TypeVar("Handler", bound=Callable[..., Result | Awaitable[Result]])


@dataclass(frozen=True)
class Arg:
    name: str
    options: dict[str, Any]
    is_text: bool = False


@dataclass(frozen=True)
class Command:
    name: str
    summary: str
    args: tuple[Arg, ...]
    run: Callable[..., Result | Awaitable[Result]]
    shell_only: bool
    is_heavy: bool  # it keeps the cores busy for minutes, so the CLI runs it at a low priority


class Help(Exception):
    """The user asked for help; the message is it."""


_TABLE: dict[str, Command] = {}


def arg(name: str, help: str, **options: Any) -> Arg:
    return Arg(name, {"help": help, **options})


def text(name: str, help: str, *, required: bool = True) -> Arg:
    """The rest of the line as one string; "" if it is optional and left out."""
    return Arg(name, {"help": help, "nargs": "+" if required else "*"}, is_text=True)


def command(
    name: str, summary: str, *args: Arg, shell_only: bool = False, is_heavy: bool = False
) -> Callable[[Handler], Handler]:
    def register(handler: Handler) -> Handler:
        _TABLE[name] = Command(name, summary, args, handler, shell_only, is_heavy)
        return handler

    return register


def _is_registered(first_word: str) -> bool:
    return any(name.split()[0] == first_word for name in _TABLE)


def commands(*, shell: bool, up_to: str = "") -> dict[str, Command]:
    """The table, by name. It may end early, once it has the commands whose first word is `up_to`."""
    names = [f"{__package__}.{module}" for module in _MODULES]
    for name in names:
        importlib.import_module(name)
        if _is_registered(up_to):
            break
    ordered = sorted(_TABLE.values(), key=lambda found: names.index(found.run.__module__))
    return {found.name: found for found in ordered if shell or not found.shell_only}


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message}\n{self.format_usage().strip()}")

    def print_help(self, file: object = None) -> NoReturn:
        raise Help(self.format_help().strip())


def _program(shell: bool) -> str:
    return "dsh-neatmem" if shell else "/memory"


def parser_for(found: Command, *, shell: bool) -> argparse.ArgumentParser:
    parser = _Parser(f"{_program(shell)} {found.name}", description=found.summary, allow_abbrev=False)
    for item in found.args:
        parser.add_argument(item.name, **item.options)
    if shell:
        parser.add_argument("--profile", help="the DSH profile; by default the one that has the plugin")
        parser.add_argument("--json", action="store_true", help="print JSON")
    return parser


def _default_command(shell: bool) -> str:
    return "help" if shell else "briefing"


def _find(words: Sequence[str], shell: bool) -> Command:
    first = words[0].lower() if words else _default_command(shell)
    table = commands(shell=shell, up_to=first)
    second = words[1].lower() if len(words) > 1 else ""
    names = [f"{first} {second}", first, *([f"{first} list"] if second[:1] in ("", "-") else [])]
    found = next((table[name] for name in names if name in table), None)
    if found and not (found.name == f"{first} list" and second in ("-h", "--help")):
        return found
    family = [item for item in table.values() if item.name.split()[0] == first]
    listing = "\n".join(f"  {item.name:<24}{item.summary}" for item in family or table.values())
    usage = f"usage: {_program(shell)} COMMAND [--help]\n\n{listing}"
    if first in ("help", "-h", "--help") or (family and second in ("", "help", "-h", "--help")):
        raise Help(usage)
    if not family and _is_registered(first):
        raise InputError(f"Run that in a shell: dsh-neatmem {first}")
    typed = f"{first} {second}" if family else first
    if close := difflib.get_close_matches(typed, _spellings(table, is_whole=bool(family)), n=3):
        hint = f"Did you mean {' or '.join(f'`{name}`' for name in close)}?"
    else:
        hint = f"`{_program(shell)} {first + ' ' if family else ''}help` lists them."
    raise InputError(f"There is no command {typed[:60]!r}. {hint}")


def _spellings(table: dict[str, Command], *, is_whole: bool) -> set[str]:
    """The commands' names, or only the first word of each."""
    return {name if is_whole else name.split()[0] for name in table}


def _name_length(found: Command, words: Sequence[str]) -> int:
    return 2 if " ".join(words[:2]).lower() == found.name and " " in found.name else 1


def parse(words: Sequence[str], *, shell: bool) -> tuple[Command, dict[str, Any]]:
    """The command that `words` name, and its arguments. Raises `Help` or `InputError`."""
    found = _find(words, shell)
    parser, rest = parser_for(found, shell=shell), words[_name_length(found, words) :]
    # argparse cannot mix options among positionals and honour "--" at once.
    values = vars(parser.parse_args(rest) if "--" in rest else parser.parse_intermixed_args(rest))
    for item in found.args:
        if item.is_text:
            values[item.name] = " ".join(values[item.name])
    return found, values


def split_line(line: str) -> list[str]:
    """Split what follows `/memory`. Free text keeps its quotes, dashes and line breaks as typed."""
    tokens = list(_TOKEN.finditer(line))
    words = [token[2] if token[1] else token[0] for token in tokens]
    found = _find(words, shell=False)
    if not any(item.is_text for item in found.args):
        return words
    widths = {item.name: 1 if "action" in item.options else 2 for item in found.args if item.name[0] == "-"}
    wanted = sum(item.name[0] != "-" and not item.is_text for item in found.args)
    start, end = _name_length(found, words), len(words)
    head, fixed = words[:start], list[str]()
    while start < end:
        flag, equals, _ = words[start].partition("=")
        if flag in widths or (flag in ("-h", "--help") and start == end - 1):
            width = 1 if equals else widths.get(flag, 1)
            head += words[start : start + width]
            start += width
        elif len(fixed) < wanted:
            fixed.append(words[start])
            start += 1
        else:
            break
    while width := next((n for n in (1, 2) if end - n > start and widths.get(tokens[end - n][0]) == n), 0):
        head += words[end - width : end]
        end -= width
    rest = words[start:end] if end - start <= 1 else [line[tokens[start].start() : tokens[end - 1].end()]]
    return [*head, "--", *fixed, *rest] if fixed or rest else head
