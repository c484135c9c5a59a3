"""Turns arrive once, in order, in the right scope."""

import time

import httpx
import pytest

from dsh_neatmem import Message, Note
from rigs.plugin import Plugin


def stored_messages(url, plugin):
    body = {"user_id": plugin.env["DSH_NEATMEM_USER_ID"], "limit": 1000, "order": "asc"}
    return httpx.post(f"{url}/v1/messages/query/", json=body, trust_env=False).json()["messages"]


def current(plugin):
    """NeatMem overwrites an earlier statement, and the bundled server marks it as outdated."""
    return sorted(memory["text"] for memory in plugin.memories() if not memory["outdated_by"])


@pytest.mark.parametrize("sessions", ["aaa", "aba", "abb"])
def test_vim_then_emacs_then_vim_ends_as_vim(plugin, sessions):
    for editor, session in zip(["vim", "emacs", "vim"], sessions, strict=True):
        plugin.queue(f"editor = {editor}", session=session)
    plugin.deliver()
    assert current(plugin) == ["editor = vim"]


def test_the_newer_statement_wins_across_interleaved_conversations(plugin):
    for text, session in [("editor = vim", "a"), ("editor = emacs", "b"), ("shell = fish", "a")]:
        plugin.queue(text, session=session)
    plugin.deliver()
    assert current(plugin) == ["editor = emacs", "shell = fish"]


def test_a_late_turn_keeps_its_original_time(plugin):
    said_at = int(time.time()) - 40 * 86400
    plugin.say("region = frankfurt", at=said_at)
    assert plugin.memories()[0]["updated_at"] == said_at


def test_a_backlog_past_1000_messages_is_all_extracted(plugin):
    plugin.queue("region = north")
    plugin.queue(*["ok"] * 520, reply="Fine.")
    plugin.say("shell = fish")
    assert {"region = north", "shell = fish"} <= set(plugin.texts())


def test_a_large_import_pushes_no_unextracted_turn_out(isolated, neatmem, tmp_path):
    plugin = Plugin(isolated, neatmem.url)
    plugin.queue("region = north")
    plugin.deliver(flush=False)
    (tmp_path / "notes.md").write_text("".join(f"- note {number} of many\n" for number in range(520)))
    plugin.shell("import", tmp_path / "notes.md", "--assign", "project")
    assert "region = north" in plugin.texts()  # extracted before the import had filled half the store


def test_odd_text_and_a_huge_paste_pass_without_harm(plugin, url):
    paste = "head = start\n" + "😀" * 1_000_000 + "\ntail = end"
    plugin.queue("nul = a\x00b \ud83d", paste)
    plugin.deliver(flush=False)
    first, second = (message["content"] for message in stored_messages(url, plugin))
    assert first == "nul = ab"
    assert second.startswith("head = start") and second.endswith("tail = end") and len(second) <= 32_000
    assert plugin.recall(paste) is not None and plugin.queued() == []


def test_what_the_typescript_client_stored_is_recalled_as_it_is(plugin):
    async def store(context):
        await context.client.send([Message("user", "the build server is named hydra")], run_id="old")
        await context.client.flush(run_id="old")
        await context.client.add(Note("the test server is named lynx", agent_id="their-agent"))

    plugin.run(store)
    assert "the build server is named hydra" in plugin.recall("what is the build server named")
    assert "lynx" in plugin.recall("what is the test server named")


@pytest.mark.parametrize("others", [50, 130])
def test_this_projects_fact_is_found_among_many_like_it(plugin, others):
    notes = [Note(f"the api port is {8000 + n}", f"dsh-neatmem:project:p{n}:{n:016x}") for n in range(others)]
    plugin.run(lambda context: context.client.add_many(notes))
    plugin.say("In this repo the api port is 7777 for local work")
    block = plugin.recall("the api port is")
    assert "7777" in block and "port is 80" not in block
    assert "port is 80" not in plugin.tool("memory_search", query="the api port is", threshold=0)
    plugin.env["DSH_NEATMEM_RECALL_SCOPE"] = "user"
    assert " project p7] the api port is 8007" in plugin.recall("the api port is 8007")


def test_personal_sentences_follow_the_user_and_the_rest_stays(plugin, tmp_path):
    plugin.say("Always answer me in Chinese.\nThis service uses Postgres 16.")
    plugin.folder = tmp_path
    block = plugin.recall("which Postgres does this service use")
    assert "Always answer me in Chinese." in block and "Postgres" not in block


def test_a_configured_agent_id_is_used_for_everything(plugin):
    plugin.remember("the other scope uses tabs")
    plugin.env["DSH_NEATMEM_AGENT_ID"] = "fixed"
    plugin.say("My name is Ada.\nThis repo uses tabs.")
    assert {memory["owner"] for memory in plugin.memories() if memory["source"] == "conversation"} == {
        "fixed"
    }
    assert "other scope" not in plugin.recall("which repo uses tabs")


def test_conversations_that_take_turns_cost_no_extraction_for_each_turn(isolated, neatmem):
    plugin, before = Plugin(isolated, neatmem.url), neatmem.backend.calls["extract"]
    for number in range(8):
        plugin.queue(f"key{number} = value", session="ab"[number % 2])
    plugin.deliver()
    assert (len(plugin.texts()), neatmem.backend.calls["extract"] - before) == (8, 2)


def test_each_part_of_a_message_reaches_as_far_as_it_says(plugin):
    plugin.say(
        "In all my projects, use pnpm.\nThe API port is 3000.\nFor this session only, always use yarn."
    )
    scopes = {word: each["scope"] for each in plugin.memories() for word in each["text"].strip(".").split()}
    assert (scopes["pnpm"], scopes["3000"], scopes["yarn"]) == ("user", "project", "session")


def test_a_part_that_two_messages_share_is_no_resend(isolated, neatmem):
    plugin = Plugin(isolated, neatmem.url)
    plugin.queue("My editor is vim. port = 1", "My editor is emacs.", "My editor is vim. host = a")
    plugin.deliver()
    sent = [each["content"].strip() for each in stored_messages(neatmem.url, plugin)]
    assert [text.split()[-1] for text in sent] == ["vim.", "1", "emacs.", "vim.", "a"]


@pytest.mark.parametrize("said", ["Don't remember this, but I have diabetes.", "我有 diabetes。别记这个。"])
def test_what_the_user_asks_us_not_to_remember_never_leaves_the_machine(plugin, url, said):
    plugin.queue(said, reply="With diabetes, eat less sugar.")
    plugin.deliver(flush=False)
    assert stored_messages(url, plugin) == [] and plugin.files_holding("diabetes") == []
