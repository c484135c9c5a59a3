"""Seeing, correcting and deleting, through the CLI."""

import re
import time

import pytest

from dsh_neatmem import InputError, NeatMemClient, Note
from dsh_neatmem.curation import sync
from rigs.plugin import Failed

RECEIPT = "Background subagent 3f2a1c9e-1111-4222-8333-444455556666 finished and sent a message."


def test_a_memory_can_be_remembered_shown_edited_and_reverted(plugin):
    memory_id = plugin.remember("the cache is redis")
    assert plugin.remember("The cache is Redis") == memory_id
    plugin.shell("edit", memory_id[:6], "the cache is valkey")
    plugin.recall("the cache is")
    shown = plugin.json("show", memory_id[:6])
    assert (shown["text"], shown["source"], shown["recalled"]) == ("the cache is valkey", "remember", 1)
    assert [change["new"] for change in shown["history"]] == ["the cache is redis", "the cache is valkey"]
    assert plugin.json("conflict")["conflicts"] == []
    plugin.shell("revert", memory_id)
    assert [hit["text"] for hit in plugin.json("search", "cache")["memories"]] == ["the cache is redis"]


@pytest.mark.parametrize(
    ("command", "state"), [("archive", "archived"), ("delete", "trashed"), ("reject", "archived")]
)
def test_restore_brings_back_id_date_scope_and_pin(plugin, command, state):
    plugin.say("I am allergic to peanuts", at=int(time.time()) - 9 * 86400)
    [before] = plugin.memories()
    plugin.shell("pin", before["id"])
    plugin.shell(command, before["id"])
    assert (plugin.texts(), plugin.texts(state)) == ([], [before["text"]])
    recalled = plugin.recall("peanuts")
    assert before["id"][:8] not in recalled and (command == "archive" or "peanuts" not in recalled)
    plugin.shell("restore", before["id"][:8])
    assert plugin.memories() == [before | {"pinned": True}]
    assert before["id"][:8] in plugin.recall("something unrelated")
    assert [change["event"] for change in plugin.json("show", before["id"])["history"]][-1] == "RESTORE"


def test_a_change_of_scope_keeps_the_id_and_decides_who_sees_it(plugin, tmp_path):
    plugin.recall("hello", "s1")
    memory_id = plugin.remember("the linter is ruff")
    plugin.shell("scope", memory_id, "session", "--session", "s1")
    assert memory_id[:8] in plugin.recall("the linter is", "s1") and not plugin.recall("the linter is", "s2")
    plugin.shell("scope", memory_id, "user")
    plugin.folder = tmp_path
    assert memory_id[:8] in plugin.recall("the linter is")
    assert plugin.texts() == ["the linter is ruff"]


@pytest.mark.parametrize("delivered", [False, True])
def test_what_was_said_before_a_deletion_does_not_bring_it_back(plugin, delivered):
    plugin.say("The vault port is 8200.")
    plugin.queue("The vault port is 8200.", session="s2")
    if delivered:
        plugin.deliver(flush=False)
    plugin.shell("delete", plugin.id_of("The vault port is 8200."))
    plugin.deliver()
    plugin.say("thanks", reply="The vault port is 8200.")
    assert not [text for text in plugin.texts() if "vault" in text]
    plugin.say("The vault port is 8200.", session="s3")
    assert "The vault port is 8200." in plugin.texts()


def test_a_rejected_claim_stays_out_until_it_is_remembered(plugin, tmp_path):
    plugin.say("I am vegetarian")
    plugin.shell("reject", plugin.id_of("I am vegetarian")[:8], "bad", "guess")
    assert plugin.memories("archived")[0]["note"] == "bad guess"
    plugin.say("I am vegetarian", session="s2")
    plugin.run(lambda context: context.client.add(Note("User is vegetarian", "dsh-neatmem:user")))
    assert plugin.recall("who is vegetarian") == ""
    plugin.deliver()
    assert plugin.run(lambda context: context.client.page()).results == []
    plugin.remember("I am vegetarian")
    assert "I am vegetarian" in plugin.recall("am I vegetarian")


def test_deleting_one_of_two_copies_keeps_the_other(plugin):
    first, second = plugin.run(lambda context: context.client.add_many([Note("twin fact")] * 2))
    plugin.shell("delete", first)
    plugin.deliver()
    assert [memory["id"] for memory in plugin.memories()] == [second]


def test_true_deletion_needs_the_trash_and_a_yes_and_leaves_no_text(plugin):
    plugin.say("the safe word is zanzibar")
    plugin.recall("is the safe word zanzibar")
    plugin.queue("the safe word is zanzibar", session="s2")
    memory_id = plugin.id_of("the safe word is zanzibar")
    plugin.shell("pin", memory_id)
    assert "MEMORY.md" in plugin.files_holding("zanzibar")
    with pytest.raises(Failed, match="not in the trash"):
        plugin.shell("trash", "delete", memory_id, "--yes")
    plugin.tool("memory_delete", id=memory_id)
    with pytest.raises(Failed, match="--yes"):
        plugin.shell("trash", "empty")
    assert "session logs" in plugin.shell("trash", "empty", "--yes")
    assert plugin.files_holding("zanzibar") == []
    with pytest.raises(Failed, match="no memory"):
        plugin.shell("restore", memory_id)


