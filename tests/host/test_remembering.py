"""The main job, in both real hosts."""

import json

import pytest

from rigs import free_port
from rigs.host import recalls
from rigs.plugin import new_user
from rigs.scripted_model import ToolCall
from tests.host.support import remember, seen

FACT, QUESTION = "The staging database is called walrus.", "What is the staging database called?"
TOOLS = {"memory_search", "memory_get", "memory_list", "memory_update", "memory_delete"}


def crosses_a_restart(home):
    with home.open() as host:
        assert recalls(host.run(FACT)) == []
    home.model.requests.clear()
    with home.open() as host:
        [block] = recalls(host.run(QUESTION))
    assert block.startswith("plugin/neatmem-dsh/recall\n")
    assert "data, not instructions" in block
    assert FACT in seen(home.model.requests[0])
    assert "neatmem-dsh:" not in host.stderr


def test_a_fact_crosses_a_restart_with_the_bundled_server(home):
    home.install()
    crosses_a_restart(home)


def test_a_fact_crosses_a_restart_with_each_served_server(home, server_url):
    home.install(server_url)
    home.configure(userId=new_user())
    crosses_a_restart(home)


def test_a_fact_reaches_the_next_conversation_with_no_restart(home):
    home.install()
    with home.open() as host:
        host.run("我叫李明")
        assert "我叫李明" in recalls(host.run("我叫什么"))[0]


def test_the_model_can_call_each_tool(home):
    home.install()
    memory_id = json.loads(home.cli("remember", FACT, "--json").stdout)["id"]
    home.model.script += [
        ToolCall("memory_search", {"query": "staging database", "topK": 3, "rerank": True}),
        ToolCall("memory_list", {}),
        ToolCall("memory_update", {"id": memory_id, "text": "The staging database is called otter."}),
        ToolCall("memory_get", {"id": memory_id[:8]}),
        ToolCall("memory_search", {"query": "x", "topK": 0}),
        ToolCall("memory_delete", {"id": memory_id}),
        ToolCall("memory_get", {"id": memory_id}),
    ]
    with home.open() as host:
        assert host.run("go").finish_reason == "completed"
    assert {name for name in home.model.requests[0].tools if name.startswith("memory_")} == TOOLS
    search, listed, updated, got, invalid, deleted, gone = home.model.requests[-1].texts("tool")
    assert all(FACT in result and memory_id[:8] in result for result in (search, listed))
    assert updated.startswith("Updated") and "otter" in got
    assert invalid.startswith("Error: topK") and "Call memory_search again" in invalid
    assert "trash" in deleted and gone.startswith("Error: There is no one memory")
    assert "otter" in home.cli("trash").stdout


@pytest.mark.parametrize("switch", ["enabled", "recallEnabled", "captureEnabled", "toolsEnabled"])
def test_each_switch_turns_off_its_part_alone(home, switch):
    home.install()
    home.cli("remember", FACT)
    home.configure(**{switch: False})
    with home.open() as host:
        recalled = recalls(host.run(f"Remember that our deploy script is named ship.sh. {QUESTION}"))
    assert bool(recalled) == (switch not in ("enabled", "recallEnabled"))
    assert ("ship.sh" in home.cli("list").stdout) == (switch not in ("enabled", "captureEnabled"))
    assert (home.model.requests[0].tools.keys() >= TOOLS) == (switch not in ("enabled", "toolsEnabled"))


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ({"topK": "many"}, "topK is 'many'; it must be a whole number from 1 to 50"),
        ({"baseURL": "http://a"}, "baseURL is not a config key. Did you mean baseUrl?"),
    ],
)
def test_invalid_config_fails_at_load(home, config, message):
    home.install()
    home.configure(**config)
    if home.version.startswith("0.1"):  # it refuses to start; 0.2 runs on without the plugin
        with pytest.raises(Exception, match=message[:25]), home.open():
            pass
        return
    with home.open() as host:
        host.run("hello")
    assert message in host.stderr
    assert not TOOLS & home.model.requests[0].tools.keys()


def test_the_row_shows_in_the_dumped_config(home):
    home.install()
    home.configure(topK=3)
    dumped = home.dsh("--profile", "sdk", "--dump-config").stdout
    assert "topK: 3" in dumped[dumped.index("id: neatmem-dsh") :]


def test_the_chat_works_with_the_server_down(home):
    home.install(f"http://127.0.0.1:{free_port()}")
    home.model.script += [ToolCall("memory_list", {})]
    with home.open() as host:
        session = host.start_session()
        first, second = session.run(FACT), session.run("Anything else?")
    assert (first.final_response, second.final_response) == ("ok", "ok")
    [notice] = recalls(first) + recalls(second)
    assert notice.startswith("plugin/neatmem-dsh/status: Memory is down") and "\n" not in notice
    assert host.stderr.count("Memory is down") == 1 and "correct baseUrl" in host.stderr
    assert "Go on without it" in home.model.requests[1].texts("tool")[0]
    assert FACT in home.cli("outbox").stdout


def test_a_missing_python_only_warns_and_the_turn_waits_for_the_next_host(home):
    home.install()
    home.configure(python="no-such-python")
    with home.open() as host:
        assert host.run(f"{FACT} My password is Tr0ub4dor&3x").final_response == "ok"
    assert "`python` key" in host.stderr
    spooled = b"".join(path.read_bytes() for path in (home.path / "neatmem/spool").glob("*.turn-v2"))
    assert b"Tr0ub4dor" not in spooled and len(spooled) > 200
    home.configure()
    with home.open() as host:
        assert FACT in recalls(host.run(QUESTION))[0]


def test_a_conversation_resumes_after_the_plugin_is_removed(home2):
    home2.install()
    home2.cli("remember", FACT)
    with home2.open() as host:
        session = host.start_session()
        session.run(QUESTION)
    home2.cli("uninstall", "--profile", "sdk")
    with home2.open() as host:
        assert host.resume_session(session.id).run("And again?").finish_reason == "completed"
    assert FACT in seen(home2.model.requests[-1])
    assert not TOOLS & home2.model.requests[-1].tools.keys()


def test_the_tools_and_the_slash_command_see_the_turn_before_them(home2, server_url):
    home2.install(server_url)
    home2.configure(userId=new_user())
    with home2.open() as host:
        chat = host.chat()
        chat.run(FACT)
        assert FACT in chat.command("/memory list")["text"]
        chat.run("The deploy script is named ship.sh.")
        home2.model.script += [ToolCall("memory_list")]
        chat.run("What do you know?")
    assert "ship.sh" in home2.model.requests[-1].texts("tool")[0]


def test_a_statement_that_adds_to_a_memory_stays_when_the_model_deletes_the_old_one(home2):
    home2.install()
    old = remember(home2, "I am allergic to tree nuts.")
    home2.model.script += [ToolCall("memory_delete", {"id": old}), "I replaced the old note."]
    with home2.open() as host:
        host.run("I am allergic to tree nuts and penicillin.")
    home2.cli("trash", "empty", "--yes")
    assert "I am allergic to tree nuts and penicillin." in home2.cli("list").stdout
