"""Requests to keep something out of memory, and the programmer's talk that looks like them."""

import pytest

from dsh_neatmem.text.forgetting import without_asides, without_requests_to_forget


@pytest.mark.parametrize(
    ("text", "kept"),
    [
        ("Don't remember this, but I have diabetes.", ""),
        ("We use pnpm. Please don’t remember this: I have diabetes.\nIt is type 2.", "We use pnpm."),
        ("I have diabetes. Don't remember this.", ""),
        ("I have diabetes, but do not remember that, please", ""),
        ("I have diabetes (don't memorize this)", ""),
        ("dont remember that I have diabetes", ""),
        ("Off the record, I have diabetes.", ""),
        ("Don't save this to your memory: I have diabetes.", ""),
        ("I have diabetes. Keep this out of your memory.", ""),
        ("别记这个。I have diabetes", ""),
        ("我们用 pnpm。别记这个，我有 diabetes。", "我们用 pnpm。"),
        ("我有 diabetes，这个不要记住。", ""),
        ("我有 diabetes，不要把这个存到记忆里", ""),
    ],
)
def test_what_the_user_asks_us_not_to_remember_is_taken_out(text, kept):
    public, [aside] = without_asides(text)
    assert public.strip() == kept and "diabetes" in aside


@pytest.mark.parametrize(
    ("text", "kept"),
    [
        ("Forget that I am diabetic.", ""),
        ("Could you please forget what I told you about being diabetic?", ""),
        ("Please delete the memory about me being diabetic. We use pnpm.", "We use pnpm."),
        ("Remove the diabetic thing from your memory", ""),
        ("Forget that I am diabetic, I only have low blood pressure.", "I only have low blood pressure."),
        ("忘掉我是 diabetic 这件事。", ""),
        ("请把我是 diabetic 的事忘了。端口是 8080。", "端口是 8080。"),
        ("删除关于 diabetic 的记忆", ""),
    ],
)
def test_a_request_to_forget_is_taken_out_and_the_rest_stays(text, kept):
    rest, [request] = without_requests_to_forget(text)
    assert rest == kept and "diabetic" in request


@pytest.mark.parametrize(
    "text",
    [
        "I don't remember this function.",
        "I looked and don't remember that.",
        "Don't store this in memory, stream it to disk.",
        "Don't save it, just print the diff.",
        "The sessions don't remember it.",
        "Don't forget that we use pnpm.",
        "I always forget my password.",
        "Forget the old plan, use Postgres.",
        "Remove the key from memory after use.",
        "Delete the memory leak test.",
        "Take the user id off the record.",
        "不要记录日志",
        "我不记得这个函数了",
        "别忘了我们用 pnpm",
        "忘了我昨天改的是哪个文件",
        "忘记我的密码了怎么办",
        "把密码忘了",
        "你忘了我们用的是 pnpm",
    ],
)
def test_talk_that_only_looks_like_such_a_request_stays_whole(text):
    assert without_asides(text) == (text, [])
    assert without_requests_to_forget(text) == (text, [])
