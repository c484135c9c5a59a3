from datetime import UTC, date, datetime, timedelta

import pytest

from benchmarks.server.suites import cases
from dsh_neatmem.text.dates import find_period
from tests.server.rig import assistant, said_at

UNRELATED = [
    "What is the capital of France?",
    "Write a haiku about rain",
    "ok",
    "今天天气怎么样",
    "帮我写一个排序函数",
    "",
]
TEXTS = {
    "C++": "The engine is written in C++",
    "C#": "The launcher is written in C#",
    "src/a.py": "Retries live in src/a.py",
    "b.py": "Parsing lives in src/b.py",
    "2026-03-14": "The launch is on 2026-03-14",
    "don't": "Don't touch the vendor folder",
    "get_user_by_id": "getUserById returns null",
    "cafe": "We meet at the Café Central",
    "ＰＯＳＴＧＲＥＳ": "数据库是Postgres",
    "花生": "我对花生过敏",
    "目的": "这次重构的目的是提速",
    "猫": "我养了一只猫",
    "москве": "Я живу в Москве",
    "서울": "저는 서울에 살아요",
    "ラーメン": "好きな食べ物はラーメンです",
    "दिल्ली": "मैं दिल्ली में रहता हूँ",
    "buying bicycles": "I bought a bicycle",
}


@pytest.mark.parametrize(
    ("told", "asked"), [("My dog is called Biscuit", "What is my dog called?"), ("我叫李明", "我叫什么")]
)
async def test_a_single_memory_is_recalled_by_its_question_and_by_nothing_else(server, told, asked):
    await server.say(told, assistant("ok"))
    assert await server.recall(asked) == [told]
    assert [prompt for prompt in UNRELATED if await server.recall(prompt)] == []


async def test_code_paths_dates_and_every_script_are_found(server):
    await server.note(*TEXTS.values())
    assert {query: (await server.recall(query))[:1] for query in TEXTS} == {q: [t] for q, t in TEXTS.items()}


@pytest.mark.parametrize(
    "query",
    ['"', "'", "a AND", "NEAR(", "*", "-x", "a:b", "\x00", "^", "in 0000", "十十月", "x " * 50_000],
    ids=lambda q: ascii(q[:9]),
)
async def test_any_text_is_a_valid_query(server, query):
    await server.note("I like tea")
    assert await server.recall(query) == []


async def test_in_an_everyday_store_chinese_characters_that_match_by_accident_recall_nothing(server):
    await server.note(*(turn.text for turn in cases("everyday.zh", held_out=False).turns))
    assert [q for q in ("什么时候上线", "十七乘以二百四十三等于多少") if await server.recall(q)] == []


async def test_scores_fall_from_one_to_zero_and_a_threshold_only_cuts_them(server):
    await server.note("green tea with honey", "green tea", "green paint", "red wine")
    hits = await server.hits("green tea", threshold=0)
    scores = [hit["score"] for hit in hits]
    assert 1 >= scores[0] > scores[2] > scores[3] >= 0
    assert await server.hits("green tea") == [hit for hit in hits if hit["score"] >= 0.3]


async def test_this_projects_fact_is_found_among_fifty_projects_like_it(server):
    await server.note(
        *(
            {"content": f"The SSH port is {n}", "agent_id": f"p:{n % 51}"}
            for n in range(7, 208)
            if n == 7 or n % 51 != 7
        )
    )
    await server.note("Another client says the SSH port is open")
    visible = {"OR": [{"agent_id": {"in": ["p:7"]}}, {"NOT": [{"agent_id": {"startswith": "p:"}}]}]}
    assert set(await server.recall("SSH port", visible)) == {
        "The SSH port is 7",
        "Another client says the SSH port is open",
    }


async def test_a_word_that_every_memory_has_is_still_found(server):
    await server.note(*(f"tea number {n} from crate {n * 7} on shelf {n * 13}" for n in range(1000)))
    assert len(await server.recall("tea")) == 5


async def test_of_two_facts_that_may_conflict_the_newer_comes_first(server):
    await server.say("I drink coffee", "I drink strong tea")
    assert await server.recall("What do I drink?") == ["I drink strong tea", "I drink coffee"]
    assert (await server.recall("Do I drink coffee?"))[0] == "I drink coffee"


async def test_a_fact_is_not_recalled_for_having_been_said_beside_another(server):
    await server.say("My dog is called Biscuit", assistant("Beagles need long walks."), "Our SSH port is 22")
    assert "Our SSH port is 22" not in await server.recall("What is my dog called?")


async def test_a_date_or_a_speaker_in_the_question_picks_among_like_memories(server):
    await server.say(
        said_at("2023-05-07T12:00:00Z", "I visited Rome"), said_at("2023-09-02T12:00:00Z", "I visited Oslo")
    )
    assert (await server.recall("Where did I visit in May 2023?"))[0] == "I visited Rome"
    await server.say(
        *({"content": f"I play the {what}", "name": who} for who, what in [("Ana", "oboe"), ("Bo", "harp")])
    )
    assert (await server.recall("What does Ana play?"))[0] == "I play the oboe"


@pytest.mark.parametrize("question", ["What did we do yesterday?", "我们昨天聊了什么"])
async def test_a_question_about_a_day_alone_recalls_that_day(server, question):
    days = [(datetime.now(UTC) - timedelta(back)).isoformat() for back in (30, 1)]
    await server.say(said_at(days[0], "We repaired the importer"), said_at(days[1], "We tuned the cache"))
    assert await server.recall(question) == ["We tuned the cache"]


@pytest.mark.parametrize(
    ("question", "days"),
    [
        ("on 2023-05-07", "2023-05-07 2023-05-07"),
        ("on 7th May, 2023", "2023-05-07 2023-05-07"),
        ("May 7, 2023", "2023-05-07 2023-05-07"),
        ("in December", "2023-12-01 2023-12-31"),
        ("during 2022", "2022-01-01 2022-12-31"),
        ("last week", "2024-03-04 2024-03-10"),
        ("two months ago", "2024-01-01 2024-01-31"),
        ("last Friday", "2024-03-08 2024-03-08"),
        ("2023年十二月二十五日", "2023-12-25 2023-12-25"),
        ("上周三", "2024-03-06 2024-03-06"),
        ("三天前", "2024-03-11 2024-03-11"),
        ("May I use port 2023 on 31 February?", ""),
    ],
)
def test_dates_are_read_in_english_and_chinese(question, days):
    period = find_period(question, date(2024, 3, 14))
    assert (f"{period.first} {period.last}" if period else "") == days
