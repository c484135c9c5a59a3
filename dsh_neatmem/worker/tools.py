"""The bridge's `tool` and `command` calls: the model's memory tools, and the user's /memory."""

import inspect
from pathlib import Path

import anyio

from ..errors import ConfigError, Error, InputError, LedgerError, NeatMemError
from ..text.terminal import printable
from ..tools.run import discreet, run_tool
from ..tools.specs import TOOLS, Tool, parse_call
from .health import with_remedy
from .pipe import Json
from .requests import CommandRequest, ToolRequest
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
    call = await anyio.to_thread.run_sync(discreet, call, redaction, ())
    answer = await run_tool(await runtime.context(), request.session.conversation, call)
    runtime.scheduler.wake()
    return answer


async def run_command(runtime: Runtime, request: CommandRequest) -> Json:
    from ..commands.table import (  # slow to import, and most runs have no command
        Call,
        Help,
        parse,
        split_line,
    )

    host = runtime.host
    call = Call(
        home=host.home,
        cwd=request.session.conversation.folder or Path.home(),
        settings=lambda: host.settings,
        context=runtime.context,
        profile=host.profile,
        session=request.session.id,
        host_version=host.version,
    )
    try:
        async with runtime.auditing:  # so that `why` finds the turn before it
            command, values = parse(split_line(request.line), shell=False)
        if inspect.iscoroutinefunction(command.run):
            result = await command.run(call, **values)
        else:
            result = await anyio.to_thread.run_sync(lambda: command.run(call, **values))
    except Help as asked:
        return {"kind": "success", "text": str(asked)}
    except (Error, OSError) as error:
        return {"kind": "error", "text": printable(str(error))}
    finally:
        runtime.scheduler.wake()
    return {"kind": "error" if result.failed else "success", "text": str(result) or "Nothing to show."}
