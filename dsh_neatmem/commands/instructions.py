"""`instructions …`: the user's standing instructions. None of these needs a memory server."""

from __future__ import annotations

import re
import sys
from collections.abc import Callable
from dataclasses import asdict
from datetime import datetime
from typing import Any

from ..errors import InputError
from ..instructions import Instructions, Saved, SecretRefused, WouldLoseData
from ..instructions.render import count
from ..instructions.values import PRIORITY_NAMES
from ..text.terminal import printable
from .table import Arg, Call, Result, Table, arg, command, text

_Handler = Callable[..., Result]

_INSIST = arg("--insist", "save it even if it looks like a secret", action="store_true")
_ITEMS = arg("items", "ids or titles", nargs="+", metavar="ID")
_FIELDS = (
    arg("--title", "a short name"),
    arg("--when", 'the scenario in which it applies; "" for always'),
    arg("--priority", "high, normal or low"),
    arg("--tags", "labels of your own, separated by commas; never sent"),
    arg("--set", "the set that it belongs to", dest="set_id", metavar="SET"),
    _INSIST,
)
_UNITS = {"m": 60, "h": 3600, "d": 86400}


def _command(name: str, summary: str, *args: Arg) -> Callable[[_Handler], _Handler]:
    def register(handler: _Handler) -> _Handler:
        @command(f"instructions {name}", summary, *args)
        async def run(call: Call, **values: Any) -> Result:
            from anyio import to_thread

            try:
                # A save can wait for the lock, and the host's turns must not wait with it.
                return await to_thread.run_sync(lambda: handler(call, Instructions(call.home), **values))
            except SecretRefused as refusal:
                raise InputError(f"Not saved. {refusal} To save it anyway, add --insist.") from None

        return handler

    return register


def _paused(call: Call, snapshot: dict[str, Any]) -> str:
    if not snapshot["enabled"]:
        return f"Instructions are switched off. `{call.program} instructions on` brings them back."
    if until := snapshot["mutedUntil"]:
        return (
            f"Instructions are muted until {datetime.fromtimestamp(until / 1000):%Y-%m-%d %H:%M}. "
            f"`{call.program} instructions mute off` ends that."
        )
    return ""


def _answer(call: Call, saved: Saved, *blocks: str | Table, **data: object) -> Result:
    warnings = [*saved.notes, *saved.snapshot["warnings"]]
    data = {"ids": list(saved.ids), "revision": saved.snapshot["revision"], "warnings": warnings, **data}
    return Result(data, *blocks, _paused(call, saved.snapshot), "\n".join(warnings))


def _active_set(snapshot: dict[str, Any]) -> str:
    return str(next(each["name"] for each in snapshot["sets"] if each["id"] == snapshot["activeSetId"]))


def _usage(snapshot: dict[str, Any]) -> str:
    return f"{snapshot['used']:,} of {snapshot['budget']:,} characters"


def _brief(words: str, width: int) -> str:
    return words if len(words) <= width else words[: width - 1] + "…"


@_command(
    "list",
    "List your standing instructions",
    arg("--all", "include the sets that are not in use", action="store_true", dest="every_set"),
    arg("--tag", "only instructions with this tag"),
)
def list_(call: Call, store: Instructions, every_set: bool, tag: str | None) -> Result:
    snapshot = store.snapshot()
    names = {each["id"]: each["name"] for each in snapshot["sets"]}

    def shown(item: dict[str, Any]) -> bool:
        tagged = not tag or tag.casefold() in map(str.casefold, item.get("tags", ()))
        return tagged and (every_set or item["setId"] == snapshot["activeSetId"])

    def row(item: dict[str, Any]) -> list[str]:
        applies = {"always": "always", "auto": item.get("when") or "when relevant", "": "about you"}
        return [
            item["id"],
            f"in set {names[item['setId']]}" if item["status"] == "other-set" else item["status"],
            PRIORITY_NAMES[item["priority"]] if "priority" in item else "",
            _brief(applies[item.get("mode", "")], 24),
            _brief(item.get("title") or item["name"], 24),
            _brief(item["content"], 48),
        ]

    listed = {key: list(filter(shown, snapshot[key])) for key in ("entries", "profiles")}
    by_set = sorted(listed["entries"] + listed["profiles"], key=lambda item: list(names).index(item["setId"]))
    rows = [row(item) for item in by_set]
    summary = f'Set "{_active_set(snapshot)}" is in use: {_usage(snapshot)}.'
    if not rows:
        summary = (
            f"No instruction has the tag {tag!r}."
            if tag
            else f'Set "{_active_set(snapshot)}" has no instructions. '
            f"Add one with `{call.program} instructions add TEXT`."
        )
    table = Table(["ID", "STATUS", "PRIORITY", "APPLIES", "TITLE", "TEXT"], rows)
    return Result(snapshot | listed, summary, table, _paused(call, snapshot), "\n".join(snapshot["warnings"]))


