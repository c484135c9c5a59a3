from itertools import combinations

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dsh_neatmem.text import similar


def pairs(table):
    return [tuple(line.split(" | ")) for line in table.strip().splitlines()]


SAME = pairs("""
I like tea | User likes tea
I like tea. | The user really enjoys tea
My name is Li Ming | User's name is Li Ming.
My dog is called Biscuit | User has a dog named Biscuit
I went to Rome | User went to Rome
I like tea | User likes tea (as of January 2, 2027)
I'm vegetarian | User is a vegetarian
I don't like coffee | User dislikes coffee
I live in Berlin | User is based in Berlin
Blue is my favourite colour | User's favorite color is blue
I prefer tabs over spaces | User prefers tabs rather than spaces
In this repo, we use pnpm | We use pnpm in this repo
Remember that I have two cats | User has 2 cats
I walk my dog daily | User walks their dog daily
我喜欢喝茶 | 用户很喜欢喝茶。
我叫李明 | 用户的名字是李明
我住在杭州 | 用户居住在杭州
项目使用 pnpm | 项目用pnpm
""")
CONTRADICTING = pairs("""
I like tea | I don't like tea
I like coffee | User hates coffee
The API listens on port 8412 | The API listens on port 8000
The timeout is 30 seconds | The timeout is 60 seconds
We use Python 3.11 | We use Python 3.12
My name is Li | User's name is Wang
I live in Berlin | I live in Paris
My favourite colour is blue | My favourite colour is green
The staging box is called pear | The staging box is called plum
Releases are cut on Tuesdays | Releases are cut on Fridays
I prefer tabs | I prefer spaces
I prefer cats over dogs | I prefer dogs over cats
I use vim | I use emacs
The default branch is main | The default branch is master
Caching is enabled | Caching is disabled
Always squash commits | Never squash commits
我喜欢用空格缩进代码 | 我喜欢用制表符缩进代码
我喜欢喝茶 | 我不喜欢喝茶
我住在杭州 | 我住在上海
服务端口是8412 | 服务端口是8000
""")
UNRELATED = pairs("""
I like tea | I like coffee
I like vim | I like emacs
I speak English | I speak Chinese
I am vegetarian | I am a developer
Alice manages Bob | Bob manages Alice
I like tea | Alice likes tea
I like tea | She likes tea
I know C++ | I know C#
I live in Paris | I used to live in Paris
Server 1 is in Paris | Server 2 is in Paris
Issue 12 is closed | Issue 13 is closed
Fixed bug 12 | Fixed bug 13
The staging API listens on port 8412 | The billing API listens on port 8000
My dog is called Rex | My cat is called Tom
Delete with git branch -d | Delete with git branch -D
Copy from staging to prod | Copy to staging from prod
Postgres is fast | SQLite is fast
I like tea, not coffee | I like coffee, not milk
The file name must be lower case | The file name must be short
The user table has an index | The order table has an index
User accounts are locked nightly | Accounts are locked nightly
我喜欢喝茶 | 我喜欢喝咖啡
我的狗叫豆豆 | 我的猫叫咪咪
👍 | 👎
""")
TEXTS = sorted({text for pair in SAME + CONTRADICTING + UNRELATED for text in pair})


def relation(a, b):
    index = similar.ClaimIndex()
    index.add("a", a)
    same, contradicting = similar.same_claim(a, b), similar.contradicts(a, b)
    assert (similar.claim_digest(a) == similar.claim_digest(b)) == same
    assert (index.same(b) == "a") == same
    assert (index.contradicted(b) == "a") == contradicting == similar.contradicts(b, a)
    return same, contradicting


@pytest.mark.parametrize(("a", "b"), SAME)
def test_a_rewording_is_the_same_claim(a, b):
    assert relation(a, b) == (True, False)
    assert similar.near_duplicate_groups([a, "Other", b]) == [[0, 2]]


