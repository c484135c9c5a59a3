"""Our export format: one JSON object, with one project, memory or blacklist entry on each line."""

import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import fields, replace
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ConfigDict, ValidationError

from ..errors import InputError
from ..model.memories import Project, Record, Tombstone
from ..text.cues import is_worded_as_rule
from .bundle import Bundle, Skipped
from .loading import first_problem, save

FORMAT = "dsh-neatmem-export"
VERSION = 2
_FIRST_WITH_RULES = 2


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
    save(path, _chunks(bundle))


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
    for index, record in enumerate(export.memories):
        if record.text.strip():
            bundle.records.append(record)
        else:
            bundle.skipped.append(Skipped(f"memories[{index}]", "it has no text"))
    bundle.records = with_unique_ids(bundle.records)
    if version < _FIRST_WITH_RULES:
        bundle.records = [_without_rule(record) for record in bundle.records]
    else:
        bundle.called_rules = set()  # its rules are rules already, and its facts are facts
    for record in bundle.records:
        # On NeatMem a fact that nobody has judged would count as a rule by its wording alone.
        if record.kind == "fact" and record.strength is None and is_worded_as_rule(record.text):
            record.strength = 0
    return bundle


def with_unique_ids(records: Iterable[Record]) -> list[Record]:
    """A store that was restored from an older copy can hold a memory that the ledger holds too."""
    by_id: dict[str, Record] = {}
    for record in records:
        # Both wordings are kept, as nothing tells which of them the user wants.
        while record.id in by_id and by_id[record.id].text != record.text:
            record = replace(record, id=f"{record.id}+")
        # The longer history has what the user did after the copy was made.
        if record.id not in by_id or len(record.history) > len(by_id[record.id].history):
            by_id[record.id] = record
    return list(by_id.values())


def _without_rule(record: Record) -> Record:
    """Nothing in a file from before there were rules is one, until the user accepts it."""
    if record.kind == "rule":
        record.kind = "fact"
    if record.metadata.get("kind") == "rule":
        del record.metadata["kind"]
    return record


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
        yield ",\n" if index else "\n"
        # UTF-8 cannot hold a lone surrogate, and Python's escape for one is also JSON's.
        yield encoder.encode(item).encode(errors="backslashreplace").decode()
    yield "\n]"


def _as_object(item: Any) -> dict[str, Any]:
    return {field.name: getattr(item, field.name) for field in fields(item)}
