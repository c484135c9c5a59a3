"""Checked changes to a store in memory. Whatever they refuse, the caller's draft is thrown away."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, TypeVar
from unicodedata import normalize

from ..errors import InputError
from ..privacy import secrets
from .errors import SecretRefused, WouldLoseData
from .model import DEFAULT_SET_ID, Instruction, InstructionSet, InstructionStore, Item, Member, new_id, now_ms
from .parse import find_set
from .values import fold

M = TypeVar("M", bound=Member)

_WORDED = ("title", "content", "when", "tags")
_SHORTEST_ID_PREFIX = 6  # "im-" and three more, so that a short title is not taken for an id
_SET_ID = re.compile(r"st-[\w-]{7,}")


def pick(members: Sequence[M], reference: str, noun: str, preferred_set: str = "") -> M:
    """Find by id, else by title (first in the set in use), else by the start of an id."""
    wanted = reference.strip()
    titled = [member for member in members if fold(member.title) == fold(wanted)]
    matches = (
        [member for member in members if member.id == wanted]
        or [member for member in titled if isinstance(member, Item) and member.set_id == preferred_set]
        or titled
    )
    if not matches and len(wanted) >= _SHORTEST_ID_PREFIX:
        matches = [member for member in members if member.id.startswith(wanted)]
    if not matches:
        raise InputError(f"There is no {noun} {reference!r:.80}.")
    if len(matches) > 1:
        ids = ", ".join(member.id for member in matches[:8])
        raise InputError(f"More than one {noun} matches {reference!r:.80}. Use an id: {ids}.")
    return matches[0]


def pick_set(store: InstructionStore, reference: str) -> InstructionSet:
    if find_set(store.sets, reference) is None and fold(reference) == "default":
        reference = DEFAULT_SET_ID  # dsh-instruction-memory names it in Chinese.
    try:
        return pick(store.sets, reference, "set")
    except InputError as error:
        names = ", ".join(map(str, store.sets))
        if _SET_ID.fullmatch(reference):  # No page shows these ids, so the user would not know it.
            raise InputError(f"That set no longer exists. The sets are {names}.") from None
        raise InputError(f"{error} The sets are {names}.") from None


def secret_kinds(member: Member, names: Iterable[str] = _WORDED) -> list[str]:
    fields = [getattr(member, name, "") for name in _WORDED if name in names]
    texts = [" ".join(value) if isinstance(value, list) else value for value in fields]
    return list(dict.fromkeys(str(secret.kind) for text in texts for secret in secrets.find(text)))


def check(member: Member, names: Iterable[str], insist: bool) -> None:
    """Judge only the named fields, so that an old fault does not block an unrelated edit."""
    names = set(names)
    for name, excess in member.over_limits():
        if name in names:
            raise InputError(f"The {member.NOUN} was not saved: {excess}.")
    kinds = [] if insist else secret_kinds(member, names)
    if kinds:
        raise SecretRefused(kinds)


def append(store: InstructionStore, member: Member) -> None:
    members = store.members(type(member))
    if len(members) >= member.MAX:
        raise InputError(f"There can be at most {member.MAX} {member.NOUN}s. Remove one first.")
    if not member.id or any(other.id == member.id for other in [*store.sets, *store.items]):
        member.id = new_id(member.ID_PREFIX)
    members.append(member)


def revise(store: InstructionStore, item: Item, fields: Mapping[str, Any], insist: bool) -> None:
    """Apply the fields that are not None. The item is dated anew if its wording changed."""
    given = {name: value for name, value in fields.items() if value is not None}
    unknown = given.keys() - (item.file_keys().keys() - {"id", "updated_at"})
    if unknown:
        raise InputError(f"The {item.NOUN} has no {min(unknown)} to set.")
    before = item.model_copy()
    for name, value in given.items():
        item.assign(name, value)
    if "set_id" in given:
        item.set_id = pick_set(store, item.set_id).id
    if isinstance(item, Instruction) and "mode" not in given and item.when != getattr(before, "when", ""):
        item.assign("mode", "auto" if item.when else "always")
    if "content" in given and not item.content:
        raise InputError(f"The {item.NOUN} has no text.")
    _retitle(item, before)
    changed = {name for name in given if getattr(item, name) != getattr(before, name)}
    check(item, changed, insist)
    if changed & {"title", "content", "when"}:
        item.assign("updated_at", _unused_moment(store))


def _retitle(item: Item, before: Item) -> None:
    """A title that the user did not write follows the text."""
    if item.title != before.title:
        item.untitled = not item.title
    elif item.content != before.content and not before.own_title:
        item.untitled = True
    if item.untitled:
        item.title = item.derived_title()
    if not item.title:
        raise InputError(f"The {item.NOUN} needs a title or a text.")


def _unused_moment(store: InstructionStore) -> int:
    """Now, or just after. Dates order the prompt, so no two may be equal."""
    taken = {item.updated_at for item in store.items}
    moment = now_ms()
    while moment in taken:
        moment += 1
    return moment


def add(
    store: InstructionStore, kind: type[Item], content: str, fields: Mapping[str, Any], insist: bool
) -> str:
    item = kind()
    item.set_id = store.active_set_id
    if isinstance(item, Instruction):
        item.mode = "always"
    revise(store, item, {**fields, "content": content or ""}, insist)
    if other := twin(item, store.members(kind)):
        raise InputError(f"That {kind.NOUN} is already saved, as {other}.")
    append(store, item)
    return item.id


def twin(item: Item, others: Iterable[Item]) -> Item | None:
    """The one in the same set that tells the model the same, however its accents are encoded."""

    def wording(each: Item) -> list[str | None]:
        parts = each.title, each.content, each.scenario
        return [part and normalize("NFC", part) for part in parts]

    wanted = wording(item)
    return next((each for each in others if each.set_id == item.set_id and wording(each) == wanted), None)


def name_set(store: InstructionStore, target: InstructionSet, name: str) -> None:
    target.assign("title", name)
    if not target.title:
        raise InputError("A set needs a name.")
    if find_set([other for other in store.sets if other is not target], target.title):
        raise InputError(f"There is already a set named {target}.")
    check(target, ["title"], insist=True)


def create_set(store: InstructionStore, name: str, source: InstructionSet | None = None) -> str:
    created = InstructionSet()
    name_set(store, created, name)
    append(store, created)
    for item in store.items_in(source) if source else []:
        copied = item.model_copy(deep=True)
        copied.assign("set_id", created.id)
        append(store, copied)
    return created.id


def delete_set(store: InstructionStore, target: InstructionSet, with_items: bool) -> None:
    if target.id == store.active_set_id:
        raise InputError(f"The set {target} is in use. Switch to another one first.")
    if store.items_in(target) and not with_items:
        raise WouldLoseData(f"The set {target} is not empty, and deleting it would delete what it holds.")
    store.sets.remove(target)
    store.entries = [entry for entry in store.entries if entry.set_id != target.id]
    store.profiles = [profile for profile in store.profiles if profile.set_id != target.id]
