"""Serving the memory tools to other agents."""

from importlib.util import find_spec

from ..errors import ConfigError
from .table import Call, Result, command


@command("mcp", "Serve the five memory tools to another agent, over MCP on stdio", shell_only=True)
async def mcp(call: Call) -> Result:
    if find_spec("mcp") is None:
        raise ConfigError("This needs the `mcp` extra. Install dsh-neatmem[server,mcp].")
    from .mcp_server import serve

    settings = call.settings()
    if not (settings.enabled and settings.tools_enabled):
        raise ConfigError("The memory tools are turned off: `enabled` or `toolsEnabled` is false.")
    await serve(call)
    return Result(None)
