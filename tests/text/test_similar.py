from itertools import combinations

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dsh_neatmem.text import similar
from dsh_neatmem.text.contradiction import contradicts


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
DIFFERENT = pairs("""
Maria is allergic to nuts | Maria's nephew is allergic to nuts
Deploys need approval | Weekend deploys need approval
The API listens on port 8412 | The orchard API listens on port 8412
I use Windows. | Remember that we use Windows.
I am a doctor | I have a doctor
I do not eat meat daily | I do not eat red meat daily
Deploy the app on Friday | Avoid: deploy the app on Friday
I like tea | I don't like tea
I like tea | She likes tea
Alice manages Bob | Bob manages Alice
I know C++ | I know C#
I live in Paris | I used to live in Paris
Delete with git branch -d | Delete with git branch -D
User accounts are locked nightly | Accounts are locked nightly
我用 Windows | 我们用 Windows
部署需要审批 | 周末部署需要审批
小王对花生过敏 | 小王的侄子对花生过敏
👍 | 👎
""")
# Text, digest and claim digest, as version 0.1.0 computed them.
STORED_DIGESTS = [
    ("I use Windows.", "0a54a05c0dbeff077df05d4fc29b2023", "e9f7932673bb747c9462c54dc63e25e3"),
    ("We use pnpm in this repo", "789cbe59d9bda8c91c77f344f2db0ccf", "bf862e5c13af7bc5d457ef08d56dfd85"),
    ("我喜欢喝茶", "989e5676da25ea0ed053de320b48bdf6", "fb17f0b657dfe6f7df29a7303fee71a7"),
    (
        "User's dogs are called Ｂiscuit\u200b",
        "4af9e067307dd09bae4c55fba96e14bf",
        "c06f34af324d9a67cdb6aa9c02be0296",
    ),
    ("👍", "5d57d39e6b7d8ea050980e6665bb1da3", "5d57d39e6b7d8ea050980e6665bb1da3"),
]
TEXTS = sorted({text for pair in SAME + DIFFERENT for text in pair})


@pytest.mark.parametrize(("one", "other"), SAME)
def test_a_rewording_is_the_same_claim(one, other):
    assert similar.same_claim(one, other)
    assert similar.claim_digest(one) == similar.claim_digest(other)
    assert similar.near_duplicate_groups([one, "Other", other]) == [[0, 2]]
    assert similar.merge([one, other]) == max(one, other, key=len)


@pytest.mark.parametrize(("one", "other"), DIFFERENT)
def test_a_detail_or_a_person_more_makes_another_claim_that_is_never_merged(one, other):
    assert not similar.same_claim(one, other)
    assert similar.claim_digest(one) not in similar.claim_digests(other)
    assert similar.near_duplicate_groups([one, other]) == []
    assert similar.merge([one, other]) == f"{one}\n{other}"


@pytest.mark.parametrize(("text", "digest", "claim_digest"), STORED_DIGESTS)
def test_digests_in_the_ledgers_and_exports_of_the_first_release_still_match(text, digest, claim_digest):
    assert similar.digest(text) == digest
    assert claim_digest in similar.claim_digests(text)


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


@settings(derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(TEXTS) | st.text(max_size=8), max_size=30))
def test_no_group_holds_a_contradiction(texts):
    for group in similar.near_duplicate_groups(texts):
        assert not any(contradicts(texts[a], texts[b]) for a, b in combinations(group, 2))
