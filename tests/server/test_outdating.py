"""Nothing is overwritten: a later statement outdates an earlier one with a link."""

import random

import pytest

import fake_server
from tests.server.rig import assistant, mounted, said_at

PORT, NEW_PORT = "The API port is 3000.", "The API port is 4000."
CURRENT = {"NOT": [{"outdated_by": {"startswith": ""}}]}


@pytest.mark.parametrize(
    ("earlier", "later"),
    [
        ("The backup runs at 02:15.", "We moved the backup to 04:45."),
        ("Always start variable names with 'vr_'.", "From now on, start variable names with 'x_'."),
        ("SSH端口是22", "SSH端口改成2200了"),
        ("变量名都以 vr_ 开头", "以后变量名都以 x_ 开头"),
    ],
)
async def test_a_change_keeps_both_texts_and_dates_and_links_them(server, earlier, later):
    await server.say(said_at("2026-01-05T10:00:00Z", earlier))
    before = await server.memory(earlier)
    await server.say(later, run_id="another day")
    after = await server.memory(earlier)
    assert await server.links() == [(earlier, later)]
    assert after["metadata"]["timestamp"] == "2026-01-05T10:00:00Z"
    assert after["updated_at"] > before["updated_at"]
    assert await server.history(after) == [("ADD", None, earlier)]


@pytest.mark.parametrize(
    "said",
    [
        ("The API port is 3000 in dev.", "The API port is 443 in production."),
        ("The database is Postgres.", "The database is behind a VPN."),
        ("Always merge staging into main.", "Never merge main into staging."),
        ("In packages/api the port is 3000.", "In packages/web the port is 4000."),
        ("测试环境端口是8080", "生产环境端口是80"),
    ],
)
async def test_statements_that_can_both_hold_both_stay(server, said):
    await server.say(*said)
    assert await server.texts(**CURRENT) == list(said)


@pytest.mark.parametrize(
    ("rule", "change"),
    [
        ("Always use pnpm.", "We went back to npm."),
        ("以后都用 yarn", "我们改用 pnpm 了"),
    ],
)
async def test_the_users_change_of_a_rule_is_a_rule(server, rule, change):
    await server.say(rule, change)
    assert await server.links() == [(rule, change)]
    assert (await server.memory(change))["metadata"]["kind"] == "rule"


async def test_a_change_back_is_a_new_memory_at_the_end_of_the_chain(server):
    await server.say("We use npm.", "We use pnpm.", "We use npm. ")
    assert await server.links() == [("We use npm.", "We use pnpm."), ("We use pnpm.", "We use npm.")]
    assert await server.texts(**CURRENT) == ["We use npm."]


async def test_a_statement_that_comes_late_is_outdated_by_the_newer_one(server):
    await server.say(said_at("2026-02-01T00:00:00Z", NEW_PORT))
    await server.say(said_at("2026-01-01T00:00:00Z", PORT), run_id="learnt")
    await server.say(said_at("2026-01-02T00:00:00Z", PORT), run_id="learnt too")
    assert await server.links() == [(PORT, NEW_PORT)]


async def test_a_repeat_is_counted_once_keeps_its_date_and_outranks_what_was_said_in_between(server):
    for day, text in [(1, PORT), (9, "the API port is 3000"), (9, "the API port is 3000"), (5, NEW_PORT)]:
        await server.say(said_at(f"2026-01-0{day}T00:00:00Z", text), run_id=f"day {day}")
    metadata = (await server.memory(PORT))["metadata"]
    assert (metadata["repeats"], metadata["timestamp"]) == (1, "2026-01-01T00:00:00Z")
    assert await server.links() == [(NEW_PORT, PORT)]


async def test_nothing_is_outdated_from_another_scope_or_by_an_exception_for_a_while(server):
    await server.say(PORT, agent_id="a")
    await server.say(NEW_PORT, agent_id="b")
    await server.note("The API port is 5000.", agent_id="a", metadata={"expires_at": "2999-01-01T00:00:00Z"})
    assert await server.links() == []


@pytest.mark.parametrize("speaker", ["assistant", "pasted", "Ana"])
async def test_only_the_user_outdates_the_users_word(server, speaker):
    await server.say(PORT)
    await server.note("The API port is now 4000.", metadata={"speaker": speaker})
    assert await server.links() == []


