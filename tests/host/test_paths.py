"""Briefing, recall and capture work on every path through the host, and not only for a plain prompt."""

import json
import time
from datetime import datetime, timedelta

from rigs import wait_until
from rigs.scripted_model import ToolCall
from tests.host.support import ASK_USER, SOME_TOOL, Held, files_holding, remember, seen

RULE = "Always answer me in Chinese."
FACT, QUESTION = "The staging database is called walrus.", "What is the staging database called?"


def test_a_goal_is_briefed_recalled_for_and_captured(home, wire):
    home.install(wire.url)
    remember(home, RULE)
    remember(home, FACT)
    objective = "Back up the staging database every night"
    last_round = Held()
    home.model.script += ["I wrote the script.", "The nightly job is in cron.", last_round]
    with home.open() as host:
        chat = host.chat()
        assert chat.command(f"/goal {objective}")["kind"] == "success"
        with last_round:
            chat.cancel()
        chat.wait()
    first, second, _ = home.model.requests
    assert RULE in seen(first) and FACT in seen(first)
    assert seen(second).count(RULE) == 1
    assert wire.talk == [
        ("user", objective),
        ("assistant", "I wrote the script."),
        ("assistant", "The nightly job is in cron."),
    ]


def test_a_scheduled_turn_is_briefed_and_not_captured(home, wire):
    home.install(wire.url)
    remember(home, RULE)
    remember(home, FACT)
    with home.open() as host:
        host.chat().run(f"Reminder: {QUESTION}", kind="schedule")
    assert RULE in seen(home.model.requests[0]) and FACT not in seen(home.model.requests[0])
    assert wire.talk == []


def test_the_briefing_returns_after_a_compaction_in_the_middle_of_a_turn(home):
    home.install()
    remember(home, RULE)
    remember(home, FACT)
    steps = iter([ToolCall("glob", {"pattern": "*.md"}, "So much to do. " * 8000), SOME_TOOL, SOME_TOOL])

    def reply(request):
        return "A summary." if "x-deepseek-harness-compact" in request.headers else next(steps, "Done.")

    home.model.default = reply
    early = {"id": "compaction-basic", "config": {"thresholdRatio": 0.02, "retainTokens": 1}}
    with home.open(patches=[home.patch(early)]) as host:
        assert host.run(QUESTION).final_response == "Done."
    work = [request for request in home.model.requests if "x-deepseek-harness-compact" not in request.headers]
    assert "A summary." in seen(work[-1]) and QUESTION not in seen(work[-1])
    assert [(seen(request).count(RULE), seen(request).count(FACT)) for request in work] == [(1, 1)] * 4


def test_a_steering_message_recalls_and_only_the_last_words_are_captured(home, wire):
    home.install(wire.url)
    remember(home, FACT)
    held = Held(ToolCall("glob", {"pattern": "*.md"}, "The notes are in order."))
    home.model.script += [
        ToolCall("glob", {"pattern": "*.py"}, "Let me look around."),
        held,
        ToolCall("glob", {"pattern": "*.sql"}, "Now the database."),
        "All is tidy.",
    ]
    with home.open() as host:
        chat = host.chat()
        chat.send("Tidy the notes.")
        with held:
            chat.send(QUESTION, steer=True)
        chat.wait()
    assert [FACT in seen(request) for request in home.model.requests] == [False, False, True, True]
    assert wire.talk == [
        ("user", "Tidy the notes."),
        ("assistant", "The notes are in order."),
        ("user", QUESTION),
        ("assistant", "All is tidy."),
    ]


def test_answers_to_the_models_questions_are_captured_with_their_questions(home, wire):
    home.install(wire.url)
    options = [{"label": "Celery (Recommended)", "description": "Needs RabbitMQ."}, {"label": "RQ"}]
    questions = [
        {"id": "queue", "question": "Which job queue?", "options": options},
        {"id": "skipped", "question": "Which colour?"},
    ]
    home.model.script += [
        ToolCall("ask_user_question", {"questions": questions}, "One thing first."),
        "Planned.",
    ]
    with home.open(patches=[home.patch(ASK_USER)]) as host:
        chat = host.chat()
        chat.will_answer(
            {"id": "queue", "selected": ["RQ"], "custom": "Ops won't run RabbitMQ."},
            {"id": "skipped", "selected": []},
        )
        chat.run("Plan the background jobs.")
        late = {"questions": questions, "answers": [{"id": "skipped", "selected": [], "custom": "Teal"}]}
        chat.run(json.dumps(late), kind="user-question-reply", callId="call_1", outcome="answered")
    assert wire.talk == [
        ("user", "Plan the background jobs."),
        ("assistant", "Which job queue?\n- Celery: Needs RabbitMQ.\n- RQ"),
        ("user", "RQ\nOps won't run RabbitMQ."),
        ("assistant", "Planned."),
        ("assistant", "Which colour?"),
        ("user", "Teal"),
        ("assistant", "ok"),
    ]


def test_a_message_is_not_stored_if_it_was_cancelled_before_any_answer(home, wire):
    home.install(wire.url)
    unanswered, at_work, last = Held(), Held(), Held()
    home.model.script += [unanswered, SOME_TOOL, at_work, last]
    with home.open() as host:
        chat = host.chat()
        for text, held in ("Wrong window.", unanswered), ("We use pnpm.", at_work), ("Oops again.", last):
            chat.send(text)
            with held:
                chat.cancel()
                chat.wait()
    assert wire.talk == [("user", "We use pnpm.")]
    assert files_holding("Wrong window", home.path / "neatmem") == []


def test_attachments_and_the_names_of_skills_stay_out_of_memories(home, wire):
    home.install(wire.url)
    skill = home.workspace / ".agents" / "skills" / "review" / "SKILL.md"
    skill.parent.mkdir(parents=True)
    skill.write_text("---\nname: review\ndescription: Reviews code.\n---\nLook for marmots.\n")
    link = '\n[resource_link name="a \\"b\\".py" uri="file:///src/a.py"]\n'
    with home.open() as host:
        host.run(f"/review Money in{link}is kept in cents, and logs go to /tmp")
    assert "marmots" in seen(home.model.requests[0])
    assert wire.texts("user") == ["Money in is kept in cents, and logs go to /tmp"]
    assert not wire.carried("resource_link") and not wire.carried("/review")


def test_a_message_carries_the_offset_of_the_users_browser_or_else_of_the_machine(home2, wire):
    home2.install(wire.url)
    home2.env["TZ"] = "Asia/Shanghai"
    with home2.open() as host:
        chat = host.chat()
        chat.run("The demo is tomorrow.")
        chat.run("The audit is tomorrow.", clientTimeZone="Pacific/Marquesas")
    times = [datetime.fromisoformat(row["event_at"]) for row in wire.rows if row["role"] == "user"]
    assert [at.utcoffset() for at in times] == [timedelta(hours=8), timedelta(hours=-9.5)]
    assert all(abs(at.timestamp() - time.time()) < 600 for at in times)


def test_a_turn_is_a_memory_while_its_conversation_goes_on(home2):
    home2.install()
    with home2.open() as host:
        host.chat().run(FACT)
        projection = home2.path / "neatmem" / "MEMORY.md"
        wait_until(lambda: projection.exists() and FACT in projection.read_text("utf-8"), timeout=25)
