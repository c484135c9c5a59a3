"""The bridge's `command` call: the user's /memory."""

import inspect
from functools import partial
from pathlib import Path

import anyio

from ..commands.call import Call
from ..errors import Error
from ..text.terminal import printable
from .pipe import Json
from .requests import CommandRequest
from .runtime import Runtime


async def run_command(runtime: Runtime, request: CommandRequest) -> Json:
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
    await runtime.recalls_recorded()  # so that `why` finds the turn before it
    try:
        return await answer_slash_command(call, request.line)
    finally:
        runtime.scheduler.wake()


async def answer_slash_command(call: Call, line: str) -> Json:
    """The result as the host takes it."""
    from ..commands.table import Help, parse, split_line  # slow to import, and most runs have no command

    try:
        command, values = parse(split_line(line), shell=False)
        if inspect.iscoroutinefunction(command.run):
            result = await command.run(call, **values)
        else:
            result = await anyio.to_thread.run_sync(partial(command.run, call, **values))
    except Help as asked:
        return {"kind": "success", "text": str(asked)}
    except (Error, OSError) as error:
        return {"kind": "error", "text": printable(str(error))}
    return {"kind": "error" if result.failed else "success", "text": str(result) or "Nothing to show."}
