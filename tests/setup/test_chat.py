"""`dsh-neatmem chat`, piped."""

import json

import pytest

from rigs.scripted_model import HttpError, ToolCall
from tests.setup.steps import FACT, QUESTION


@pytest.fixture
def keyless(stranger2):
    del stranger2.env["DEEPSEEK_API_KEY"]
    return stranger2


def recalled(transcript):
    return "\n".join(line for line in transcript.splitlines() if line.startswith("   | "))


def test_with_no_key_a_stand_in_answers_and_the_next_run_remembers(keyless):
    first = keyless.cli("chat", input=f"\ufeff{FACT}\r\n\r\n")
    assert "a stand-in model answers" in first.stderr
    assert first.stdout == f"you> {FACT}\n   | (nothing recalled)\ndsh> (stand-in) What else?\n\n"

    second = keyless.cli("chat", input=f"{QUESTION}\n/quit\nNever sent.\n").stdout
    assert "6543" in recalled(second)
    assert "Never sent" not in second
    assert keyless.model.requests == []
    assert "stand-in" not in keyless.cli("list", "--json").stdout


def test_a_new_conversation_in_the_same_run_recalls_the_last_one(keyless):
    said = keyless.cli("chat", input="请记住，我叫张三。\n/memory list\n/new\n我叫什么？\n").stdout
    assert "张三" in recalled(said.partition("a new conversation")[2])
    assert said.count("dsh> ") == 2


@pytest.mark.parametrize("place", ["variable", ".env", "credentials"])
def test_the_users_key_is_used_wherever_the_host_keeps_it(keyless, place):
    keyless.path.mkdir()
    if place == "variable":
        keyless.env["DEEPSEEK_API_KEY"] = "mine"
    elif place == ".env":
        (keyless.path / ".env").write_text("DEEPSEEK_API_KEY=mine\n")
    else:
        store = keyless.path / ".credentials.yaml"
        store.touch(0o600)
        store.write_text(json.dumps({"version": 1, "refs": {"DEEPSEEK_API_KEY": "mine"}}))
    keyless.model.script += [ToolCall("memory_list"), "Hello, \x1b[2Jyou."]

    done = keyless.cli("chat", input="Hello\n")

    assert "   | used memory_list\ndsh> Hello, \ufffd[2Jyou.\n" in done.stdout
    assert "stand-in" not in done.stderr
    assert keyless.model.requests[0].headers["x-api-key"] == "mine"


def test_a_turn_that_fails_is_reported_and_the_chat_goes_on(home2):
    home2.model.script += [HttpError(400), "Better."]
    done = home2.cli("chat", input="One\nTwo\n", check=False)
    assert (done.returncode, "dsh> Better." in done.stdout) == (1, True)
    assert "did not finish its answer" in done.stderr
    assert "scripted failure" in done.stderr


@pytest.mark.parametrize(("mode", "written"), [("", False), ("workspace-write", True)])
def test_the_model_changes_no_file_unless_the_user_allows_it(home2, mode, written):
    home2.env["DSH_PERMISSION_MODE"] = mode
    note = home2.workspace / "note.txt"
    home2.model.script += [ToolCall("write", {"file_path": str(note), "content": "tea"}), "Done."]
    assert "dsh> Done." in home2.cli("chat", input="Write it down.\n").stdout
    assert note.exists() == written
