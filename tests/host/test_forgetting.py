"""Forgetting in the real host, where the model deletes in the middle of a turn."""

import json
import re

from rigs.scripted_model import ToolCall


def delete_what_was_found(request):
    [memory_id] = re.findall(r"^- \[([0-9a-f]{8})", request.texts("tool")[-1], re.MULTILINE)
    return ToolCall("memory_delete", {"id": memory_id})


def texts(home):
    return [memory["text"] for memory in json.loads(home.cli("list", "--json").stdout)["memories"]]


def test_what_was_just_said_can_be_forgotten_and_the_request_is_not_stored(home2):
    home2.install()
    with home2.open() as host:
        chat = host.chat()
        chat.run("I am diabetic.")
        home2.model.script += [
            ToolCall("memory_search", {"query": "diabetic"}),
            delete_what_was_found,
            "I have forgotten that you are diabetic.",
        ]
        chat.run("Forget that I am diabetic.")
    assert "I am diabetic." in home2.cli("trash").stdout
    home2.cli("trash", "empty", "--yes")
    ours = [path for path in (home2.path / "neatmem").rglob("*") if path.is_file()]
    assert texts(home2) == [] and [path.name for path in ours if b"diabet" in path.read_bytes()] == []


def test_a_sentence_that_adds_to_the_deleted_memory_is_stored(home2):
    home2.install()
    home2.cli("remember", "I am allergic to tree nuts.")
    home2.model.script += [ToolCall("memory_search", {"query": "allergic"}), delete_what_was_found, "Noted."]
    with home2.open() as host:
        host.run("I am allergic to tree nuts and penicillin.")
    assert texts(home2) == ["I am allergic to tree nuts and penicillin."]
