"""An action changes just what was shown, and can be undone."""

import uuid
from dataclasses import replace

import pytest

from dsh_neatmem import InputError, Note
from dsh_neatmem.curation import catalog, cleanup, edits
from dsh_neatmem.curation.entries import named, new_record
from dsh_neatmem.curation.sync import syncing
from dsh_neatmem.model.scopes import USER, View
from rigs.plugin import Failed

EVERYTHING = View(everything=True)


def receipt():
    return f"Background subagent {uuid.uuid4()} finished and sent a message."


def add(plugin, *texts, owner=USER, **metadata):
    return plugin.run(
        lambda context: context.client.add_many([Note(text, owner, metadata=metadata) for text in texts])
    )


def add_pending(plugin, text):
    record = replace(named(new_record(text, USER, "distillation")), state="pending")

    async def put(context):
        async with syncing(context) as writer:
            writer.put(record)

    plugin.run(put)
    return record.id


def test_purge_shows_all_that_it_takes_and_spares_what_is_named(plugin):
    spared, *junk = add(plugin, *(receipt() for _ in range(55)))
    add(plugin, "The cache is redis.")
    preview = plugin.shell("purge", "--dry-run")
    assert all(memory_id[:8] in preview for memory_id in [spared, *junk])
    plugin.shell("purge", "--except", spared[:8])
    assert sorted(memory["id"] for memory in plugin.memories("archived")) == sorted(junk)
    plugin.shell("purge", "undo")
    assert len(plugin.texts()) == 56


def test_purge_offers_chatter_but_nothing_that_the_user_vouched_for(plugin):
    chatter, pinned, promoted = add(plugin, "ok cool", "sounds good", "use tabs", kind="chatter")
    plugin.shell("pin", pinned)
    plugin.shell("kind", promoted, "rule")
    assert plugin.json("purge")["junk"] == [{"id": chatter, "reason": "chatter"}]
    assert plugin.texts("archived") == ["ok cool"]


@pytest.mark.parametrize(
    ("preview", "act"), [(["purge", "--dry-run"], ["purge"]), (["integrate"], ["integrate", "run"])]
)
def test_a_command_does_not_act_on_a_preview_that_is_stale(plugin, preview, act):
    add(plugin, *[receipt()] * 2)
    plugin.shell(*preview)
    unseen = receipt()
    add(plugin, unseen, unseen)
    with pytest.raises(Failed, match="changed since the preview") as refusal:
        plugin.shell(*act)
    assert unseen[:50] in str(refusal.value) and plugin.texts("archived") == []
    plugin.shell(*act)
    assert len(plugin.texts("archived")) == 4


@pytest.mark.parametrize(
    "change", [["edit", "I like green tea, unsweetened"], ["archive"], ["scope", "project"]]
)
def test_a_merge_is_refused_when_a_member_has_changed(plugin, change):
    first, _ = add(plugin, "I like green tea", "User likes green tea")
    [group] = plugin.run(lambda context: cleanup.find_groups(context, EVERYTHING))
    plugin.shell(change[0], first, *change[1:])
    texts = plugin.texts()
    with pytest.raises(InputError, match="changed since they were shown"):
        plugin.run(lambda context: cleanup.integrate(context, [group.shown]))
    assert plugin.texts() == texts


def test_a_purge_is_refused_when_a_memory_has_changed(plugin):
    texts = [receipt(), receipt()]
    shown = dict(zip(add(plugin, *texts), texts, strict=True))
    plugin.shell("edit", next(iter(shown)), "The cache is redis.")
    with pytest.raises(InputError, match="changed since they were shown"):
        plugin.run(lambda context: cleanup.purge(context, shown))
    assert plugin.texts("archived") == []


def test_integrate_merges_within_a_scope_and_keeps_the_users_word(plugin):
    [pinned] = add(plugin, "I like green tea", owner="a", speaker="user", kind="rule")
    add(plugin, "The user likes green tea", owner="a", speaker="assistant")
    add(plugin, "I like green tea", owner="b")
    plugin.shell("pin", pinned)
    plugin.shell("integrate", "run")
    found = {each["owner"]: (each["text"], each["kind"], each["pinned"]) for each in plugin.memories()}
    assert found == {"a": ("I like green tea", "rule", True), "b": ("I like green tea", "fact", False)}
    assert plugin.texts("archived") == ["I like green tea", "The user likes green tea"]


def test_integrate_leaves_what_says_something_else(plugin):
    add(plugin, "Maria is allergic to nuts", "Maria's nephew is allergic to nuts", kind="episode")
    add(plugin, "Deploys need approval", "Weekend deploys need approval", "部署需要审批", "周末部署需要审批")
    assert plugin.json("integrate")["groups"] == []


def test_a_move_to_a_scope_with_the_same_text_gives_one_memory(plugin):
    stays = plugin.remember("The linter is ruff.", "--scope", "user")
    moves = plugin.remember("the linter is ruff", "--scope", "project", "--pin", "--rule")
    before = sorted(plugin.memories(), key=lambda memory: memory["id"])
    plugin.shell("scope", moves, "user")
    assert [(each["id"], each["pinned"], each["kind"]) for each in plugin.memories()] == [
        (stays, True, "rule")
    ]
    plugin.shell("undo")
    assert sorted(plugin.memories(), key=lambda memory: memory["id"]) == before


@pytest.mark.parametrize("way_out", ["purge", "archive", "delete", "reject"])
def test_a_pending_memory_is_restored_as_pending(plugin, way_out):
    memory_id = add_pending(plugin, receipt())
    plugin.shell(way_out, *([] if way_out == "purge" else [memory_id]))
    assert "Pending again" in plugin.shell("restore", memory_id)
    assert (plugin.texts(), len(plugin.texts("pending"))) == ([], 1)


@pytest.mark.parametrize("action", ["confirm", "reject", "archive", "delete"])
def test_undo_takes_back_a_decision_on_a_pending_memory(plugin, action):
    memory_id = add_pending(plugin, "The cache is redis.")
    before = plugin.json("show", memory_id)
    plugin.shell(action, memory_id)
    assert f"`{action}`" in plugin.shell("undo")
    assert plugin.json("show", memory_id) == before and plugin.texts() == []
    with pytest.raises(Failed, match="nothing to undo"):
        plugin.shell("undo")


def test_undo_goes_back_step_by_step_but_not_over_another_clients_edit(plugin):
    memory_id = plugin.remember("The cache is redis.")
    for words in (["scope", memory_id, "user"], ["reject", memory_id], ["delete", memory_id]):
        plugin.shell(*words)
    for state in ("archived", "active"):
        plugin.shell("undo")
        assert plugin.json("show", memory_id)["state"] == state
    [stored] = plugin.run(lambda context: context.client.page()).results
    plugin.run(lambda context: context.client.update(stored.id, "The cache is valkey."))
    with pytest.raises(Failed, match="has changed since"):
        plugin.shell("undo")
    assert [(each["text"], each["scope"]) for each in plugin.memories()] == [("The cache is valkey.", "user")]


def test_a_memory_that_was_trashed_meanwhile_is_not_edited(plugin):
    memory_id = plugin.remember("The cache is redis.")
    [entry] = plugin.run(lambda context: catalog.find(context, EVERYTHING, [memory_id]))
    plugin.shell("delete", memory_id)
    with pytest.raises(InputError, match="changed elsewhere"):
        plugin.run(lambda context: edits.edit(context, entry, "The cache is valkey."))
    with pytest.raises(Failed, match="in the trash"):
        plugin.shell("edit", memory_id, "The cache is valkey.")
    assert plugin.texts("trashed") == ["The cache is redis."]
