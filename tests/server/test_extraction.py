import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fake_server.extract import passages
from fake_server.extract.sentences import PASSAGE_CHARS
from tests.server.rig import assistant, said_at

FACTS = """
I prefer tabs over spaces.
My dog is called Biscuit
I'm allergic to peanuts.
I can't swim.
I am vegetarian.
No more semicolons.
I only read non-fiction.
We use pnpm in this repo.
We decided to drop Redis.
Let's go with Postgres.
Always run the linter before you commit.
Never push to main.
Don't use default exports.
Use pnpm, not npm.
No, the port is 8080.
From now on answer in French.
Can you always answer in French?
Commit messages must be in English.
Build times are tracked in Grafana.
Tests run with pytest -x.
Call me Sam.
editor = vim
Database: Postgres 16
The config is in src/a.py, e.g. the timeout.
我叫李明
我恐高
我对花生过敏。
我什么都吃
以后都用中文回答
以後一直用繁體
今后用 uv 管理依赖
我的习惯是先写测试
我们约定提交前跑一遍测试
不要用 print 打日志
数据库用的是 MySQL
"""
EPISODES = """
Yesterday I went hiking with Ana.
The flaky test was caused by a timezone mismatch.
For now we skip the slow tests.
Yesterday the server crashed.
Test coverage dropped to 70%.
讲座在周五下午举行。
画画能让人放松。
请假的手续办完了。
昨天我去看了牙医。
暂时先关掉缓存了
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
    ("lines", "kind"), [(FACTS, "fact"), (EPISODES, "episode")], ids=["facts", "episodes"]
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
    ("message", "facts"),
    [
        (
            "Hi! My dog is called Biscuit. I use vim. What time is it?",
            ["My dog is called Biscuit.", "I use vim."],
        ),
        ("We use Bazel. It is faster for us.", ["We use Bazel. It is faster for us."]),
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
        ("约定如下：\n1. 先写测试\n2. 提交前格式化", ["先写测试", "提交前格式化"]),
        ("\ufeffWe use Go.\r\n\r\n```\r\nx := 1\r\n```\r\nWe use gRPC.", ["We use Go.", "We use gRPC."]),
        ("editor = vim\nshell = zsh", ["editor = vim", "shell = zsh"]),
    ],
)
async def test_a_message_is_split_into_facts_that_stand_alone(server, message, facts):
    await server.say(message)
    assert await kept(server) == [(fact, "fact") for fact in facts]


async def test_the_assistants_conclusion_is_an_episode_found_by_the_question_it_answered(server):
    reply = "Let me take a look.\n\nThe cause is a stale lock file in /var/run. Let me know if you need more."
    await server.say("Why does the nightly importer hang?", assistant(reply))
    [hit] = await server.hits("why did the nightly importer hang")
    assert hit["memory"] == "The cause is a stale lock file in /var/run."
    assert (hit["metadata"]["kind"], hit["metadata"]["speaker"]) == ("episode", "assistant")


async def test_a_repeated_or_echoed_statement_adds_nothing(server):
    await server.say(
        "My dog is called Biscuit", assistant("Got it! Your dog is called Biscuit."), assistant("ok")
    )
    await server.say("my dog is called biscuit.", assistant("Biscuit is your dog."), run_id="later")
    [memory] = await server.memories()
    assert await server.history(memory) == [("ADD", None, "My dog is called Biscuit")]


async def test_the_assistant_repeating_a_fact_of_another_scope_makes_no_copy_that_would_outlive_it(server):
    await server.say("My locker number is 7", agent_id="user-wide")
    await server.say("What's my locker number?", assistant("Your locker number is 7."), agent_id="project")
    assert await server.texts() == ["My locker number is 7"]


async def test_turns_of_a_quoted_conversation_keep_their_speaker(server):
    await server.say("Ana: Hi Bo!", "Bo: Hi! I love rowing. I row daily.", "Ana: I love chess.", "Bo: Bye!")
    found = [(memory["memory"], memory["metadata"]["speaker"]) for memory in await server.memories()]
    assert found == [("Bo: Hi! I love rowing. I row daily.", "Bo"), ("Ana: I love chess.", "Ana")]


REPLACED = """
Our SSH port is 22 | We moved SSH to 2200
Our SSH port is 22 | Our SSH port is 2200.
Our SSH port is 22 | We moved SSH to 2200 | The SSH port is now 2222
editor = vim | editor = emacs | editor = vim\x20
My name is Sam. | Actually, my name is Samir.
My favourite colour is blue. | My favourite colour is green.
My editor is vim | My editor is now Helix
I live in Paris. | I moved to Berlin.
I work at Acme. | I now work at Globex.
I'm 30 years old. | I'm 31 years old.
The deadline is March 3. | The deadline moved to March 10.
The standup is at 9:30. | The standup is now at 10.
The API runs on port 3000. | The API now runs on port 4000.
I like tea. | I don't like tea anymore.
I don't eat fish. | I eat fish now.
We use npm. | We switched from npm to pnpm.
We use npm. | We use pnpm instead of npm.
We use Jenkins. | We no longer use Jenkins.
We use Jest for testing. | We now use Vitest for testing.
SSH端口是22 | SSH端口改成2200了
我住在北京 | 我搬到上海了
我的手机号是13800138000 | 我的手机号换成13900139000了
我最喜欢的颜色是蓝色 | 我最喜欢的颜色是绿色
我喜欢喝咖啡 | 我不喜欢喝咖啡了
我叫李明 | 我叫李小明
"""
BOTH_KEPT = """
I like coffee | I like tea
I like coffee | I now like tea
Our SSH port is 22 | Our HTTP port is 80
Our SSH port is 22 | Our SSH timeout is 30
The staging SSH port is 22 | The production SSH port is 2200
The staging SSH port is 22 | We moved SSH to 2200
Our SSH port is 22 | Maybe we should move SSH to 2200
Our SSH port is 22 | The SSH port is blocked
Our SSH port is 22 and our user is deploy | Our SSH port is 2200
Server 1 port is 80 | Server 2 port is 81
My dog is called Biscuit | My dog is called Rex
My dog is called Biscuit | My dog is sick
My dog's name is Biscuit | My cat's name is Tom
My sister's name is Ana | My sister's name is Eva
My name is Sam | His name is Tom
My email is a@example.com | My work email is b@example.com
My email is a@example.com | My other email is b@example.com
My manager is Priya | My manager is on holiday
My manager is Priya | My manager is annoying
The database is Postgres | The database is slow
I live in Paris | My sister moved to Berlin
I live in Paris | I moved to Linux
I live in Paris | I live in a flat
I work at Acme | I work at night
I drink coffee | I stopped drinking coffee at night
I like tea | She doesn't like tea
I like Java | I no longer use Java
Dogs chase cats | Cats don't chase dogs
We use npm for the frontend | We switched from npm to pnpm
We use Python for scripts | We use Bash for scripts
我喜欢咖啡 | 我喜欢茶
我住在北京 | 我妈妈住在上海
我住在北京 | 我住在五楼
我叫李明 | 我叫了外卖
我的猫叫团子 | 我的狗叫旺财
我表妹的生日是三月五号 | 我表哥的生日是四月六号
我同事的名字是刘洋 | 我同事的名字是陈静
测试环境端口是8080 | 生产环境端口是80
"""


@pytest.mark.parametrize("line", REPLACED.strip("\n").splitlines())
async def test_a_clear_replacement_updates_the_memory_and_keeps_the_old_text_in_its_history(server, line):
    statements = line.split(" | ")
    await server.say(*statements)
    assert await server.texts() == [statements[-1].strip()]
    [memory] = await server.memories()
    assert [new for _, _, new in await server.history(memory)] == [text.strip() for text in statements]


@pytest.mark.parametrize("line", BOTH_KEPT.strip().splitlines())
async def test_in_doubt_both_statements_are_kept(server, line):
    await server.say(*line.split(" | "))
    assert await server.texts() == line.split(" | ")


async def test_a_replacement_is_still_found_by_the_words_it_left_out(server):
    await server.say("Our SSH port is 22", "We moved SSH to 2200")
    assert await server.recall("Which port?") == ["We moved SSH to 2200"]


async def test_nothing_is_replaced_across_scopes_by_the_assistant_or_by_a_late_delivery(server):
    await server.say(said_at("2024-02-01T00:00:00Z", "Our SSH port is 22"), agent_id="a")
    await server.say("Our SSH port is 23", agent_id="b")
    await server.say("Our SSH port is 24")
    await server.say(
        assistant("The SSH port is 25"), said_at("2024-01-01T00:00:00Z", "Our SSH port is 26"), agent_id="a"
    )
    assert [text[-2:] for text in await server.texts()] == ["22", "23", "24", "25", "26"]


@settings(derandomize=True, deadline=None)
@given(
    st.lists(st.sampled_from([*FACTS.split(), *"\n\n.,?。，`:= ", "```"]) | st.text(max_size=5)).map(" ".join)
)
def test_any_text_gives_only_short_passages_of_its_own_characters(message):
    for read in (passages.from_user, passages.from_assistant, passages.from_transcript):
        for passage in read(message):
            assert 0 < len(passage.text) <= PASSAGE_CHARS + 1
            assert set(passage.text) <= {*message, "\n", " "}
