import random

import pytest

from dsh_neatmem.privacy.private import MAX_FINGERPRINTS, drop_quotes, fingerprints
from dsh_neatmem.privacy.sanitize import memory_text, what_was_left_out
from dsh_neatmem.privacy.tags import strip_private

KEY = b"key"


@pytest.mark.parametrize(
    ("text", "kept", "spans"),
    [
        ("a <private>b</private> c", "a  c", ["b"]),
        ("a<PRIVATE>b</Private >c<private>d</private>", "ac", ["b", "d"]),
        ("a<private>b<private>c</private>d</private>e", "ae", ["b c d"]),
        ("a<private>b\nc", "a", ["b\nc"]),
        ("a</private>b", "b", ["a"]),
        ("<private>a</private>b</private>c", "c", ["a", "b"]),
        ("甲＜private＞乙＜/private＞丙", "甲丙", ["乙"]),
        ("<privateKey>a</privateKey> is private", "<privateKey>a</privateKey> is private", []),
    ],
)
def test_private_spans_are_cut_out(text, kept, spans):
    assert strip_private(text) == (kept, spans)


@pytest.mark.parametrize(
    ("typed", "stored"),
    [
        ("\x1b[31mFAILED\x1b[0m means a stale lock", "FAILED means a stale lock"),
        ("a <\x1b[1mprivate\x1b[0m>b</private>c", "a c"),
        ("\x1b[35mDB_PASSWORD\x1b[0m=\x1b[32mhunter22x\x1b[0m", "DB_PASSWORD=[secret]"),
        (r"Red is \x1b[31m, or ESC[31m", r"Red is \x1b[31m, or ESC[31m"),
    ],
)
def test_colour_codes_are_not_stored_and_hide_nothing(typed, stored):
    assert memory_text(typed) == stored


OPENERS = [
    *(
        "<privat>",
        "<pirvate>",
        "<privte>",
        "<privatte>",
        "<Privaet>",
        "<prvte>",
        "< private >",
        "<pri\u200bvate>",
    ),
    *(
        "&lt;private&gt;",
        "&amp;lt;private&amp;gt;",
        "&#60;private&#62;",
        "\\<private\\>",
        "\\u003cprivate\\u003e",
    ),
    *("[private]", "《private》", "<私密>", "<private note>", '<private reason="hr">', "<private>"),
]
CLOSERS = [
    *("</private>", "</privat>", "</pirvate>", "<\\private>", "<private/>", "</private", "&lt;/private&gt;"),
    *("[/private]", "<\\/private>", "＜／private＞", "</私密>"),
]


@pytest.mark.parametrize("opener", OPENERS)
def test_mistyped_and_escaped_tags_hide_the_text_between_them(opener):
    for closer in CLOSERS:
        assert strip_private(f"Hello. {opener}I earn 5{closer} Bye.") == ("Hello.  Bye.", ["I earn 5"])


@pytest.mark.parametrize(
    "text",
    [
        "Note this <privat>I earn 185000",
        "&lt;private&gt; I earn 185000",
        "I earn 185000</private>",
        "I earn 185000 </private>",
        "<private I earn 185000</private>",
        "private>I earn 185000</private>",
        "I work with <private> 185000 Ltd",
        "We use <private>185000",
        "<private> tag number 185000</private>",
        "<private>a `</private>` then 185000",
        "我的工资是185000</private>",
        "我欠185000了</private>",
        "密码用<private>185000",
        "`<private>185000</private>`",
    ],
)
def test_a_tag_that_lacks_its_partner_still_hides(text):
    assert "185000" not in strip_private(text)[0]


@pytest.mark.parametrize(
    "text",
    [
        "Run ssh -i <private key> deploy@host, and then restart nginx.",
        "ping <private IP of the db> from &lt;private subnet&gt; first",
        "The <private> tag keeps things out of memory, and we use it for client names.",
        "Wrap client names in <private> before pasting them.",
        "Use `<private>` for salaries, and close it with `</private>`. The port is 80.",
        "Write <private>…</private> around them.",
        "Put it between <private> and </private>, always.",
        "How does <private> work? I want to know.",
        "The parser must reject a stray </private> with an error.",
        "The <private> tag must be closed with </private> in our docs.",
        "敏感信息用<private>标签包起来，其他照常。",
        "我们用 <private> 来隐藏客户名字。",
        "let key: PKey<Private> = load()?; use it",
        "<privateIp>10.0.0.1</privateIp> <pirate>Anne</pirate> [private] repo, sort </private/tmp/x",
    ],
)
def test_a_mention_or_a_placeholder_loses_nothing(text):
    assert strip_private(text) == (text, [])
    assert strip_private(f"{text} <private>I earn 5</private> Bye.") == (f"{text}  Bye.", ["I earn 5"])


def test_text_in_proper_tags_is_hidden_whatever_stands_around_it():
    chance = random.Random(4)
    pieces = [*OPENERS, *CLOSERS, "the", "tag", "use", "`", " ", "\n", "<", ">", "和", "<private key>"]
    for _ in range(2000):
        around = ["".join(chance.choices(pieces, k=chance.randrange(5))) for _ in range(2)]
        assert "185000" not in strip_private("<private>I earn 185000</private>".join(around))[0], around


def test_the_user_is_told_what_a_written_text_loses():
    assert what_was_left_out("We use the <private> tag, and [secret] stands for a password.") == ""
    assert what_was_left_out("The password is Zebra4471moon. <private>I earn 5") == (
        "Left out what <private> tags mark (8 characters). Replaced a secret with [secret]."
    )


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
