"""DSH's patch files: their YAML dialect, and how their entries compose into rows."""

import os
import re
from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

from ..errors import ConfigError

Json = dict[str, Any]


@dataclass(frozen=True)
class Script:
    """A `!!js` value, which the host evaluates."""

    source: str


class _Loader(yaml.SafeLoader):
    """The host's scalars. To PyYAML alone, `userId: no` is false and `010` is eight."""

    yaml_implicit_resolvers: dict[Any, Any] = {}  # noqa: RUF012 (PyYAML's own class attribute)

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Hashable, Any]:
        mapping = super().construct_mapping(node, deep)
        if len(mapping) < len(node.value):
            raise yaml.MarkedYAMLError(problem="a key is given twice", problem_mark=node.start_mark)
        return mapping


for _kind, _pattern in {
    "null": r"~|null|Null|NULL|",
    "bool": r"true|True|TRUE|false|False|FALSE",
    "int": r"[-+]?(\d+|0x[\da-fA-F]+|0o[0-7]+|0b[01]+)",
    "float": r"([-+]?\d+(\.\d*)?|\.\d+)([eE][-+]?\d+)?",
}.items():
    _Loader.add_implicit_resolver(f"tag:yaml.org,2002:{_kind}", re.compile(rf"(?:{_pattern})\Z", re.A), None)
_Loader.add_constructor(
    "tag:yaml.org,2002:int", lambda _, node: int(node.value, 0 if re.search("[xob]", node.value) else 10)
)
_Loader.add_constructor("tag:yaml.org,2002:js", lambda _, node: Script(str(node.value).strip()))


def read_patches(path: Path) -> list[Json]:
    """The entries of a patch file; none when there is no file."""
    try:
        patches = yaml.load(path.read_bytes(), _Loader) or []
    except FileNotFoundError:
        return []
    except yaml.MarkedYAMLError as error:
        # Not str(error), which quotes the line: it may hold an API key.
        line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        raise ConfigError(f"{path}{line} is not valid YAML: {error.problem}.") from None
    except Exception as error:  # PyYAML fails on a wrong `!!tag` with whatever its parser raises
        raise ConfigError(f"Cannot read {path}: {error}") from error
    if not _is_rows(patches) or not all(_is_rows(patch.get("insert") or []) for patch in patches):
        raise ConfigError(f"{path} must be a list of entries, each starting with `- id:` or `- insert:`.")
    return patches


def _is_rows(value: object) -> bool:
    return isinstance(value, list) and all(isinstance(row, dict) for row in value)


def compose(patches: Iterable[Json]) -> dict[str, Json]:
    """Rows by id. An override replaces the fields that it names, unless it names another plugin."""
    rows: dict[str, Json] = {}
    for patch in patches:
        if patch.get("insert"):
            rows |= {str(row.get("id", row.get("name"))): dict(row) for row in patch["insert"]}
        elif (row := rows.get(str(patch.get("id")))) and patch.get("name") in (None, "", row.get("name")):
            row |= {field: value for field, value in patch.items() if field != "name"}
    return rows


_FROM_ENVIRONMENT = re.compile(
    r"""process\.env(?:\.(?P<name>\w+)|\[['"](?P<quoted>\w+)['"]\])
        (?:\s*(?P<operator>\?\?|\|\|)\s*(?P<quote>['"])(?P<default>[^'"\\]*)(?P=quote))?""",
    re.VERBOSE,
)


def evaluate(config: Json) -> Json:
    """Resolve the `!!js` values that read a variable. Any other needs the host, and is never guessed."""
    resolved = {}
    for key, value in config.items():
        if not isinstance(value, Script):
            resolved[key] = value
        elif (text := _read_variable(str(key), value)) is not None:
            resolved[key] = text
    return resolved


def _read_variable(key: str, script: Script) -> str | None:
    if found := _FROM_ENVIRONMENT.fullmatch(script.source):
        text = os.environ.get(found["name"] or found["quoted"])
        return found["default"] if text is None or (not text and found["operator"] == "||") else text
    variable = "DSH_NEATMEM_" + re.sub("(?=[A-Z])", "_", key).upper()
    if variable not in os.environ:
        raise ConfigError(f"{key} is a !!js expression that only DSH can run. Set {variable} to its value.")
    return None  # the variable fills the gap