@pytest.mark.parametrize(("a", "b"), CONTRADICTING)
def test_a_denial_or_another_value_contradicts(a, b):
    assert relation(a, b) == (False, True)
    assert similar.near_duplicate_groups([a, b]) == []


@pytest.mark.parametrize(("a", "b"), UNRELATED)
def test_statements_that_can_both_hold_are_neither(a, b):
    assert relation(a, b) == (False, False)


def test_more_detail_is_no_contradiction():
    assert not similar.contradicts("I live in Berlin", "I live in Berlin, Germany")


def test_the_digest_ignores_only_form():
    assert similar.normal("  Ｕse\u200b  PNPM 安装 依赖。") == "use pnpm安装依赖"
    assert similar.digest("I like tea.") == similar.digest("i  like TEA") != similar.digest("User likes tea")
    assert similar.digest("\ud800") != similar.digest("\ud801")


def test_words_are_content_words_and_chinese_pairs():
    assert similar.words("The dog's tests use C++ 3.11 数据库") == {
        "dog",
        "test",
        "use",
        "c++",
        "3.11",
        "数据",
        "据库",
    }


@pytest.mark.parametrize(
    ("sentence", "memory", "expected"),
    [
        ("Your dog is called Biscuit", "My dog is called Biscuit", True),
        (
            "Yes, as you mentioned earlier, your dog's name is **Biscuit**!",
            "User has a dog named Biscuit",
            True,
        ),
        ("You're vegetarian.", "I am vegetarian. I live in Oslo.", True),
        ("It listens on port 8412.", "The orchard API listens on port 8412", True),
        ("You like tea.", "I don't like coffee. I like tea.", True),
        ("我记得你的狗叫豆豆。", "我的狗叫豆豆", True),
        ("Your dog is called Rex", "My dog is called Biscuit", False),
        ("Your dog Biscuit needs a vet", "My dog is called Biscuit", False),
        ("You like coffee", "I don't like coffee", False),
        ("You prefer spaces", "I prefer tabs over spaces", False),
        ("You don't like tea", "I like tea", False),
        ("The API listens on port 8000", "The API listens on port 8412", False),
    ],
)
def test_an_assistant_repeats_a_memory_only_when_it_adds_nothing(sentence, memory, expected):
    assert similar.repeats(sentence, memory) == expected


def test_a_text_with_a_detail_more_joins_the_group_and_is_what_merge_keeps():
    texts = [
        "The API listens on port 8412",
        "The orchard API listens on port 8412.",
        "API listens on port 8412",
    ]
    assert similar.near_duplicate_groups(texts) == [[0, 1, 2]]
    assert similar.merge(texts) == "The orchard API listens on port 8412."


@pytest.mark.parametrize(
    "texts",
    [
        ["The API listens on 8412", "The staging API listens on 8412", "The billing API listens on 8412"],
        ["Deploy the app on Friday", "Avoid: deploy the app on Friday"],
        ["I do not eat meat daily", "I do not eat red meat daily"],
        ["Ann likes green tea", "Ann's sister likes green tea"],
    ],
)
def test_a_detail_that_changes_the_sense_keeps_texts_apart(texts):
    assert similar.near_duplicate_groups(texts) == []
    assert similar.merge(texts) == "\n".join(texts)


def test_templated_texts_are_told_apart():
    texts = [f"Service {n} listens on port {n + 1000}" for n in range(5000)]
    index = similar.ClaimIndex()
    for number, text in enumerate(texts):
        index.add(number, text)
    assert similar.near_duplicate_groups([*texts, texts[7].upper()]) == [[7, 5000]]
    assert index.same("service 7 listens on port 1007.") == 7
    assert index.contradicted("Service 7 listens on port 80") == 7
    assert index.contradicted("Service 9999 listens on port 1007") is None


@settings(derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(TEXTS) | st.text(max_size=8), max_size=30))
def test_no_group_holds_a_contradiction(texts):
    for group in similar.near_duplicate_groups(texts):
        assert not any(similar.contradicts(texts[a], texts[b]) for a, b in combinations(group, 2))
