"""Messages that the server does not have yet."""

from ..errors import InputError
from .common import count, short, when
from .table import Call, Result, Table, arg, command

_NUMBERS = arg("ids", "the numbers that `outbox list` shows", nargs="*", type=int, metavar="number")


def _messages(number: int) -> str:
    return count(number, "message", "messages")


async def _deliver(call: Call, said: str, number: int) -> Result:
    from ..capture import delivery, flush, outbox

    context = await call.context()
    total = outbox.backlog(context.user_ledger)["waiting"]
    handled = await delivery.deliver(context, lambda done: call.progress("Delivering", done, total))
    await flush.flush_conversations(context)
    refused = outbox.backlog(context.user_ledger)["set aside"]
    outcome = f"Set aside: {refused:,}; see `outbox list`." if refused else "Nothing waits now."
    return Result(
        {"changed": number, "handled": handled, "set_aside": refused},
        f"{said} {outcome}",
        failed=bool(refused),
    )


@command(
    "outbox list",
    "List messages that wait, were set aside, or were left behind",
    arg("--limit", "how many", type=int, default=50),
)
async def list_(call: Call, limit: int) -> Result:
    from ..capture import outbox

    user_ledger = (await call.context()).user_ledger
    queued, counts = (
        outbox.queued(user_ledger, max(0, min(limit, 10**6)), call.session),
        outbox.backlog(user_ledger),
    )
    rows = [
        [
            each.id,
            when(each.said_at, exact=True),
            each.state,
            short(each.text)[:60],
            each.refusal or f"for {each.user_id} at {each.server}",
        ]
        for each in queued
    ]
    summary = ", ".join(f"{number:,} {state}" for state, number in counts.items())
    return Result(
        {"counts": counts, "messages": queued},
        Table(["number", "said", "state", "text", ""], rows),
        f"{summary}.",
    )


@command("outbox retry", "Deliver now, and try again what was set aside", _NUMBERS)
async def retry(call: Call, ids: list[int]) -> Result:
    from ..capture import outbox

    number = await outbox.requeue((await call.context()).user_ledger, ids)
    return await _deliver(call, f"Put back {_messages(number)}.", number)


@command(
    "outbox drop",
    "Discard messages",
    _NUMBERS,
    arg("--set-aside", "all that were set aside", action="store_true"),
)
async def drop(call: Call, ids: list[int], set_aside: bool) -> Result:
    from ..capture import outbox

    if bool(ids) == set_aside:
        raise InputError("Give either numbers or --set-aside.")
    number = await outbox.drop((await call.context()).user_ledger, ids)
    return Result({"dropped": number}, f"Dropped {_messages(number)}.")


@command(
    "outbox adopt",
    "Deliver to this server what waits for another",
    _NUMBERS,
    arg("--server", "the earlier server, as `outbox list` names it"),
    arg("--user", "the earlier userId"),
    shell_only=True,
)
async def adopt(call: Call, ids: list[int], server: str | None, user: str | None) -> Result:
    from ..capture import outbox

    number = await outbox.adopt((await call.context()).user_ledger, ids, server, user)
    return await _deliver(call, f"Adopted {_messages(number)}.", number)
