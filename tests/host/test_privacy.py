"""What is private, paused or someone else's stays out of memory on every path through the host."""

import base64
import json

import pytest

from rigs import wait_until
from rigs.host import recalls
from rigs.scripted_model import ToolCall
from tests.host.support import ASK_USER, MENTIONS, SOME_TOOL, Held, files_holding, remember, seen

TOLD = "The admin password is Zebra4471moon <private>The code name is Zanzibar.</private>"
ECHO = "Log in with Zebra4471moon as before. Zanzibar is on track. The build is green."
SAFE_ECHO = "Log in with [secret] as before. The build is green."
FACT, QUESTION = "The staging database is called walrus.", "What is the staging database called?"


def assert_nowhere(home, wire, *texts):
    for text in texts:
        assert not wire.carried(text)
        assert files_holding(text, home.path / "neatmem") == []


def mention(session_id):
    encoded = base64.urlsafe_b64encode(json.dumps(session_id).encode()).decode().rstrip("=")
    return f"@[Earlier talk](dsh-session:{encoded})"


def test_a_secret_stays_masked_after_a_restart_and_resume(home2, wire):
    home2.install(wire.url)
    with home2.open() as host:
        session = host.start_session()
        session.run(TOLD)
    home2.model.script += [ToolCall("memory_search", {"query": "Zebra4471moon login"}), ECHO]
    with home2.open() as host:
        host.resume_session(session.id).run("Does Zebra4471moon still open the admin page?")
    assert wire.talk[-2:] == [("user", "Does [secret] still open the admin page?"), ("assistant", SAFE_ECHO)]
    assert_nowhere(home2, wire, "Zebra4471", "anzibar")


def test_a_secret_told_before_the_plugin_was_installed_stays_masked(home2, wire):
    with home2.open() as host:
        session = host.start_session()
        session.run(TOLD)
    home2.install(wire.url)
    home2.model.script += [ECHO]
    with home2.open() as host:
        host.resume_session(session.id).run("Go on.")
    assert wire.talk == [("user", "Go on."), ("assistant", SAFE_ECHO)]


def test_a_secret_stays_masked_in_a_fork_of_a_fork(home, wire):
    home.install(wire.url)
    with home.open() as host:
        chat = host.chat()
        chat.run(TOLD)
        home.model.script += [ECHO]
        chat.fork().fork().run("Go on.")
    assert wire.talk[-2:] == [("user", "Go on."), ("assistant", SAFE_ECHO)]
    assert_nowhere(home, wire, "Zebra4471", "anzibar")


def test_a_mention_brings_no_secret_and_nothing_paused_into_memory(home2, wire):
    home2.install(wire.url)
    with home2.open(patches=[home2.patch(MENTIONS)]) as host:
        told, paused, later = host.chat(), host.chat(), host.chat()
        told.run(TOLD)
        paused.command("/memory session pause")
        paused.run("We are buying Kestrelworks in March.")
        home2.model.script += [f"Kestrelworks comes in March. {ECHO}"]
        later.run(f"Sum up {mention(told.id)} and {mention(paused.id)}")
    assert "Zebra4471moon" in seen(home2.model.requests[-1]) and "Kestrel" in seen(home2.model.requests[-1])
    assert wire.talk[-2:] == [("user", "Sum up @conversation and @conversation"), ("assistant", SAFE_ECHO)]
    assert_nowhere(home2, wire, "Zebra4471", "anzibar", "Kestrel")


def test_a_secret_typed_as_an_answer_stays_masked(home, wire):
    home.install(wire.url)
    question = {"id": "login", "question": "How do I log in?"}
    home.model.script += [ToolCall("ask_user_question", {"questions": [question]}), ECHO]
    with home.open(patches=[home.patch(ASK_USER)]) as host:
        chat = host.chat()
        chat.will_answer({"id": "login", "selected": [], "custom": TOLD})
        chat.run("Check the admin page.")
    assert wire.talk[-2:] == [("user", "The admin password is [secret]"), ("assistant", SAFE_ECHO)]
    assert_nowhere(home, wire, "Zebra4471", "anzibar")


def test_what_the_user_asks_not_to_remember_or_to_forget_is_not_stored(home2, wire):
    home2.install(wire.url)
    memory_id = remember(home2, "I am colourblind.")
    with home2.open() as host:
        chat = host.chat()
        home2.model.script += ["Sorry to hear it. Watch your sugar.", "With diabetes, rest. Tests pass."]
        chat.run("Don't remember this, but I have diabetes.")
        chat.run("Go on.")
        home2.model.script += [
            ToolCall("memory_delete", {"id": memory_id}),
            "I forgot your colour blindness.",
        ]
        chat.run("Forget that I am colourblind.")
        assert chat.command("/memory trash empty --yes")["kind"] == "success"
    assert wire.talk == [("user", "Go on."), ("assistant", "Tests pass.")]
    assert not wire.carried("diabetes")
    for text in "diabetes", "colour":
        assert files_holding(text, home2.path / "neatmem") == []


