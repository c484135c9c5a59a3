"""Junk, near-duplicates and true deletion. Each change acts only on what the user was shown."""

from ...curation import catalog, cleanup
from ...curation.erase import NOT_SCRUBBED, erase
from ...errors import InputError
from ..backend import EVERYTHING, Backend
from .memories import named
from .table import Json, get, post

_SHOWN = 50


@get("junk")
async def junk(backend: Backend) -> Json:
    found = await cleanup.find_junk(await backend.context(), EVERYTHING)
    shown = [each.entry.as_json() | {"reason": each.reason} for each in found[:_SHOWN]]
    return {"ids": [each.entry.id for each in found], "shown": shown}


@post("junk/purge")
async def purge(backend: Backend, ids: list[str]) -> Json:
    context, entries = await named(backend, ids)
    found = cleanup.junk_among([each for each in entries if each.record.state in ("active", "pending")])
    await cleanup.purge(context, found)
    return {"count": len(found)}


@post("junk/undo")
async def undo(backend: Backend) -> Json:
    return {"count": len(await cleanup.undo_purge(await backend.context(), EVERYTHING))}


@get("duplicates")
async def duplicates(backend: Backend) -> Json:
    groups = await cleanup.find_groups(await backend.context(), EVERYTHING)
    shown = [
        {"merged": group.merged, "memories": [entry.as_json() for entry in group.entries]}
        for group in groups[:_SHOWN]
    ]
    return {"count": len(groups), "shown": shown}


@post("duplicates/merge")
async def merge(backend: Backend, groups: list[set[str]]) -> Json:
    context = await backend.context()
    found = await cleanup.find_groups(context, EVERYTHING)
    chosen = [group for group in found if {entry.id for entry in group.entries} in groups]
    await cleanup.integrate(context, chosen)
    return {"count": len(chosen)}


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
