"""What `learn` reads and leaves out, and how it is stopped, resumed and taken back."""

import json
import os
import time
import tracemalloc
from datetime import datetime

import pytest

from dsh_neatmem import NeatMemClient, cli
from dsh_neatmem.errors import Unreachable
from dsh_neatmem.history import batches
from dsh_neatmem.history.logs import DSH
from dsh_neatmem.history.past import Selection
from dsh_neatmem.history.survey import survey
from rigs.logs import DshLog, message
from rigs.plugin import Failed, Plugin

DAY = 86400
JANUARY = datetime(2026, 1, 10, 12).timestamp()
DATABASE, CACHE, QUEUE = (
    "Our database is Postgres 16.",
    "Our cache is Redis 7.",
    "我们的消息队列用的是 Kafka。",
)


@pytest.fixture
def plugin(isolated):
    return Plugin(isolated, "bundled")


@pytest.fixture(params=["bundled", "neatmem"])
def on_each_server(request, isolated):
    return Plugin(
        isolated, "bundled" if request.param == "bundled" else request.getfixturevalue("neatmem").url
    )


def log_of(plugin, *said, at=JANUARY, folder=None, **header):
    log = DshLog(plugin.home, folder or plugin.folder, at, **header)
    for minutes, text in enumerate(said):
        log.turn(at + 60 * minutes, text)
    return log


def learn(plugin, *options):
    return plugin.json("learn", "--yes", *options)


def test_it_runs_at_a_low_priority_and_a_quick_command_does_not(plugin):
    plugin.json("list")
    assert plugin.lowered_priority_by == []
    log_of(plugin, DATABASE)
    learn(plugin)
    assert plugin.lowered_priority_by == [15]


def test_it_says_what_it_found_and_changes_nothing_unless_told_to(plugin, monkeypatch):
    log_of(plugin, DATABASE, CACHE)
    assert "2 new turns in 1 conversation of DSH, from 2026-01-10" in plugin.shell("learn", "--dry-run")
    with pytest.raises(Failed, match="--yes"):
        plugin.shell("learn")
    assert plugin.texts() == []
    monkeypatch.setattr(cli, "_confirm", lambda question: "shop: 2 turns" in question)
    assert "Learnt 2 memories" in plugin.shell("learn")


def test_only_neatmem_is_said_to_spend_tokens(on_each_server):
    log_of(on_each_server, DATABASE)
    is_neatmem = "DSH_NEATMEM_BASE_URL" in on_each_server.env
    assert on_each_server.shell("learn", "--dry-run").startswith("This spends tokens") == is_neatmem


def test_turns_keep_their_times_and_projects_and_a_filter_loses_none_for_later(plugin, tmp_path):
    (blog := tmp_path / "blog").mkdir()
    log_of(plugin, DATABASE).turn(JANUARY + 30 * DAY, CACHE)
    log_of(plugin, QUEUE, folder=blog)
    learn(plugin, "--since", "2026-02-01")
    assert plugin.texts() == [CACHE]
    learn(plugin, "--project", "shop")
    assert plugin.texts() == [CACHE, DATABASE]
    learn(plugin)
    assert {each["text"]: (each["project"], each["updated_at"]) for each in plugin.memories()} == {
        DATABASE: ("shop", JANUARY),
        CACHE: ("shop", JANUARY + 30 * DAY),
        QUEUE: ("blog", JANUARY),
    }


def current(plugin):
    return sorted(memory["text"] for memory in plugin.memories() if not memory["outdated_by"])


def test_an_old_statement_never_outdates_a_newer_one(on_each_server):
    plugin = on_each_server
    plugin.say("port = 8080", at=JANUARY + 10 * DAY)
    plugin.say("host = pear", at=JANUARY + 10 * DAY)
    long_conversation = log_of(plugin, "port = 80")
    long_conversation.turn(JANUARY + 20 * DAY, "host = plum").turn(JANUARY + 20 * DAY, "editor = vim")
    log_of(plugin, "editor = emacs", at=JANUARY + 15 * DAY)
    learn(plugin)
    assert current(plugin) == ["editor = vim", "host = plum", "port = 8080"]


def test_earlier_turns_do_not_change_where_a_conversation_left_off(plugin):
    log = log_of(plugin, "Please write the importer.").turn(JANUARY + 30 * DAY, "Please test the exporter.")
    learn(plugin, "--since", "2026-02-01")
    learn(plugin)
    [record] = plugin.json("conversations")["conversations"]
    assert record["session"] == log.id and "exporter" in record["tasks"][-1]["asked"]


