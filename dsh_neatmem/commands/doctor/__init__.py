"""The checks behind `doctor`. Each gives a finding, and a remedy if something is wrong."""

from ...errors import Error, NeatMemError
from ..table import Call
from .check import RESTORE, UNLOCK, Check
from .installation import check_configuration, check_installation
from .ledger import check_ledger
from .memories import check_memories, check_project
from .store import check_backups, check_server, check_store

__all__ = ["Check", "examine"]


async def examine(call: Call) -> list[Check]:
    """The checks stop at the first fault that the rest would only run into again."""
    checks: list[Check] = []
    stage = "config"
    try:
        checks += check_installation(call)
        checks += check_configuration(call)
        stage = "stores"
        context = await call.context()
        checks += await check_ledger(call, context)
        checks += check_backups(context)
        checks.append(await check_server(context))
        store_checks = await check_store(context)
        checks += store_checks
        if not any(check.level == "bad" for check in store_checks):
            checks += await check_project(call, context)
            checks += await check_memories(call, context)
    except NeatMemError as error:
        remedy = "Start it, check baseUrl and apiKey, or set `server: bundled`."
        if call.settings().server == "bundled":
            remedy = _remedy_for(str(error), f"If it happens again: {RESTORE}")
        checks.append(Check("server", "bad", str(error), remedy))
    except Error as error:
        checks.append(
            Check(stage, "bad", str(error), _remedy_for(str(error), "Mend that, then run `doctor` again."))
        )
    return checks


def _remedy_for(failure: str, otherwise: str) -> str:
    """The bundled server tells what is wrong with its store in SQLite's words."""
    if "is locked" in failure:
        return UNLOCK
    if "not a database" in failure or "malformed" in failure:
        return RESTORE
    return otherwise
