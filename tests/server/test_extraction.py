"""What the server keeps with no model, when it judges by wording alone."""

from datetime import UTC, datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fake_server.extract.exchange import Exchange
from fake_server.extract.packing import PASSAGE_CHARS
from fake_server.extract.reading import read_exchange
from fake_server.judge.judge import Judge
from tests.server.rig import assistant

RULES = """
Tests run with pytest -x.
No more semicolons.
We use pnpm in this repo.
Always run the linter before you commit.
Never push to main.
Don't use default exports.
Use pnpm, not npm.
From now on answer in French.
Can you always answer in French?
Commit messages must be in English.
Call me Sam.
以后都用中文回答
以後一直用繁體
今后用 uv 管理依赖
我的习惯是先写测试
我们约定提交前跑一遍测试
不要用 print 打日志
"""
FACTS = """
I prefer tea to coffee.
讲座在周五下午举行。
My dog is called Biscuit
I'm allergic to peanuts.
I can't swim.
I am vegetarian.
I only read non-fiction.
We decided to drop Redis.
Let's go with Postgres.
No, the port is 8080.
The build server is called Anvil.
editor = vim
Database: Postgres 16
The config is in src/a.py, e.g. the timeout.
我叫李明
我恐高
我对花生过敏。
我什么都吃
数据库用的是 MySQL
"""
EPISODES = """
The flaky test last week was caused by a timezone mismatch.
Yesterday I went hiking with Ana.
For now we skip the slow tests.
Yesterday the server crashed.
Test coverage dropped to 70% last week.
我觉得画画能让我放松。
请假的手续办完了。
昨天我去看了牙医。
我们暂时都用 npm
"""
NOTHING = """
Hi!
Thanks, that's great.
ok continue
Good morning, how are you?
What is my dog called?
what port do we use
Do you remember my name?
Write a function that reverses a list.
Please fix the failing test.
Can you explain this error?
Run the tests again
Invent a name for a dragon.
I wonder how tides work.
Don't worry about it.
你好
谢谢，辛苦了
好的，继续
我叫什么
你记住了吗
你还记得我的名字吗？
帮我写一个排序函数
解释一下这段代码
把这个文件删掉
用回溯法解八皇后问题
"""
DUMPS = [
    "```python\nI like tea\nx = 1\n```",
    "```\nan unclosed fence. I like tea",
    'Traceback (most recent call last):\n  File "a.py", line 3, in <module>\n    main()\nValueError: bad',
    "2026-03-14 10:00:01 INFO server is listening on port 80\n2026-03-14 10:00:02 ERROR the disk is full",
    "def add(a, b):\n    total = a + b\n    return total",
    'const port = 80;\nfunction go() {\n  console.log("I like tea");\n}',
    '{"name": "demo", "version": "1.0.0", "private": true}',
    "$ npm install\nnpm ERR! code ERESOLVE\nnpm ERR! unable to resolve dependency tree",
    "QUJD" * 200,
]


async def kept(server):
    return [(memory["memory"], memory["metadata"]["kind"]) for memory in await server.memories()]


@pytest.mark.parametrize(
    ("lines", "kind"),
    [(RULES, "rule"), (FACTS, "fact"), (EPISODES, "episode")],
    ids=["rules", "facts", "episodes"],
)
async def test_a_statement_is_kept_in_its_own_words_with_no_cue(server, lines, kind):
    lines = lines.strip().splitlines()
    for number, line in enumerate(lines):
        await server.say(line, agent_id=str(number))
    assert await kept(server) == [(line, kind) for line in lines]


async def test_greetings_questions_requests_logs_and_code_are_dropped(server):
    await server.say(*NOTHING.strip().splitlines(), *DUMPS, {"role": "tool", "content": "The port is 80."})
    assert await kept(server) == []