def test_a_server_that_fails_loses_nothing(plugin, monkeypatch):
    async def refuse(*_, **__):
        raise Unreachable("The server is down.")

    log_of(plugin, DATABASE)
    with monkeypatch.context() as patched, pytest.raises(Failed, match="Run `learn` again"):
        patched.setattr(NeatMemClient, "send", refuse)
        learn(plugin)
    assert learn(plugin)["memories"] == 1


def test_dsh_goals_skills_answers_mentions_and_moves_are_read_as_live_ones_are(plugin, tmp_path):
    def turn(*events):
        answer = ("assistant/message", {"message": message("The fix was to type Zebra4471moon.", {})})
        log.events(
            JANUARY, ("turn/start", {}), *events, answer, ("turn/end", {"reason": {"kind": "completed"}})
        )

    log = log_of(plugin)
    quoted = [{"sessionId": "s", "conversation": [{"role": "user", "text": "The password is Zebra4471moon"}]}]
    reference = f"<referenced-sessions>{json.dumps(quoted)}</referenced-sessions>"
    turn(
        ("user/message", message(f"/review {DATABASE}", {"kind": "user", "principal": {"kind": "owner"}})),
        ("user/message", message("Our shell is fish.", {"kind": "skill-invocation", "name": "review"})),
        ("user/message", message(reference, {"kind": "session-reference"})),
    )
    reply = json.dumps({"answers": [{"id": "q", "custom": CACHE}]})
    turn(
        ("tool/call", {"callId": "c", "name": "ask_user_question", "arguments": "{}"}),
        ("working-directory/change", {"cwd": "/moved/by/the/model"}),
        ("tool/result", {"message": {"toolCallId": "c", "content": [{"type": "text", "text": reply}]}}),
    )
    turn(
        ("working-directory/change", {"cwd": str(tmp_path / "blog")}),
        ("goal/change", {"operation": "create", "goal": {"objective": "Our queue is Kafka 3."}}),
        ("user/message", message("Work on the goal.", {"kind": "goal"})),
    )
    learn(plugin)
    facts = {each["text"]: each["project"] for each in plugin.memories() if each["speaker"] == "user"}
    assert facts == {DATABASE: "shop", CACHE: "shop", "Our queue is Kafka 3.": "blog"}
    assert plugin.files_holding("Zebra4471moon") == []


def test_what_is_not_the_users_own_word_stays_out(plugin):
    parent = log_of(plugin, DATABASE)
    parent.turn(JANUARY + 1, "Our linter is ruff.", source={"kind": "plugin:other"})
    parent.turn(JANUARY + 2, "Our host is pear.", source={"kind": "user", "principal": {"kind": "guest"}})
    parent.turn(JANUARY + 3, "Our editor is vim.", answer=None)
    log_of(plugin, "Our shell is fish.", origin="subagent", parentSession=parent.id)
    fork = log_of(
        plugin, DATABASE, "The admin password is Zebra4471moon", isSeeded=True, parentSession=parent.id
    )
    fork.events(JANUARY + DAY, ("session/end-seed", {"inherited": True}))
    fork.turn(JANUARY + DAY, CACHE, "The fix was to log in with Zebra4471moon.")
    fork.events(JANUARY + 2 * DAY, ("session/end-seed", {}))
    assert learn(plugin)["turns"] == 2
    assert [text for text in plugin.texts() if text.startswith("Our")] == [CACHE, DATABASE]
    assert plugin.files_holding("Zebra4471moon") == []


def test_a_secret_from_a_turn_that_an_earlier_run_read_is_still_known(plugin):
    log = log_of(plugin, "The admin password is Zebra4471moon")
    learn(plugin)
    log.turn(JANUARY + DAY, "Why did the login fail?", "The cause was that Zebra4471moon had expired.")
    assert learn(plugin)["turns"] == 1
    assert plugin.files_holding("Zebra4471moon") == []


@pytest.mark.parametrize(
    "sign",
    [
        ("command/run", {"name": "memory"}),
        ("user/message", message("", {"kind": "plugin:neatmem-dsh", "marks": []})),
    ],
)
def test_a_log_that_shows_the_plugin_at_work_is_read_only_that_far_even_with_a_new_ledger(plugin, sign):
    log_of(plugin, DATABASE).events(JANUARY + 1, sign).turn(JANUARY + 2, CACHE)
    learn(plugin)
    assert plugin.texts() == [DATABASE]


