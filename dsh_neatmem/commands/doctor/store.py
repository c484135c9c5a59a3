"""Checks of the server, its store and models, and the backups."""

from collections.abc import Iterator
from typing import Any

import anyio

import fake_server

from ...backups.listing import TITLES, list_backups, parts_in_use
from ...backups.making import BACKUP_PROBLEM, has_lost_its_memories
from ...context import Context, embedding_model
from ...errors import NeatMemError
from ..common import when
from .check import RESTORE, UNLOCK, Check

_PING_S = 5


def check_backups(context: Context) -> Iterator[Check]:
    if problem := context.user_ledger.note(BACKUP_PROBLEM):
        yield Check("backups", "warn", problem, "Mend that, then run `dsh-neatmem backups make`.")
        return
    facts = []
    for part in parts_in_use(context.settings):
        if backups := list_backups(context.home, part):
            newest = when(backups[0].made_at, exact=True)
            facts.append(f"{len(backups)} of the {TITLES[part]}, the newest of {newest}")
    yield Check("backups", "ok", "; ".join(facts) or "none yet; DSH makes one a day")


async def check_server(context: Context) -> Check:
    with anyio.move_on_after(_PING_S):
        return Check("server", "ok", await context.client.ping())
    raise NeatMemError(f"The memory server gave no answer in {_PING_S} s.")


async def check_store(context: Context) -> list[Check]:
    """The bundled server also mends what it can: its word index, and missing vectors."""
    stats = await context.client.stats(check=True)
    if stats is None:
        return []
    if stats.get("locked"):
        return [Check("store", "bad", stats["integrity"], UNLOCK)]
    if stats["integrity"] != "ok":
        remedy = "Run `export` to save what can still be read."
        if context.settings.server == "bundled":
            remedy += f" {RESTORE} Then `import` the export."
        return [Check("store", "bad", stats["integrity"], remedy)]

    store = Check("store", "ok", "ok")
    if await has_lost_its_memories(context):
        store = Check(
            "store", "warn", "has none of the memories that it had", f"If that is a loss: {RESTORE}"
        )
    return [store, *await _check_models(context), await _check_search(context)]


async def _check_models(context: Context) -> list[Check]:
    if context.settings.server != "bundled":
        return []
    problems = await anyio.to_thread.run_sync(fake_server.model_problems, embedding_model(context.settings))
    remedy = "Run `dsh-neatmem install` again. Until then, search goes by words alone."
    return [Check("model", "warn", problem, remedy) for problem in problems]


async def _check_search(context: Context) -> Check:
    await context.client.wait_for_model()
    stats: dict[str, Any] = await context.client.stats() or {}
    search = stats["search"]
    if search["mode"] == "hybrid":
        return Check("search", "ok", search["detail"])
    return Check("search", "ok", f"by words alone: {search['detail']}")
