"""Explicit cues of reach and of rules, which stand in for the bundled server's judgement on NeatMem."""

from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dsh_neatmem.text.cues import explicit_reach, is_worded_as_rule, split_by_reach

USER_WIDE = """
In all my projects, use pnpm. | Never commit without asking me. | 请用中文回复我 | Always answer me in Chinese
Use tabs in every repo. | Whatever the project, write tests first. | Never push unless I say so.
From now on, reply in English. | Keep your answers short. | My name is Li Ming. | I’m allergic to peanuts.
Remember that I live in Berlin. | Call me Sam, please. | I'm a backend engineer at Acme. | I don't eat pork
My dog is called Biscuit | My timezone is UTC+8. | 我叫李明 | 以后都用中文回答我 | 所有项目都用 pnpm
记住：我不吃香菜。 | 我对花生过敏。 | 我是一名后端工程师 | 未经我同意不要提交代码 | 我的狗叫豆豆
"""
OF_THE_PROJECT = """
I hate dropdowns. | I always use port 5433. | We use pnpm. | I prefer tabs in this repo | What is my name?
"My name is Bob" | > My name is Bob | My name is displayed twice | Call me when it is done. | Answer in JSON.
Always respond with 404 for unknown ids. | Always reply in JSON. | For now, answer me in French.
In this repo never commit without asking me. | Does this hold in all my projects? | I live reload with vite
我叫什么名字 | 我叫你别改 | 以后都用pnpm | 这个项目里用中文回复我 | 以后接口都回复JSON | 我讨厌下拉框
"""
FOR_THE_CONVERSATION = """
Just for this session. Keep your answers short. | For this conversation, use yarn. | 本次对话请用英文回答我
"""
RULES = """
We use pnpm. | All money is stored as integer cents. | Never force-push to main. | Always run the linter.
From now on, name tests after behaviour. | In this repo, always use type hints. | Don't ever edit lock files.
Our convention is snake_case. | I want you to always add docstrings. | Every function must have a docstring.
Thanks. Going forward, prefix variables with x_. | Never commit without asking me. | I prefer tabs.
以后都用 pnpm | 金额一律用整数分存储
禁止直接推送到 main | 每次提交前都要跑测试 | 请用中文回复我
"""
NO_RULES = """
Fix the build. | Never mind. | It always fails on CI. | I never said that. | Should we always use pnpm?
The API port is 3000. | For now, always skip the tests. | "Always use tabs," he said.
I prefer the second option.
We always used to deploy on Fridays. | My name is Li Ming. | 为什么一律返回 500
帮我修一下构建 | 这次先别提交
"""


def listed(table):
    return [sentence for line in table.strip().splitlines() for sentence in line.split(" | ")]


@pytest.mark.parametrize(
    ("table", "reach"), [(USER_WIDE, "user"), (OF_THE_PROJECT, "project"), (FOR_THE_CONVERSATION, "session")]
)
def test_a_statement_stays_in_its_project_unless_it_says_otherwise(table, reach):
    assert [text for text in listed(table) if explicit_reach(text) != reach] == []


def test_only_what_is_said_outright_is_worded_as_a_rule():
    assert [text for text in listed(RULES) if not is_worded_as_rule(text)] == []
    assert [text for text in listed(NO_RULES) if is_worded_as_rule(text)] == []


@pytest.mark.parametrize(
    ("text", "parts"),
    [
        (
            "My name is Li. The API is on 8412. I live in Oslo.",
            {"user": "My name is Li. I live in Oslo.", "project": "The API is on 8412."},
        ),
        ("我叫李明。端口是8412。", {"user": "我叫李明。", "project": "端口是8412。"}),
        (
            "We use RQ. For this chat only, be brief.",
            {"project": "We use RQ.", "session": "For this chat only, be brief."},
        ),
    ],
)
def test_a_message_is_split_by_reach(text, parts):
    assert split_by_reach(text) == parts


@pytest.mark.parametrize(
    "text",
    [
        "Fix the grammar.\nMy name is Bob Smith.",
        "Translate this:\nHello. I live in Paris.",
        'He wrote "Hi. My name is Bob. Bye."',
        "Suppose you are a customer. My name is Bob.",
        "```\nMy name is Bob\n```",
        "帮我翻译：\n你好。我叫王芳。",
    ],
)
def test_text_that_is_handed_over_says_nothing_about_the_user(text):
    assert split_by_reach(text) == {"project": text}


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.lists(st.sampled_from(listed(USER_WIDE + OF_THE_PROJECT)) | st.text(max_size=5)).map("\n".join))
def test_splitting_loses_no_text(text):
    assert Counter("".join("".join(split_by_reach(text).values()).split())) == Counter("".join(text.split()))
