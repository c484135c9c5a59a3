"""Merge an imported store into ours, or restore it where we have nothing yet."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import count
from typing import Any, Literal

from ..errors import InputError
from ..privacy import secrets
from . import edits, values
from .model import DEFAULT_SET_ID, Instruction, InstructionSet, InstructionStore, Item
from .parse import ParsedStore, find_set

SkipCode = Literal["duplicate", "changed", "secret", "limit", "empty"]
Replace = bool | Mapping[str, str]
"""Which of our items give way to the file's: all, none, or these ids while they have these revisions."""

_DEFAULT_SET_NAMES = ("default", "默认")  # ours, and dsh-instruction-memory's
_SAVED = "It is already saved."
_SETTINGS = ("enabled", "muted_until", "budget")


@dataclass(frozen=True)
class SkippedItem:
    title: str
    code: SkipCode
    reason: str
    mine: dict[str, Any] | None = None
    theirs: dict[str, Any] | None = None
    """Our item of the same id, and the file's if it differs and holds no secret."""


@dataclass
class MergeReport:
    added: list[str] = field(default_factory=list)
    replaced: list[str] = field(default_factory=list)
    skipped: list[SkippedItem] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def merge(
    store: InstructionStore, source: ParsedStore, *, into: str | None, replace: Replace, insist: bool
) -> MergeReport:
    """`into` is the set for a file that has no sets, by default the one in use."""
    theirs = source.store.model_copy(deep=True)
    merger = _Merger(store, replace, insist)
    if source.declares_sets and _is_blank(store):
        merger.restore(theirs)
        return merger.report
    if source.declares_sets:
        homes = merger.adopt_sets(theirs)
    else:
        homes = {theirs.active_set_id: edits.pick_set(store, into or store.active_set_id)}
    for item in theirs.items:
        merger.add(item, homes.get(item.set_id))
    merger.note_idle_sets()
    return merger.report


def _is_blank(store: InstructionStore) -> bool:
    return not store.items and not store.strays and store.sets[0].title == "Default" and len(store.sets) == 1


def _label(item: Item) -> str:
    """A title for the report. One made from the content could show the start of a secret."""
    if item.own_title:
        return secrets.mask(item.title)
    return Instruction(content=secrets.mask(item.content[:1000])).derived_title()


def _version(item: Item) -> dict[str, Any]:
    return item.known() | {"ownTitle": item.own_title, "revision": item.revision}


def _same_sets(ours: InstructionStore, theirs: InstructionStore) -> dict[str, InstructionSet]:
    """Our set for each of theirs that we have, by their id. No two of theirs become one."""

    def is_same(our: InstructionSet, their: InstructionSet) -> bool:
        if our.id != their.id:
            return False
        if our.id != DEFAULT_SET_ID:
            return True
        # Every store's first set has this id, so only what it holds can tell.
        return bool({item.id for item in ours.items_in(our)} & {item.id for item in theirs.items_in(their)})

    def is_namesake(our: InstructionSet, their: InstructionSet) -> bool:
        return values.fold(our.title) == values.fold(their.title)

    def is_default(our: InstructionSet, their: InstructionSet) -> bool:
        return our.id == their.id == DEFAULT_SET_ID and values.fold(their.title) in _DEFAULT_SET_NAMES

    homes: dict[str, InstructionSet] = {}
    for matches in (is_same, is_namesake, is_default):
        for their in theirs.sets:
            free = [our for our in ours.sets if our not in homes.values() and matches(our, their)]
            if free:
                homes.setdefault(their.id, free[0])
    return homes


def _free_name(store: InstructionStore, name: str) -> str:
    if find_set(store.sets, name) is None:
        return name
    start = values.shorten(name, InstructionSet.LIMITS["title"] - len(" (20)"))
    numbered = (f"{start} ({number})" for number in count(2))
    return next(each for each in numbered if find_set(store.sets, each) is None)


