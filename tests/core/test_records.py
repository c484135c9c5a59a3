"""Where we left off: the record that a conversation leaves, and the commands that worked."""

import time
from datetime import datetime, timedelta

import pytest

from dsh_neatmem.history.records_commands import is_honest_fix, is_retry
from dsh_neatmem.history.records_plan import remaining_steps
from dsh_neatmem.recall.resuming import look_back
from rigs.plugin import Plugin

PLAN = """Here is the plan:

1. Add the invoice table
2. Write the PDF renderer
   - with page numbers
3. Wire up the mailer
4. Schedule the monthly run
5. Document the settings"""
PLAN_ZH = "计划如下：\n1、建发票表\n2、写 PDF 渲染\n3、接入邮件\n4、加每月定时任务\n5、补文档"
RESUMING = [
    "where did we leave off?",
    "Let's continue",
    "what were we working on",
    "pick up where we left off",
    "what's left to do?",
    "ok I'm back, what's next",
    "remind me what we did last time",
    "catch me up",
    "上次做到哪了？",
    "继续",
    "接着上次的做吧",
    "还剩什么没做？",
    "我们之前进行到哪一步了",
    "下一步是什么",
]


def work_on_the_plan(plugin, session="s1", at=None):
    plugin.say("Plan the monthly invoicing feature.", reply=PLAN, session=session, at=at)
    plugin.say("do the first one", reply="Step 1 is done.", session=session, at=at)
    plugin.say("go on", reply="I wrote the PDF renderer.", session=session, at=at)
    plugin.say("I have to go", reply="See you!", session=session, at=at)


@pytest.mark.parametrize("prompt", RESUMING)
def test_each_way_of_asking_to_go_on_is_known(prompt):
    wish = look_back(prompt, is_first=True)
    assert wish and not wish.has_topic


@pytest.mark.parametrize(
    "prompt",
    [
        "add a continue button",
        "align it left",
        "upgrade to Next 15",
        "show upload progress",
        "加一个继续按钮",
    ],
)
def test_a_task_with_such_words_is_a_task(prompt):
    assert look_back(prompt, is_first=True) is None


def test_later_in_a_conversation_continue_means_this_one():
    assert look_back("continue", is_first=False) is None
    assert look_back("where did we leave off?", is_first=False)


def test_asking_to_continue_brings_the_whole_record(isolated, server_url):
    plugin = Plugin(isolated, server_url)
    plugin.shell("kind", plugin.remember("Parental leave starts in May.", "--scope", "project"), "fact")
    work_on_the_plan(plugin)

    recall = plugin.recall("where did we leave off?")
    [record] = [line for line in recall.splitlines() if " record, " in line]
    assert "monthly invoicing" in record and "Parental leave" not in recall
    assert "3. Wire up the mailer; 4. Schedule the monthly run; 5. Document the settings" in record

    glance = plugin.recall("rename the zebra module")
    assert "record, just now] " in glance and "Next, of 3 open: 3. Wire up the mailer" in glance
    assert glance.count("Plan the monthly invoicing feature.") == 1  # NeatMem's stand-in model keeps it too
    assert "Document the settings" not in glance
    assert "Document the settings" in plugin.shell("conversations")


def test_a_record_repeats_nothing_that_the_recall_holds(plugin):
    plugin.say("Always use pnpm. Never store money as floats.", reply="Noted.")
    recall = plugin.recall("add a price column")
    assert recall.count("pnpm") == recall.count("floats") == 1 and "record" not in recall


def test_a_days_work_is_found_by_its_day_and_stays_in_its_project(plugin):
    noon = datetime.now().replace(hour=12)
    for days, task in (
        (1, "Fix the zebra importer."),
        (1, "Tidy the walrus page."),
        (3, "Drop the otter queue."),
    ):
        plugin.say(task, reply="ok", session=task[:4], at=(noon - timedelta(days)).timestamp())
    for prompt in "what did we do yesterday?", "昨天做了什么？":
        recall = plugin.recall(prompt)
        assert "zebra" in recall and "walrus" in recall and "otter" not in recall

    plugin.folder = plugin.folder.with_name("other")
    plugin.folder.mkdir()
    assert plugin.recall("what did we do yesterday?") == ""