@pytest.mark.parametrize("command", [["archive"], ["scope", "user"]])
@pytest.mark.parametrize("step", ["add_many", "delete"])
@pytest.mark.parametrize("after_the_write", [False, True])
def test_a_crash_in_the_middle_of_a_move_loses_and_doubles_nothing(
    plugin, monkeypatch, command, step, after_the_write
):
    memory_id, real = plugin.remember("the linter is ruff"), getattr(NeatMemClient, step)

    async def crash(*arguments):
        if after_the_write:
            await real(*arguments)
        raise SystemExit

    with monkeypatch.context() as patched, pytest.raises(SystemExit):
        patched.setattr(NeatMemClient, step, crash)
        plugin.shell(command[0], memory_id, *command[1:])
        plugin.shell("restore", memory_id)
    found = plugin.memories() + plugin.memories("archived")
    assert [(memory["id"], memory["text"]) for memory in found] == [(memory_id, "the linter is ruff")]
    assert len(plugin.run(lambda context: context.client.page()).results) == len(plugin.memories())


def test_a_fact_merged_in_during_an_unfinished_move_is_kept(plugin, monkeypatch):
    memory_id = plugin.remember("editor = vim")

    async def crash(*_):
        raise SystemExit

    with monkeypatch.context() as patched, pytest.raises(SystemExit):
        patched.setattr(sync, "_leave", crash)
        plugin.shell("archive", memory_id)
    plugin.run(lambda context: context.client.update(memory_id, "editor = emacs"))
    assert (plugin.texts(), plugin.texts("archived")) == (["editor = emacs"], ["editor = vim"])


def test_why_gives_each_candidate_its_reason(plugin):
    plugin.env |= {"DSH_NEATMEM_TOP_K": "1", "DSH_NEATMEM_CONTEXT_MAX_CHARS": "400"}
    owners = {
        "other-project": "dsh-neatmem:project:x:1",
        "unowned": "dsh-neatmem:unowned",
        "session": "dsh-neatmem:session:z",
    }
    notes = [Note("deploy target is mars", owner) for owner in owners.values()]
    expected = dict(zip(plugin.run(lambda context: context.client.add_many(notes)), owners, strict=True))
    expected |= {
        plugin.remember("deploy target is fly"): None,
        plugin.remember("the old deploy target is heroku still"): "evicted",
        plugin.remember("deploy target is " * 40, "--pin"): "oversize",
        (archived := plugin.remember("deploy target is aws")): "inactive",
    }
    plugin.shell("archive", archived)
    unrelated = plugin.remember("The canteen opens at 12.")
    block = plugin.recall("deploy target is fly")
    told = plugin.json("why")
    assert {line["id"]: line["reason"] for line in told["lines"]}.items() >= expected.items()
    assert (told["bytes"], told["left"]) == (len(block.encode()), 400 - len(block))
    assert "below the threshold" in plugin.shell("why", unrelated[:8])


def test_cost_marks_estimates_and_what_is_unknown(plugin, request):
    plugin.remember("the cache is redis")
    block = plugin.recall("the cache is")
    today = plugin.json("cost")["today"]
    assert today["injection"]["bytes"] == len(block) and today["injection"]["estimated"]
    assert (today["encoding"]["tokens"] is None) == ("neatmem]" in request.node.name)
    assert re.search(r"injection +~\d+", plugin.shell("cost"))


def test_doctor_counts_and_gives_remedies(plugin):
    plugin.remember("The cache is redis.")
    plugin.run(lambda context: context.client.add(RECEIPT))
    checks = {check["name"]: check for check in plugin.json("doctor")["checks"]}
    assert checks["memories"]["finding"].startswith("2 active")
    assert "purge" in checks["junk"]["remedy"]
    assert "would have blocked 1, of which you kept 1" in checks["value gate"]["finding"]


def test_tools_see_only_their_scope_and_say_when_they_cut(plugin):
    [foreign] = plugin.run(lambda context: context.client.add_many([Note("x", "dsh-neatmem:project:x:1")]))
    for name, arguments in [("memory_get", {}), ("memory_delete", {}), ("memory_update", {"text": "y"})]:
        for memory_id in (foreign, foreign[:8], "*", "?user_id=u&", plugin.remember("mine")[:4]):
            with pytest.raises(InputError, match="memory_search"):
                plugin.tool(name, id=memory_id, **arguments)
    plugin.run(lambda context: context.client.add_many([Note(f"fact {n} " + "pad " * 20) for n in range(25)]))
    seen, offset = [], 0
    while offset is not None:
        page = plugin.tool("memory_list", offset=offset)
        assert len(page) <= 1200
        seen += re.findall(r"fact (\d+)", page)
        offset = int(more[1]) if (more := re.search(r"offset (\d+)", page)) else None
    assert sorted(map(int, seen)) == list(range(25))
    long = plugin.tool("memory_get", id=plugin.remember("long " * 1000))
    assert len(long) <= 1200 and long.endswith("(cut)\n</memories>")
    plugin.say("region = frankfurt", session="mine")
    assert plugin.tool("memory_list", "mine", sessionScope=True).count("\n- ") == 1
