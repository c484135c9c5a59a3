"""Standing instructions. `base` is the revision that the user saw: of the item, or of the set.

A change runs in a thread, since it may wait for another writer's lock.
"""

from collections.abc import Callable
from typing import Literal

from anyio.to_thread import run_sync
from pydantic import Base64Bytes, BaseModel, ConfigDict

from ...instructions import MergeReport, Saved
from ..backend import Backend
from .table import Json, get, post


class EditedFields(BaseModel):
    """One that is left out stays as it is."""

    model_config = ConfigDict(extra="forbid")

    content: str | None = None
    title: str | None = None
    enabled: bool | None = None
    set_id: str | None = None
    when: str | None = None
    mode: str | None = None
    priority: int | None = None
    tags: str | None = None


@get("instructions")
async def snapshot(backend: Backend) -> Json:
    return await run_sync(backend.instructions.snapshot)


@post("instructions/add")
async def add(
    backend: Backend, kind: Literal["entries", "profiles"], fields: EditedFields, insist: bool = False
) -> Saved:
    store = backend.instructions
    given = {"content": ""} | fields.model_dump(exclude_none=True)
    adder: Callable[..., Saved] = store.add if kind == "entries" else store.add_profile
    return await run_sync(lambda: adder(insist=insist, **given))


@post("instructions/edit")
async def edit(backend: Backend, id: str, base: str, fields: EditedFields, insist: bool = False) -> Saved:
    return await run_sync(
        lambda: backend.instructions.edit(id, insist=insist, base=base, **fields.model_dump())
    )


@post("instructions/remove")
async def remove(backend: Backend, id: str, base: str) -> Saved:
    return await run_sync(lambda: backend.instructions.remove(id, base=base))


@post("instructions/switch")
async def switch(backend: Backend, on: bool) -> Saved:
    return await run_sync(lambda: backend.instructions.switch(on))


@post("instructions/mute")
async def mute(backend: Backend, seconds: float) -> Saved:
    return await run_sync(lambda: backend.instructions.mute(seconds))


@post("instructions/budget")
async def budget(backend: Backend, characters: str) -> Saved:
    return await run_sync(lambda: backend.instructions.set_budget(characters))


@post("instructions/sets/create")
async def create_set(backend: Backend, name: str, source: str | None = None) -> Saved:
    store = backend.instructions
    return await run_sync(lambda: store.copy_set(source, name) if source else store.create_set(name))


@post("instructions/sets/rename")
async def rename_set(backend: Backend, id: str, name: str) -> Saved:
    return await run_sync(lambda: backend.instructions.rename_set(id, name))


@post("instructions/sets/use")
async def use_set(backend: Backend, id: str) -> Saved:
    return await run_sync(lambda: backend.instructions.use_set(id))


@post("instructions/sets/delete")
async def delete_set(backend: Backend, id: str, base: str) -> Saved:
    return await run_sync(lambda: backend.instructions.delete_set(id, with_items=True, base=base))


@post("instructions/import")
async def import_file(
    backend: Backend,
    name: str,
    data: Base64Bytes,
    into: str | None = None,
    replace: dict[str, str] | None = None,
    insist: bool = False,
) -> MergeReport:
    """`replace` has the ids of the items that give way, each with the revision that was shown."""
    _, report = await run_sync(
        lambda: backend.instructions.import_text(
            data, name=name, into=into, replace=replace or False, insist=insist
        )
    )
    return report


@get("instructions/export")
async def export(backend: Backend) -> Json:
    store = backend.instructions
    return {"name": store.export_name(), "text": await run_sync(store.export_text)}
