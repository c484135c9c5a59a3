"""Junk, near-duplicates and true deletion. Each change acts only on what the user was shown."""

from ...curation import catalog, cleanup
from ...curation.erase import NOT_SCRUBBED, erase
from ...errors import InputError
from ..backend import EVERYTHING, Backend
from .common import named
from .table import Json, get, post

_SHOWN = 500  # more would make the page slow; the rest are not acted on, and follow once these are gone

Shown = dict[str, str]
"""The texts as the user saw them, by id."""


@get("junk")
async def junk(backend: Backend) -> Json:
    found = await cleanup.find_junk(await backend.context_with_server(), EVERYTHING)
    shown = [each.entry.as_json() | {"key": each.entry.id, "reason": each.reason} for each in found[:_SHOWN]]
    return {"count": len(found), "shown": shown}


@post("junk/purge")
async def purge(backend: Backend, shown: Shown) -> Json:
    return {"undo": await cleanup.purge(await backend.context(), shown)}


@get("duplicates")
async def duplicates(backend: Backend) -> Json:
    groups = await cleanup.find_groups(await backend.context_with_server(), EVERYTHING)
    shown = [
        {
            "key": min(group.shown),
            "text": group.merged,
            "memories": [entry.as_json() for entry in group.entries],
        }
        for group in groups[:_SHOWN]
    ]
    return {"count": len(groups), "shown": shown}


@post("duplicates/merge")
async def merge(backend: Backend, shown: list[Shown]) -> Json:
    return {"undo": await cleanup.integrate(await backend.context(), shown)}


@post("trash/delete")
async def delete(backend: Backend, ids: list[str]) -> Json:
    return {"is_scrubbed": NOT_SCRUBBED not in await erase(*await named(backend, ids))}


@post("trash/empty")
async def empty(backend: Backend, count: int) -> Json:
    """`count` is the number that the user agreed to."""
    context = await backend.context()
    entries = await catalog.every(context, catalog.Where(EVERYTHING, "trashed"))
    if len(entries) != count:
        raise InputError("The trash has just changed, so nothing was deleted. Look again.")
    return {"is_scrubbed": NOT_SCRUBBED not in await erase(context, entries)}