def test_asking_where_we_were_does_not_become_where_we_were(plugin):
    work_on_the_plan(plugin, at=time.time() - 7200)
    plugin.say("what were we working on last time?", reply="Invoices.", session="s2")
    assert "record, 2 hours ago] Asked: Plan the monthly" in plugin.recall("let's continue")


def test_a_record_obeys_modes_private_text_and_deletion(plugin):
    plugin.say("Rename the <private>Zanzibar</private> billing job.", reply="ok")
    plugin.say("Remember that the staging database is called walrus.", reply="Noted: walrus, for staging.")
    plugin.shell("session", "pause", "--session", "s1")
    plugin.say("Look into the Quokka merger.", reply="ok")
    [memory] = plugin.json("search", "staging database walrus")["memories"]
    plugin.shell("delete", memory["id"])
    assert "walrus" not in plugin.recall("where did we leave off?")

    plugin.shell("trash", "empty", "--yes")
    assert "billing job" in plugin.recall("where did we leave off?")
    assert [plugin.files_holding(word) for word in ("Zanzibar", "walrus", "Quokka")] == [[], [], []]


@pytest.mark.parametrize(
    ("plan", "asked", "answer", "left"),
    [
        (PLAN, "go", "Steps 1 and 2 are done. Step 3 is next.", [3, 4, 5]),
        (PLAN, "go", "I finished the first two steps.", [3, 4, 5]),
        (PLAN, "go", "Completed steps 1-4.", [5]),
        (PLAN, "do step 2", "Done.", [1, 3, 4, 5]),
        (PLAN, "go", "Step 1 is not done yet, as the tests fail.", [1, 2, 3, 4, 5]),
        (PLAN, "go", "Changes made:\n1. Renamed a file\n2. Bumped a version", [1, 2, 3, 4, 5]),
        (PLAN, "go", "All five steps are complete.", []),
        (PLAN, "go", "Remaining:\n4. Schedule the monthly run\n5. Document the settings", [4, 5]),
        (PLAN_ZH, "开始", "第一步和第二步已经完成。", [3, 4, 5]),
        (PLAN_ZH, "开始", "前两步做完了，接下来是第三步。", [3, 4, 5]),
    ],
)
def test_what_remains_of_a_plan(plan, asked, answer, left):
    steps = remaining_steps([], "make a plan", plan, None)
    assert [step.number for step in remaining_steps(steps, asked, answer, None)] == left


def test_boxes_and_the_hosts_own_list_say_what_remains():
    steps = remaining_steps([], "", "- [x] schema\n- [ ] mailer\n- [ ] ~~fax~~", None)
    assert [step.text for step in steps] == ["mailer"]
    assert [step.text for step in remaining_steps(steps, "", PLAN, ["docs"])] == ["docs"]


@pytest.mark.parametrize(
    ("failed", "worked", "is_kept"),
    [
        ("make test", "PGPORT=5544 make test", True),
        ("pytest tests", "uv run pytest tests", True),
        ("python manage.py test", "python3 manage.py test", True),
        ("npm test", "cd web && npm test", True),
        ("cargo build", "cargo build --features postgres", True),
        ("make test", "make test", False),
        ("make test", "make build", False),
        ("pytest", "pytest tests/test_easy.py", False),
        ("pytest tests", "pytest tests -k 'not slow'", False),
        ("make test", "make test || true", False),
        ("make test", "make test | tail", False),
        ("git commit -m x", "git commit -m x --no-verify", False),
        ("git commit -m x", "SKIP=mypy git commit -m x", False),
        ("git commit -m x", "HUSKY=0 git commit -m x", False),
        ("git push origin main", "git push -f origin main", False),
        ("git push origin main", "git push origin +main", False),
        ("mvn package", "mvn package -DskipTests", False),
        ("npm install", "sudo npm install", False),
        ("npm install", "npm install --force", False),
    ],
)
def test_only_a_command_that_was_mended_is_kept(failed, worked, is_kept):
    assert (is_retry(failed, worked) and is_honest_fix(failed, worked)) == is_kept
