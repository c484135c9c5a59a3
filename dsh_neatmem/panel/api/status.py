"""How memory is doing and what it costs, and the settings that the ledger keeps."""

from datetime import date

import anyio

from ...account import Account
from ...capture.outbox import backlog
from ...curation import catalog, distil
from ...curation.costs import costs
from ...errors import NeatMemError, Unauthorized
from ...ledger.conversations import default_mode, find_conversation, set_mode
from ...recall.audit import latest_recalls
from ..backend import EVERYTHING, Backend
from .table import Json, get, post

_PING_S = 3


async def _server(account: Account) -> Json:
    with anyio.move_on_after(_PING_S):
        try:
            version, stats = await account.client.ping(), await account.client.stats()
        except NeatMemError as error:
            return {"state": "refused" if isinstance(error, Unauthorized) else "down", "detail": str(error)}
        # Another server would have to send every memory to have them counted.
        active = sum((await catalog.active_by_owner(account)).values()) if stats else None
        return {"state": "up", "detail": version, "active": active, "search": stats and stats["search"]}
    return {"state": "down", "detail": f"It gave no answer in {_PING_S} s."}


def _counts(account: Account) -> dict[str, int]:
    kept = catalog.kept_counts(account, EVERYTHING)
    # A pending memory in a conflict is one thing to review, not two.
    sql = "SELECT count(*) FROM memories WHERE realm = ? AND state = 'pending' AND conflict IS NOT NULL"
    return kept | {"review": kept["pending"] + kept["conflicts"] - account.realm.value(sql)}


@get("status")
async def status(backend: Backend) -> Json:
    account, settings = await backend.account(), backend.settings
    realm, server, counts = account.realm, await _server(account), _counts(account)
    if server["state"] == "up" and counts["arriving"]:
        backend.tidy()
    spent = None
    with anyio.move_on_after(_PING_S):
        spent = await costs(account)
    return {
        "server": server | {"name": settings.server_name, "user": settings.user_id},
        "has_scopes": not settings.agent_id,
        "counts": counts,
        "outbox": backlog(realm),
        "today": realm.counted(date.today()),
        "last_recall": next((each.as_json() for each in latest_recalls(account, 1)), None),
        "costs": spent,
        "mode": default_mode(realm),
        "distillation": {
            "route": distil.route(realm, settings),
            "routes": distil.routes(realm),
            "tokens_left": max(distil.tokens_left(account), 0),
            "problem": realm.note("distillation problem"),
        },
        "extraction_problem": realm.note("extraction problem"),
    }


@post("mode")
async def choose_mode(backend: Backend, mode: str, session: str | None = None) -> None:
    """With no session, the default."""
    realm = (await backend.account()).realm
    await set_mode(realm, find_conversation(realm, session).id if session else None, mode)


@post("distillation")
async def choose_route(backend: Backend, route: distil.Route | None) -> None:
    await distil.choose(await backend.account(), route)
