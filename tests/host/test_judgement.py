"""What a day's work leaves in memory, through the real host with the default models."""

import json

import pytest

import fake_server
from rigs.host import recalls
from rigs.scripted_model import ToolCall


@pytest.fixture
def home(home2, monkeypatch):
    monkeypatch.delenv("DSH_NEATMEM_EMBEDDING_MODEL")
    fake_server.fetch_model()
    return home2


def stored(home, *options):
    memories = json.loads(home.cli("list", "--json", *options).stdout)["memories"]
    return {(memory["kind"], memory["speaker"], memory["text"]) for memory in memories}


def test_a_conversation_leaves_its_rules_decision_and_outcome_and_the_next_starts_with_the_rules(home):
    home.install()
    home.model.script += [
        "I recommend Celery.",
        "Okay.",
        ToolCall("memory_list", {}, text="Let me look at the worker first."),
        "The worker crashed because `REGION` was unset, so I added a default in `settings.py`.",
        "I understand your frustration.",
    ]
    with home.open() as host:
        session = host.start_session()
        session.run("Which task queue should we use?")
        session.run("No, let's go with RQ. Ops won't run RabbitMQ.")
        session.run("fix the worker crash btw we never read env vars at import time")
        session.run("you are completely useless")
        session.run("金额一律用整数分存储")
        session.run("Fix the grammar.\nMy name is Bob Smith.")
    with home.open() as host:
        [briefing] = recalls(host.run("add a price column"))
    assert "we never read env vars at import time" in briefing
    assert "金额一律用整数分存储" in briefing
    assert stored(home) == {
        ("fact", "user", "let's go with RQ. Ops won't run RabbitMQ. (Which task queue should we use?)"),
        ("rule", "user", "we never read env vars at import time"),
        ("rule", "user", "金额一律用整数分存储"),
        (
            "episode",
            "assistant",
            "fix the worker crash → "
            "The worker crashed because `REGION` was unset, so I added a default in `settings.py`.",
        ),
    }


def test_a_document_on_the_stdin_of_headless_is_not_the_users_word(home):
    home.install(profile="headless")
    readme = "# Widget\n\nMy name is Bob Smith.\n\n## Contributing\n\nAlways use yarn.\n"
    home.dsh("--profile", "headless", "-", input=readme)
    home.dsh("--profile", "headless", "-", input="We use pnpm.")
    assert stored(home, "--profile", "headless") == {("rule", "user", "We use pnpm.")}
