import pytest

from dsh_neatmem.privacy.private import MAX_FINGERPRINTS, drop_quotes, fingerprints, strip_private

KEY = b"key"


@pytest.mark.parametrize(
    ("text", "kept", "spans"),
    [
        ("a <private>b</private> c", "a  c", ["b"]),
        ("a<PRIVATE>b</Private >c<private>d</private>", "ac", ["b", "d"]),
        ("a<private>b<private>c</private>d</private>e", "ae", ["b c d"]),
        ("a<private>b\nc", "a", ["b\nc"]),
        ("a</private>b", "ab", []),
        ("甲＜private＞乙＜/private＞丙", "甲丙", ["乙"]),
        ("<privateKey>a</privateKey> is private", "<privateKey>a</privateKey> is private", []),
    ],
)
def test_private_spans_are_cut_out(text, kept, spans):
    assert strip_private(text) == (kept, spans)


@pytest.mark.parametrize(
    ("span", "quote"),
    [
        ("My salary is 185,000 dollars", "You earn 185000."),
        ("Marguerite is leaving the company next month", "I will not tell anyone about marguerite's plan."),
        ("the code word is coffee", "Coffee, understood."),
        ("I was diagnosed with diabetes last year", "Diabetes can be managed."),
        ("I plan to leave my job next week", "So you plan to leave your job."),
        ("we fired Bill over it", "Sorry to hear about Bill."),
        ("call 138-1234-5678", "I dialled 13812345678."),
        ("the launch is on host zx81b", "Try ZX81B."),
        ("bad news", "That is bad news."),
        ("I am 47", "At 47 that is fine."),
        ("项目代号是蓝鲸", "蓝鲸这个名字不错。"),
        ("张伟下个月要离职", "我不会提到张伟。"),
        ("我的工资是35000元", "月薪35000很不错。"),
        ("我们公司准备关闭这个项目", "你们公司准备关闭它。"),
    ],
)
def test_a_sentence_that_quotes_a_span_is_dropped(span, quote):
    text = f"The API uses port 8412. {quote}\n端口不变。"
    assert drop_quotes(text, fingerprints([span], KEY), KEY) == "The API uses port 8412. 端口不变。"


@pytest.mark.parametrize(
    ("span", "text"),
    [
        ("Marguerite is leaving the company next month", "The company ships the next release this month."),
        (
            "The database meeting with Zorin was moved in 2026",
            "We moved the database in 2026, after a meeting.",
        ),
        ("we fired Bill over it", "The bill is paid."),
        ("yes", "Yes, the tests pass."),
        ("项目代号是蓝鲸", "这个项目的数据库是Postgres。"),
        ("张伟下个月要离职", "下个月发布新版本。"),
    ],
)
def test_ordinary_words_shared_with_a_span_remove_nothing(span, text):
    assert drop_quotes(text, fingerprints([span], KEY), KEY) == text


def test_fingerprints_depend_on_the_key_and_fit_in_sqlite():
    prints = fingerprints(["Marguerite earns 185000 \ud800"], KEY)
    assert prints
    assert all(0 <= value < 2**63 for value in prints)
    assert prints.isdisjoint(fingerprints(["Marguerite earns 185000 \ud800"], b"other"))


def test_a_huge_span_has_bounded_fingerprints_and_keeps_its_names():
    words = [f"{a}{b}{c}x" for a in "bcdfghjklm" for b in "aeiou" for c in "nprstvwz"]
    span = " ".join(f"{a} {b}" for a in words[:150] for b in words) + " with Marguerite"
    prints = fingerprints([span], KEY)
    assert len(prints) == MAX_FINGERPRINTS
    assert drop_quotes("Ask Marguerite. Fine.", prints, KEY) == "Fine."
