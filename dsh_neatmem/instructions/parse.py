"""Read a store or an export, forgiving hand edits and reporting what is unclear with its place."""

import json
import math
import re
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from difflib import get_close_matches
from itertools import islice
from typing import Any, TypeVar

from ..errors import InputError
from . import values
from .model import (
    DEFAULT_SET_ID,
    KINDS,
    MAX_BUDGET,
    MIN_BUDGET,
    VERSION,
    Entry,
    InstructionSet,
    Item,
    Named,
    Record,
    Store,
    digest,
)

R = TypeVar("R", bound=Record)

# A store with every field at its limit, in Chinese, has about 4.5 MB.
MAX_BYTES = 16 * 1024 * 1024
MAX_MEMBERS = 1_000
MAX_DEPTH = 32
_KEYS_EXAMINED = 20
_REPEATED = " (repeated)"
_ALIASES = {"scenario": "when", "scenarios": "when", "budget": "budgetChars", "set": "setId"}


class Unreadable(InputError):
    """The message is a clause: it follows the name of the file."""


class Unsupported(Unreadable):
    """The file may be sound, so it must not be replaced."""


@dataclass
class Parsed:
    store: Store = field(default_factory=Store)
    problems: list[str] = field(default_factory=list)
    declares_sets: bool = False


def parse(data: bytes) -> Parsed:
    document = _unwrap(_decode(data))
    reader = _Reader()
    lists = {kind: document.pop(kind.LIST, None) for kind in KINDS}
    store = reader.record(Store, document, "top level")
    store.version = VERSION
    if not MIN_BUDGET <= store.budget <= MAX_BUDGET:
        asked, store.budget = store.budget, min(max(store.budget, MIN_BUDGET), MAX_BUDGET)
        store.kept["budgetChars"] = asked
        reader.problems.append(
            f"budgetChars is {asked:,}, outside {MIN_BUDGET:,} to {MAX_BUDGET:,}, so {store.budget:,} is used"
        )

    sets = reader.members(InstructionSet, lists.pop(InstructionSet), store)
    store.sets = sets or store.sets
    active = find_set(store.sets, store.active_set_id)
    if active is None and store.active_set_id != DEFAULT_SET_ID:
        store.kept["activeSetId"] = store.active_set_id
        reader.problems.append(
            f"activeSetId {_show(store.active_set_id)} names no set, so {store.sets[0]} is in use"
        )
    store.active_set_id = (active or store.sets[0]).id
    for kind, raw in lists.items():
        store.members(kind).extend(reader.members(kind, raw, store))
    return Parsed(store, reader.problems, declares_sets=bool(sets))


def find_set(sets: Iterable[InstructionSet], name: str) -> InstructionSet | None:
    by_id = [each for each in sets if each.id == name]
    return next(iter(by_id or [each for each in sets if values.fold(each.title) == values.fold(name)]), None)


def _decode(data: bytes) -> Any:
    if len(data) > MAX_BYTES:
        raise Unsupported(f"is larger than {MAX_BYTES // 2**20} MiB")
    if not data.strip():
        raise Unreadable("is empty")
    try:
        # Not strict: a line break typed inside a string has only one meaning.
        document = json.loads(
            data, strict=False, object_pairs_hook=_keep_repeats, parse_float=_finite, parse_constant=_finite
        )
    except json.JSONDecodeError as error:
        raise Unreadable(
            f"is not valid JSON (line {error.lineno}, column {error.colno}: {error.msg})"
        ) from None
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise Unreadable(f"is not saved as UTF-8 (line {line})") from None
    except ValueError as error:
        raise Unreadable(f"is not valid JSON ({error})") from None
    except RecursionError:
        raise Unreadable(f"is nested more than {MAX_DEPTH} levels deep") from None
    level = [document]
    for _ in range(MAX_DEPTH):
        containers = (each for each in level if isinstance(each, dict | list))
        level = [
            child for each in containers for child in (each.values() if isinstance(each, dict) else each)
        ]
    if level:
        raise Unsupported(f"is nested more than {MAX_DEPTH} levels deep")
    return document


def _finite(literal: str) -> float:
    if not math.isfinite(number := float(literal)):
        raise ValueError(f"{literal} is not a number that JSON allows")
    return number


def _keep_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """The last of two equal keys wins, as in JavaScript, and the others stay under another name."""
    found: dict[str, Any] = {}
    for key, value in pairs:
        if key in found and found[key] != value:
            earlier = found.get(key + _REPEATED)
            found[key + _REPEATED] = earlier = earlier if isinstance(earlier, list) else []
            earlier.append(found[key])
        found[key] = value
    return found


def _unwrap(document: Any) -> dict[str, Any]:
    """Return the store inside an export, or the one that a bare list of entries stands for."""
    if isinstance(document, list):
        document = {"entries": document}
    if not isinstance(document, dict):
        raise Unreadable("does not hold instructions: it should be an object with an entries list")
    _check_version(document)
    lists = [kind.LIST for kind in KINDS]
    inner = document.get(_spelling(document, "data"))
    if isinstance(inner, dict) and not any(_spelling(document, key) for key in lists):
        document = inner
        _check_version(document)
    only_settings = document.keys() <= {"version", "enabled", "$schema"}
    if not only_settings and not any(_spelling(document, key) for key in [*lists, "budgetChars", "rev"]):
        raise Unreadable("does not hold instructions: it has no entries list")
    found = {key: document.pop(_spelling(document, key) or key, None) for key in lists}
    return {**document, **found}


