"""Checked changes to a store in memory. Whatever they refuse, the caller's draft is thrown away."""

import copy
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, TypeVar
from unicodedata import normalize

from ..errors import InputError
from ..privacy import secrets
from .errors import SecretRefused, WouldLoseData
from .model import DEFAULT_SET_ID, Entry, InstructionSet, Item, Named, Record, Store, new_id, now_ms
from .parse import find_set
from .values import fold

N = TypeVar("N", bound=Named)

_WORDED = ("title", "content", "when", "tags")


def read(kind: type[Record], name: str, value: Any) -> Any:
    spec = kind.FIELDS[name]
    try:
        return spec.read(value)
    except ValueError as expected:
        raise InputError(f"The {spec.key} should be {expected}, not {value!r:.60}.") from None


def pick(members: Sequence[N], reference: str, noun: str, preferred_set: str = "") -> N:
    """Find by id, else by title (first in the set in use), else by the start of an id."""
    wanted = reference.strip()
    titled = [member for member in members if fold(member.title) == fold(wanted)]
    matches = (
        [member for member in members if member.id == wanted]
        or [member for member in titled if isinstance(member, Item) and member.set_id == preferred_set]
        or titled
        or [member for member in members if len(wanted) >= 6 and member.id.startswith(wanted)]
    )
    if not matches:
        raise InputError(f"There is no {noun} {reference!r:.80}.")
    if len(matches) > 1:
        ids = ", ".join(member.id for member in matches[:8])
        raise InputError(f"More than one {noun} matches {reference!r:.80}. Use an id: {ids}.")
    return matches[0]


def pick_set(store: Store, reference: str) -> InstructionSet:
    if find_set(store.sets, reference) is None and fold(reference) == "default":
        reference = DEFAULT_SET_ID  # dsh-instruction-memory names it in Chinese.
    try:
        return pick(store.sets, reference, "set")
    except InputError as error:
        raise InputError(f"{error} The sets are {', '.join(map(str, store.sets))}.") from None


def secret_kinds(member: Named, names: Iterable[str] = _WORDED) -> list[str]:
    fields = [getattr(member, name, "") for name in _WORDED if name in names]
    texts = [" ".join(value) if isinstance(value, tuple) else value for value in fields]
    return list(dict.fromkeys(str(secret.kind) for text in texts for secret in secrets.find(text)))


def check(member: Named, names: Iterable[str], insist: bool) -> None:
    """Judge only the named fields, so that an old fault does not block an unrelated edit."""
    names = set(names)
    for name, excess in member.over_limits():
        if name in names:
            raise InputError(f"The {member.NOUN} was not saved: {excess}.")
    if not insist and (kinds := secret_kinds(member, names)):
        raise SecretRefused(kinds)


def append(store: Store, member: Named) -> None:
    members = store.members(type(member))
    if len(members) >= member.MAX:
        raise InputError(f"There can be at most {member.MAX} {member.NOUN}s. Remove one first.")
    if not member.id or any(other.id == member.id for other in [*store.sets, *store.items]):
        member.id = new_id(member.ID_PREFIX)
    members.append(member)


def revise(store: Store, item: Item, fields: Mapping[str, Any], insist: bool) -> None:
    """Apply the fields that are not None. The item is dated anew if its wording changed."""
    given = {name: value for name, value in fields.items() if value is not None}
    if unknown := given.keys() - (item.FIELDS.keys() - {"id", "updated_at"}):
        raise InputError(f"The {item.NOUN} has no {min(unknown)} to set.")
    given = {name: read(type(item), name, value) for name, value in given.items()}
    if "set_id" in given:
        given["set_id"] = pick_set(store, given["set_id"]).id
    if "when" in given and "mode" not in given and given["when"] != getattr(item, "when", ""):
        given["mode"] = "auto" if given["when"] else "always"
    before = copy.copy(item)
    for name, value in given.items():
        item.assign(name, value)
    if "content" in given and not item.content:
        raise InputError(f"The {item.NOUN} has no text.")
    if item.title != before.title:
        item.untitled = not item.title
    elif item.content != before.content and item.title in ("", before.derived_title()):
        item.untitled = True
    if item.untitled:
        item.title = item.derived_title()
    if not item.title:
        raise InputError(f"The {item.NOUN} needs a title or a text.")
    changed = {name for name in given if getattr(item, name) != getattr(before, name)}
    check(item, changed, insist)
    if changed & {"title", "content", "when"}:
        taken = {other.updated_at for other in store.items}
        moment = now_ms()
        while moment in taken:
            moment += 1
        item.assign("updated_at", moment)


def add(store: Store, kind: type[Item], content: str, fields: Mapping[str, Any], insist: bool) -> str:
    item = kind(set_id=store.active_set_id)
    if isinstance(item, Entry):
        item.mode = "always"
    revise(store, item, {**fields, "content": content or ""}, insist)
    if other := twin(item, store.members(kind)):
        raise InputError(f"That {kind.NOUN} is already saved, as {other.id}.")
    append(store, item)
    return item.id


def twin(item: Item, others: Iterable[Item]) -> Item | None:
    """The one with the same set, title and content, however its accents are encoded."""

    def label(each: Item) -> tuple[str, str]:
        return each.set_id, normalize("NFC", each.title)

    wanted, content = label(item), normalize("NFC", item.content)
    return next(
        (each for each in others if label(each) == wanted and normalize("NFC", each.content) == content), None
    )


def name_set(store: Store, target: InstructionSet, name: str) -> None:
    title = read(InstructionSet, "title", name)
    if not title:
        raise InputError("A set needs a name.")
    if find_set([other for other in store.sets if other is not target], title):
        raise InputError(f"There is already a set named {title!r}.")
    target.assign("title", title)
    check(target, ["title"], insist=True)


def create_set(store: Store, name: str, source: InstructionSet | None = None) -> str:
    created = InstructionSet()
    name_set(store, created, name)
    append(store, created)
    for item in store.items:
        if source and item.set_id == source.id:
            twin = copy.deepcopy(item)
            twin.assign("set_id", created.id)
            append(store, twin)
    return created.id


def delete_set(store: Store, target: InstructionSet, with_items: bool) -> None:
    if target.id == store.active_set_id:
        raise InputError(f"The set {target} is in use. Switch to another one first.")
    if not with_items and any(item.set_id == target.id for item in store.items):
        raise WouldLoseData(f"The set {target} is not empty, and deleting it would delete what it holds.")
    store.sets.remove(target)
    store.entries = [entry for entry in store.entries if entry.set_id != target.id]
    store.profiles = [profile for profile in store.profiles if profile.set_id != target.id]
