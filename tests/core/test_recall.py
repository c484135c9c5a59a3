"""The block, its budget, and the server's policy."""

import uuid

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dsh_neatmem import NeatMemClient, Note
from dsh_neatmem.client import ServerInfo
from dsh_neatmem.ledger import recalls
from dsh_neatmem.ledger.conversations import Conversation
from dsh_neatmem.model import block
from dsh_neatmem.privacy.sanitize import query_text
from dsh_neatmem.recall import audit
from dsh_neatmem.recall.gather import Prompt, gather
from dsh_neatmem.recall.lines import Line
from dsh_neatmem.recall.select import Budget, select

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


def line(text, part="search", is_rule=False, successor=None):
    memory_id = str(uuid.uuid4())
    found = Line(memory_id, part, text=text, is_rule=is_rule, successor=successor)
    return found.showing(block.entry(memory_id, 1.8e9, text))


@quick
@given(
    st.lists(st.tuples(texts, st.sampled_from(list(block.PART_LABELS)), st.booleans()), max_size=12),
    st.builds(Budget, st.integers(300, 1200), st.integers(0, 900), st.integers(1, 5)),
)
def test_no_text_breaks_the_frame_or_the_budgets(memories, budget):
    lines = [line(*memory) for memory in memories]
    briefing = [each for each in lines if each.part != "search"]
    hits = [each for each in lines if each.part == "search"]
    decision = select(briefing, hits, set(), budget)
    text, chosen = decision.text, decision.chosen
    assert len(decision.lines) == len(lines) and len(text) <= budget.chars
    assert len([each for each in chosen if each.part == "search"]) <= budget.hits
    assert decision.briefing_chars <= budget.briefing_chars
    if chosen:
        heading, _, opening, *body, closing = text.splitlines()
        assert (heading, opening, closing) == (block.HEADING, block.OPEN, block.CLOSE)
        assert [each for each in body if each not in block.PART_LABELS.values()] == [e.shown for e in chosen]
        assert [text.count(part) for part in (block.HEADING, block.OPEN, block.CLOSE)] == [1, 1, 1]
        assert block.without_blocks(f"before\n{text}\nafter").split() == ["before", "after"]
    assert select([], chosen, set(decision.marks), budget).text == ""


def test_a_hit_in_view_keeps_its_place_and_an_oversize_one_does_not():
    seen, huge, second, third = map(line, ["seen", "x" * 7000, "second", "third"])
    decision = select([], [seen, huge, second, third], {seen.mark}, Budget(6000, 0, 2))
    assert [each.reason for each in decision.lines] == ["in-view", "oversize", None, "evicted"]


def test_an_outdated_hit_never_goes_in_without_its_successor():
    successor = line("x" * 7000)
    decision = select([], [successor, line("old", successor=successor.id)], set(), Budget(6000, 0, 5))
    assert [each.reason for each in decision.lines] == ["oversize", "successor-out"]


def test_a_pin_too_long_for_the_briefing_is_said_to_be_so():
    [pin] = select([line("x" * 1200, "pinned")], [], set(), Budget(6000, 1000, 5)).lines
    assert pin.reason == "briefing-full"


def test_a_small_budget_is_shared_between_the_briefing_and_the_hits():
    rules = [line(f"rule number {number}", "project-rules", is_rule=True) for number in range(30)]
    chosen = select(rules, [line("the hit")], set(), Budget(800, 3000, 5)).chosen
    assert chosen[0].text == "rule number 0" and chosen[-1].text == "the hit"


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
    monkeypatch.setattr(recalls, "RECALLS_KEPT", 3)
    for number in range(5):
        plugin.recall(f"prompt {number}")

    async def queries(context):
        return [each.query for each in audit.recalls_of(context, "later")]

    assert plugin.run(queries) == ["prompt 4", "prompt 3", "prompt 2"]
