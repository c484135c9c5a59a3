"""The user's own writes, and the changes of state."""

import time
from collections.abc import Sequence
from dataclasses import replace

from ..account import Account
from ..client import iso
from ..errors import InputError
from ..records import Change, Record, State
from ..sanitize import memory_text
from ..scopes import USER, View, scope_of, session_owner
from ..text.personal import partition
from ..text.similar import digest
from .catalog import Progress, Where, find, quietly, search
from .entries import TICKET, Entry, annotate, earlier_text
from .moves import Mover, loaded, mark_changed, moves_lock, moving, new_id

_NAMES = {"active": "active", "pending": "pending", "archived": "archived", "trashed": "in the trash"}


def require(entries: Sequence[Entry], *states: State) -> None:
    for entry in entries:
        if entry.record.state not in states:
            wanted = " or ".join(_NAMES[state] for state in states)
            raise InputError(f"Memory {entry.id[:8]} is {_NAMES[entry.record.state]}, not {wanted}.")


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
    raise InputError(
        f"Say which {scope}." if scope in ("project", "session") else f"{scope!r} is not a scope."
    )


def new_record(text: str, owner: str, source: str, *, at: float | None = None) -> Record:
    at = at or time.time()
    return Record(
        new_id(),
        text,
        scope=scope_of(owner),
        owner=owner or None,
        created_at=at,
        updated_at=at,
        source=source,
    )


async def remember(account: Account, view: View, text: str, scope: str | None = None) -> tuple[Entry, bool]:
    """The memory, and whether it is new. With no scope it goes where capture would put it."""
    text = memory_text(text)
    if scope or not view.fixed:
        owner = owner_for(
            view, scope or ("project" if view.project and partition(text)[1].strip() else "user")
        )
    else:
        owner = view.fixed
    everything = replace(view, everything=True)
    for entry in await search(account, Where(everything, owners=(owner,)), text, 5, 0):
        if digest(entry.record.text) == digest(text):
            return entry, False
    record = replace(new_record(text, owner, "remember"), speaker="user")
    holds = [hold for hold in account.holds.matching(text, owner) if hold["owner"] == owner]
    async with moving(account) as mover:
        mover.put(record)
        account.holds.release(mover.db, holds)
        account.realm.count(mover.db, writes=1)
    return (await find(account, everything, [mover.named[record.id]]))[0], True


async def edit(account: Account, entry: Entry, text: str) -> str:
    """Returns the text as it is stored. The old one stays in the history."""
    text, now = memory_text(text), time.time()
    [entry] = await loaded(account, [entry])
    if text == entry.record.text:
        return text
    if entry.memory is None:
        history = [*entry.record.history, Change(now, "UPDATE", entry.record.text, text)]
        async with moving(account) as mover:
            kept = entry.record.conflict_with
            mover.move(entry, "UPDATE", text=text, updated_at=now, history=history, conflict_with=kept)
        return text
    async with moves_lock(account):
        async with account.ledger.transaction() as db:  # first, or it would pass for the server's replacement
            annotate(db, account, entry, written=digest(text))
        await account.client.update(entry.memory.id, text, metadata={"timestamp": iso(now), TICKET: ""})
        async with account.ledger.transaction() as db:
            annotate(db, account, entry, conflict=None)
            mark_changed(db, account)
    return text


async def revert(account: Account, entry: Entry) -> str:
    [entry] = await loaded(account, [entry])
    if (earlier := earlier_text(entry.record)) is None:
        raise InputError(f"Memory {entry.id[:8]} has no earlier text.")
    return await edit(account, entry, earlier)


async def pin(account: Account, entries: Sequence[Entry], pinned: bool) -> None:
    if pinned:
        require(entries, "active", "pending")
    async with account.ledger.transaction() as db:
        for entry in entries:
            annotate(db, account, entry, pinned=pinned, changed_at=time.time())
        mark_changed(db, account)


async def rescope(
    account: Account, entries: Sequence[Entry], owner: str, progress: Progress = quietly
) -> None:
    entries = await loaded(account, [entry for entry in entries if entry.owner != owner], progress)
    async with moving(account, progress) as mover:
        for entry in entries:
            mover.move(
                entry, "SCOPE", owner=owner, scope=scope_of(owner), conflict_with=entry.record.conflict_with
            )


def retire(mover: Mover, entry: Entry, state: State, event: str, ban: str | None = None) -> None:
    """Take a `loaded` entry out of use. `ban` is the reason for blacklisting it."""
    account, record = mover.account, entry.record
    mover.move(entry, event, state=state, note=ban or record.note)
    account.holds.add(mover.db, record.text, entry.owner, entry.id, banned=ban is not None, reason=ban)
    for text in {change.old for change in record.history if change.old} - {record.text}:
        account.holds.add(mover.db, text, entry.owner, entry.id)
    account.realm.count(mover.db, rejections=ban is not None)


def activate(mover: Mover, entry: Entry, event: str, state: State = "active") -> None:
    mover.move(entry, event, state=state, note=None)
    holds = mover.account.holds
    alike = [hold for hold in holds.matching(entry.record.text, entry.owner) if hold["owner"] == entry.owner]
    holds.release(mover.db, holds.of(entry.id) + alike)


async def _retire_all(
    account: Account, entries: Sequence[Entry], state: State, event: str, ban: str | None, progress: Progress
) -> None:
    entries = await loaded(account, entries, progress)
    async with moving(account, progress) as mover:
        for entry in entries:
            retire(mover, entry, state, event, ban)


async def archive(account: Account, entries: Sequence[Entry], progress: Progress = quietly) -> None:
    require(entries, "active", "pending", "trashed")
    await _retire_all(account, entries, "archived", "ARCHIVE", None, progress)


async def trash(account: Account, entries: Sequence[Entry], progress: Progress = quietly) -> None:
    require(entries, "active", "pending", "archived")
    await _retire_all(account, entries, "trashed", "DELETE", None, progress)


async def reject(
    account: Account, entries: Sequence[Entry], reason: str = "", progress: Progress = quietly
) -> None:
    require(entries, "active", "pending", "archived")
    ban = memory_text(reason) if reason.strip() else "rejected"
    await _retire_all(account, entries, "archived", "REJECT", ban, progress)


async def restore(account: Account, entries: Sequence[Entry], progress: Progress = quietly) -> None:
    require(entries, "archived", "trashed")
    async with moving(account, progress) as mover:
        for entry in entries:
            activate(mover, entry, "RESTORE")


async def confirm(account: Account, entries: Sequence[Entry], progress: Progress = quietly) -> None:
    require(entries, "pending")
    async with moving(account, progress) as mover:
        for entry in entries:
            activate(mover, entry, "CONFIRM")
        account.realm.count(mover.db, writes=len(entries))