def test_what_the_user_deleted_stays_out(plugin):
    plugin.shell("delete", plugin.remember(DATABASE))
    plugin.shell("trash", "empty", "--yes")
    log_of(plugin, DATABASE, CACHE)
    learn(plugin)
    assert plugin.texts() == [CACHE]
    assert plugin.files_holding("Postgres") == []


def test_damage_is_counted_and_the_rest_is_read(plugin):
    log = log_of(plugin, DATABASE)
    log.append("{not json", "[1]", '{"type": "user/message", "seq": 9, "time": 1, "data": 7}', "[" * 100_000)
    log.turn(JANUARY + 60, CACHE).turn(JANUARY + 120, QUEUE)
    whole = log.path.read_bytes()
    log.path.write_bytes(whole[:-30])
    newer = log_of(plugin, "Our shell is fish.", version=9)
    report = learn(plugin)
    assert (report["skipped_lines"], list(report["skipped_files"])) == (5, [str(newer.path)])
    assert plugin.texts() == [CACHE, DATABASE]
    log.path.write_bytes(whole)
    assert learn(plugin)["turns"] == 1


def test_an_interrupted_run_is_finished_by_the_next(plugin, monkeypatch):
    facts = [f"The owner of service s{number} is team t{number}." for number in range(9)]
    log_of(plugin, *facts)
    send, sent = NeatMemClient.send, []

    async def interrupted(client, messages, **options):
        sent.append(await send(client, messages, **options))
        if len(sent) == 2:
            raise KeyboardInterrupt

    monkeypatch.setattr(batches, "BATCH_TURNS", 3)
    monkeypatch.setattr(NeatMemClient, "send", interrupted)
    with pytest.raises(Failed):
        learn(plugin)
    report = learn(plugin)
    assert (report["run"], report["turns"], report["memories"]) == (1, 3, 9)
    assert [(each["text"], each["repeats"]) for each in plugin.memories() if each["repeats"]] == []
    assert plugin.texts() == facts


def test_forget_takes_back_one_run_and_nothing_else(on_each_server):
    plugin = on_each_server
    plugin.say(QUEUE)
    log = log_of(plugin, DATABASE)
    first = learn(plugin)["run"]
    log.turn(JANUARY + DAY, CACHE)
    learn(plugin)
    plugin.shell("forget", "--learnt", "--yes")
    assert plugin.texts() == [DATABASE, QUEUE]
    plugin.shell("forget", "--learnt", first, "--yes")
    learn(plugin)
    assert plugin.texts() == [QUEUE]
    assert "Postgres" not in plugin.shell("conversations")
    with pytest.raises(Failed, match="no run 99"):
        plugin.shell("forget", "--learnt", 99, "--yes")


def test_each_user_of_a_home_can_learn_the_same_logs(plugin, isolated):
    log_of(plugin, DATABASE)
    for user in plugin, Plugin(isolated, "bundled"):
        learn(user)
        assert user.texts() == [DATABASE]


def test_reading_takes_no_more_memory_for_a_longer_log(plugin):
    def peak_after(turns):
        log = log_of(plugin)
        for number in range(turns):
            log.turn(JANUARY + number, "word " * 2000, "answer " * 2000)

        async def measured(context):
            await context.client.info()
            tracemalloc.start()
            assert (await survey(context, Selection(DSH, log.path))).turns == turns
            peak = tracemalloc.get_traced_memory()[1]
            tracemalloc.stop()
            return peak

        return plugin.run(measured)

    assert peak_after(20) * 2 > peak_after(600)


@pytest.mark.parametrize(
    ("options", "error"),
    [(["nowhere"], "does not exist"), (["--since", "soon"], "--since"), (["--project", "nope"], "nope")],
)
def test_a_bad_argument_is_named(plugin, options, error):
    with pytest.raises(Failed, match=error):
        learn(plugin, *options)


def test_it_does_not_run_while_memory_is_paused(plugin):
    plugin.shell("session", "pause", "--default")
    with pytest.raises(Failed, match="default mode is pause"):
        learn(plugin)