@pytest.mark.parametrize(
    ("message", "texts"),
    [
        (
            "Hi! My dog is called Biscuit. I use vim. What time is it?",
            ["My dog is called Biscuit.", "I use vim."],
        ),
        ("We use Bazel. It is faster for us.", ["We use Bazel. It is faster for us."]),
        (
            "Our deploy script is named ship.sh. What is the database called?",
            ["Our deploy script is named ship.sh."],
        ),
        ("I'm vegan, what can I cook?", ["I'm vegan"]),
        ("Suggest a dessert, I'm allergic to nuts.", ["I'm allergic to nuts."]),
        ("I use zsh, please write the alias.", ["I use zsh"]),
        ("我不吃辣，推荐几道菜", ["我不吃辣"]),
        ("我们决定不拆微服务，继续用单体架构。", ["我们决定不拆微服务，继续用单体架构。"]),
        ("Remember that the demo broke yesterday.", ["the demo broke yesterday."]),
        ("Can you remember that I take the 7:15 train?", ["I take the 7:15 train"]),
        ("Please remember:\n- run make first\n- blue for links", ["run make first", "blue for links"]),
        ("请记住：发布前先备份", ["发布前先备份"]),
        ("別忘了週五交報告", ["週五交報告"]),
        ("约定如下：\n1. 先写测试\n2. 提交前格式化", ["约定如下：先写测试", "约定如下：提交前格式化"]),
        ("\ufeffWe use Go.\r\n\r\n```\r\nx := 1\r\n```\r\nWe use gRPC.", ["We use Go.", "We use gRPC."]),
        ("editor = vim\nshell = zsh", ["editor = vim", "shell = zsh"]),
    ],
)
async def test_a_message_is_split_into_statements_that_stand_alone(server, message, texts):
    await server.say(message)
    assert await server.texts() == texts


async def test_the_assistants_conclusion_is_an_episode_found_by_the_question_it_answered(server):
    reply = "Let me take a look.\n\nThe cause is a stale lock file in /var/run. Let me know if you need more."
    await server.say("Why does the nightly importer hang?", assistant(reply))
    [hit] = await server.hits("why did the nightly importer hang", threshold=0.1)
    assert (
        hit["memory"] == "Why does the nightly importer hang? → The cause is a stale lock file in /var/run."
    )
    assert (hit["metadata"]["kind"], hit["metadata"]["speaker"]) == ("episode", "assistant")


async def test_turns_of_a_quoted_conversation_keep_their_speaker(server):
    await server.say("Ana: Hi Bo!", "Bo: Hi! I love rowing. I row daily.", "Ana: I love chess.", "Bo: Bye!")
    found = [(memory["memory"], memory["metadata"]["speaker"]) for memory in await server.memories()]
    assert found == [("Bo: Hi! I love rowing. I row daily.", "Bo"), ("Ana: I love chess.", "Ana")]


FRAGMENTS = [
    *FACTS.split(),
    *RULES.splitlines(),
    *'\n\n.,?。，`:= "“#>',
    "```",
    "\n- ",
    " or ",
    "btw",
    "until",
    "2",
]
TEXTS = st.lists(st.sampled_from(FRAGMENTS) | st.text(max_size=5)).map(" ".join)


@settings(derandomize=True, deadline=None)
@given(said=TEXTS, reply=TEXTS, previous_reply=TEXTS, earlier=st.lists(TEXTS, max_size=1))
def test_any_exchange_gives_only_short_memories_in_its_own_characters(said, reply, previous_reply, earlier):
    exchange = Exchange(
        said=said,
        said_at=datetime(2026, 3, 4, tzinfo=UTC),
        reply=reply,
        previous_reply=previous_reply,
        earlier=earlier,
    )
    allowed = set("".join([said, reply, previous_reply, *earlier, " ;；:：…→()（）“”", "Agreed同意"]))
    for statement in read_exchange(exchange, Judge(None)).statements:
        assert 0 < len(statement.text) <= PASSAGE_CHARS
        assert statement.claim in statement.text
        assert set(statement.text) <= allowed
        assert statement.kind != "rule" or statement.speaker == "user"
