"""Conflicts stay open until they are settled, and a choice changes just its two sides."""

import pytest

from dsh_neatmem import Note
from rigs.plugin import Failed

OLD, NEW, THIRD = "port = 22", "port = 2200", "port = 8022"


def pairs(plugin):
    return sorted((each["old_text"], each["text"]) for each in plugin.json("conflict")["conflicts"])


def snapshot(plugin):
    """All that an undone action must leave as it was."""
    fields = ("id", "text", "state", "owner", "pinned", "kind", "speaker", "outdated_by", "conflict_with")
    states = ("active", "pending", "archived", "trashed")
    memories = sorted([each[key] for key in fields] for state in states for each in plugin.memories(state))

    async def blacklist(context):
        return context.tombstones.every()

    return memories, pairs(plugin), plugin.run(blacklist)


def import_note(plugin, text):
    path = plugin.folder.parent / "notes.md"
    path.write_text(f"- {text}\n")
    plugin.shell("import", path, "--assign", "project")


@pytest.fixture(params=["said, then said", "written, then said", "said, then imported"])
def disputed(request, plugin):
    """A plugin with one open conflict, of OLD against NEW."""
    first, then = request.param.split(", then ")
    if first == "said":
        plugin.say(OLD)
    else:
        plugin.remember(OLD)
    if then == "said":
        plugin.say(NEW)
    else:
        import_note(plugin, NEW)
    assert pairs(plugin) == [(OLD, NEW)]
    return plugin


@pytest.mark.parametrize(
    ("choice", "kept"), [("keep-new", [NEW]), ("keep-old", [OLD]), ("keep-both", [OLD, NEW])]
)
def test_a_conflict_is_settled_as_chosen_and_can_be_opened_again(disputed, choice, kept):
    before = snapshot(disputed)
    [conflict] = disputed.json("conflict")["conflicts"]
    disputed.shell("conflict", choice, conflict["id"][:8])
    assert (disputed.texts(), pairs(disputed)) == (kept, [])
    assert not any(memory["outdated_by"] for memory in disputed.memories())
    with pytest.raises(Failed, match="in no conflict"):
        disputed.shell("conflict", choice, conflict["id"][:8])
    disputed.shell("undo")
    assert snapshot(disputed) == before


@pytest.mark.parametrize("side", ["id", "old_id"])
def test_a_conflict_outlasts_the_archive_and_a_change_of_scope(disputed, side):
    before = snapshot(disputed)
    [conflict] = disputed.json("conflict")["conflicts"]
    disputed.shell("archive", conflict[side])
    assert pairs(disputed) == [] and not any(memory["outdated_by"] for memory in disputed.memories())
    disputed.shell("restore", conflict[side])
    assert snapshot(disputed) == before
    disputed.shell("scope", conflict["id"], conflict["old_id"], "user")
    assert pairs(disputed) == [(OLD, NEW)]
    links = [memory[7] for memory in before[0]]
    assert [memory[7] for memory in snapshot(disputed)[0]] == links


def test_both_stay_unlinked_after_a_move(disputed):
    disputed.shell("conflict", "keep-both", "--all")
    disputed.shell("scope", *(memory["id"] for memory in disputed.memories()), "user")
    assert pairs(disputed) == [] and [memory["outdated_by"] for memory in disputed.memories()] == [None, None]


def test_the_pin_follows_keep_new(disputed):
    [conflict] = disputed.json("conflict")["conflicts"]
    disputed.shell("pin", conflict["old_id"])
    before = snapshot(disputed)
    disputed.shell("conflict", "keep-new", "--all")
    assert [(memory["text"], memory["pinned"]) for memory in disputed.memories()] == [(NEW, True)]
    assert not any(memory["pinned"] for memory in disputed.memories("archived"))
    disputed.shell("undo")
    assert snapshot(disputed) == before


def test_a_conflict_outlasts_a_merge(disputed):
    [conflict] = disputed.json("conflict")["conflicts"]
    twin = Note(OLD if conflict["conflict"] == "contradiction" else NEW, conflict["owner"])
    disputed.run(lambda context: context.client.add(twin))
    before = snapshot(disputed)
    assert disputed.json("integrate", "run")["groups"]
    assert pairs(disputed) == [(OLD, NEW)]
    disputed.shell("undo")
    assert snapshot(disputed) == before


def test_settling_one_of_two_conflicts_leaves_the_other_open(plugin):
    old = plugin.remember(OLD)
    import_note(plugin, NEW)
    import_note(plugin, THIRD)
    with pytest.raises(Failed, match="several conflicts"):
        plugin.shell("conflict", "keep-old", old)
    plugin.shell("conflict", "keep-new", plugin.id_of(NEW, "pending"))
    assert (plugin.texts(), pairs(plugin)) == ([NEW], [(NEW, THIRD)])
    plugin.shell("undo")
    plugin.shell("conflict", "keep-old", plugin.id_of(NEW, "pending"), old)
    assert (plugin.texts(), pairs(plugin)) == ([OLD], [(OLD, THIRD)])


@pytest.mark.parametrize(("choice", "kept"), [("keep-new", THIRD), ("keep-old", OLD)])
def test_one_choice_settles_a_whole_chain(plugin, choice, kept):
    plugin.remember(OLD)
    plugin.say(NEW)
    plugin.shell("pin", plugin.id_of(NEW))
    plugin.say(THIRD)
    before = snapshot(plugin)
    plugin.shell("conflict", choice, "--all")
    assert [(memory["text"], memory["pinned"]) for memory in plugin.memories()] == [(kept, True)]
    plugin.shell("undo")
    assert snapshot(plugin) == before


def test_confirm_shows_the_other_side_of_a_conflict(plugin):
    plugin.remember(OLD)
    import_note(plugin, NEW)
    with pytest.raises(Failed, match=f"which says: {OLD}"):
        plugin.shell("confirm", plugin.id_of(NEW, "pending"))
    assert plugin.texts() == [OLD]


@pytest.mark.parametrize("vouch", ["written", "pinned", "edited", "made a rule", "restored"])
def test_nothing_pinned_or_written_by_the_user_changes_by_itself(plugin, vouch):
    if vouch in ("written", "restored"):
        memory_id = plugin.remember(OLD)
    else:
        plugin.say("port = 21" if vouch == "edited" else OLD)
        [memory_id] = [memory["id"] for memory in plugin.memories()]
    for words in {
        "pinned": [["pin", memory_id]],
        "edited": [["edit", memory_id, OLD]],
        "made a rule": [["kind", memory_id, "rule"]],
        "restored": [["archive", memory_id], ["restore", memory_id]],
    }.get(vouch, []):
        plugin.shell(*words)
    before = plugin.json("show", memory_id)
    plugin.say(NEW, session="s2")
    after = plugin.json("show", memory_id)
    assert plugin.texts() == [OLD, NEW] and after["outdated_by"] == plugin.id_of(NEW)
    same = ("text", "kind", "speaker", "pinned", "updated_at", "source", "history")
    assert [after[key] for key in same] == [before[key] for key in same]


def test_editing_an_outdated_memory_makes_it_current(plugin):
    memory_id = plugin.remember(OLD)
    plugin.say(NEW)
    plugin.shell("edit", memory_id, "The bastion listens on 22.")
    assert (plugin.json("show", memory_id)["outdated_by"], pairs(plugin)) == (None, [])
