"""Filing a text that is already a memory."""

from fake_server.extract import passages
from fake_server.extract.exchange import ASSISTANT, Exchange, Role, Verdict
from fake_server.judge.judge import Judge


def judge_text(text: str, judge: Judge) -> Verdict:
    """The kind and reach of a text that the user wrote to be remembered. It is never chatter."""
    kinds = {passage.kind for passage in passages.from_user(text)}
    return Verdict("episode" if kinds == {"episode"} else "fact")


def judge_memory(text: str, role: Role, source: Exchange | None, judge: Judge) -> Verdict:
    """How a memory of an earlier release would be filed today, given the exchange that it came from."""
    if role == "assistant":
        return Verdict("episode", ASSISTANT)
    return judge_text(text, judge)
