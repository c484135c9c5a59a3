"""Conflicts and pending memories."""

from ...curation import catalog, conflicts
from ...errors import InputError
from ..backend import EVERYTHING, Backend
from .common import named
from .table import Json, get, post

_SHOWN = 50  # of each kind


@get("review")
async def review(backend: Backend) -> Json:
    context = await backend.context_with_server()
    disputes = await conflicts.waiting(context, EVERYTHING, _SHOWN)
    pending = await catalog.page(context, catalog.Where(EVERYTHING, "pending"), 2 * _SHOWN)
    return {
        "conflicts": [each.as_json() for each in disputes if each.kind != "outdated"],
        "outdated": [each.as_json() for each in disputes if each.kind == "outdated"],
        "pending": [entry.as_json() for entry in pending.entries if not entry.record.conflict_with],
        "more": bool(pending.next) or len(disputes) == _SHOWN,
    }


@get("conflicts")
async def conflicts_of(backend: Backend, ids: str) -> list[Json]:
    """`ids` are separated by spaces."""
    context, entries = await named(backend, ids.split())
    return [each.as_json() for each in await conflicts.of(context, entries) if each.kind != "outdated"]


@post("review/resolve")
async def resolve(backend: Backend, id: str, text: str, old_id: str, old_text: str, choice: str) -> Json:
    """The texts are the two sides as the user saw them."""
    context = await backend.context()
    dispute = await conflicts.between(context, id, old_id)
    if (dispute.new.record.text, dispute.old_text) != (text, old_text):
        raise InputError("That memory has just changed again. Look at it once more.")
    return {"undo": await conflicts.resolve(context, [dispute], choice)}