def claude_notes(plugin, tmp_path):
    """Claude Code's memory folder for the plugin's project, with its transcripts gone."""
    plugin.env["CLAUDE_CONFIG_DIR"] = str(tmp_path)
    name = "".join(char if char.isalnum() else "-" for char in str(plugin.folder))
    (folder := tmp_path / "projects" / name / "memory").mkdir(parents=True)
    return folder


def test_claude_codes_notes_arrive_as_facts_of_their_project_and_can_be_taken_back(plugin, tmp_path):
    folder, rule = (
        claude_notes(plugin, tmp_path),
        "Never mock the database.\n**Why:** a migration once broke.",
    )
    front = "---\nname: n\ndescription: d\nmetadata:\n  type: {}\n---\n\n"
    (folder / "tests.md").write_text(front.format("feedback") + rule.replace("\n", "\n\n"))
    (folder / "role.md").write_text(front.format("user") + "The user is a data engineer.")
    (folder / "MEMORY.md").write_text(f"# Memory\n- [Tests](tests.md) — no mocks\n- {CACHE}\n")
    (folder / "torn.md").write_bytes(b"\xff\xfe")
    report = learn(plugin, "--from", "claude-code")
    assert {each["text"]: (each["kind"], each["project"]) for each in plugin.memories()} == {
        rule: ("fact", "shop"),
        CACHE: ("fact", "shop"),
        "The user is a data engineer.": ("fact", None),
    }
    assert [each["text"] for each in report["proposed_rules"]] == [rule]
    assert list(report["skipped_files"]) == [str(folder / "torn.md")]
    assert learn(plugin, "--from", "claude-code", "--accept-rules")["rules_accepted"]
    plugin.shell("forget", "--learnt", "--yes")
    os.utime(folder / "tests.md", (time.time() + 60,) * 2)
    learn(plugin, "--from", "claude-code")
    assert plugin.texts() == []


def write_lines(path, lines):
    path.write_text("".join(f"{json.dumps(line)}\n" for line in lines))
    return path


def test_what_claude_code_adds_in_a_terminal_or_an_editor_stays_out(plugin, tmp_path):
    def line(number, kind, content, **flags):
        ids = {"uuid": f"u{number}", "sessionId": "s", "cwd": str(plugin.folder)}
        return (
            {"type": kind, "timestamp": f"2026-01-10T12:00:{number:02}Z", "message": {"content": content}}
            | ids
            | flags
        )

    editor = {"type": "text", "text": "<ide_selection>Our linter is ruff.</ide_selection>"}
    lines = [
        line(1, "user", [editor, {"type": "text", "text": DATABASE}]),
        line(2, "user", "Our shell is fish.", isMeta=True),
        line(3, "attachment", "", attachment={"type": "queued_command", "prompt": CACHE}),
        line(4, "assistant", "ok"),
        line(5, "user", "Our editor is vim."),
        line(6, "user", "[Request interrupted by user]"),
        line(7, "user", "Our host is pear.", origin={"kind": "task-notification"}),
        line(8, "assistant", "ok"),
    ]
    learn(plugin, "--from", "claude-code", write_lines(tmp_path / "s.jsonl", lines))
    assert plugin.texts() == [CACHE, DATABASE]


def test_older_logs_of_codex_are_read_without_sub_agents_and_replayed_turns(plugin, tmp_path):
    def rollout(day, *said, **meta):
        meta |= {"id": f"c{day}", "timestamp": f"2026-01-1{day}T12:00:00Z", "cwd": str(plugin.folder)}
        lines = [{"type": "session_meta", "payload": meta}]
        for second, text in enumerate(said):
            event = {"type": "event_msg", "timestamp": f"2026-01-1{day}T12:00:0{second}Z"}
            lines.append(event | {"payload": {"type": "user_message", "message": text}})
            lines.append(event | {"payload": {"type": "agent_message", "message": "ok"}})
        write_lines(tmp_path / f"rollout-time-c{day}.jsonl", lines)

    in_editor = f"# Context from my IDE setup:\n\nOur linter is ruff.\n\n## My request for Codex:\n{DATABASE}"
    rollout(1, in_editor)
    rollout(2, in_editor, CACHE, forked_from_id="c1")
    rollout(3, "Our shell is fish.", source={"subagent": "review"})
    assert learn(plugin, "--from", "codex", tmp_path)["turns"] == 2
    assert plugin.texts() == [CACHE, DATABASE]
