"""The MCP server: the tools that DSH's model has, for the project that it is started in."""

import uuid
from importlib.metadata import version
from typing import Any

import anyio
from mcp import types
from mcp.server import Server, ServerRequestContext
from mcp.server.stdio import stdio_server

from ..backups import back_up_if_due
from ..context import Context
from ..curation.reconcile import bring_up_to_date
from ..errors import Error, InputError
from ..ledger.conversations import Conversation, default_mode, reads
from ..recall.gather import brief
from ..tools.run import run_tool
from ..tools.specs import TOOLS, Search, parse_call, tool_specs
from .common import finish
from .table import Call

_INTRODUCTION = (
    "The user's long-term memory, for this project. Use memory_search before you say that you do not know "
    "something that they may have told you. What is said in this conversation is not added to it."
)
# Codex gives a server 10 s to start.
_BRIEFING_S = 5


async def _instructions(context: Context, conversation: Conversation) -> str:
    """The introduction and the briefing. An agent asks once, at its start."""
    if not context.settings.recall_enabled or not reads(default_mode(context.user_ledger)):
        return _INTRODUCTION
    trouble = "The memory server did not answer in time."
    with anyio.move_on_after(_BRIEFING_S):
        try:
            with anyio.move_on_after(_BRIEFING_S / 2):
                await bring_up_to_date(context)
            briefing = await brief(context, context.view(conversation.folder, conversation.id))
            return f"{_INTRODUCTION}\n\n{briefing.text}".strip()
        except Error as error:
            trouble = str(error)
    return f"{_INTRODUCTION}\n\nThe user's rules could not be read at the start. {trouble}"


async def _list_tools(_context: ServerRequestContext[Any], _params: object) -> types.ListToolsResult:
    tools = [
        types.Tool(
            name=spec["name"],
            description=spec["description"],
            input_schema=spec["parameters"],
            # Agents ask the user before they run a tool that is not marked as read-only.
            annotations=types.ToolAnnotations(
                read_only_hint=not TOOLS[spec["name"]].writes, open_world_hint=False
            ),
        )
        for spec in tool_specs()
    ]
    return types.ListToolsResult(tools=tools)


async def _run(call: Call, conversation: Conversation, params: types.CallToolRequestParams) -> str:
    if params.name not in TOOLS:
        raise InputError(f"There is no tool {params.name[:60]!r}. The tools are {', '.join(TOOLS)}.")
    context, tool = await call.context(), parse_call(params.name, params.arguments or {})
    if isinstance(tool, Search):
        await context.client.wait_for_model()
    answer = await run_tool(context, conversation, tool, call.program)
    if tool.writes:
        await finish(call)
    return answer


async def serve(call: Call) -> None:
    """Returns when the agent closes the pipe."""
    context = await call.context()
    await context.visit(call.cwd)
    conversation = Conversation(f"mcp-{uuid.uuid4()}", call.cwd)

    async def call_tool(
        _context: ServerRequestContext[Any], params: types.CallToolRequestParams
    ) -> types.CallToolResult:
        try:
            answer = await _run(call, conversation, params)
        except Error as error:
            return types.CallToolResult(content=[types.TextContent(text=str(error))], is_error=True)
        return types.CallToolResult(content=[types.TextContent(text=answer)])

    server: Server[Any] = Server(
        "dsh-neatmem",
        version=version("dsh-neatmem"),
        instructions=await _instructions(context, conversation),
        on_list_tools=_list_tools,
        on_call_tool=call_tool,
    )
    async with stdio_server() as (requests, answers), anyio.create_task_group() as upkeep:
        upkeep.start_soon(back_up_if_due, context)  # DSH, which makes the backups, may seldom run
        await server.run(requests, answers, server.create_initialization_options())
