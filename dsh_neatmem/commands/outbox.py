"""Commands for the messages that the server does not have yet."""

from dataclasses import replace

from ..errors import InputError
from .common import count, short, when
from .table import Call, Result, Table, arg, command

_NUMBERS = arg("ids", "the numbers that `outbox list` shows", nargs="*", type=int, metavar="number")
_MOST_LISTED = 10**6
_TEXT_CHARS = 60


def _messages(number: int) -> str:
    return count(number, "message", "messages")


def _turns(number: int) -> str:
    return count(number, "turn", "turns")


async def _deliver(call: Call, said: str, changed: int) -> Result:
    from ..capture import delivery, flush, spool
    from ..ledger import outbox

    context = await call.context()
    total = outbox.backlog(context.user_ledger)["waiting"]
    handled = await delivery.deliver(context, lambda done: call.progress("Delivering", done, total))
    await flush.flush_conversations(context)
    refused = outbox.backlog(context.user_ledger)["set aside"] + spool.count_files(call.home).set_aside
    outcome = f"Set aside: {refused:,}; see `outbox list`." if refused else "Nothing waits now."
    return Result(
        {"changed": changed, "handled": handled, "set_aside": refused},
        f"{said} {outcome}",
        failed=bool(refused),
    )


@command(
    "outbox list",
    "List messages that wait, were set aside, or were left behind",
    arg("--limit", "how many", type=int, default=50),
)
async def list_(call: Call, limit: int) -> Result:
    from ..capture import spool
    from ..ledger import outbox

    user_ledger = (await call.context()).user_ledger
    listed = outbox.listed(user_ledger, max(0, min(limit, _MOST_LISTED)), call.session)
    rows = [
        [
            each.id,
            when(each.said_at, exact=True),
            each.state,
            short(each.text)[:_TEXT_CHARS],
            each.refusal or f"for {each.user_id} at {each.server}",
        ]
        for each in listed
    ]
    counts, spooled = outbox.backlog(user_ledger), spool.count_files(call.home)
    summary = ", ".join(f"{number:,} {state}" for state, number in counts.items()) + "."
    if spooled.waiting or spooled.set_aside:
        summary += (
            f" Not yet in the outbox: {_turns(spooled.waiting)} waiting, {spooled.set_aside:,} set aside."
            " `outbox retry` takes them in, and `outbox drop --set-aside` discards those that it cannot."
        )
    return Result(
        {"counts": counts, "messages": listed, "spool": spooled},
        Table(["number", "said", "state", "text", ""], rows),
        summary,
    )


@command("outbox retry", "Deliver now, and try again what was set aside", _NUMBERS)
async def retry(call: Call, ids: list[int]) -> Result:
    from ..capture import spool
    from ..history import records
    from ..ledger import outbox

    context = await call.context()
    number = await outbox.requeue(context.user_ledger, ids)
    said = f"Put back {_messages(number)}."
    if not ids:
        intake = await spool.take_in(context)
        for user_ledger, turn in intake.taken:
            if turn.is_kept:
                await records.note_turn(replace(context, user_ledger=user_ledger), turn)
        if intake.taken:
            said += f" Took in {_turns(len(intake.taken))}."
    return await _deliver(call, said, number)


@command(
    "outbox drop",
    "Discard messages",
    _NUMBERS,
    arg("--set-aside", "all that were set aside", action="store_true"),
)
async def drop(call: Call, ids: list[int], set_aside: bool) -> Result:
    from ..capture import spool
    from ..ledger import outbox

    if bool(ids) == set_aside:
        raise InputError("Give either numbers or --set-aside.")
    number = await outbox.drop((await call.context()).user_ledger, ids)
    files = spool.set_aside_files(call.home) if set_aside else []
    for path in files:
        path.unlink(missing_ok=True)
    dropped = f"{_messages(number)} and {_turns(len(files))}" if files else _messages(number)
    return Result({"dropped": number, "dropped_turns": len(files)}, f"Dropped {dropped}.")


@command(
    "outbox adopt",
    "Deliver to this server what waits for another",
    _NUMBERS,
    arg("--server", "the earlier server, as `outbox list` names it"),
    arg("--user", "the earlier userId"),
    shell_only=True,
)
async def adopt(call: Call, ids: list[int], server: str | None, user: str | None) -> Result:
    from ..ledger import outbox

    number = await outbox.adopt((await call.context()).user_ledger, ids, server, user)
    return await _deliver(call, f"Adopted {_messages(number)}.", number)