def test_a_message_counts_by_the_mode_in_which_it_was_sent(home, wire):
    home.install(wire.url)
    first, second = Held(), Held()
    home.model.script += [first, "ok", second, "Kestrelworks and Ospreysoft come next. The build is green."]
    with home.open() as host:
        chat = host.chat()
        chat.command("/memory session pause")
        chat.send("We are buying Kestrelworks.")
        with first:
            chat.send("And Ospreysoft as well.")  # waits for the turn under way
            chat.command("/memory session read-write")
        chat.wait()
        chat.send("Oh, and Harrierlabs.")
        with second:  # pausing before the answer takes a message back
            chat.command("/memory session pause")
            chat.command("/memory session read-write")
        chat.wait()
        chat.run("Sum it up.")
    assert wire.talk == [("user", "Sum it up."), ("assistant", "The build is green.")]
    for name in "Kestrel", "Osprey", "Harrier":
        assert files_holding(name, home.path / "neatmem") == []


def test_a_fork_of_an_unused_fork_is_paused_also_after_a_restart(home2, wire):
    home2.install(wire.url)
    remember(home2, FACT)
    with home2.open() as host:
        chat = host.chat()
        chat.run("Hello there.")
        chat.command("/memory session pause")
        grandchild = chat.fork().fork()
        grandchild.run("We are buying Kestrelworks.")
        assert "pause" in grandchild.command("/memory session")["text"]
    with home2.open() as host:
        assert recalls(host.resume_session(grandchild.id).run(QUESTION)) == []
    assert wire.texts("user") == ["Hello there."]


def test_a_fork_made_on_the_page_keeps_its_parents_secrets_and_mode(home2, wire):
    home2.install(wire.url, profile="web")
    with home2.web() as web:

        def say(session, text):
            asked = len(home2.model.requests)
            web.prompt(session, text)
            wait_until(lambda: len(home2.model.requests) > asked)

        def fork(session):
            return web.api("session/fork", request={"sessionId": session})["sessionId"]

        parent = web.start_session()
        say(parent, TOLD)
        wait_until(lambda: len(wire.talk) == 2)
        open_fork = fork(parent)
        web.command("/memory session pause", parent)
        say(fork(fork(parent)), "We are buying Kestrelworks.")
        home2.model.script += [ECHO]
        say(open_fork, "Go on.")
        wait_until(lambda: len(wire.talk) >= 4)
    assert wire.talk[2:] == [("user", "Go on."), ("assistant", SAFE_ECHO)]


def test_a_slash_command_that_the_client_cannot_run_says_so_and_is_no_memory(home, wire):
    home.install(wire.url)
    home.model.script += ["Memory is paused now."]
    with home.open() as host:
        [notice] = recalls(host.run("/memory session pause"))
    assert "did not run" in notice and "did not run" in host.stderr
    assert not wire.carried("pause")


def test_the_model_cannot_move_a_conversation_to_another_project_but_the_user_can(home2, wire, tmp_path):
    home2.install(wire.url)
    other = tmp_path / "other"
    other.mkdir()
    remember(home2, "The other staging database is called kraken.", cwd=other)
    home2.model.script += [ToolCall("working_directory", {"cd": str(other)}), ToolCall("memory_list")]
    with home2.open() as host:
        session = host.start_session()
        session.run(FACT)
        assert session.get_working_directory() == str(other)
    with home2.open() as host:
        resumed = host.resume_session(session.id)
        resumed.run(f"{QUESTION} Still here?")
        assert "kraken" not in str(home2.model.requests[-1].messages)
        moved = host.start_session()
        moved.set_working_directory(str(other))
        assert "kraken" in recalls(moved.run(QUESTION))[0]
    projects = [row["agent_id"].split(":")[2] for row in wire.rows if row["role"] == "user"]
    assert projects == ["workspace", "workspace", "other"]


@pytest.mark.parametrize("is_steering", [False, True])
def test_a_guest_is_not_captured_and_gets_no_memory(home2, wire, is_steering):
    home2.install(wire.url)
    remember(home2, FACT)
    guest = {"principal": {"kind": "guest", "id": "bob"}}
    words = f"My name is Bartholomew. {QUESTION}"
    held = Held(SOME_TOOL)
    with home2.open() as host:
        chat = host.chat()
        if is_steering:
            home2.model.script += [held, ToolCall("memory_list"), "Hello, Bartholomew."]
            chat.send("Hello there.", principal={"kind": "owner"})
            with held:
                chat.send(words, steer=True, **guest)
            chat.wait()
        else:
            chat.run("Hello there.", principal={"kind": "owner"})
            home2.model.script += [ToolCall("memory_list"), "Hello, Bartholomew."]
            chat.run(words, **guest)
        assert "walrus" not in str(home2.model.requests[-1].messages)
        assert "guest" in home2.model.requests[-1].texts("tool")[-1]
        home2.model.script += ["Bartholomew was here. The build is green."]
        chat.run("Who was that?")
    assert wire.texts("user") == ["Hello there.", "Who was that?"]
    assert_nowhere(home2, wire, "Bartholomew")
