"""The calls that the bridge can make, each with the form of its request and what answers it."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Any

import anyio

from ..capture.wire import FromBridge, InConversation, SpooledTurn
from ..curation import news
from ..instructions import Instructions
from ..ledger import notes
from . import requests
from .capture import capture_turn
from .commands import run_command
from .pipe import Json
from .recall import recall_for_turn
from .runtime import Runtime
from .tools import call_tool

_CLOSE_S = 3.0  # a host that is quitting gives a plugin five seconds


@dataclass(frozen=True)
class Handler:
    answer: Callable[[Runtime, Any], Awaitable[object]]
    request: type[FromBridge] = FromBridge


def handlers_for(runtime: Runtime) -> dict[str, Handler]:
    standing = Instructions(runtime.host.home)

    async def instructions(_: Runtime, __: FromBridge) -> Json:
        prompt = standing.prompt()
        return {"text": prompt.text, "warnings": list(prompt.warnings)}

    return {
        "ping": Handler(_ping),
        "instructions": Handler(instructions),
        "recall": Handler(recall_for_turn, requests.RecallRequest),
        "capture": Handler(capture_turn, SpooledTurn),
        "started": Handler(_started, InConversation),
        "closed": Handler(_closed, InConversation),
        "tool": Handler(call_tool, requests.ToolRequest),
        "command": Handler(run_command, requests.CommandRequest),
        "new_rules": Handler(_new_rules),
        "take_back": Handler(_take_back, requests.TakeBackRequest),
        "routes": Handler(_routes, requests.RoutesRequest),
        "close": Handler(_close),
    }


async def _ping(_: Runtime, __: FromBridge) -> bool:
    return True


async def _started(runtime: Runtime, request: InConversation) -> None:
    runtime.scheduler.finish(lambda other: other != request.session.id)
    if request.earlier:  # a long conversation that is resumed takes a while to read
        await runtime.taught_redaction(request)


async def _closed(runtime: Runtime, request: InConversation) -> None:
    runtime.drop_redaction(request.session.id)
    runtime.scheduler.finish(lambda other: other == request.session.id)


async def _new_rules(runtime: Runtime, _: FromBridge) -> list[Json]:
    return await news.new_rules(await runtime.context())


async def _take_back(runtime: Runtime, request: requests.TakeBackRequest) -> None:
    await news.take_back(await runtime.context(), request.id)
    runtime.scheduler.wake()


async def _routes(runtime: Runtime, request: requests.RoutesRequest) -> None:
    user_ledger = (await runtime.context()).user_ledger
    await user_ledger.save_note(notes.HOST_ROUTES, [list(route) for route in request.routes])
    await user_ledger.save_note(notes.HOST_VERSION, runtime.host.version)


async def _close(runtime: Runtime, _: FromBridge) -> None:
    with anyio.move_on_after(_CLOSE_S):
        await runtime.recalls_recorded()
        context = await runtime.context()
        if not runtime.health.is_stalled:
            await runtime.scheduler.leave(context)
