"""Replacements that the user has not reviewed, and contradictions from distillation or an import."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from ..context import Context
from ..errors import InputError
from ..model.scopes import View
from . import edits
from .catalog import Progress, from_ledger_row, quietly
from .entries import Entry, annotate, earlier_text
from .sync import loaded, syncing

CHOICES = ("keep-new", "keep-old", "keep-both")


@dataclass(frozen=True)
class Dispute:
    new: Entry
    old_text: str
    old: Entry | None = None  # None when the server wrote over it

    def as_json(self) -> dict[str, Any]:
        kind = "contradiction" if self.old else "replacement"
        return self.new.as_json() | {
            "conflict": kind,
            "old_text": self.old_text,
            "old_id": (self.old or self.new).id,
        }


async def _dispute(context: Context, entry: Entry) -> Dispute | None:
    other = entry.record.conflict_with
    if other == entry.id:
        [entry] = await loaded(context, [entry])
        earlier = earlier_text(entry.record)
        return Dispute(entry, earlier) if earlier else None
    for row in context.user_ledger.rows("SELECT * FROM memories WHERE realm = ? AND id = ?", other):
        if (old := await from_ledger_row(context, row)) and old.record.state == "active":
            return Dispute(entry, old.record.text, old)
    return None


async def waiting(context: Context, view: View, limit: int | None = None) -> list[Dispute]:
    """Newest first. One whose other side has gone is closed on the way."""
    sql = (
        "SELECT * FROM memories INDEXED BY memories_in_conflict WHERE realm = ? AND conflict IS NOT NULL"
        " ORDER BY changed_at DESC"
    )
    found: list[Dispute] = []
    for row in context.user_ledger.rows(sql):
        if len(found) == limit:
            break
        if view.sees(row["owner"]):
            entry = await from_ledger_row(context, row)
            if dispute := entry and await _dispute(context, entry):
                found.append(dispute)
            else:
                close = "UPDATE memories SET conflict = NULL WHERE realm = ? AND id = ?"
                await context.ledger.execute(close, context.user_ledger.id, row["id"])
    return found


async def of(context: Context, entries: Sequence[Entry]) -> list[Dispute]:
    disputes = []
    for entry in entries:
        if not (dispute := await _dispute(context, entry)):
            raise InputError(f"Memory {entry.id[:8]} is in no conflict.")
        disputes.append(dispute)
    return disputes


async def _resolve_replacement(context: Context, dispute: Dispute, choice: str) -> None:
    new = dispute.new
    if choice == "keep-old":
        await edits.edit(context, new, dispute.old_text)
    async with syncing(context) as writer:
        annotate(writer.db, context, new, conflict=None)
        if choice == "keep-old":  # the overruled text can be found, and restored, in the archive
            copy = edits.new_record(new.record.text, new.owner, "conflict", at=new.record.updated_at)
            edits.retire(
                writer, Entry(replace(copy, id=copy.id[-36:])), "archived", "REJECT", "the old text was kept"
            )
        elif choice == "keep-both":
            writer.put(edits.new_record(dispute.old_text, new.owner, "conflict", at=new.record.created_at))


async def resolve(
    context: Context, disputes: Sequence[Dispute], choice: str, progress: Progress = quietly
) -> None:
    if choice not in CHOICES:
        raise InputError(f"The choice is {choice!r}; it must be one of {', '.join(CHOICES)}.")
    superseded: set[str] = set()
    for done, dispute in enumerate(disputes):
        progress("Resolving", done, len(disputes))
        if dispute.old is None:
            await _resolve_replacement(context, dispute, choice)
            continue
        is_lost = choice == "keep-new" and dispute.old.id not in superseded
        new, *losers = await loaded(context, [dispute.new, *([dispute.old] if is_lost else [])])
        superseded.add(dispute.old.id)
        async with syncing(context) as writer:
            if choice == "keep-old":
                edits.retire(writer, new, "archived", "REJECT", "the old text was kept")
            else:
                edits.activate(writer, new, "CONFIRM")
            for loser in losers:
                edits.retire(writer, loser, "archived", "SUPERSEDE")