@_command(
    "add",
    "Add a standing instruction",
    text("content", "what the model should do"),
    arg("--about-me", "save it as a profile: a fact about you, not a rule", action="store_true"),
    *_FIELDS,
)
def add(call: Call, store: Instructions, content: str, about_me: bool, **fields: Any) -> Result:
    saved = store.add_profile(content, **fields) if about_me else store.add(content, **fields)
    return _answer(call, saved, f"Added {saved.ids[0]}.")


@_command(
    "edit",
    "Change an instruction or a profile",
    arg("item", "its id or title", metavar="ID"),
    text("content", "its new text", required=False),
    *_FIELDS,
)
def edit(call: Call, store: Instructions, item: str, content: str, insist: bool, **fields: Any) -> Result:
    if not content and all(value is None for value in fields.values()):
        raise InputError("Give the new text, or one of --title, --when, --priority, --tags and --set.")
    saved = store.edit(item, content or None, insist=insist, **fields)
    return _answer(call, saved, f"Saved {saved.ids[0]}.")


@_command("remove", "Delete instructions or profiles", _ITEMS)
def remove(call: Call, store: Instructions, items: list[str]) -> Result:
    saved = store.remove(*items)
    return _answer(call, saved, f"Removed {', '.join(saved.ids)}.")


@_command("enable", "Send these instructions again", _ITEMS)
def enable(call: Call, store: Instructions, items: list[str]) -> Result:
    saved = store.enable(*items)
    return _answer(call, saved, f"Enabled {', '.join(saved.ids)}.")


@_command("disable", "Keep these instructions without sending them", _ITEMS)
def disable(call: Call, store: Instructions, items: list[str]) -> Result:
    saved = store.enable(*items, enabled=False)
    return _answer(call, saved, f"Disabled {', '.join(saved.ids)}.")


@_command("preview", "Print exactly what the model gets")
def preview(call: Call, store: Instructions) -> Result:
    prompt = store.prompt()
    remarks = list(prompt.warnings)
    if not prompt.text:
        remarks.insert(0, _paused(call, store.snapshot()) or "The model gets no standing instructions.")
        if call.session:
            return Result(asdict(prompt), *remarks)
    if remarks and not call.session:
        print(printable("\n".join(remarks)), file=sys.stderr)
    return Result(asdict(prompt), prompt.text, verbatim=True)


@_command("use", "Switch to another set of instructions", text("name", "the set"))
def use(call: Call, store: Instructions, name: str) -> Result:
    saved = store.use_set(name)
    return _answer(call, saved, f'Set "{_active_set(saved.snapshot)}" is in use: {_usage(saved.snapshot)}.')


@_command("sets", "List the sets of instructions")
def sets(call: Call, store: Instructions) -> Result:
    snapshot = store.snapshot()
    listed = [each | {"active": each["id"] == snapshot["activeSetId"]} for each in snapshot["sets"]]
    rows = [
        [each["name"], each["entries"], each["profiles"], "yes" if each["active"] else ""] for each in listed
    ]
    return Result(listed, Table(["SET", "INSTRUCTIONS", "PROFILES", "IN USE"], rows))


@_command("new-set", "Create a set", text("name", "its name"), arg("--copy", "a set to copy", metavar="SET"))
def new_set(call: Call, store: Instructions, name: str, copy: str | None) -> Result:
    saved = store.copy_set(copy, name) if copy else store.create_set(name)
    return _answer(call, saved, f"Created the set. `{call.program} instructions use NAME` switches to it.")


