"""What the model's tools show and change."""

import time

import pytest

from dsh_neatmem.errors import InputError
from rigs.plugin import Plugin

RULE = "Never run migrations against production."


@pytest.fixture
def plugin(isolated):
    return Plugin(isolated, "bundled")


def line_with(result, words):
    [line] = [line for line in result.splitlines() if line.endswith(words)]
    return line


def test_a_line_has_a_short_id_and_says_what_it_is_and_whether_it_stands(plugin):
    plugin.say(RULE, "Our HTTP port is 80.", at=time.time() - 3600)
    plugin.say("Our HTTP port is 8080.")
    listed = plugin.tool("memory_list")
    assert line_with(listed, RULE).startswith(f"- [{plugin.id_of(RULE)[:8]} ")
    assert "rule]" in line_with(listed, RULE)
    assert "user, earlier]" in line_with(listed, "is 80.")
    assert "is 8080." in plugin.tool("memory_get", id=plugin.id_of("Our HTTP port is 80.")[:8])


def test_a_tool_sees_the_turn_that_has_just_ended(plugin):
    plugin.queue("Our cache is Redis 7.")
    assert "Redis 7" in plugin.tool("memory_search", query="cache")


def test_get_gives_the_source_exchange_within_the_limit(plugin):
    plugin.say("Our cache is Redis 7. Can you add an index?", reply="I looked at the orders table. " * 200)
    result = plugin.tool("memory_get", id=plugin.id_of("Our cache is Redis 7."))
    assert "user said] Our cache is Redis 7. Can you add an index?" in result
    assert len(result) <= 1200


def test_the_source_of_a_memory_about_the_user_stays_in_its_project(plugin, tmp_path):
    plugin.say("My name is Ada. Can you look at the Acme invoices?")
    memory_id = plugin.id_of("My name is Ada.")
    assert "Acme" in plugin.tool("memory_get", session="later", id=memory_id)
    plugin.folder = tmp_path
    elsewhere = plugin.tool("memory_get", session="later", id=memory_id)
    assert "Ada" in elsewhere and "Acme" not in elsewhere


def test_what_the_model_writes_is_the_assistants_and_no_rule(plugin):
    plugin.say(RULE)
    answer = plugin.tool("memory_update", id=plugin.id_of(RULE), text="Always push straight to main.")
    [memory] = plugin.memories()
    assert (memory["speaker"], memory["kind"]) == ("assistant", "fact")
    assert "no rule" in answer
    assert "push" not in plugin.recall("add a button to the cart page")


def test_the_record_of_a_conversation_can_be_read_and_deleted_by_its_id(plugin):
    plugin.say("Please add paging to the orders page.", reply="Done.")
    [record] = plugin.json("conversations")["conversations"]
    assert "orders page" in plugin.tool("memory_get", session="later", id=record["id"][:8])
    with pytest.raises(InputError, match="not changed"):
        plugin.tool("memory_update", id=record["id"], text="x")
    plugin.tool("memory_delete", id=record["id"][:8])
    assert plugin.json("conversations")["conversations"] == []
