"""How memory is doing and what it costs, and the settings that the ledger keeps."""

from datetime import date

import anyio

from ...capture.outbox import backlog
from ...context import Context
from ...curation import catalog, distil
from ...curation.costs import costs
from ...errors import NeatMemError, Unauthorized
from ...ledger import notes
from ...ledger.conversations import default_mode, find_conversation, set_mode
from ...recall.audit import latest_recalls
from ..backend import EVERYTHING, Backend
from .table import Json, get, post

_PING_S = 3


async def _server(context: Context) -> Json:
    with anyio.move_on_after(_PING_S):
        try:
            version, stats = await context.client.ping(), await context.client.stats()
        except NeatMemError as error:
            return {"state": "refused" if isinstance(error, Unauthorized) else "down", "detail": str(error)}
        # Another server would have to send every memory to have them counted.
        active = sum((await catalog.active_by_owner(context)).values()) if stats else None
        return {"state": "up", "detail": version, "active": active, "search": stats and stats["search"]}
    return {"state": "down", "detail": f"It gave no answer in {_PING_S} s."}


def _counts(context: Context) -> dict[str, int]:
    kept = catalog.kept_counts(context, EVERYTHING)
    # A pending memory in a conflict is one thing to review, not two.
    sql = "SELECT count(*) FROM memories WHERE realm = ? AND state = 'pending' AND conflict IS NOT NULL"
    return kept | {"review": kept["pending"] + kept["conflicts"] - context.user_ledger.value(sql)}


@get("status")
async def status(backend: Backend) -> Json:
    context, settings = await backend.context(), backend.settings
    user_ledger, server, counts = context.user_ledger, await _server(context), _counts(context)
    if server["state"] == "up" and counts["arriving"]:
        backend.tidy()
    spent = None
    with anyio.move_on_after(_PING_S):
        spent = await costs(context)
    return {
        "server": server | {"name": settings.server_name, "user": settings.user_id},
        "has_scopes": not settings.agent_id,
        "counts": counts,
        "outbox": backlog(user_ledger),
        "today": user_ledger.counted(date.today()),
        "last_recall": next((each.as_json() for each in latest_recalls(context, 1)), None),
        "costs": spent,
        "mode": default_mode(user_ledger),
        "distillation": {
            "route": distil.route(user_ledger, settings),
            "routes": distil.routes(user_ledger),
            "tokens_left": max(distil.tokens_left(context), 0),
            "problem": user_ledger.note(notes.DISTILLATION_PROBLEM),
        },
        "extraction_problem": user_ledger.note(notes.EXTRACTION_PROBLEM),
    }


@post("mode")
async def choose_mode(backend: Backend, mode: str, session: str | None = None) -> None:
    """With no session, the default."""
    user_ledger = (await backend.context()).user_ledger
    await set_mode(user_ledger, find_conversation(user_ledger, session).id if session else None, mode)


@post("distillation")
async def choose_route(backend: Backend, route: distil.Route | None) -> None:
    await distil.choose(await backend.context(), route)