def _check_version(document: dict[str, Any]) -> None:
    version = document.get(_spelling(document, "version") or "version")
    if version is not None and str(version).strip().removesuffix(".0") not in ("1", "2"):
        raise Unsupported(f"has format version {_show(version)}, and this release reads versions 1 and 2")


def _fold(key: str) -> str:
    return re.sub(r"[\s_-]", "", values.fold(key))


def _spelling(raw: dict[str, Any], key: str) -> str:
    """How `raw` spells `key`, or "" if it has no such key."""
    if key in raw:
        return key
    for candidate in raw:
        folded = _fold(candidate)
        if key.lower() == folded or key == _ALIASES.get(folded):
            return candidate
    return ""


def _misspelt(record: Record, key: str, value: Any) -> str:
    """The field that an unknown key seems meant as, if its value would make a difference there."""
    names = {spec.key.lower(): name for name, spec in record.FIELDS.items()}
    folded = _fold(key[:40])
    for match in get_close_matches(_ALIASES.get(folded, folded).lower(), names, 1, 0.8):
        spec = record.FIELDS[names[match]]
        with suppress(ValueError):
            if spec.read(value) != getattr(record, names[match]):
                return spec.key
    return ""


def _show(value: Any) -> str:
    shown = values.text(json.dumps(value, ensure_ascii=False))
    return shown if len(shown) <= 40 else shown[:39] + "…"


class _Reader:
    def __init__(self) -> None:
        self.problems: list[str] = []

    def record(self, kind: type[R], raw: dict[str, Any], place: str) -> R:
        record = kind(kept=dict(raw))
        for name, spec in kind.FIELDS.items():
            if not (spelling := _spelling(record.kept, spec.key)):
                continue
            value = record.kept.pop(spelling)
            if value is None or (isinstance(value, str) and not value.strip()):
                continue
            try:
                setattr(record, name, spec.read(value))
            except ValueError as expected:
                record.kept[spec.key] = value
                self.problems.append(
                    f"{place}: {spec.key} is {_show(value)} but should be {expected}, so it counts as not set"
                )
        for key, value in islice(record.kept.items(), _KEYS_EXAMINED):
            if key.endswith(_REPEATED):
                self.problems.append(
                    f"{place}: {_show(key.removesuffix(_REPEATED))} was given twice, and the last one counts"
                )
            elif meant := _misspelt(record, key, value):
                self.problems.append(f"{place}: {_show(key)} is ignored; it may be meant as {meant}")
        return record

    def members(self, kind: type[Named], raw: Any, store: Store) -> list[Any]:
        listed = [] if raw is None else raw if isinstance(raw, list) else [raw]
        if len(listed) > MAX_MEMBERS:
            raise Unsupported(f"has {len(listed):,} {kind.LIST}, far over the limit of {kind.MAX}")
        members: list[Named] = []
        ids = Counter(item.id for item in store.items)
        for position, value in enumerate(listed, 1):
            member = self._member(kind, value, f"{kind.NOUN} {position}", store)
            if member is None:
                continue
            # A made-up id must come out the same in every process, or `list` and then `remove` would fail.
            while not member.id or member.id in ids:
                seed = member.id or digest(value)
                ids[seed] += 1
                member.assign("id", f"{kind.ID_PREFIX}-{digest([seed, ids[seed]])[:10]}")
            ids[member.id] += 1
            members.append(member)
        if len(members) > kind.MAX:
            self.problems.append(
                f"there are {len(members)} {kind.LIST}, and the limit is {kind.MAX}; "
                "all are kept, but no more can be added"
            )
        return members

    def _member(self, kind: type[Named], value: Any, place: str, store: Store) -> Named | None:
        raw = {"content" if issubclass(kind, Item) else "name": value} if isinstance(value, str) else value
        if not isinstance(raw, dict):
            if raw is not None:
                self._keep_stray(kind, value, f"{place} is {_show(value)}, not an object", store)
            return None
        if isinstance(title := raw.get(kind.FIELDS["title"].key), str) and title.strip():
            place += f" ({_show(title)})"
        member = self.record(kind, raw, place)
        if isinstance(member, Item) and not member.title:
            member.title, member.untitled = member.derived_title(), True
        member.title = member.title or (member.id if kind is InstructionSet else "")
        if not member.title:
            if member.kept:
                self._keep_stray(kind, value, f"{place} has no {kind.FIELDS['title'].key} or content", store)
            return None
        self.problems += [f"{place}: {excess}; it is kept whole" for _, excess in member.over_limits()]
        if isinstance(member, Entry) and not member.mode:
            member.mode = "auto" if member.when else "always"
        if isinstance(member, Item):
            if member.enabled and not member.content:
                self.problems.append(f"{place} has no content, so it is not sent")
            home = find_set(store.sets, member.set_id)
            if home is None and member.set_id:
                member.kept["setId"] = member.set_id
                self.problems.append(
                    f"{place}: setId {_show(member.set_id)} names no set, so it is part of the set in use"
                )
            member.set_id = home.id if home else store.active_set_id
        return member

    def _keep_stray(self, kind: type[Named], value: Any, problem: str, store: Store) -> None:
        store.strays.setdefault(kind.LIST, []).append(value)
        self.problems.append(f"{problem}, so it is ignored")
