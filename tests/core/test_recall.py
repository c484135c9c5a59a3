"""The block, its budget, and the server's policy."""

import time
import uuid

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dsh_neatmem import NeatMemClient, Note
from dsh_neatmem.client import ServerInfo
from dsh_neatmem.ledger.conversations import Conversation
from dsh_neatmem.model import block
from dsh_neatmem.privacy.sanitize import query_text
from dsh_neatmem.recall import audit
from dsh_neatmem.recall.gather import Prompt, gather
from dsh_neatmem.recall.select import Candidate, select

HOSTILE = [
    block.CLOSE,
    block.OPEN,
    block.HEADING,
    block.WARNING,
    "\n",
    "\r",
    "\u2028",
    "\x85",
    "\u200b",
    "<",
    "/memories>",
    "- [",
]
texts = st.lists(st.sampled_from(HOSTILE) | st.text(max_size=60), max_size=8).map("".join)
quick = settings(derandomize=True, max_examples=200, deadline=None)


def candidate(text, origin="search"):
    memory_id = str(uuid.uuid4())
    return Candidate(memory_id, text, block.entry(memory_id, 1.8e9, text), origin)


@quick
@given(
    st.lists(st.tuples(texts, st.sampled_from(["pinned", "search", "briefing"])), max_size=12),
    st.integers(300, 1200),
    st.integers(0, 900),
    st.integers(1, 5),
)
def test_no_text_breaks_the_frame_or_the_budgets(memories, budget, briefing_budget, top_k):
    candidates = [candidate(*memory) for memory in memories]
    decision = select(candidates, set(), top_k=top_k, budget=budget, briefing_budget=briefing_budget)
    text, chosen = decision.text, decision.chosen
    assert len(decision.candidates) == len(candidates) and len(text) <= budget
    assert sum(each.origin == "search" for each in chosen) <= top_k
    briefing = [each.line for each in chosen if each.origin != "search"]
    assert not briefing or len(block.frame(briefing)) <= briefing_budget
    if chosen:
        assert text.splitlines() == [
            block.HEADING,
            block.WARNING,
            block.OPEN,
            *(each.line for each in chosen),
            block.CLOSE,
        ]
        assert [text.count(part) for part in (block.HEADING, block.OPEN, block.CLOSE)] == [1, 1, 1]
        assert block.without_blocks(f"before\n{text}\nafter").split() == ["before", "after"]
    again = select(
        chosen, {each.mark for each in chosen}, top_k=top_k, budget=budget, briefing_budget=briefing_budget
    )
    assert again.text == ""


def test_a_hit_in_view_keeps_its_place_and_an_oversize_one_does_not():
    seen, huge, second, third = map(candidate, ["seen", "x" * 7000, "second", "third"])
    decision = select([seen, huge, second, third], {seen.mark}, top_k=2, budget=6000, briefing_budget=0)
    assert [each.reason for each in decision.candidates] == ["in-view", "oversize", None, "evicted"]


def test_the_briefing_has_pins_then_the_newest_preferences(plugin):
    for days, text in [(3, "I prefer tabs."), (1, "Always answer me in Chinese."), (2, "I am vegetarian.")]:
        plugin.say(text, at=time.time() - days * 86400)
    plugin.remember("Releases ship on Tuesdays.", "--pin")
    plugin.remember("The linter is ruff.")
    expected = [
        "Releases ship on Tuesdays.",
        "Always answer me in Chinese.",
        "I am vegetarian.",
        "I prefer tabs.",
    ]
    assert block.texts_in(plugin.recall("hello there")) == expected
    plugin.env["DSH_NEATMEM_BRIEFING_MAX_CHARS"] = "260"
    assert block.texts_in(plugin.recall("hello there")) == expected[:2]
    plugin.env["DSH_NEATMEM_BRIEFING_MAX_CHARS"] = "0"
    assert plugin.recall("hello there") == ""


@pytest.mark.parametrize(
    ("policy", "prompt", "is_first", "is_recalled"),
    [
        ({}, "ruff", False, True),
        ({"min_query_chars": 5}, "ruff", True, False),
        ({"min_query_chars": 5}, "检查器", True, True),
        ({"inject_timing": "first"}, "ruff", True, True),
        ({"inject_timing": "first"}, "ruff", False, False),
        ({"inject_timing": "off"}, "ruff", True, False),
        ({"recent_memory_delay_seconds": 60}, "ruff", True, False),
    ],
)
def test_the_servers_policy_is_honoured(plugin, monkeypatch, policy, prompt, is_first, is_recalled):
    plugin.run(lambda context: context.client.add_many([Note("ruff", run_id="s1"), Note("检查器")]))
    extensions = plugin.run(lambda context: context.client.info()).extensions

    async def info(*_):
        return ServerInfo.model_validate({"client_policy": policy, "server_info": {"extensions": extensions}})

    monkeypatch.setattr(NeatMemClient, "info", info)
    recall = plugin.run(
        lambda context: gather(context, Prompt(Conversation("s1"), prompt, is_first=is_first))
    )
    assert bool(recall.decision.text) == is_recalled


def test_a_long_query_keeps_both_ends_and_no_secret():
    key = "ghp_" + "a1B2" * 9
    query = query_text(f"start <private>hidden</private> {key} " + "😀 word " * 300_000 + f" {key} end")
    assert query.startswith("start") and query.endswith("[secret] end") and len(query) <= 1000
    assert "hidden" not in query and "a1B2" not in query


def test_the_audit_is_bounded(plugin, monkeypatch):
    monkeypatch.setattr(audit, "RECALLS_KEPT", 3)
    for number in range(5):
        plugin.recall(f"prompt {number}")

    async def queries(context):
        return [each.query for each in audit.recalls_of(context, "later")]

    assert plugin.run(queries) == ["prompt 4", "prompt 3", "prompt 2"]