@_command("rename-set", "Rename a set", arg("old", "the set"), text("name", "its new name"))
def rename_set(call: Call, store: Instructions, old: str, name: str) -> Result:
    return _answer(call, store.rename_set(old, name), "Renamed the set.")


@_command(
    "delete-set",
    "Delete a set that is not in use",
    text("name", "the set"),
    arg("--force", "also delete the instructions in it", action="store_true"),
)
def delete_set(call: Call, store: Instructions, name: str, force: bool) -> Result:
    try:
        return _answer(call, store.delete_set(name, with_items=force), "Deleted the set.")
    except WouldLoseData as refusal:
        raise InputError(f"{refusal} To do that, add --force.") from None


@_command(
    "mute",
    "Send no instructions for a while",
    text("duration", "such as 30m, 2h or 1d, at most 7d; off ends it (default: 1h)", required=False),
)
def mute(call: Call, store: Instructions, duration: str) -> Result:
    typed = duration.strip().lower() or "1h"
    if typed in ("off", "0"):
        return _answer(call, store.mute(0), "The mute is over.")
    part = r"(\d{1,6}(?:\.\d+)?) *(m(?:in(?:ute)?s?)?|h(?:(?:ou)?rs?)?|d(?:ays?)?) *"
    if not re.fullmatch(f"(?:{part})+", typed):
        raise InputError(f"{duration[:40]!r} is not a duration. Give one such as 30m, 2h or 1d, or off.")
    saved = store.mute(sum(float(number) * _UNITS[unit[0]] for number, unit in re.findall(part, typed)))
    return _answer(call, saved, mutedUntil=saved.snapshot["mutedUntil"])


@_command("off", "Send no instructions until switched on")
def off(call: Call, store: Instructions) -> Result:
    return _answer(call, store.switch(False))


@_command("on", "Send the instructions again")
def on(call: Call, store: Instructions) -> Result:
    return _answer(call, store.switch(True), "Instructions are switched on.")


@_command("budget", "Show or set the budget", arg("characters", "800 to 40000", nargs="?"))
def budget(call: Call, store: Instructions, characters: str | None) -> Result:
    saved = Saved(store.snapshot()) if characters is None else store.set_budget(characters)
    figures = {key: saved.snapshot[key] for key in ("budget", "used")}
    return _answer(call, saved, f"The instructions use {_usage(saved.snapshot)}.", **figures)


@_command(
    "import",
    "Merge an export or a store into yours",
    text("file", "a file of this plugin or of dsh-instruction-memory"),
    arg("--replace", "where the same id differs, take the file's version", action="store_true"),
    arg("--set", "the set for a file that has none (default: the one in use)", dest="into", metavar="SET"),
    _INSIST,
)
def import_(
    call: Call, store: Instructions, file: str, replace: bool, into: str | None, insist: bool
) -> Result:
    saved, report = store.import_path(call.path(file), into=into, replace=replace, insist=insist)
    hints = {"changed": " --replace takes the file's.", "secret": " --insist imports it."}
    skipped = [f'Skipped "{each.title}". {each.reason}{hints.get(each.code, "")}' for each in report.skipped]
    summary = f"Imported {len(report.added)}, replaced {len(report.replaced)}, skipped {len(report.skipped)}."
    return _answer(call, saved, summary, "\n".join([*skipped, *report.notes]), **asdict(report))


@_command(
    "export",
    "Write all sets to a file",
    text("file", "a file or a folder (default: a dated file in this folder)", required=False),
    arg("--force", "overwrite the file if it exists", action="store_true"),
)
def export(call: Call, store: Instructions, file: str, force: bool) -> Result:
    try:
        path = store.export_path(call.path(file), overwrite=force)
    except WouldLoseData as refusal:
        raise InputError(f"{refusal} To overwrite it, add --force.") from None
    snapshot = store.snapshot()
    held = (
        f"{count(len(snapshot['entries']), 'instruction')} and {count(len(snapshot['profiles']), 'profile')}"
    )
    return _answer(call, Saved(snapshot), f"Exported {held} to {path}.", path=str(path))
