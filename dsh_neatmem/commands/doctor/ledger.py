"""Checks of the ledger and of what it records. They need no server."""

from collections.abc import Iterator
from datetime import date

import anyio

from ...backups.restoring import backups_of_replaced_ledger
from ...capture import spool
from ...context import Context
from ...curation import distil
from ...errors import LedgerError
from ...ledger import notes
from ...ledger.outbox import backlog
from ...recall.audit import latest_recalls
from ..common import count, when
from ..table import Call
from .check import RESTORE, Check, warn_if

_USUAL_BACKLOG = 20  # messages; one conversation's wait until it falls idle
_DAILY_COUNTERS = ("writes", "pending", "rejections", "injections")


async def check_ledger(call: Call, context: Context) -> list[Check]:
    if damage := await context.ledger.damage():
        raise LedgerError(f"The ledger {context.ledger.path} is damaged: {damage}. {RESTORE}")
    user_ledger = context.user_ledger
    host = call.host_version or user_ledger.note(notes.HOST_VERSION)
    today = user_ledger.counted(date.today())
    return [
        warn_if(not host, "host", f"DSH {host}" if host else "has not run the plugin yet", "Start DSH."),
        await anyio.to_thread.run_sync(_check_replacement, context),
        _check_outbox(context),
        *_check_extraction(context),
        Check("today", "ok", ", ".join(f"{today.get(name, 0):,} {name}" for name in _DAILY_COUNTERS)),
        *_check_budget(context),
    ]


def _check_replacement(context: Context) -> Check:
    earlier = backups_of_replaced_ledger(context.home)
    if not earlier:
        return Check("ledger", "ok", "ok")
    finding = "is new, in the place of a lost one; pauses and pins were kept"
    remedy = f"The backup of {when(earlier[0].made_at)} has the trash, archive and blacklist too. {RESTORE}"
    return Check("ledger", "warn", finding, remedy)


def _check_outbox(context: Context) -> Check:
    queue = backlog(context.user_ledger)
    spooled = spool.count_files(context.home)
    facts = [f"{number:,} {state}" for state, number in queue.items()]
    if spooled.waiting:
        facts.append(f"{count(spooled.waiting, 'turn', 'turns')} not yet taken in")
    if spooled.set_aside:
        facts.append(f"{count(spooled.set_aside, 'turn', 'turns')} refused by the worker")
        return Check("outbox", "warn", ", ".join(facts), "Run `dsh-neatmem outbox retry`.")
    is_stuck = (
        queue["set aside"] or queue["left behind"] or queue["waiting"] + spooled.waiting > _USUAL_BACKLOG
    )
    remedy = "See `dsh-neatmem outbox list`, then `outbox retry`, `adopt` or `drop`."
    return warn_if(is_stuck, "outbox", ", ".join(facts), remedy)


def _check_extraction(context: Context) -> Iterator[Check]:
    user_ledger = context.user_ledger
    if problem := user_ledger.note(notes.EXTRACTION_PROBLEM):
        remedy = "Check the server's model key and its log; the messages are kept."
        yield Check("extraction", "warn", problem, remedy)
    route = distil.route(user_ledger, context.settings)
    if route is None:
        yield Check("distillation", "ok", "off")
        return
    problem = user_ledger.note(notes.DISTILLATION_PROBLEM)
    finding = f"{route.model}, {max(distil.tokens_left(context), 0):,} tokens left today"
    yield warn_if(problem, "distillation", finding, f"{problem} Choose another model with `distill`.")


def _check_budget(context: Context) -> Iterator[Check]:
    recalls = [each for each in latest_recalls(context) if each.budget]
    if not recalls:
        return
    used = sum(each.chars for each in recalls) / sum(each.budget for each in recalls)
    oversize = {line.id for each in recalls for line in each.lines if line.reason == "oversize"}
    finding = f"{used:.0%} used over the last recalls ({len(recalls)}); {len(oversize)} too large"
    yield warn_if(oversize, "budget", finding, "Shorten those that `why` shows, or raise contextMaxChars.")