class _Merger:
    def __init__(self, store: InstructionStore, replace: Replace, insist: bool) -> None:
        self.report = MergeReport()
        self._store, self._replace, self._insist = store, replace, insist

    def restore(self, theirs: InstructionStore) -> None:
        """Take the file whole. Only secrets still need consent, and a setting that we changed stays."""
        store, untouched = self._store, InstructionStore()
        store.sets = theirs.sets
        store.assign("active_set_id", theirs.active_set_id)
        store.strays = theirs.strays
        for name in _SETTINGS:
            if getattr(store, name) == getattr(untouched, name):
                store.assign(name, getattr(theirs, name))
        for item in theirs.items:
            if not self._skip_secret(item):
                store.members(type(item)).append(item)
                self.report.added.append(item.id)
        self.report.notes.append("You had no instructions, so the file's sets and settings were taken too.")

    def adopt_sets(self, theirs: InstructionStore) -> dict[str, InstructionSet]:
        """Add the sets that we lack, and return ours by their id. One that finds no room is missing."""
        homes = _same_sets(self._store, theirs)
        for their in theirs.sets:
            if their.id in homes:
                continue
            added = their.model_copy(deep=True)
            added.title = _free_name(self._store, their.title)
            try:
                edits.append(self._store, added)
            except InputError as error:
                self.report.notes.append(f"The set {their} was not added. {error}")
            else:
                homes[their.id] = added
        return homes

    def add(self, item: Item, home: InstructionSet | None) -> None:
        members = self._store.members(type(item))
        mine = next((other for other in members if other.id == item.id), None)
        if not item.content:
            self._skip(item, "empty", "It has no content.")
        elif mine:
            self._compare(mine, item)
        elif home is None:
            # In another set it would apply where it was not meant to.
            self._skip(item, "limit", "There is no room for its set.")
        else:
            item.assign("set_id", home.id)
            self._append(item)

    def note_idle_sets(self) -> None:
        store = self._store
        for home in store.sets:
            has_grown = any(item.id in self.report.added for item in store.items_in(home))
            if has_grown and home.id != store.active_set_id:
                self.report.notes.append(f"Some went into the set {home}, which is not in use.")

    def _compare(self, mine: Item, item: Item) -> None:
        item.assign("set_id", mine.set_id)  # It stays where the user has put it since.
        if item.revision == mine.revision:
            self.report.skipped.append(SkippedItem(_label(item), "duplicate", _SAVED, _version(mine)))
        elif not self._gives_way(mine):
            theirs = None if edits.secret_kinds(item) and not self._insist else _version(item)
            reason = "Your own version differs, and was kept."
            self.report.skipped.append(SkippedItem(_label(item), "changed", reason, _version(mine), theirs))
        elif not self._skip_too_long(item) and not self._skip_secret(item):
            members = self._store.members(type(item))
            members[members.index(mine)] = item
            self.report.replaced.append(item.id)

    def _gives_way(self, mine: Item) -> bool:
        if isinstance(self._replace, bool):
            return self._replace
        return self._replace.get(mine.id) == mine.revision

    def _append(self, item: Item) -> None:
        if edits.twin(item, self._store.members(type(item))):
            self._skip(item, "duplicate", _SAVED)
            return
        if self._skip_too_long(item) or self._skip_secret(item):
            return
        try:
            edits.append(self._store, item)
        except InputError as error:
            self._skip(item, "limit", str(error))
        else:
            self.report.added.append(item.id)

    def _skip_too_long(self, item: Item) -> bool:
        for _, excess in item.over_limits():
            self._skip(item, "limit", f"It is too long: {excess}.")
            return True
        return False

    def _skip_secret(self, item: Item) -> bool:
        kinds = [] if self._insist else edits.secret_kinds(item)
        if kinds:
            self._skip(item, "secret", f"It looks like a secret ({', '.join(kinds)}).")
        return bool(kinds)

    def _skip(self, item: Item, code: SkipCode, reason: str) -> None:
        self.report.skipped.append(SkippedItem(_label(item), code, reason))
