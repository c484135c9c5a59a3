"""What the host tells of a turn besides its talk, and what is kept of a turn that got nothing."""

import shutil
import sqlite3
from contextlib import closing

import pytest

from rigs.host import recalls
from rigs.scripted_model import ToolCall
from tests.host.support import files_holding, remember, seen

FACT, QUESTION = "The staging database is called walrus.", "What is the staging database called?"


def bash(command):
    return ToolCall("bash", {"command": command, "description": "Run the tests"})


def test_the_next_conversation_is_told_the_files_changed_and_the_steps_left(home):
    home.install()
    todos = [
        {"content": "Add the model", "status": "completed"},
        {"content": "Add the route", "status": "pending"},
    ]
    home.model.script += [
        ToolCall("write", {"file_path": "src/invoice.py", "content": "marmot = 1\n"}),
        ToolCall("read", {"file_path": "src/invoice.py"}),
        ToolCall("edit", {"file_path": "src/missing.py", "old_string": "a", "new_string": "b"}),
        ToolCall("todo_write", {"todos": todos}),
        "The invoice model is in place.",
    ]
    with home.open() as host:
        host.run("Build the invoice export.")
        [block] = recalls(host.run("Where did we leave off?"))
    assert "src/invoice.py" in block and "Add the route" in block
    assert "missing.py" not in block and "Add the model" not in block
    assert files_holding("marmot", home.path / "neatmem") == []


@pytest.mark.skipif(not shutil.which("sh"), reason="needs a POSIX shell")
def test_a_command_that_worked_after_one_that_failed_is_kept_without_its_output(home):
    home.install()
    home.env["DSH_PERMISSION_MODE"] = "danger-full-access"  # the host's sandbox needs bwrap
    (home.workspace / "itest.sh").write_text('echo "mar""mot"; test "$PGPORT" = 5544\n')
    home.model.script += [bash("sh itest.sh"), bash("PGPORT=5544 sh itest.sh"), "They pass."]
    with home.open() as host:
        host.run("Run the integration tests.")
        assert "marmot" in home.model.requests[-1].texts("tool")[0]
    with home.open() as host:
        assert "PGPORT=5544 sh itest.sh" in recalls(host.run("run the integration tests"))[0]
    assert files_holding("marmot", home.path / "neatmem") == []


def test_a_rule_that_the_host_shows_from_agents_md_is_not_briefed_again(home):
    home.install()
    (home.workspace / "AGENTS.md").write_text("- Never force-push to main.\n")
    remember(home, "Never force-push to main.", "--rule")
    remember(home, "Always run the linter.", "--rule")
    with home.open() as host:
        host.run("Hello there.")
    shown_to_model = seen(home.model.requests[0])
    assert shown_to_model.count("Never force-push") == shown_to_model.count("Always run the linter") == 1


def test_the_hosts_title_is_kept_unless_the_conversation_began_privately(home):
    home.install()
    with home.open() as host:
        plain = host.run("Fix the login page").session_id
        private = host.run("<private>I have diabetes.</private> Plan my lunch").session_id
    with closing(sqlite3.connect(home.path / "neatmem" / "ledger.sqlite")) as ledger:
        titles = dict(ledger.execute("SELECT session, title FROM conversations"))
    assert titles == {plain: "Fix the login page", private: None}


def test_a_turn_that_got_nothing_is_on_record_with_the_cause(home2, reference):
    home2.install(reference.url)
    remember(home2, FACT)
    with home2.open() as host:
        chat = host.chat()

        def why_nothing():
            chat.run(QUESTION)
            return chat.command("/memory why")["text"]

        assert "nothing was recalled" not in why_nothing()
        for mode, cause in ("pause", "was paused"), ("write-only", "was write-only"):
            chat.command(f"/memory session {mode}")
            assert cause in why_nothing()
        chat.command("/memory session default")
        reference.fault("error", path="/v2/memories/search")
        assert "was down" in why_nothing()


def test_a_turn_that_found_no_worker_is_on_record_too(home2):
    home2.install()
    home2.configure(python="no-such-python")
    with home2.open() as host:
        session_id = host.run(QUESTION).session_id
    home2.configure()
    with home2.open() as host:
        host.command("/memory outbox")
    assert "was down" in home2.cli("why", "--session", session_id).stdout
