"""Write the reference pages from the code: `uv run python docs/generate.py`."""

import json
from pathlib import Path

from pydantic import SecretStr

from dsh_neatmem.commands.table import Arg, Command, commands
from dsh_neatmem.config import ENV_PREFIX, KEYS, Settings, allowed_values
from dsh_neatmem.tools.specs import tool_specs

NOTICE = "<!-- Written by docs/generate.py. Edit that, not this. -->"
CONFIG = f"""# Config

Override the `neatmem-dsh` row in `$DSH_HOME/profiles/P/cordis.patch.yml`:

```yaml
- id: neatmem-dsh
  config:
    server: bundled
    topK: 3
```

A key is taken from that patch, else from its variable (`topK` is `{ENV_PREFIX}TOP_K`), else from what
`dsh-neatmem install` chose, else from the default. `dsh --profile P --dump-config` shows the row. An invalid
value or an unknown key stops the plugin from loading, and the message says what is allowed: DSH 0.1 then
refuses to start, and 0.2 runs without the plugin.

| Key | Default | Allowed | Meaning |
|---|---|---|---|"""
COMMANDS = """# Commands

Each runs as `/memory …` in DSH and as `dsh-neatmem …` in a shell, unless it is marked shell only. A unique
prefix of an id will do, and free text needs no quotes in DSH. [Curating memory](curation.md) explains them.

In a shell every command also takes `--profile` (by default the one that has the plugin) and `--json`, and
exits non-zero on failure. It sees all your projects. `/memory` sees only the conversation's scope and keeps
its arguments out of the session log, because DSH 0.2 sends that log to the model provider.

| Command | Does | Arguments |
|---|---|---|"""
TOOLS = """# Tools

The model gets five tools, and none that adds a memory: capture is automatic. They see what recall sees, and
obey the conversation's mode. A result is at most `toolResultMaxChars` long and says when it was cut. An id of
another user or scope, or anything that is not an id or its first eight characters, reads and
changes nothing. `topK` defaults to the config's,
`threshold` to the config's or 0.1 if that is lower, and `limit` to 20.

`memory_delete` moves to the trash, which `restore` undoes, and `revert` undoes `memory_update`."""


def _row(*cells: str) -> str:
    return "| " + " | ".join(cell.replace("|", "\\|") for cell in cells) + " |"


def _config_row(key: str, name: str) -> str:
    field = Settings.model_fields[name]
    default = "" if isinstance(field.default, SecretStr) else field.default
    shown = "empty" if default == "" else f"`{json.dumps(default).strip(chr(34))}`"
    return _row(f"`{key}`", shown, allowed_values(name).replace("*", "`*`"), field.description or "")


def _usage(item: Arg) -> str:
    options = item.options
    value = "|".join(options.get("choices", [])) or str(options.get("metavar", item.name.lstrip("-"))).upper()
    if item.name.startswith("-"):
        return item.name if "action" in options else f"{item.name} {value}"
    many = "…" if options.get("nargs") in ("+", "*") and not item.is_text else ""
    return f"[{value}{many}]" if options.get("nargs") in ("?", "*") else value + many


def _command_row(found: Command) -> str:
    line = " ".join([found.name, *(_usage(item) for item in found.args if not item.name.startswith("-"))])
    arguments = "<br>".join(f"`{_usage(item).strip('[]')}`: {item.options['help']}" for item in found.args)
    return _row(f"`{line}`", found.summary + " (shell only)" * found.shell_only, arguments)


def _tool_lines() -> list[str]:
    lines = []
    for tool in tool_specs():
        lines += [
            "",
            f"## {tool['name']}",
            "",
            tool["description"],
            "",
            "| Argument | Type | Meaning |",
            "|---|---|---|",
        ]
        for name, schema in tool["parameters"]["properties"].items():
            span = f" from {schema['minimum']} to {schema['maximum']}" if "minimum" in schema else ""
            required = ", required" * (name in tool["parameters"].get("required", []))
            lines.append(_row(f"`{name}`", schema["type"] + span + required, schema["description"]))
    return lines


def pages() -> dict[Path, str]:
    bodies = {
        "config.md": [CONFIG, *(_config_row(key, name) for key, name in KEYS.items())],
        "commands.md": [COMMANDS, *map(_command_row, commands(shell=True).values())],
        "tools.md": [TOOLS, *_tool_lines()],
    }
    return {Path(__file__).with_name(name): "\n".join([NOTICE, *lines, ""]) for name, lines in bodies.items()}


if __name__ == "__main__":
    for path, text in pages().items():
        path.write_text(text, encoding="utf-8", newline="\n")