async def test_the_outcome_of_a_task_outdates_a_fact_until_the_user_says_that_it_failed(server):
    outcome = assistant("I upgraded Node from 18 to 22, and all tests pass.")
    await server.say("Our Node version is 18.", "Upgrade Node to 22", outcome)
    [(earlier, later)] = await server.links()
    assert (earlier, outcome["content"] in later) == ("Our Node version is 18.", True)
    await server.say("no, that didn't work, it still fails")
    assert await server.links() == []
    assert "expires_at" in (await server.memory(later))["metadata"]


async def test_a_wrong_guess_is_outdated_by_the_outcome_that_follows(server):
    await server.say("Find out why the login test is flaky", assistant("The cause is a race in Redis."))
    await server.say("no, it still fails", assistant("It was the time zone. I fixed it by using UTC."))
    [(guess, outcome)] = await server.links()
    assert ("Redis" in guess, "time zone" in outcome) == (True, True)


async def test_notes_take_part_and_a_large_import_is_compared_in_the_background(server):
    await server.say(PORT)
    await server.note(*(f"Service {n} listens on port {n + 1000}" for n in range(300)), NEW_PORT)
    await server.settled()
    await server.say("Service 7 listens on port 80.")
    assert await server.links() == [
        ("Service 7 listens on port 1007", "Service 7 listens on port 80."),
        (PORT, NEW_PORT),
    ]


async def test_deleting_a_successor_hands_its_place_to_the_next_or_ends_the_link(server):
    await server.say(PORT, NEW_PORT, "The API port is 5000.")
    await server.delete(await server.memory(NEW_PORT))
    assert await server.links() == [(PORT, "The API port is 5000.")]
    await server.delete(await server.memory("The API port is 5000."))
    assert await server.texts(**CURRENT) == [PORT]


async def test_an_undone_link_stays_undone_unless_it_is_set_by_hand(server):
    await server.say(PORT, NEW_PORT)
    await server.put(await server.memory(PORT), outdated_by=None)
    later = await server.put(await server.memory(NEW_PORT), kind="rule")
    await server.settled()
    assert await server.links() == []
    await server.put(await server.memory(PORT), outdated_by=later["id"])
    assert await server.links() == [(PORT, NEW_PORT)]


async def test_a_link_set_by_hand_makes_no_cycle_and_reaches_no_other_user(server):
    await server.say(PORT, NEW_PORT)
    earlier = await server.memory(PORT)
    await server.put(await server.memory(NEW_PORT), outdated_by=earlier["id"])
    [theirs] = await server.note("I like tea", user_id="v", metadata={"outdated_by": earlier["id"]})
    await server.put(await server.memory(PORT), outdated_by=theirs["id"])
    assert await server.links() == [(NEW_PORT, PORT)]
    assert await server.links(user_id="v") == []


@pytest.mark.parametrize("model", ["", fake_server.DEFAULT_MODEL], ids=["by words", "with the models"])
@pytest.mark.parametrize(
    ("fact", "task", "echoes", "correction"),
    [
        (
            PORT,
            "check the port of the api",
            [
                "I checked: the API is configured to use port 3000.",
                "I verified that the API port is set to 3000.",
            ],
            NEW_PORT,
        ),
        ("接口的端口是3000", "检查一下接口的端口", ["已确认，接口的端口配置为3000。"], "接口的端口是4000"),
    ],
)
async def test_an_echo_adds_nothing_that_would_outlive_a_correction(
    tmp_path, model, fact, task, echoes, correction
):
    fake_server.fetch_model(model)
    async with mounted(tmp_path, model) as server:
        await server.say(fact, agent_id="a")
        for run, echo in enumerate(echoes):
            await server.say(task, assistant(echo), agent_id="b", run_id=str(run))
        await server.say(correction, agent_id="a")
        assert await server.texts(**CURRENT) == [correction]


async def test_an_outcome_that_only_mentions_a_fact_is_no_echo(server):
    reply = (
        "I fixed the crash: a stale process held the API port 3000, so the start script now kills it first."
    )
    await server.say(PORT, "Fix the crash on start", assistant(reply))
    assert len(await server.memories(speaker="assistant")) == 1


@pytest.mark.parametrize("seed", range(4))
async def test_in_whatever_order_statements_arrive_the_last_said_is_the_only_current_one(server, seed):
    draw = random.Random(seed)
    said = [
        (f"2026-01-{day:02}T00:00:00Z", f"The API port is {draw.choice([80, 81, 82])}.")
        for day in range(1, 13)
    ]
    for moment, text in draw.sample(said, len(said)):
        await server.say(said_at(moment, text), run_id=moment)
    assert await server.texts(**CURRENT) == [said[-1][1]]
    assert set(await server.texts()) == {text for _, text in said}
