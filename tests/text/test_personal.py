from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dsh_neatmem.text.personal import is_personal, partition

PERSONAL = """
My name is Li Ming. | I'm vegetarian | My dog is called Biscuit | Always answer me in Chinese | I prefer tabs
Hi, I'm Alice. | I’m allergic to peanuts and shellfish. | I live in Berlin, Germany. | Call me Sam, please.
Remember that I like green tea. | I don't eat pork | I use vim. | I switched to emacs. | I now use emacs
I'm a backend engineer at Acme. | My favourite colour is blue. | My birthday is on 3 May. | I have two cats.
From now on, reply in English. | I prefer tabs over spaces. | I like tea, not coffee. | I moved to Lisbon.
My name is Ann and I work as a nurse. | Never use emojis. | I no longer drink coffee. | My wife's name is Mei.
I always use dark mode. | Keep your answers short. | I am 34 years old. | My timezone is UTC+8. | I like C++.
My editor is vim. | I have a dog named Rex. | I prefer concise answers. | I drink tea in the morning.
Please remember: my daughter is allergic to eggs. | Actually, I use vim again. | I love hiking.
我叫李明 | 以后都用中文回答我 | 我叫李明，今年30岁，住在杭州。 | 我对花生过敏。 | 我喜欢用空格缩进代码
记住：我不吃香菜。 | 我的狗叫豆豆 | 我是一名后端工程师 | 我是北京人 | 叫我小王就行 | 我养了一只猫，叫咪咪
我是李明 | My hobby is climbing | My favourite colour is red
我的生日是5月3日 | 我最喜欢的颜色是蓝色 | 我平时用vim | 请一直用中文回复 | 我喜欢喝茶，不喜欢咖啡
"""
NOT_PERSONAL = """
I prefer tabs in this repo | My build fails | I think we should use Postgres | What is my name?
Do I like tea | "My name is Bob" | > I like tea | name = "My name is Bob" | I like this approach.
I prefer the second option.
I prefer Postgres for the orders service. | My name is Li, fix the build. | I use Postgres.
I'm stuck.
Always run the tests before committing. | Always respond with 404 for unknown ids. | I like it.
I'm Done | Answer in Chinese.
I moved to Postgres. | I prefer option B. | My email is not showing in the header.
I'm working on billing. | For now, I prefer tabs. | Bob said I like tea. | I like tea and the API is slow.
Call me when it is done. | I'd like a summary. | I have a bug. | I like your plan. | We prefer tabs.
I prefer pnpm for orchard. | I prefer to keep retries at 3. | My shell is hanging. | I love that!
我觉得应该用Postgres | 我的构建失败了 | 我叫什么名字 | 这个项目里我喜欢用tab | 我喜欢这个方案 | 我叫你别改
我叫李明，帮我写个脚本 | 以后都用pnpm | 用中文回答 | 他说我喜欢喝茶 | 我是支付模块的负责人 | 我在修改配置
My email is bouncing | My name is displayed twice | I'm Testing | I always start Redis first | I prefer B
I live reload with vite | Always explain each migration in a comment | 以后回复用户时要带工单号 | 我喜欢B
what is my name | Who is my wife | 以后接口都回复JSON | 我喜欢什么 | 你一直没有回答我的问题
"""


def listed(table):
    return [sentence for line in table.strip().splitlines() for sentence in line.split(" | ")]


@pytest.mark.parametrize("sentence", listed(PERSONAL))
def test_a_sentence_about_the_user_is_personal(sentence):
    assert is_personal(sentence)


@pytest.mark.parametrize("sentence", listed(NOT_PERSONAL))
def test_anything_else_stays_with_the_project(sentence):
    assert not is_personal(sentence)


@pytest.mark.parametrize(
    ("text", "personal", "project"),
    [
        (
            "My name is Li. The API is on 8412. I like tea.",
            "My name is Li. I like tea.",
            "The API is on 8412.",
        ),
        ("I have a dog. He is three. Fix the build.", "I have a dog. He is three.", "Fix the build."),
        ("My dog is called Rex. It's a beagle.", "My dog is called Rex. It's a beagle.", ""),
        ("I like tea. It fails on CI.", "I like tea.", "It fails on CI."),
        ("我的猫叫咪咪。她三岁了。端口是8412。", "我的猫叫咪咪。她三岁了。", "端口是8412。"),
        ("Translate this:\nHello. I live in Paris.", "", "Translate this:\nHello. I live in Paris."),
        ('He wrote "Hi. I am Bob. Bye." I like tea.', "I like tea.", 'He wrote "Hi. I am Bob. Bye."'),
        ('Proofread:\nHe said "hi. I am Bob.', "", 'Proofread:\nHe said "hi. I am Bob.'),
        ("```\nMy name is Bob\n```\n", "", "```\nMy name is Bob\n```\n"),
    ],
)
def test_partition_sends_each_sentence_to_its_scope(text, personal, project):
    assert partition(text) == (personal, project)


@settings(derandomize=True, deadline=None)
@given(
    st.lists(st.sampled_from(listed(PERSONAL) + listed(NOT_PERSONAL)) | st.text(max_size=5)).map("\n".join)
)
def test_partition_loses_no_text(text):
    assert Counter("".join("".join(partition(text)).split())) == Counter("".join(text.split()))
