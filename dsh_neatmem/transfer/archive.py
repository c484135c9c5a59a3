"""Our export format: one JSON object, with one project, memory or blacklist entry on each line."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import fields
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ConfigDict, ValidationError

from ..errors import InputError
from ..files import write_private
from ..model.memories import Bundle, Project, Record, Skipped, Tombstone

FORMAT = "dsh-neatmem-export"
VERSION = 1


class _Export(BaseModel):
    # A misspelt field would otherwise be dropped, and its memory imported with a default.
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)

    format: str
    version: int
    projects: list[Project] = []
    memories: list[Record]
    blacklist: list[Tombstone] = []


def write(path: Path, bundle: Bundle) -> None:
    """Replace `path` in one step with a file that only its owner can read."""
    try:
        write_private(path, _chunks(bundle))
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}.") from error


def parse(path: Path, document: dict[str, Any]) -> Bundle:
    version = document.get("version")
    if type(version) is not int or version < 1:
        raise InputError(f"{path}, version: it must be a whole number from 1.")
    if version > VERSION:
        raise InputError(
            f"{path} is an export of version {version}, and this dsh-neatmem reads up to version {VERSION}. "
            "Upgrade dsh-neatmem to import it."
        )
    try:
        export = _Export.model_validate(document)
    except ValidationError as error:
        raise InputError(f"{path}, {first_problem(error)}.") from None
    bundle = Bundle("export", bans=export.blacklist, projects=export.projects)
    places: dict[str, str] = {}
    for index, record in enumerate(export.memories):
        place = f"memories[{index}]"
        if places.setdefault(record.id, place) != place:
            raise InputError(f"{path}, {place}.id: {places[record.id]} has the same id.")
        if record.text.strip():
            bundle.records.append(record)
        else:
            bundle.skipped.append(Skipped(place, "it has no text"))
    return bundle


def first_problem(error: ValidationError) -> str:
    """The place and the fault, without the value, which may be a secret."""
    problem = error.errors()[0]
    place = "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in problem["loc"])
    unknown = problem["type"] in ("extra_forbidden", "unexpected_keyword_argument")
    return f"{place.lstrip('.')}: {'there is no such field' if unknown else problem['msg']}"


def _chunks(bundle: Bundle) -> Iterator[str]:
    yield f'{{"format": "{FORMAT}", "version": {VERSION}'
    yield from _section("projects", bundle.projects)
    yield from _section("memories", bundle.records)
    yield from _section("blacklist", bundle.bans)
    yield "}\n"


def _section(name: str, items: Sequence[object]) -> Iterator[str]:
    encoder = json.JSONEncoder(ensure_ascii=False, default=_as_object)
    yield f',\n"{name}": ['
    for index, item in enumerate(items):
        # UTF-8 cannot hold a lone surrogate, and Python's escape for one is also JSON's.
        yield (",\n" if index else "\n") + encoder.encode(item).encode(errors="backslashreplace").decode()
    yield "\n]"


def _as_object(item: Any) -> dict[str, Any]:
    return {field.name: getattr(item, field.name) for field in fields(item)}
