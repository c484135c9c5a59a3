"""Modes, distillation, and what memory did and cost."""

from __future__ import annotations

from dataclasses import asdict
from typing import TYPE_CHECKING

from ..errors import InputError
from .common import SESSION, begin, conversation_of, short, when
from .table import Call, Result, Table, arg, command

if TYPE_CHECKING:
    from ..curation.costs import Cost
    from ..recall.audit import Explanation

_MODES = {
    "read-write": "it recalls and captures",
    "read-only": "it recalls, and stores nothing",
    "write-only": "it captures, and recalls nothing",
    "pause": "it neither recalls nor stores",
}


@command(
    "session",
    "Show or set a conversation's mode",
    arg(
        "mode",
        "the new mode; default makes it follow the default again",
        nargs="?",
        choices=[*_MODES, "default"],
    ),
    SESSION,
    arg("--default", "the mode of conversations that have none of their own", action="store_true"),
)
async def session(call: Call, mode: str | None, session: str | None, default: bool) -> Result:
    from ..ledger.conversations import default_mode, mode_of, set_mode

    context = await call.context()
    chosen = None if default else conversation_of(call, context, session).id
    if mode == "default" and default:
        raise InputError("--default sets the default itself. Give it a mode.")
    if mode:
        await set_mode(context.user_ledger, chosen, None if mode == "default" else mode)
    now = mode_of(context.user_ledger, chosen) if chosen else default_mode(context.user_ledger)
    if default:
        subject = "By default memory"
    elif call.session:
        subject = "Here memory"
    else:
        subject = f"In {chosen} memory"
    state = "paused" if now == "pause" else now
    return Result({"session": chosen, "mode": now}, f"{subject} is {state}: {_MODES[now]}.")


@command(
    "distill",
    "Show or choose the model that distils finished conversations",
    arg("provider", "a provider of the host's, or off", nargs="?"),
    arg("model", "one of its models", nargs="?"),
)
async def distill(call: Call, provider: str | None, model: str | None) -> Result:
    from ..curation import distil

    context = await call.context()
    if provider and (provider == "off") == bool(model):
        raise InputError("Give a provider and a model, or off.")
    if provider:
        await distil.choose(context, distil.Route(provider, model) if model else None)
    route, routes = distil.route(context.user_ledger, context.settings), distil.routes(context.user_ledger)
    left = max(distil.tokens_left(context), 0)
    said = (
        f"Distilling with {route.provider} {route.model}; {left:,} tokens are left today."
        if route
        else "Distillation is off."
    )
    table = Table(["provider", "model"], [] if provider else [[each.provider, each.model] for each in routes])
    return Result({"route": route, "routes": routes, "tokens_left": left}, said, table)


def _summary(told: Explanation) -> str:
    from ..recall.audit import SKIPS

    went_in = [line for line in told.lines if line.reason is None]
    sentences = [
        f"At {when(told.at, exact=True)}, {len(went_in)} went in: {told.bytes:,} bytes.",
        f"Of {told.budget:,} characters, {told.budget - told.chars:,} were left.",
    ]
    if told.briefing_budget and told.briefing_chars:
        sentences.append(f"The briefing took {told.briefing_chars:,} of its {told.briefing_budget:,}.")
    if told.skipped:
        sentences.append(SKIPS[told.skipped])
    elif not told.query:
        sentences.append("The prompt is not kept, so no search for near misses was possible.")
    return " ".join(sentences)


@command("why", "Explain the last recall", arg("id", "a memory to ask about", nargs="?"), SESSION)
async def why(call: Call, id: str | None, session: str | None) -> Result:
    from ..curation.catalog import find
    from ..model.scopes import View
    from ..recall.audit import explain

    context, view = await begin(call)
    asked = (await find(context, View(everything=True), [id]))[0] if id else None
    told = await explain(context, conversation_of(call, context, session), view, also=asked)
    lines = [line for line in told.lines if asked is None or line.id == asked.id]
    rows = [
        [
            line.id[:8],
            line.why,
            f"{line.score:.2f}" if line.score else "",
            line.bytes or "",
            short(line.text or "(not shown)"),
        ]
        for line in sorted(lines, key=lambda line: line.reason is not None)
    ]
    data = told.as_json()
    data["lines"] = [line for line in data["lines"] if asked is None or line["id"] == asked.id]
    return Result(data, _summary(told), Table(["id", "outcome", "score", "bytes", "text"], rows))


def _cells(cost: Cost) -> list[str]:
    if cost.tokens is None:
        return ["unknown", "unknown"]
    about = "~" if cost.estimated else ""
    return [f"{about}{cost.tokens:,}", f"{cost.bytes:,}"]


@command("cost", "Show the tokens and bytes that memory has cost")
async def cost(call: Call) -> Result:
    from ..curation.costs import KINDS, costs

    spent = await costs(await call.context())
    rows = [[kind, *_cells(spent.today[kind]), *_cells(spent.total[kind])] for kind in KINDS]
    is_known = spent.total["encoding"].tokens is not None
    remark = (
        "Encoding runs on the server's own processor."
        if is_known
        else "The server reports no costs of its own."
    )
    table = Table(["", "tokens today", "bytes today", "tokens in all", "bytes in all"], rows)
    return Result(
        asdict(spent), table, f"~ marks an estimate. Injected text is counted once, when it goes in. {remark}"
    )


@command("doctor", "Check the set-up and the stores, with a remedy for each problem")
async def doctor(call: Call) -> Result:
    from .doctor import examine

    checks = await examine(call)
    table = Table(["check", "", "finding"], [[each.name, each.level, each.finding] for each in checks])
    remedies = "\n".join(f"{each.name}: {each.remedy}" for each in checks if each.remedy)
    return Result({"checks": checks}, table, remedies, failed=any(each.level == "bad" for each in checks))
