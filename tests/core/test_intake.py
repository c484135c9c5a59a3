"""What is taken from a turn, and what the ledger keeps of its conversation."""

import sqlite3
import time
from contextlib import closing
from pathlib import Path

import pytest

from dsh_neatmem.capture import catch_up
from dsh_neatmem.capture.turns import CommandRun, Work
from dsh_neatmem.ledger import conversations, private_marks
from rigs.plugin import Plugin, assistant, user

RELEASED = Path(__file__).with_name("released")
DAY = 86400


def set_mode(plugin, session, mode):
    plugin.run(lambda context: conversations.set_mode(context.user_ledger, session, mode))


def read(plugin, look, *arguments, **options):
    async def work(context):
        return look(context.user_ledger, *arguments, **options)

    return plugin.run(work)


def sql(plugin, statement, *values):
    with closing(sqlite3.connect(plugin.home / "neatmem" / "ledger.sqlite")) as db, db:
        return db.execute(statement, values).fetchall()


def test_a_second_copy_of_a_turn_changes_nothing(plugin):
    messages = user("We use pnpm."), assistant("The lock file is new.")
    assert plugin.turn(*messages) and plugin.turn(*messages) is None
    assert plugin.queued() == ["We use pnpm.", "The lock file is new."]


def test_files_and_commands_are_masked_and_leave_out_what_is_private(plugin):
    work = Work(
        files=["src/app.py", "docs/Zanzibar.md"],
        commands=[
            CommandRun("mysql -u root -pTr0ub4dor3x shop", 0),
            CommandRun("login Zebra4471moon", 1),
            CommandRun("git checkout Zanzibar", 0),
        ],
        todo=["Write the tests", "Announce Zanzibar"],
    )
    told = user("The admin password is Zebra4471moon <private>The code name is Zanzibar.</private>")
    assert plugin.turn(told, work=work).work == Work(
        files=["src/app.py"],
        commands=[CommandRun("mysql -u root -p[secret] shop", 0), CommandRun("login [secret]", 1)],
        todo=["Write the tests"],
    )


def test_nothing_of_a_paused_turn_is_kept(plugin):
    set_mode(plugin, None, "pause")
    work = Work(["kestrel.py"], [CommandRun("make kestrel", 0)])
    assert not plugin.turn(user("Build kestrel."), assistant("Built."), work=work, title="kestrel").is_kept
    assert plugin.files_holding("kestrel") == []


def test_a_paused_round_of_a_goal_is_not_kept_whoever_speaks_first(plugin):
    set_mode(plugin, "s1", "pause")
    plugin.turn(assistant("The kestrel job is in cron."), user("Go on."), assistant("Done."))
    assert plugin.queued() == []


def test_a_turn_that_comes_late_counts_by_the_mode_of_its_time(plugin):
    before = user("Said before the pause.")
    set_mode(plugin, None, "pause")
    during = user("Said during the pause.")
    plugin.turn(before)
    set_mode(plugin, None, "read-write")
    plugin.turn(during)
    assert plugin.queued() == ["Said before the pause."]


def test_a_password_that_is_an_ordinary_word_is_masked_only_where_it_is_labelled(plugin):
    plugin.turn(user("we use postgres 16"), earlier=[user("POSTGRES_PASSWORD: postgres")])
    assert plugin.queued() == ["we use postgres 16"]


def test_a_conversation_can_go_back_to_the_default_mode_even_as_a_fork(plugin):
    set_mode(plugin, "parent", "pause")
    plugin.turn(session="fork", parent="parent")
    set_mode(plugin, "parent", "read-only")
    assert read(plugin, conversations.mode_of, "fork") == "pause"
    set_mode(plugin, "fork", None)
    set_mode(plugin, None, "write-only")
    assert read(plugin, conversations.mode_of, "fork") == "write-only"
    assert read(plugin, conversations.known, "fork").mode is None


def test_conversations_are_paged_without_a_gap(plugin):
    for number in range(5):
        plugin.queue("Hello there.", session=f"s{number}")
    pages, before = [], None
    while page := read(plugin, conversations.recent, 2, before):
        pages.append([each.id for each in page])
        before = page[-1].seen_at
    assert pages == [["s4", "s3"], ["s2", "s1"], ["s0"]]


def test_a_title_is_kept_unless_it_may_retell_something_private_or_erased(plugin):
    plugin.turn(user("Fix the login page."), session="plain", title="Login page fix")
    plugin.turn(
        user("<private>I have diabetes.</private> Plan lunch."), session="private", title="Sugar-free"
    )
    asked = user("I am allergic to peanuts.")
    plugin.turn(asked, session="erased")
    plugin.turn(session="erased", earlier=[asked], title="Allergic to peanuts", ended_at=time.time())
    assert read(plugin, conversations.titles) == {"plain": "Login page fix", "erased": "Allergic to peanuts"}
    plugin.shell("forget", "peanuts", "--yes")
    plugin.shell("trash", "empty", "--yes")
    assert read(plugin, conversations.titles) == {"plain": "Login page fix"}


