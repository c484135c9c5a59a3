"""`learn` on the logs that DSH, Claude Code and Codex really write."""

import pytest

from rigs import wait_until
from rigs.agents import AgentModel, ClaudeCode, Codex
from rigs.plugin import Plugin
from rigs.scripted_model import ToolCall

RULE = "Never run migrations against production."
FACT = "Our staging database is Postgres 16."
LATER = "我们的缓存用的是 Redis 7。"
SECRET = "The admin password is Zebra4471moon. <private>My landlord is Quillfeather.</private>"
ECHO = "The fix was to log in with Zebra4471moon. The cause was that Quillfeather changed the lock."
SUBTASK = "Our billing service is written in Haskell."


@pytest.fixture
def plugin(isolated):
    return Plugin(isolated, "bundled")


@pytest.fixture
def agent_model():
    with AgentModel() as model:
        yield model


def assert_learnt(plugin, project):
    memories = {memory["text"]: memory for memory in plugin.memories()}
    assert (memories[RULE]["kind"], memories[FACT]["project"]) == ("rule", project)
    assert memories[RULE]["repeats"] == 0
    assert LATER in memories
    ours = b"".join(path.read_bytes() for path in (plugin.home / "neatmem").rglob("*") if path.is_file())
    assert FACT.encode() in ours
    for word in "Zebra4471moon", "Quillfeather", "Haskell", "system-reminder", "sandbox":
        assert word.encode() not in ours


def test_dsh(home, plugin, model):
    with home.open() as host:
        session = host.start_session()
        for prompt in RULE, FACT, SECRET:
            session.run(prompt)
        model.script += [ToolCall("write", {"file_path": "login.py", "content": "pass"})]
        model.script += [
            ToolCall("todo_write", {"todos": [{"content": "Add a captcha", "status": "pending"}]})
        ]
        model.script += [ECHO]
        session.run("Please mend the login page.")
        model.script += [ToolCall("subagent", {"description": "look", "prompt": SUBTASK})]
        host.run(LATER)
        wait_until(
            lambda: any(SUBTASK in "".join(each.texts("user")) for each in model.requests), "the sub-agent"
        )
    assert len(list((home.path / "sessions").rglob("session.v*"))) == 3
    report = plugin.json("learn", "--yes")
    assert (report["conversations"], report["turns"], report["skipped_lines"]) == (2, 5, 0)
    assert [rule["text"] for rule in report["rules"]] == [RULE]
    assert_learnt(plugin, "workspace")
    records = plugin.shell("conversations", "--json")
    assert "login.py" in records and "Add a captcha" in records
    assert plugin.json("learn", "--yes")["turns"] == 0


def test_what_dsh_logged_once_the_plugin_knew_the_conversation_stays_out(home2, plugin):
    plugin.env["DSH_NEATMEM_USER_ID"] = "default"
    with home2.open() as host:
        session = host.start_session()
        session.run(FACT)
    assert "dsh-neatmem learn" in home2.cli("install", "--profile", "sdk").stdout
    with home2.open() as host:
        session = host.resume_session(session.id)
        session.run("Hello again.")
        host.command("/memory session pause", session)
        session.run(SUBTASK)
    assert plugin.json("learn", "--yes")["turns"] == 1
    assert plugin.texts() == [FACT]


def test_claude_code(plugin, agent_model, tmp_path):
    claude = ClaudeCode(tmp_path, agent_model)
    plugin.env["CLAUDE_CONFIG_DIR"] = str(claude.root)
    session = claude.say(f"{RULE} {FACT}")
    task = {"description": "look", "prompt": SUBTASK, "run_in_background": False}
    agent_model.script += [ToolCall("Agent", task), "Seen.", "Noted."]
    claude.say(SECRET, resume=session)
    agent_model.script += [ToolCall("Bash", {"command": "sh -c 'exit $((PORT != 5544))'"})]
    agent_model.script += [ToolCall("Bash", {"command": "PORT=5544 sh -c 'exit $((PORT != 5544))'"}), ECHO]
    claude.say("Please run the integration tests.", fork=session)
    claude.say("/compact", resume=session)
    assert plugin.json("learn", "--from", "claude-code", "--yes")["turns"] == 3

    claude.say(LATER, resume=session)
    report = plugin.json("learn", "--from", "claude-code", "--yes")
    assert (report["turns"], report["unchanged_logs"], report["skipped_lines"]) == (1, 1, 0)
    assert_learnt(plugin, "shop")
    assert any("PORT=5544" in text for text in plugin.texts())


def test_codex(plugin, agent_model, tmp_path):
    codex = Codex(tmp_path, agent_model)
    plugin.env["CODEX_HOME"] = str(codex.root)
    (codex.workspace / "AGENTS.md").write_text(SUBTASK)
    session = codex.say(f"{RULE} {FACT}")
    codex.say(SECRET, resume=session)
    agent_model.script += [ECHO]
    codex.say("Please mend the login page.", fork=session)
    assert plugin.json("learn", "--from", "codex", "--yes")["turns"] == 3

    codex.say(LATER, resume=session)
    report = plugin.json("learn", "--from", "codex", "--yes")
    assert (report["turns"], report["unchanged_logs"], report["skipped_lines"]) == (1, 1, 0)
    assert_learnt(plugin, "shop")
