"""The rules that were just learnt, for the strip in the chat. A rule steers every later conversation."""

import time
from dataclasses import dataclass
from typing import Any
from weakref import WeakKeyDictionary

from ..client import NeatMemClient
from ..context import Context
from ..ledger import notes
from ..model.scopes import View
from . import catalog, states
from .entries import Entry

_EVERYTHING = View(everything=True)
_NEW_FOR_S = 86400  # long enough to be seen by someone who closed the page and came back the next morning
_MOST_READ = 200


@dataclass(frozen=True)
class _Found:
    changed: int | None  # the value of notes.CHANGED at the time
    rules: list[Entry]


# The page asks every few seconds, and NeatMem reads its whole store for each listing.
_last_found: WeakKeyDictionary[NeatMemClient, _Found] = WeakKeyDictionary()


def _was_learnt(entry: Entry) -> bool:
    """What the user wrote or accepted as a rule is no news to them."""
    record = entry.record
    return record.source == "conversation" and not record.confirmed and not record.outdated_by


async def new_rules(context: Context) -> list[dict[str, Any]]:
    """The last day's, newest first, from any conversation: one may be extracted after its user has left."""
    since = time.time() - _NEW_FOR_S
    changed = context.user_ledger.note(notes.CHANGED)
    found = _last_found.get(context.client)
    if found is None or found.changed != changed:
        listing = await catalog.page(
            context, catalog.Where(_EVERYTHING, kind="rule", since=since), _MOST_READ
        )
        found = _Found(changed, [entry for entry in listing.entries if _was_learnt(entry)])
        _last_found[context.client] = found
    return [entry.as_json() for entry in found.rules if (entry.record.updated_at or 0) >= since]


async def take_back(context: Context, memory_id: str) -> None:
    """Move the rule to the trash, from where it can be restored."""
    await states.trash(context, await catalog.find(context, _EVERYTHING, [memory_id]))
