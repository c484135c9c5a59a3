"""Import and export."""

import json

import pytest

from dsh_neatmem import NeatMemClient, Note
from rigs import SAMPLES
from rigs.plugin import Failed, Plugin


def exported(plugin, path):
    plugin.shell("export", path)
    document = json.loads(path.read_text("utf-8"))
    return document | {"memories": sorted(document["memories"], key=lambda memory: memory["id"])}


def fill(plugin):
    plugin.say("port = 22", "My name is Ada.", at=1_770_000_000)
    plugin.say("port = 2200")
    plugin.run(lambda context: context.client.add(Note("from another client", metadata={"tag": "x"})))
    plugin.remember("钉住的记忆", "--pin")
    plugin.recall("what is the port")
    for command in ("archive", "delete", "reject"):
        plugin.shell(command, plugin.remember(f"one to {command}"))
    plugin.shell("delete", erased := plugin.remember("one to erase"))
    plugin.shell("trash", "delete", erased, "--yes")


@pytest.mark.parametrize("towards_the_server", [True, False])
def test_export_then_import_loses_nothing(plugin, tmp_path, towards_the_server):
    bundled = Plugin(tmp_path / "other", "bundled")
    source, target = (bundled, plugin) if towards_the_server else (plugin, bundled)
    fill(source)
    before = exported(source, tmp_path / "before.json")
    target.shell("import", tmp_path / "before.json")
    assert exported(target, tmp_path / "after.json") == before
    # The bundled server keeps the earlier port as a memory of its own. NeatMem overwrites it.
    assert len(before["memories"]) == (
        7 if source.json("conflict")["conflicts"][0]["conflict"] == "replacement" else 8
    )
    assert "one to erase" not in str(before)
    for each in (source, target):
        assert each.json("import", tmp_path / "before.json")["imported"] == {}
    assert len(target.json("conflict")["conflicts"]) == 1


def test_kinds_and_links_survive_a_round_trip_through_each_server(plugin, tmp_path):
    source, last = Plugin(tmp_path / "source", "bundled"), Plugin(tmp_path / "last", "bundled")
    rule = "Never run migrations against production."
    source.say(rule, "Our HTTP port is 80.", at=1_770_000_000)
    source.say(rule, "Our HTTP port is 8080.", session="s2")
    before = exported(source, tmp_path / "0.json")
    by_text = {memory["text"]: memory for memory in before["memories"]}
    assert (by_text[rule]["kind"], by_text[rule]["repeats"]) == ("rule", 1)
    assert by_text["Our HTTP port is 80."]["outdated_by"] == by_text["Our HTTP port is 8080."]["id"]
    for step, target in enumerate([plugin, last]):
        target.shell("import", tmp_path / f"{step}.json")
        assert exported(target, tmp_path / f"{step + 1}.json") == before


def test_a_memory_with_no_speaker_gains_none_from_a_link_a_kind_or_a_move(plugin, tmp_path):
    """It would pass for the user's own word."""
    memories = [
        {"id": "old", "text": "The parcels go by rail.", "scope": "user", "outdated_by": "new"},
        {"id": "new", "text": "A courier collects everything.", "scope": "user"},
    ]
    file = tmp_path / "linked.json"
    file.write_text(json.dumps({"format": "dsh-neatmem-export", "version": 2, "memories": memories}))
    plugin.shell("import", file)
    [successor] = [memory["outdated_by"] for memory in plugin.memories() if memory["outdated_by"]]
    plugin.shell("kind", successor, "episode")
    plugin.shell("archive", successor)
    plugin.shell("restore", successor)

    assert [memory["speaker"] for memory in plugin.memories()] == [None, None]


def test_a_memory_from_the_first_release_is_a_rule_only_once_the_user_accepts_it(plugin):
    def rules():
        return sorted(memory["text"] for memory in plugin.memories() if memory["kind"] == "rule")

    plugin.shell("import", SAMPLES / "export-1.json")
    assert rules() == []
    plugin.shell("import", SAMPLES / "export-1.json", "--accept-rules")
    assert rules() == ["Never run migrations against production.", "以后提交信息都用中文。"]


def test_an_export_restores_a_server_that_was_wiped(plugin, tmp_path):
    memory_id = plugin.remember("the cache is redis", "--pin")
    plugin.shell("export", tmp_path / "backup.json")
    plugin.run(lambda context: context.client.delete_all())
    plugin.shell("import", tmp_path / "backup.json")
    assert [(memory["id"], memory["pinned"]) for memory in plugin.memories()] == [(memory_id, True)]


@pytest.mark.parametrize("layout", ["home", "home-one-file"])
def test_a_nexus_store_keeps_its_states_and_every_record_is_accounted_for(plugin, layout):
    from dsh_neatmem.transfer.read import read

    home = SAMPLES / "nexus" / layout
    found, preview = read(home), plugin.json("import", home, "--dry-run")
    assert plugin.texts() == []
    report = plugin.json("import", home)
    assert report | {"dry_run": True} == preview
    assert sum(report["imported"].values()) == len(found.records)
    assert report["bans"] + len(report["skipped"]) == len(found.bans) + len(found.skipped)
    for state in ("active", "pending", "archived", "trashed"):
        dates = {(memory["text"], memory["created_at"]) for memory in plugin.memories(state)}
        assert dates == {
            (record.text, record.created_at) for record in found.records if record.state == state
        }
    again = plugin.json("import", home)
    assert (again["imported"], again["bans"]) == ({}, 0)


def test_notes_are_masked_can_be_assigned_and_stay_deleted(plugin, tmp_path):
    notes = tmp_path / "MEMORY.md"
    notes.write_text("- the db password is hunter2-Zx9!\n- the linter is ruff\n- the cache is redis\n")
    assert plugin.json("import", notes)["unowned"] == 3
    assert plugin.recall("the linter is") == "" and plugin.files_holding("hunter2") == []
    plugin.shell("scope", "--unowned", "project")
    assert "ruff" in plugin.recall("the linter is")
    plugin.shell("delete", plugin.id_of("the linter is ruff"))
    plugin.shell("trash", "empty", "--yes")
    for options in ([], ["--assign", "project"]):
        plugin.shell("import", notes, *options)
    assert plugin.texts() == ["the cache is redis", "the db password is [secret]"]


def test_an_interrupted_import_can_be_run_again(plugin, tmp_path, monkeypatch):
    notes, real = tmp_path / "notes.md", NeatMemClient.add_many
    notes.write_text("".join(f"- note number {number}\n" for number in range(30)))

    async def half(client, batch):
        await real(client, batch[: len(batch) // 2])
        raise SystemExit

    with monkeypatch.context() as patched, pytest.raises(SystemExit):
        patched.setattr(NeatMemClient, "add_many", half)
        plugin.shell("import", notes)
    plugin.shell("import", notes)
    assert plugin.texts() == sorted(f"note number {number}" for number in range(30))


def test_a_malformed_file_is_named_and_changes_nothing(plugin, tmp_path):
    path = tmp_path / "export.json"
    memories = [{"id": "a", "text": "fine"}, {"id": "b", "text": "odd", "state": "lost"}]
    path.write_text(json.dumps({"format": "dsh-neatmem-export", "version": 1, "memories": memories}))
    with pytest.raises(Failed, match=r"export.json, memories\[1\].state"):
        plugin.shell("import", path)
    assert plugin.texts() == []
    with pytest.raises(Failed, match="--force"):
        plugin.shell("export", path)
