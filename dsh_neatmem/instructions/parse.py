"""Read a store or an export, forgiving hand edits and reporting what is unclear with its place."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from itertools import islice
from typing import Any, TypeVar

from pydantic import ValidationError

from . import values
from .document import REPEATED, Unsupported, plain_key, read_document, show, spelling
from .model import (
    DEFAULT_SET_ID,
    KINDS,
    MAX_BUDGET,
    MIN_BUDGET,
    VERSION,
    FileObject,
    Instruction,
    InstructionSet,
    InstructionStore,
    Item,
    Member,
    UserProfile,
    digest,
)

F = TypeVar("F", bound=FileObject)

MAX_MEMBERS = 1_000  # five times the most that can be added, so that a hand edit past the limit still reads
_KEYS_EXAMINED = 20  # for misspellings, which is slow; a person types fewer
_MISSPELLING_LIKENESS = 0.8  # difflib's ratio: one wrong letter in a word of five


@dataclass(frozen=True)
class ParsedStore:
    store: InstructionStore
    problems: list[str]
    declares_sets: bool


def parse(data: bytes) -> ParsedStore:
    document = read_document(data)
    lists = {kind: document.pop(kind.LIST, None) for kind in KINDS}
    reader = _StoreReader(document)
    store = reader.store
    reader.clamp_budget()
    sets = reader.members(InstructionSet, lists[InstructionSet])
    if sets:
        store.sets = sets
    reader.find_active_set()
    store.entries = reader.members(Instruction, lists[Instruction])
    store.profiles = reader.members(UserProfile, lists[UserProfile])
    return ParsedStore(store, reader.problems, declares_sets=bool(sets))


def find_set(sets: Sequence[InstructionSet], reference: str) -> InstructionSet | None:
    """By id, else by name."""
    by_id = [each for each in sets if each.id == reference]
    by_name = [each for each in sets if values.fold(each.title) == values.fold(reference)]
    return next(iter(by_id + by_name), None)


def _is_blank(value: Any) -> bool:
    return value is None or (isinstance(value, str) and not value.strip())


def _misspelt(found: FileObject, key: str, value: Any) -> str:
    """The key that an unknown one seems meant as, if its value would make a difference there."""
    names = {file_key.lower(): name for name, file_key in found.file_keys().items()}
    matches = get_close_matches(plain_key(key[:40]), names, 1, _MISSPELLING_LIKENESS)
    if not matches or value is None:
        return ""
    name = names[matches[0]]
    meant = found.file_keys()[name]
    try:
        reread = found.model_validate({meant: value})
    except ValidationError:
        return ""
    return meant if getattr(reread, name) != getattr(found, name) else ""


class _StoreReader:
    def __init__(self, settings: dict[str, Any]) -> None:
        self.problems: list[str] = []
        self.store = self._read(InstructionStore, settings, "top level")
        self.store.version = VERSION

    def clamp_budget(self) -> None:
        store, asked = self.store, self.store.budget
        if MIN_BUDGET <= asked <= MAX_BUDGET:
            return
        store.budget = min(max(asked, MIN_BUDGET), MAX_BUDGET)
        store.kept["budgetChars"] = asked
        self.problems.append(
            f"the budget (budgetChars) is {asked:,}, outside {MIN_BUDGET:,} to {MAX_BUDGET:,}, "
            f"so {store.budget:,} is used"
        )

    def find_active_set(self) -> None:
        store = self.store
        active = find_set(store.sets, store.active_set_id)
        if active is None and store.active_set_id != DEFAULT_SET_ID:
            store.kept["activeSetId"] = store.active_set_id
            self.problems.append(
                f"activeSetId {show(store.active_set_id)} names no set, so {store.sets[0]} is in use"
            )
        store.active_set_id = (active or store.sets[0]).id

    def members(self, kind: type[Member], raw: Any) -> list[Any]:
        listed = raw if isinstance(raw, list) else [raw]
        if len(listed) > MAX_MEMBERS:
            raise Unsupported(f"has {len(listed):,} {kind.LIST}, far over the limit of {kind.MAX}")
        members: list[Member] = []
        ids = Counter(item.id for item in self.store.items)
        for position, value in enumerate(listed, 1):
            member = self._member(kind, value, f"{kind.NOUN} {position}")
            if member is None:
                continue
            # A made-up id must come out the same in every process, or `list` and then `remove` would fail.
            while not member.id or member.id in ids:
                seed = member.id or digest(value)
                ids[seed] += 1
                member.assign("id", f"{kind.ID_PREFIX}-{digest([seed, ids[seed]])[:10]}")
                member.has_made_up_id = True
            ids[member.id] += 1
            members.append(member)
        if len(members) > kind.MAX:
            self.problems.append(
                f"there are {len(members)} {kind.LIST}, and the limit is {kind.MAX}; "
                "all are kept, but no more can be added"
            )
        return members

    def _read(self, kind: type[F], raw: dict[str, Any], place: str) -> F:
        """Validate `raw`. A value that fails counts as not set, and is kept for the next save."""
        kept = dict(raw)
        given = {}
        for key in kind.file_keys().values():
            spelt = spelling(kept, key)
            value = kept.pop(spelt) if spelt else None
            if not _is_blank(value):
                given[key] = value
        try:
            found = kind.model_validate(given)
        except ValidationError as error:
            for fault in error.errors():
                key, expected = str(fault["loc"][0]), fault["ctx"]["error"]
                kept[key] = given.pop(key)
                self.problems.append(
                    f"{place}: {key} is {show(kept[key])} but should be {expected}, so it counts as not set"
                )
            found = kind.model_validate(given)
        found.kept.update(kept)
        self._report_unknown_keys(found, place)
        return found

    def _report_unknown_keys(self, found: FileObject, place: str) -> None:
        for key, value in islice(found.kept.items(), _KEYS_EXAMINED):
            if key.endswith(REPEATED):
                repeated = show(key.removesuffix(REPEATED))
                self.problems.append(f"{place}: {repeated} was given twice, and the last one counts")
            elif meant := _misspelt(found, key, value):
                self.problems.append(f"{place}: {show(key)} is ignored; it may be meant as {meant}")

    def _member(self, kind: type[Member], value: Any, place: str) -> Member | None:
        if value is None:
            return None
        raw = value
        if isinstance(value, str):  # A bare string is an item's text, or a set's name.
            raw = {"content": value} if issubclass(kind, Item) else {"name": value}
        if not isinstance(raw, dict):
            self._keep_stray(kind, value, f"{place} is {show(value)}, not an object")
            return None
        title_key = kind.file_keys()["title"]
        if isinstance(raw.get(title_key), str) and raw[title_key].strip():
            place += f" ({show(raw[title_key])})"
        member = self._read(kind, raw, place)
        if not member.title and isinstance(member, Item):
            member.title = member.derived_title()
            member.untitled = True
        elif not member.title:
            member.title = member.id
        if not member.title:
            if member.kept:
                self._keep_stray(kind, value, f"{place} has no {title_key} or content")
            return None
        for _, excess in member.over_limits(as_in_file=True):
            self.problems.append(f"{place}: {excess}; it is kept whole")
        if isinstance(member, Item):
            self._complete(member, place)
        return member

    def _complete(self, item: Item, place: str) -> None:
        if isinstance(item, Instruction) and not item.mode:
            item.mode = "auto" if item.when else "always"
        if item.enabled and not item.content:
            self.problems.append(f"{place} has no content, so it is not sent")
        home = find_set(self.store.sets, item.set_id)
        if home is None and item.set_id:
            item.kept["setId"] = item.set_id
            self.problems.append(
                f"{place}: setId {show(item.set_id)} names no set, so it is part of the set in use"
            )
        item.set_id = home.id if home else self.store.active_set_id

    def _keep_stray(self, kind: type[Member], value: Any, problem: str) -> None:
        self.store.strays.setdefault(kind.LIST, []).append(value)
        self.problems.append(f"{problem}, so it is ignored")
