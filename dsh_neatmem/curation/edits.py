"""Writing a memory, and changing its text, kind, pin or scope."""

import time
from collections.abc import Sequence
from dataclasses import replace
from typing import Literal

from ..client import Judgement
from ..context import Context
from ..errors import InputError
from ..model.memories import Kind, Record, Revision
from ..model.scopes import USER, View, scope_of, session_owner
from ..privacy.sanitize import memory_text
from ..text.similar import digest
from . import catalog
from .catalog import Progress, Where, quietly
from .conflicts import hand_over_conflicts
from .entries import Entry, earlier_text, new_record
from .judging import judge
from .metadata import WAS_RULE
from .states import ready_to_move, require
from .sync import loaded, rewrite, set_link, syncing, writing

_TWINS_LOOKED_AT = 5
# For more memories than this, reading a whole scope is quicker than a search for each.
_SEARCHED_SINGLY = 20


def owner_for(view: View, scope: str) -> str:
    """Where a memory of this scope goes."""
    if view.fixed:
        raise InputError("agentId is set, so all memories share one scope. Unset it to use scopes.")
    if scope == "user":
        return USER
    if scope == "project" and view.project:
        return view.project[0]
    if scope == "session" and view.session:
        return session_owner(view.session)
    if scope in ("project", "session"):
        raise InputError(f"Say which {scope}.")
    raise InputError(f"{scope!r} is not a scope.")


def _owner_by_reach(view: View, judgement: Judgement) -> str:
    if view.fixed:
        return view.fixed
    if judgement.reach == "session" and view.session:
        return session_owner(view.session)
    if judgement.reach != "user" and view.project:
        return view.project[0]
    return USER


def _with_kind(record: Record, kind: Kind) -> Record:
    """The record with a kind that the user chose. To make it a rule is to make it their own word."""
    metadata = {key: value for key, value in record.metadata.items() if key not in ("kind", WAS_RULE)}
    if kind == "rule":
        return replace(record, kind=kind, strength=1.0, speaker="user", confirmed=True, metadata=metadata)
    return replace(record, kind=kind, strength=0.0, confirmed=True, metadata=metadata)


async def remember(
    context: Context, view: View, text: str, scope: str | None = None, kind: Kind | None = None
) -> tuple[Entry, bool]:
    """The memory, and whether it is new. With no scope or kind it gets those that capture would give it."""
    text = memory_text(text)
    chosen_owner = owner_for(view, scope) if scope else None
    [judgement] = await judge(context, [text])
    owner = chosen_owner or _owner_by_reach(view, judgement)
    if twin := await _twin(context, text, owner):
        return await _adopt(context, twin, kind or _judged_kind(judgement), is_chosen=kind is not None), False
    record = replace(
        new_record(text, owner, "remember"),
        kind=_judged_kind(judgement),
        speaker="user",
        strength=judgement.strength,
        expires_at=judgement.expires_at.timestamp() if judgement.expires_at else None,
        confirmed=True,
    )
    tombstones = [each for each in context.tombstones.on_claim(text, owner) if each.owner == owner]
    async with syncing(context) as writer:
        writer.put(_with_kind(record, kind) if kind else record)
        context.user_ledger.count(writer.db, writes=1)
    [entry] = await catalog.find(context, View(everything=True), [writer.named[record.id]])
    async with writing(context, action="remember") as writer:  # Only now does it have its id.
        writer.note(None, entry.record)
        writer.release_tombstones(tombstones)
    return entry, True


def _judged_kind(judgement: Judgement) -> Kind:
    """What someone takes the trouble to write down is at least a fact."""
    return "rule" if judgement.kind == "rule" else "fact"


def _still_holds(record: Record) -> bool:
    return record.state == "active" and not record.outdated_by and not record.has_ended


async def _twin(context: Context, text: str, owner: str) -> Entry | None:
    """The memory that has this text in this scope, and still holds."""
    where = Where(View(everything=True), owners=(owner,))
    for entry in await catalog.search(context, where, text, _TWINS_LOOKED_AT, 0):
        if digest(entry.record.text) == digest(text) and _still_holds(entry.record):
            return entry
    return None


async def _adopt(context: Context, entry: Entry, kind: Kind, *, is_chosen: bool) -> Entry:
    """The user has written what is there already, which makes it their own word."""
    if entry.record.confirmed and not is_chosen:
        return entry
    record = replace(entry.record, speaker="user", confirmed=True)
    if is_chosen or record.kind != "rule":
        record = _with_kind(record, kind)
    await rewrite(context, entry, record)
    async with writing(context, action="remember") as writer:
        writer.note(entry.record, record)
    return replace(entry, record=record)


