"""Merge an imported store into ours. Budget, switches and the set in use are never imported."""

import copy
from dataclasses import dataclass, field

from ..errors import InputError
from ..privacy import secrets
from . import edits
from .model import Entry, InstructionSet, Item, Store
from .parse import Parsed, find_set


@dataclass(frozen=True)
class Skipped:
    title: str
    code: str
    """One of duplicate, changed, secret, limit and empty."""
    reason: str


@dataclass
class ImportReport:
    added: list[str] = field(default_factory=list)
    replaced: list[str] = field(default_factory=list)
    skipped: list[Skipped] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def merge(store: Store, source: Parsed, *, replace: bool, insist: bool) -> ImportReport:
    report = ImportReport()
    elsewhere: dict[str, None] = {}
    for original in source.store.items:
        item = copy.deepcopy(original)
        home = _home_for(item, source, store)
        item.assign("set_id", home.id)
        neighbours = [other for other in store.members(type(item)) if other.set_id == home.id]
        namesake = next((other for other in neighbours if other.id == item.id), None)
        if refusal := _refusal(item, neighbours, namesake, replace, insist):
            report.skipped.append(Skipped(_label(item), *refusal))
            continue
        if namesake:
            members = store.members(type(item))
            members[members.index(namesake)] = item
            report.replaced.append(item.id)
            continue
        try:
            _append(store, item, home)
        except InputError as error:
            report.skipped.append(Skipped(item.title, "limit", str(error)))
            continue
        report.added.append(item.id)
        if home.id != store.active_set_id:
            elsewhere[str(home)] = None
    report.notes += [f"Some went into the set {name}, which is not in use." for name in elsewhere]
    return report


def _label(item: Item) -> str:
    """A title for the report. One made from the content could show the start of a secret."""
    if item.title == item.derived_title():
        return Entry(content=secrets.mask(item.content[:1000])).derived_title()
    return secrets.mask(item.title)


def _home_for(item: Item, source: Parsed, store: Store) -> InstructionSet:
    """Our set for this item, which may be one that is not in the store yet."""
    if not source.declares_sets:
        return edits.pick_set(store, store.active_set_id)
    theirs = edits.pick_set(source.store, item.set_id)
    return find_set(store.sets, theirs.id) or find_set(store.sets, theirs.title) or copy.deepcopy(theirs)


def _refusal(
    item: Item, neighbours: list[Item], namesake: Item | None, replace: bool, insist: bool
) -> tuple[str, str] | None:
    if not item.content:
        return "empty", "It has no content."
    if namesake and namesake.revision != item.revision:
        if not replace:
            return "changed", f"Your own version of {item.id} differs, and was kept."
    elif twin := edits.twin(item, neighbours):
        return "duplicate", f"It is already saved, as {twin.id}."
    for _, excess in item.over_limits():
        return "limit", f"It is too long: {excess}."
    if not insist and (kinds := edits.secret_kinds(item)):
        return "secret", f"It looks like a secret ({', '.join(kinds)})."
    return None


def _append(store: Store, item: Item, home: InstructionSet) -> None:
    # With no room for its set, an item is skipped: in another set it would apply where it was not meant to.
    is_new = home not in store.sets
    if is_new:
        edits.append(store, home)
    try:
        edits.append(store, item)
    except InputError:
        if is_new:
            store.sets.remove(home)
        raise