@pytest.mark.parametrize("how", [["Kestrelworks"], ["--conversation", "s1"], ["--all"]])
def test_the_assistant_cannot_bring_back_what_was_erased_from_its_conversation(plugin, how):
    told = user("Remember that our supplier is Kestrelworks.")
    plugin.turn(told)
    plugin.shell("forget", *how, "--yes")
    plugin.shell("trash", "empty", "--yes")
    plugin.turn(user("Sum it up."), assistant("Orders go to Kestrelworks. Tests pass."), earlier=[told])
    assert plugin.queued() == ["Sum it up.", "Tests pass."]


def test_a_turn_under_way_is_forgotten_with_its_conversation(plugin):
    plugin.say("Hello there.")
    under_way = user("Remember that our supplier is Kestrelworks.")
    plugin.shell("forget", "--conversation", "s1", "--yes")
    plugin.turn(under_way, assistant("Noted."))
    assert plugin.queued() == []


def test_private_marks_go_when_a_conversation_and_its_forks_have_long_been_idle(plugin):
    for session in "idle", "forked", "busy":
        plugin.queue("<private>The code name is Zanzibar.</private> Go.", session=session)
    sql(plugin, "UPDATE conversations SET seen_at = seen_at - ? WHERE session != 'busy'", 31 * DAY)
    plugin.turn(user("Go on."), session="fork", parent="forked")
    plugin.run(lambda context: private_marks.prune(context.ledger))
    assert sql(plugin, "SELECT DISTINCT session FROM private_marks") == [("busy",), ("forked",)]


def test_what_was_paused_stays_out_after_its_marks_are_gone(plugin):
    set_mode(plugin, "s1", "pause")
    paused = user("We are buying Kestrelworks.")
    set_mode(plugin, "s1", "read-write")
    plugin.turn(user("Sum it up."), assistant("Kestrelworks is next. Tests pass."), earlier=[paused])
    assert plugin.queued() == ["Sum it up.", "Tests pass."]


def test_a_past_turn_keeps_its_time_and_leaves_its_conversation_unseen(plugin):
    said_at = time.time() - 40 * DAY
    plugin.turn(user("We use pnpm.", said_at), session="old", is_past=True)
    plugin.turn(user("We use vite.", said_at), session="live")
    assert [each.id for each in read(plugin, conversations.recent)] == ["live"]

    def first_seen(user_ledger):
        return [conversations.first_seen_at(user_ledger.ledger, session) for session in ("old", "live")]

    assert read(plugin, first_seen) == [None, said_at]


@pytest.mark.parametrize("fault", ["hang", "error"])
def test_catching_up_gives_up_quietly_on_a_server_in_trouble(isolated, reference, fault):
    plugin = Plugin(isolated, reference.url)
    plugin.queue("Remember that the queue is named heron.")
    reference.fault(fault, path="/v1/messages/")
    assert not plugin.run(lambda context: catch_up(context, seconds=1))
    reference.fault(None)
    assert plugin.run(lambda context: catch_up(context, seconds=60))
    assert "heron" in plugin.run(lambda context: context.client.page()).results[0].text


def test_a_released_ledger_keeps_its_outbox_modes_and_private_marks(isolated):
    plugin = Plugin(isolated, "bundled", "default")
    (plugin.home / "neatmem").mkdir(parents=True)
    with closing(sqlite3.connect(plugin.home / "neatmem" / "ledger.sqlite")) as db:
        db.executescript((RELEASED / "capture-ledger-1.sql").read_text("utf-8"))
    plugin.turn(user("Go on."), assistant("Zanzibar is on track. Tests pass."), session="open")
    plugin.queue("Still paused.", session="paused")
    assert plugin.queued() == [
        *("My name is Ada.", "The queue is named heron.", "Fine.", "Hello there."),
        *("Go on.", "Tests pass."),
    ]
    plugin.deliver()
    scopes = {memory["text"]: memory["scope"] for memory in plugin.memories()}
    assert (scopes["My name is Ada."], scopes["The queue is named heron."]) == ("user", "project")

    def first_seen(user_ledger):
        return [conversations.first_seen_at(user_ledger.ledger, session) for session in ("open", "paused")]

    assert read(plugin, first_seen) == [pytest.approx(1798889809.5756, abs=0.001), 0]
