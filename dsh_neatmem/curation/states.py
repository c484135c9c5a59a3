"""Taking memories out of use, and back in. Each operation returns the token that undoes it."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from ..context import Context
from ..errors import InputError, NeatMemError
from ..ledger import records
from ..ledger.conflicts import ConflictRows
from ..model.memories import Record, State
from . import catalog
from .catalog import Progress, quietly
from .entries import Entry, every_text, with_event
from .judging import judge
from .metadata import WAS_RULE
from .reconcile import reconcile
from .returned import remove_returned_of
from .sync import SyncWriter, loaded, syncing

_NAMES = {"active": "active", "pending": "pending", "archived": "archived", "trashed": "in the trash"}


def require(entries: Sequence[Entry], *states: State) -> None:
    for entry in entries:
        if entry.record.state not in states:
            wanted = " or ".join(_NAMES[state] for state in states)
            raise InputError(f"Memory {entry.id[:8]} is {_NAMES[entry.record.state]}, not {wanted}.")


async def ready_to_move(
    context: Context, entries: Sequence[Entry], progress: Progress = quietly
) -> list[Entry]:
    """The `loaded` entries, once the ledger knows their links and all else that the server has."""
    if any(entry.memory for entry in entries):
        await reconcile(context)
    if out_of_use := [entry.id for entry in entries if entry.record.state in ("archived", "trashed")]:
        with suppress(NeatMemError):  # The ledger's half of a move needs no server.
            await remove_returned_of(context, out_of_use)
    return await loaded(context, entries, progress)


def retire(writer: SyncWriter, entry: Entry, state: State, event: str, ban: str | None = None) -> None:
    """Take a `loaded` entry out of use. `ban` is the reason for blacklisting it."""
    record = entry.record
    was_pending = record.state == "pending" or record.was_pending
    writer.move(entry, event, state=state, note=ban or record.note, was_pending=was_pending)
    writer.add_tombstone(record.text, entry, ban)
    for text in every_text(record) - {record.text}:
        writer.add_tombstone(text, entry)
    if ban is not None:
        writer.context.user_ledger.count(writer.db, rejections=1)


def lift_tombstones(writer: SyncWriter, entry: Entry) -> None:
    """End what keeps this memory's claim out of its scope."""
    tombstones = writer.context.tombstones
    alike = [
        each for each in tombstones.on_claim(entry.record.text, entry.owner) if each.owner == entry.owner
    ]
    writer.release_tombstones(list({*tombstones.of_memory(entry.id), *alike}))


async def archive(context: Context, entries: Sequence[Entry], progress: Progress = quietly) -> int | None:
    require(entries, "active", "pending", "trashed")
    entries = await ready_to_move(context, entries, progress)
    async with syncing(context, progress, action="archive") as writer:
        for entry in entries:
            retire(writer, entry, "archived", "ARCHIVE")
    return writer.token


def throw_away(writer: SyncWriter, entries: Sequence[Entry]) -> None:
    """Move `loaded` entries to the trash."""
    for entry in entries:
        retire(writer, entry, "trashed", "DELETE")
    drop_from_records(writer, entries)


def drop_from_records(writer: SyncWriter, entries: Sequence[Entry]) -> None:
    """A conversation's record would otherwise go on telling the model what these said."""
    texts = {text for entry in entries for text in every_text(entry.record)}
    records.drop_mentions(writer.db, writer.context.user_ledger, texts)


async def trash(context: Context, entries: Sequence[Entry], progress: Progress = quietly) -> int | None:
    require(entries, "active", "pending", "archived")
    entries = await ready_to_move(context, entries, progress)
    async with syncing(context, progress, action="delete") as writer:
        throw_away(writer, entries)
    return writer.token


async def reject(
    context: Context, entries: Sequence[Entry], reason: str = "", progress: Progress = quietly
) -> int | None:
    from ..privacy.sanitize import memory_text

    require(entries, "active", "pending", "archived")
    ban = memory_text(reason) if reason.strip() else "rejected"
    entries = await ready_to_move(context, entries, progress)
    async with syncing(context, progress, action="reject") as writer:
        for entry in entries:
            retire(writer, entry, "archived", "REJECT", ban)
        drop_from_records(writer, entries)
    return writer.token


def bring_back(writer: SyncWriter, entry: Entry, *, as_pending: bool) -> None:
    state = "pending" if as_pending else "active"
    writer.move(entry, "RESTORE", state=state, note=None, was_pending=False)
    lift_tombstones(writer, entry)


async def restore(context: Context, entries: Sequence[Entry], progress: Progress = quietly) -> int | None:
    """Each goes back to the state that it had, active or pending."""
    require(entries, "archived", "trashed")
    entries = await ready_to_move(context, entries, progress)
    async with syncing(context, progress, action="restore") as writer:
        for entry in entries:
            bring_back(writer, entry, as_pending=entry.record.was_pending)
    return writer.token


async def as_accepted(context: Context, record: Record) -> Record:
    """A memory that the user has read and agreed to. Only now can a model's text be a rule."""
    accepted = replace(record, state="active", note=None, confirmed=True)
    if record.speaker != "assistant" or record.kind == "episode":
        return accepted
    [judgement] = await judge(context, [record.text])
    metadata = dict(record.metadata)
    is_rule = metadata.pop(WAS_RULE, False) or judgement.kind == "rule"
    kind = "rule" if is_rule else record.kind
    return replace(accepted, speaker="user", kind=kind, strength=judgement.strength, metadata=metadata)


def accept(writer: SyncWriter, entry: Entry, accepted: Record) -> None:
    """Put a `loaded` entry to use, in the form that `as_accepted` gave."""
    writer.replace(entry, with_event(accepted, "CONFIRM"))
    lift_tombstones(writer, entry)
    writer.context.user_ledger.count(writer.db, writes=1)


async def confirm(context: Context, entries: Sequence[Entry], progress: Progress = quietly) -> int | None:
    """Accept pending memories, and active ones that the model wrote."""
    require([entry for entry in entries if not _is_models_text(entry.record)], "pending")
    await _require_no_contradiction(context, entries)
    entries = await ready_to_move(context, entries, progress)
    accepted = [await as_accepted(context, entry.record) for entry in entries]
    async with syncing(context, progress, action="confirm") as writer:
        for entry, record in zip(entries, accepted, strict=True):
            accept(writer, entry, record)
    return writer.token


def _is_models_text(record: Record) -> bool:
    return record.state == "active" and record.speaker == "assistant"


async def _require_no_contradiction(context: Context, entries: Sequence[Entry]) -> None:
    pending = [entry.id for entry in entries if entry.record.state == "pending"]
    for memory_id, rival_id in ConflictRows(context.user_ledger).rivals(pending).items():
        if rival := await catalog.get(context, rival_id):
            raise InputError(
                f"Memory {memory_id[:8]} contradicts {rival.id[:8]}, which says: {rival.record.text[:200]}\n"
                f"Choose with `conflict keep-new|keep-old|keep-both {memory_id[:8]}`."
            )
