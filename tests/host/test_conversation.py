"""What goes into a conversation, and what is taken from it."""

import itertools
import json

from rigs import wait_until
from rigs.host import recalls
from rigs.scripted_model import HttpError, ToolCall
from tests.host.support import remember

FACT, QUESTION = "The staging database is called walrus.", "What is the staging database called?"


def test_a_memory_enters_once_and_again_only_when_changed_or_compacted(home):
    home.install()
    memory_id = remember(home, FACT)
    remember(home, "Always answer me in Chinese.")
    with home.open() as host:
        session = host.start_session()
        [first] = recalls(session.run(QUESTION))
        assert FACT in first and "Always answer me in Chinese." in first
        assert recalls(session.run(QUESTION)) == []
        host.command(f"/memory edit {memory_id[:8]} The staging database is called otter.", session)
        [changed] = recalls(session.run(f"{QUESTION} " + "And some padding. " * 400))
        assert "otter" in changed and "Chinese" not in changed
        for earlier, later in itertools.pairwise(home.model.requests):  # the provider's prefix cache holds
            assert (later.system, later.tools) == (earlier.system, earlier.tools)
            assert later.messages[: len(earlier.messages)] == earlier.messages
        session.run("Thanks.")
        assert host.command("/compact", session)["kind"] == "success"
        [again] = recalls(session.run(QUESTION))
        assert "otter" in again and "Chinese" in again


def test_what_is_in_view_is_not_recalled_after_a_resume(home2):
    home2.install()
    remember(home2, FACT)
    with home2.open() as host:
        session = host.start_session()
        assert recalls(session.run(f"The deploy script is named ship.sh. {QUESTION}"))
    with home2.open() as host:
        resumed = host.resume_session(session.id)
        assert (
            recalls(resumed.run(QUESTION)) == recalls(resumed.run("What is the deploy script named?")) == []
        )
        assert "ship.sh" in recalls(host.run("What is the deploy script named?"))[0]


def test_only_what_a_person_and_the_assistant_said_is_captured(home, wire, reference):
    home.install(wire.url)
    remember(home, FACT)
    home.model.script += [
        ToolCall("memory_list", {}, "Let me look at what I know."),
        f"{FACT} I will use port 5433 for it.",
        "Noted. Zanzibar is a fine name. Use Xk9#mQ2$vL there. The build is green.",
        "Good.",
        "Back to Zanzibar then. Tests pass.",
    ]
    with home.open() as host:
        session = host.start_session()
        [block] = recalls(session.run(QUESTION))
        session.run(
            "We ship Friday. <private>The code name is Zanzibar.</private> The db password is Xk9#mQ2$vL"
        )
        session.run(f"You were shown this:\n{block}")
        session.run("Go on.")
    assert wire.talk == [
        ("user", QUESTION),
        ("assistant", "I will use port 5433 for it."),
        ("user", "We ship Friday.  The db password is [secret]"),
        ("assistant", "Noted. Use [secret] there. The build is green."),
        ("user", "You were shown this:"),
        ("assistant", "Good."),
        ("user", "Go on."),
        ("assistant", "Tests pass."),
    ]
    stored = [path for folder in (home.path / "neatmem", reference.data_dir) for path in folder.rglob("*")]
    for path in filter(lambda path: path.is_file(), stored):
        assert b"Xk9#mQ2" not in path.read_bytes() and b"anzibar" not in path.read_bytes()
        assert path.stat().st_mode & 0o077 == 0, path
    assert all(path.stat().st_mode & 0o077 == 0 for path in stored)


def test_a_sub_agent_neither_recalls_nor_is_captured_and_obeys_the_mode(home, wire):
    home.install(wire.url)
    remember(home, FACT)

    def reply(request):
        said = request.texts("user")
        if request.texts("tool"):
            return "Done."
        if any(text.startswith("Delegate") for text in said):
            return ToolCall(
                "subagent", {"description": "ask", "prompt": QUESTION, "run_in_background": False}
            )
        return ToolCall("memory_list", {}) if QUESTION in said else "Hello."

    home.model.default = reply
    with home.open() as host:
        session = host.start_session()
        session.run("Hello there.")
        host.command("/memory session write-only", session)
        session.run("Delegate this.")
        child = wait_until(
            lambda: [r for r in home.model.requests if QUESTION in r.texts("user") and r.texts("tool")]
        )
    assert "write-only" in child[0].texts("tool")[0] and FACT not in str(child[0].messages)
    assert wire.texts("user") == [
        "Hello there.",
        "Delegate this.",
    ]


def test_a_turn_that_ends_in_an_error_is_captured(home, wire):
    home.install(wire.url)
    home.model.script += [HttpError()]
    with home.open() as host:
        host.run(FACT)
    assert wire.talk == [("user", FACT)]


def test_an_idle_conversation_is_flushed(home2, reference):
    home2.install(reference.url)
    home2.configure(idleFlushMs=300)
    with home2.open() as host:
        host.run(FACT)
        projection = home2.path / "neatmem" / "MEMORY.md"
        wait_until(lambda: projection.exists() and FACT in projection.read_text("utf-8"), timeout=20)


