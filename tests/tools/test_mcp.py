"""`dsh-neatmem mcp`, with the SDK's client and with real agents."""

import os
import re

import anyio
import pytest
from mcp import Client, StdioServerParameters

from dsh_neatmem.tools.specs import tool_specs
from rigs import free_port
from rigs.agents import MCP_SERVER, AgentModel, ClaudeCode, Codex
from rigs.host import CLI
from rigs.plugin import Plugin
from rigs.scripted_model import ToolCall

RULE, FACT = "Never run migrations against production.", "The staging database listens on port 5544."


@pytest.fixture
def plugin(isolated):
    plugin = Plugin(isolated, "bundled")
    plugin.shell("kind", plugin.remember(RULE, "--scope", "project"), "rule")
    plugin.remember(FACT, "--scope", "project")
    return plugin


def connected(plugin, work):
    """Await `work(client)` with a server that was started in the plugin's folder."""
    server = StdioServerParameters(
        command=str(CLI), args=["mcp"], env=os.environ | plugin.env, cwd=plugin.folder
    )

    async def session():
        async with Client(server) as client:
            return await work(client)

    return anyio.run(session)


async def call(client, name, **arguments):
    result = await client.call_tool(name, arguments)
    return f"error: {result.content[0].text}" if result.is_error else result.content[0].text


def test_it_serves_the_tools_of_dsh_within_the_folders_project(plugin, tmp_path):
    (blog := tmp_path / "blog").mkdir()
    foreign = plugin.remember(
        "The blog's staging database is SQLite.", "--scope", "project", "--project", blog
    )

    async def work(client):
        assert RULE in client.instructions
        tools = (await client.list_tools()).tools
        served = [
            {"name": each.name, "description": each.description, "parameters": each.input_schema}
            for each in tools
        ]
        assert served == tool_specs()
        assert [each.name for each in tools if not each.annotations.read_only_hint] == [
            "memory_update",
            "memory_delete",
        ]

        found = await call(client, "memory_search", query="staging database")
        assert FACT in found and "SQLite" not in found
        assert (await call(client, "memory_get", id=foreign)).startswith("error: There is no one memory")
        assert (await call(client, "memory_list", limit=0)).startswith("error: limit")
        assert (await call(client, "memory_add", text="x")).startswith("error: There is no tool")

        short_id = re.search(r"\[(\w{8}) ", found)[1]
        await call(client, "memory_update", id=short_id, text="The staging password is Zebra4471moon")
        assert "password is [secret]" in await call(client, "memory_get", id=short_id)
        assert f"dsh-neatmem restore {short_id}" in await call(client, "memory_delete", id=short_id)
        assert "staging" not in await call(client, "memory_list")

    connected(plugin, work)
    assert plugin.texts("trashed") == ["The staging password is [secret]"]
    assert plugin.files_holding("Zebra4471moon") == []


def test_a_pause_holds_for_other_agents_too(plugin):
    plugin.shell("session", "pause", "--default")

    async def work(client):
        return client.instructions, await call(client, "memory_list")

    instructions, listed = connected(plugin, work)
    assert RULE not in instructions and "pause" in listed


def test_it_starts_while_the_server_is_down_and_says_so(isolated):
    url = f"http://127.0.0.1:{free_port()}"

    async def work(client):
        return client.instructions, await call(client, "memory_search", query="port")

    instructions, found = connected(Plugin(isolated, url), work)
    assert "could not be read" in instructions
    assert found.startswith("error:") and url in found


@pytest.mark.parametrize("program", [ClaudeCode, Codex])
def test_a_real_agent_is_briefed_and_finds_a_memory(plugin, isolated, program):
    search = ToolCall(f"mcp__{MCP_SERVER}__memory_search", {"query": "staging database"})
    with AgentModel([search]) as model:
        agent = program(isolated, model)
        agent.add_mcp_server(CLI, ["mcp"], plugin.env)
        agent.say("Which port does the staging database use?")
    assert RULE in model.bodies[0] and FACT not in model.bodies[0]
    assert FACT in model.bodies[-1]