def _as_the_models(record: Record) -> Record:
    """Rules are followed, so a text that the model wrote is none until the user confirms it."""
    edited = replace(record, speaker="assistant", confirmed=False)
    if record.kind != "rule":
        return edited
    return replace(edited, kind="fact", strength=0.0, metadata=record.metadata | {WAS_RULE: True})


def _as_the_users(record: Record) -> Record:
    """A rule that the model has edited is one again when the user puts the text right."""
    metadata = dict(record.metadata)
    was_rule = metadata.pop(WAS_RULE, False)
    own = replace(record, speaker="user", confirmed=True, metadata=metadata)
    if was_rule:
        return _with_kind(own, "rule")
    return replace(own, kind="fact") if record.kind == "chatter" else own


async def edit(
    context: Context, entry: Entry, text: str, speaker: Literal["user", "assistant"] = "user"
) -> str:
    """Returns the text as it is stored. The old one stays in the history."""
    if entry.record.state == "trashed":
        raise InputError(f"Memory {entry.id[:8]} is in the trash. Restore it before you edit it.")
    text = memory_text(text)
    [entry] = await loaded(context, [entry])
    if text == entry.record.text:
        return text
    now = time.time()
    record = _as_the_models(entry.record) if speaker == "assistant" else _as_the_users(entry.record)
    history = [*record.history, Revision(now, "UPDATE", record.text, text)]
    expires_at = None if record.has_ended else record.expires_at
    edited = replace(record, text=text, updated_at=now, history=history, expires_at=expires_at)
    await rewrite(context, entry, edited)
    # A text that was just written has replaced nothing unseen, and nothing is later than it.
    if entry.memory and entry.memory.outdated_by:
        await set_link(context, entry.memory.id, None)
    async with writing(context, action="edit") as writer:
        writer.note(entry.record, edited)
        for row in writer.conflicts.all_of([entry.id]):
            if row.old_id == entry.id and row.kind != "contradiction":
                writer.close_conflict(row)
    return text


async def revert(context: Context, entry: Entry) -> str:
    [entry] = await loaded(context, [entry])
    earlier = earlier_text(entry.record)
    if earlier is None:
        raise InputError(f"Memory {entry.id[:8]} has no earlier text.")
    return await edit(context, entry, earlier)


async def set_kind(context: Context, entries: Sequence[Entry], kind: Kind) -> int | None:
    """Id, text and date stay. Returns the token that undoes it."""
    require(entries, "active", "pending", "archived")
    entries = await loaded(context, entries)
    for entry in entries:
        await rewrite(context, entry, _with_kind(entry.record, kind))
    async with writing(context, action="kind") as writer:
        for entry in entries:
            writer.note(entry.record, entry.record)
    return writer.token


async def pin(context: Context, entries: Sequence[Entry], pinned: bool) -> None:
    if pinned:
        require(entries, "active", "pending")
    async with writing(context, action="pin" if pinned else "unpin") as writer:
        for entry in entries:
            writer.pin(entry, pinned)


async def rescope(
    context: Context, entries: Sequence[Entry], owner: str, progress: Progress = quietly
) -> int | None:
    """One whose text is in that scope already is archived, and its twin gets its pin and conflicts.

    Returns the token that undoes it.
    """
    entries = await ready_to_move(context, [entry for entry in entries if entry.owner != owner], progress)
    if len(entries) <= _SEARCHED_SINGLY:
        there = [await _twin(context, entry.record.text, owner) for entry in entries]
    else:
        there = [*await catalog.every(context, Where(View(everything=True), owners=(owner,)), progress)]
    twins = {digest(entry.record.text): entry for entry in there if entry and _still_holds(entry.record)}
    doubles = []
    async with syncing(context, progress, action="scope") as writer:
        for entry in entries:
            twin = twins.setdefault(digest(entry.record.text), entry) if _still_holds(entry.record) else entry
            if twin is entry:
                writer.move(entry, "SCOPE", owner=owner, scope=scope_of(owner))
            else:
                doubles.append((entry, twin.id))
    token = writer.token
    for entry, twin_id in doubles:
        token = await _fold(context, entry, twin_id, token)
    return token


async def _fold(context: Context, entry: Entry, twin_id: str, token: int | None) -> int | None:
    """Archive a memory whose twin stands for it from now on."""
    [twin] = await loaded(context, await catalog.find(context, View(everything=True), [twin_id]))
    kept = twin.record
    if entry.record.kind == "rule" and kept.kind != "rule":
        kept = _with_kind(kept, "rule")
        await rewrite(context, twin, kept)
    async with syncing(context, action="scope", token=token) as writer:
        writer.note(twin.record, kept)
        writer.move(entry, "MERGE", state="archived", pinned=False, note=f"the same as {twin.id[:8]}")
        hand_over_conflicts(writer, {entry.id: twin.id})
        if entry.record.pinned:
            writer.pin(replace(twin, record=kept), True)
    return writer.token
