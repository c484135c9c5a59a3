"""What a search brings of a project's rules, facts and episodes, by words and with the default models."""

import random

import pytest

import fake_server
from benchmarks.server.suites import read_lines
from tests.server.rig import mounted

EPISODE = {"kind": "episode", "speaker": "assistant"}
FACT = {"kind": "fact", "speaker": "user"}
RULE = {"kind": "rule", "speaker": "user"}
FOLLOW_UPS = [
    "go ahead",
    "continue",
    "Yes, please proceed.",
    "ok, carry on with the next step",
    "try again",
    "y",
    "I am getting this error",
    "还是有问题，请检查并解决",
    "继续",
    "好的，接着往下做",
    "再试一次",
]


@pytest.fixture(params=["words", "models"])
async def server(request, tmp_path):
    model = fake_server.DEFAULT_MODEL if request.param == "models" else ""
    fake_server.fetch_model(model)
    async with mounted(tmp_path / "store", model) as running:
        if model:
            await running.embedded()
        yield running


async def note_projects(server):
    lines = read_lines("project.en") + read_lines("project.zh")
    await server.note(*(line.split(" | ")[0] for line in lines if "→" in line), metadata=EPISODE)


async def test_a_follow_up_recalls_nothing(server):
    await server.note(
        "You can go ahead and wipe the cache.",
        "The y axis is logarithmic.",
        "The importer will continue after an error.",
        "If the upload fails, try again in a minute.",
        "任务失败后可以继续执行，再试一次即可。",
        "排查问题，并解决 → 给酒店列表加了请求超时。",
    )
    assert [prompt for prompt in FOLLOW_UPS if await server.recall(prompt)] == []
    assert await server.recall("continue with the importer") == ["The importer will continue after an error."]


@pytest.mark.parametrize(
    ("fix", "again"),
    [
        (
            "EADDRINUSE: address already in use :::5173 → An old Vite was running, so predev ends it.",
            "npm start gives Error: listen EADDRINUSE: address already in use :::5173",
        ),
        (
            "KeyError: 'tenant_slug' → The fixture lacked that header; conftest now sends it.",
            "Traceback (most recent call last):\n"
            + "".join(f'  File "/srv/lib/layer{n}.py", line {n}, in dispatch{n}\n' for n in range(30))
            + "KeyError: 'tenant_slug'",
        ),
        (
            "Deadlock found when trying to get lock → 两个事务更新顺序相反，已统一按主键顺序更新。",
            "又报错了：Deadlock found when trying to get lock; try restarting transaction",
        ),
    ],
)
async def test_a_recurring_error_recalls_what_fixed_it_and_nothing_else(server, fix, again):
    await note_projects(server)
    await server.note(fix, metadata=EPISODE)
    assert await server.recall(again) == [fix]


async def test_a_task_that_shares_only_the_words_of_all_coding_recalls_nothing(server):
    await note_projects(server)
    prompts = [
        "Please add a test for the new function, run all the tests, fix any error, and then update the docs.",
        "The page is broken after your last change. Check the logs and make the button work again.",
        "请帮我实现这个功能，修改之后运行测试，有错误就修复，最后更新文档。",
    ]
    assert [prompt for prompt in prompts if await server.recall(prompt)] == []


async def test_a_routine_request_recalls_no_earlier_run_of_it_but_a_search_finds_them(server):
    runs = ["run the tests → All 37 pass.", "Did the tests pass? → Two failed on Windows."]
    await note_projects(server)
    await server.note(*runs, metadata=EPISODE)
    assert await server.recall("test again please") == []
    assert set(runs) <= set(await server.recall("tests", threshold=0.1))


async def test_a_question_asked_again_recalls_its_answer(server):
    answer = "Why does the nightly importer hang? → The cause is a stale lock file."
    await server.note(answer, metadata=EPISODE)
    assert await server.recall("why did the nightly importer hang") == [answer]


async def test_a_routine_request_recalls_the_command_that_did_it(server):
    recipe = "Run the integration tests. → `PGPORT=5544 sh itest.sh` worked, after `sh itest.sh` had failed."
    await server.note(recipe, "Run the integration tests. → They pass.", metadata=EPISODE)
    assert (await server.recall("please run the integration tests again"))[0] == recipe
    assert await server.recall("write unit tests for the parser") == []