def test_modes_bind_recall_capture_and_tools_across_a_restart(home2, wire):
    home2.install(wire.url)
    memory_id = remember(home2, FACT)
    outcomes = {}
    with home2.open() as host:
        sessions = {mode: host.start_session() for mode in ("read-only", "write-only", "pause")}
        for mode, session in sessions.items():
            session.run("hi")
            assert mode in host.command(f"/memory session {mode}", session)["text"]
    with home2.open() as host:
        for mode, session in sessions.items():
            home2.model.script += [
                ToolCall("memory_list"),
                ToolCall("memory_update", {"id": memory_id, "text": FACT}),
            ]
            recalled = recalls(host.resume_session(session.id).run(f"{QUESTION} ({mode})"))
            refused = [text.startswith("Error") for text in home2.model.requests[-1].texts("tool")]
            outcomes[mode] = [bool(recalled), *refused]
    assert outcomes == {
        "read-only": [True, False, True],
        "write-only": [False, True, False],
        "pause": [False, True, True],
    }
    assert [text for _, text in wire.talk if QUESTION in text] == [f"{QUESTION} (write-only)"]


def test_the_slash_command_keeps_to_its_scope_and_records_no_arguments(home, tmp_path):
    home.install()
    other = json.loads(
        home.cli("remember", "The other staging database is called kraken.", "--json", cwd=tmp_path).stdout
    )
    with home.open() as host:
        session = host.start_session()
        session.run(QUESTION)
        said = 'We don\'t pass --json to "it"'
        assert host.command(f"/memory remember {said} --pin", session)["kind"] == "success"
        assert f"★ {said}" in host.command("/memory list", session)["text"]
        lines = [
            "list",
            "search staging database",
            "why",
            f"why {other['id']}",
            f"show {other['id']}",
            "doctor",
        ]
        answers = [host.command(f"/memory {line}", session) for line in lines]
        assert "another project's" in answers[2]["text"] and answers[4]["kind"] == "error"
        assert "bridge, panel and Python match" in answers[5]["text"] and "DSH 0." in answers[5]["text"]
        home.cli("delete", other["id"])
        answers += [
            host.command(f"/memory {line}", session) for line in ("trash", "list --state trashed", "export")
        ]
        assert "kraken" not in str(answers) and str(home.path / "neatmem" / "exports") in answers[-1]["text"]
        assert "in a shell" in host.command("/memory serve", session)["text"]
        host.command("/memory search unlogged-words", session)
        session.run("Bye.")
    assert "unlogged-words" not in json.dumps(home.model.requests[-1].body)


def test_distillation_goes_through_the_hosts_model_and_books_its_usage(home, reference):
    home.install(reference.url)
    remember(home, "region = frankfurt")
    facts = [
        ("Releases ship on Tuesdays.", 0.95),
        ("The team may adopt Rust.", 0.6),
        ("region = dublin", 0.9),
        ("A wild guess.", 0.1),
    ]
    answer = json.dumps([{"text": text, "confidence": confidence} for text, confidence in facts])
    home.model.default = lambda request: f"```json\n{answer}\n```" if "distil" in request.system else "ok"

    def shown(*words):
        return json.loads(home.cli(*words, "--json").stdout)

    with home.open() as host:
        host.run("Nothing is distilled by default.")
        route = wait_until(lambda: shown("distill")["routes"])[0]
        assert host.command("/memory distill nobody nothing")["kind"] == "error"
        assert host.command(f"/memory distill {route['provider']} {route['model']}")["kind"] == "success"
        host.run("Hmm, Tuesdays? My password is Tr0ub4dor&3x")
        host.run("Next.")
        wait_until(lambda: len(shown("list", "--state", "pending")["memories"]) == 2)
    asked = [request for request in home.model.requests if "distil" in request.system]
    assert "Tuesdays" in str(asked[0].messages) and "Tr0ub4dor" not in str(asked[0].messages)
    assert asked[0].body["thinking"] == {"type": "disabled"}
    assert "by default" not in str([request.messages for request in asked])
    active = {memory["text"]: memory["source"] for memory in shown("list")["memories"]}
    assert active["Releases ship on Tuesdays."] == "distillation" and "A wild guess." not in active
    assert [each["old_text"] for each in shown("conflict")["conflicts"]] == ["region = frankfurt"]
    cost = shown("cost")["total"]["distillation"]
    assert not cost["estimated"] and 2 <= cost["tokens"] <= 2 * len(asked)  # the scripted model reports 1 + 1
    [unsure] = [each for each in shown("list", "--state", "pending")["memories"] if "Rust" in each["text"]]
    home.cli("confirm", unsure["id"])
    assert "Rust" in home.cli("list").stdout


def test_distillation_stops_at_the_daily_budget(home2):
    home2.install()
    home2.configure(
        distillProvider="deepseek-official", distillModel="deepseek-v4-flash", distillDailyTokens=100
    )
    with home2.open() as host:
        host.run(FACT)
        host.run("Next.")
        wait_until((home2.path / "neatmem" / "MEMORY.md").exists, "the round that would have distilled")
    assert len(home2.model.requests) == 2


def test_the_model_cannot_put_private_text_or_a_secret_into_memory(home2):
    home2.install()
    memory_id = remember(home2, FACT)
    home2.model.script += [
        ToolCall("memory_update", {"id": memory_id, "text": "The staging database is called Zanzibar."}),
        ToolCall("memory_update", {"id": memory_id, "text": "Staging opens with Xk9#mQ2$vL today."}),
    ]
    with home2.open() as host:
        host.run("<private>The code name is Zanzibar.</private> The db password is Xk9#mQ2$vL")
    assert "kept private" in home2.model.requests[-1].texts("tool")[0]
    assert "Staging opens with [secret] today." in home2.cli("show", memory_id).stdout
