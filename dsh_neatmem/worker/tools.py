"""The bridge's `tool` call: one of the model's memory tools, within a time limit."""

import anyio

from ..errors import ConfigError, Error, InputError, LedgerError, NeatMemError
from ..tools.run import discreet, run_tool
from ..tools.specs import TOOLS, Tool, parse_call
from .health import with_remedy
from .requests import ToolRequest
from .runtime import Runtime

_TOOL_S = 10
_RERANK_S = 30  # on NeatMem, reranking is a model call


async def call_tool(runtime: Runtime, request: ToolRequest) -> str:
    settings, health = runtime.settings, runtime.health
    if request.name not in TOOLS or not settings.tools_enabled:
        raise InputError("That memory tool is turned off. Go on without it.")
    call = parse_call(request.name, request.arguments)
    seconds = _RERANK_S if getattr(call, "rerank", False) else _TOOL_S
    trouble = None
    if not health.is_stalled:
        try:
            with anyio.fail_after(seconds):
                return await _run_discreetly(runtime, request, call)
        except (ConfigError, LedgerError, NeatMemError) as error:
            trouble = with_remedy(error, settings)
        except TimeoutError:
            health.stalled(seconds)
    answer = f"Memory is unavailable. Go on without it, and tell the user why: {trouble or health.trouble}"
    raise Error(answer[: settings.tool_result_max_chars])


async def _run_discreetly(runtime: Runtime, request: ToolRequest, call: Tool) -> str:
    redaction = await runtime.taught_redaction(request)
    call = await anyio.to_thread.run_sync(discreet, call, redaction)
    answer = await run_tool(await runtime.context(), request.session.conversation, call)
    runtime.scheduler.wake()
    return answer