async def test_a_task_gets_few_episodes_of_one_subject_and_no_old_bug_report_of_another(server):
    await note_projects(server)
    await server.note("The card changes size when the strip is clicked.", metadata=FACT | {"kind": "episode"})
    fixes = [f"Kafka rebalance storm in the ledger consumer → Raised timeout {n}." for n in "ABCDEF"]
    await server.note(*(fix.replace(" →", ".") for fix in fixes), metadata=EPISODE)
    assert await server.recall("Make the profile card wider and show two columns.") == []
    task = "Stop the Kafka rebalance storm in the ledger consumer"
    assert len(await server.recall(task, top_k=10)) <= 3
    assert len(await server.recall(task, top_k=10, threshold=0.1)) == len(fixes)


async def test_the_users_word_goes_before_the_assistants(server):
    await server.note("The invoices are archived in Glacier.", metadata=FACT)
    await server.note("The invoices are archived in Backblaze.", metadata=FACT | {"speaker": "assistant"})
    assert (await server.recall("Where are the invoices archived?"))[
        0
    ] == "The invoices are archived in Glacier."


async def test_a_successor_is_brought_in_and_leads_until_the_link_is_undone(server):
    await server.say("The backup runs at 02:15.")
    await server.say("We moved the backup to 04:45.")
    await server.settled()
    hits = await server.hits("02:15")
    assert [hit["memory"] for hit in hits] == ["We moved the backup to 04:45.", "The backup runs at 02:15."]
    assert hits[0]["score"] >= hits[1]["score"]
    assert await server.recall("02:15", top_k=1) == ["We moved the backup to 04:45."]
    await server.put(hits[1], outdated_by=None)
    assert (await server.recall("02:15"))[0] == "The backup runs at 02:15."


async def test_a_successor_that_the_filter_excludes_stays_out(server):
    await server.say("The backup runs at 02:15.", run_id="first")
    await server.say("We moved the backup to 04:45.", run_id="second")
    assert await server.recall("02:15", {"run_id": "first"}) == ["The backup runs at 02:15."]


async def test_chatter_is_found_only_by_a_filter_that_names_a_kind(server):
    [memory] = await server.note("Let me look at the Kafka consumer.")
    assert await server.recall("Kafka consumer") == [memory["memory"]]
    await server.put(memory, kind="chatter")
    assert await server.recall("Kafka consumer", threshold=0) == []
    assert await server.recall("Kafka consumer", {"kind": "chatter"}) == [memory["memory"]]


async def test_all_rules_are_ranked_against_a_prompt_among_many_other_memories(server):
    rules = ["Never deploy on Fridays.", "Every migration must be reversible.", "Use pnpm, not npm."]
    await server.note(*rules, metadata=RULE)
    await server.note(*(f"Migration {n} added a column." for n in range(100)), metadata=EPISODE)
    ranked = await server.recall(
        "Write a migration for the new column", {"kind": "rule"}, threshold=0, top_k=100
    )
    assert ranked[0] == "Every migration must be reversible."
    assert sorted(ranked) == sorted(rules)


async def test_a_hit_keeps_its_own_score_however_many_are_asked_for(server):
    await note_projects(server)
    draw = random.Random(1)
    for line in draw.sample(read_lines("project.en"), 8):
        prompt = line.split(" | ")[1]
        everything = await server.hits(prompt, threshold=0, top_k=20)
        scores = [hit["score"] for hit in everything]
        assert scores == sorted(scores, reverse=True)
        cut = draw.choice(scores)
        assert (
            await server.hits(prompt, threshold=cut, top_k=3)
            == [h for h in everything if h["score"] >= cut][:3]
        )


@pytest.mark.parametrize("server", ["models"], indirect=True)
async def test_a_request_for_advice_recalls_a_taste_and_a_general_question_on_its_subject_does_not(server):
    tastes = ["I get dizzy at heights and avoid cable cars.", "我对海鲜过敏，一吃就起疹子。"]
    await note_projects(server)
    await server.note(*tastes, metadata=FACT)
    assert tastes[0] in await server.recall("What should I do on a weekend in the Alps?")
    assert tastes[1] in await server.recall("周末去青岛玩，有什么好吃的推荐？")
    assert await server.recall("How were the Alps formed?") == []
    assert await server.recall("海水为什么是咸的？") == []


@pytest.mark.parametrize("server", ["models"], indirect=True)
@pytest.mark.parametrize(
    ("question", "answer"),
    [
        ("What did we do last time to speed up the product images?", "make product images load faster"),
        ("上次号源超卖是怎么解决的来着？", "号源被超卖了"),
    ],
)
async def test_a_question_about_earlier_work_recalls_the_assistants_account_of_it(server, question, answer):
    await note_projects(server)
    recalled = await server.recall(question, top_k=10)
    assert recalled[0].startswith(answer)
    assert len(recalled) <= 3
