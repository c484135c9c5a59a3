"""How memory is doing and what it costs, and the choice of a distillation model."""

from contextlib import suppress
from dataclasses import asdict
from datetime import date

import anyio

from ...curation import counts, distil
from ...curation.costs import costs
from ...errors import NeatMemError
from ...ledger import notes
from ...ledger.conversations import default_mode
from ...ledger.outbox import backlog
from ...recall.audit import latest_recalls
from ..backend import EVERYTHING, Backend
from .table import Json, get, post

_FIGURES_S = 5  # the page asks again after this long


@get("status")
async def status(backend: Backend) -> Json:
    """What the ledger knows. It never waits for the server."""
    context, settings = await backend.context(), backend.settings
    user_ledger = context.user_ledger
    return {
        "server_name": settings.server_name,
        "user": settings.user_id,
        "has_scopes": not settings.agent_id,
        "counts": counts.kept_counts(context, EVERYTHING),
        "outbox": backlog(user_ledger),
        "today": user_ledger.counted(date.today()),
        "last_recall": next((each.as_json() for each in latest_recalls(context, 1)), None),
        "costs": await costs(context, ask_server=False),
        "mode": default_mode(user_ledger),
        "distillation": {
            "route": distil.route(user_ledger, settings),
            "routes": distil.routes(user_ledger),
            "tokens_left": max(distil.tokens_left(context), 0),
            "problem": user_ledger.note(notes.DISTILLATION_PROBLEM),
        },
        "extraction_problem": user_ledger.note(notes.EXTRACTION_PROBLEM),
    }


@get("server")
async def server(backend: Backend) -> Json:
    context = await backend.context()
    finding = await backend.probe.look(context.client)
    found: Json = asdict(finding) | {"active": None}
    if finding.state != "up":
        return found
    if counts.kept_counts(context, EVERYTHING)["arriving"]:
        backend.tidy()
    with anyio.move_on_after(_FIGURES_S), suppress(NeatMemError):
        stats = await context.client.stats()
        if stats:  # Another server would have to send every memory to have them counted.
            found["search"] = stats["search"]
            found["active"] = sum((await counts.active_by_owner(context)).values())
            found["costs"] = await costs(context)
    return found


@post("distillation")
async def choose_route(backend: Backend, route: distil.Route | None) -> None:
    await distil.choose(await backend.context(), route)
