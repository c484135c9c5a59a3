import json

import pytest

from dsh_neatmem.errors import InputError
from dsh_neatmem.instructions import Instructions, WouldLoseData


def codes(report):
    return [skipped.code for skipped in report.skipped]


@pytest.mark.parametrize("name", ["v1/memory.json", "v1/export.json", "v2/memory.json", "v2/export.json"])
def test_the_old_plugins_files_import_with_their_dates_and_only_once(store, on_disk, samples, name):
    source = json.loads((samples / name).read_bytes())
    source = source.get("data", source)
    items = source["entries"] + source.get("profiles", [])
    saved, report = store.import_path(samples / name)
    assert report.added == [item["id"] for item in items]
    for ours, theirs in zip(on_disk()["entries"] + on_disk()["profiles"], items, strict=True):
        assert theirs.items() <= ours.items()

    again, report = store.import_path(samples / name)
    assert codes(report) == ["duplicate"] * len(items)
    assert again.snapshot == saved.snapshot


def test_a_file_without_sets_joins_the_set_in_use(store, samples):
    store.create_set("Work")
    store.use_set("Work")
    assert "Small diffs" in store.import_path(samples / "v1" / "export.json")[0].snapshot["preview"]


def by_set(store):
    snapshot = store.snapshot()
    return {
        each["name"]: sorted(
            entry["content"] for entry in snapshot["entries"] if entry["setId"] == each["id"]
        )
        for each in snapshot["sets"]
    }


def test_a_file_without_sets_goes_into_the_set_that_is_named_and_says_that_it_is_not_in_use(store):
    store.create_set("Work")
    _, report = store.import_text('["Bill hourly."]', into="Work")
    assert by_set(store) == {"Default": [], "Work": ["Bill hourly."]}
    assert report.notes == ['Some went into the set "Work", which is not in use.']


def test_merging_keeps_two_sets_apart_brings_empty_ones_and_leaves_our_settings_alone(store, tmp_path):
    other = Instructions(tmp_path / "other")
    other.add("Bill hourly.")
    other.rename_set("Default", "Client")
    other.create_set("Default")
    other.create_set("Empty")
    for scenario in "writing Go", "writing C":
        other.add("Use tabs.", set_id="Default", when=scenario)
    other.set_budget(900)
    store.add("Mine.")
    saved, _ = store.import_text(other.export_text())
    assert by_set(store) == {
        "Default": ["Mine.", "Use tabs.", "Use tabs."],
        "Client": ["Bill hourly."],
        "Empty": [],
    }
    assert "Bill hourly." not in saved.snapshot["preview"]
    assert saved.snapshot["budget"] == 4000


def test_an_older_export_doubles_nothing_that_was_moved_or_renamed_since(store):
    store.add("Bill hourly.")
    [moved] = store.add("Use tabs.").ids
    exported = store.export_text()
    store.rename_set("Default", "Client")
    store.create_set("Default")
    store.edit(moved, set_id="Default")
    assert codes(store.import_text(exported, replace=True)[1]) == ["duplicate", "duplicate"]
    assert by_set(store) == {"Client": ["Bill hourly."], "Default": ["Use tabs."]}


def test_one_item_is_replaced_only_while_it_is_as_it_was_shown(store):
    ids = [store.add(text).ids[0] for text in ("One.", "Two.", "Three.")]
    exported = store.export_text()
    for each in ids:
        store.edit(each, f"Changed {each}.")
    shown = {each.mine["id"]: each.mine["revision"] for each in store.import_text(exported)[1].skipped[:2]}
    store.edit(ids[1], "Changed again.")
    assert store.import_text(exported, replace=shown)[1].replaced == [ids[0]]


def test_each_skipped_item_is_named_with_its_reason(store):
    [known] = store.add("Mine.", title="known").ids
    store.add("Use tabs.", title="tabs")
    listed = [
        {"id": known, "title": "known", "content": "Theirs."},
        {"id": "other", "title": "tabs", "content": "Use tabs."},
        {"content": "password: Xk29fj3Lq0zz"},
        {"title": "long", "content": "x" * 6001},
        {"title": "bare"},
        {"title": "new", "content": "New.", "priority": "urgent"},
        {"title": "new", "content": "New."},
    ]
    saved, report = store.import_text(json.dumps({"entries": listed}))
    assert codes(report) == ["changed", "duplicate", "secret", "limit", "empty", "duplicate"]
    assert "Xk29" not in repr(report) + store.path.read_text()
    assert (report.skipped[0].mine["content"], report.skipped[0].theirs["content"]) == ("Mine.", "Theirs.")
    assert any('instruction 6 ("new"): priority is "urgent"' in note for note in report.notes)
    assert "Mine." in saved.snapshot["preview"]

    saved, report = store.import_text(json.dumps(listed[:3]), replace=True, insist=True)
    assert (report.replaced, len(report.added)) == ([known], 1)
    assert "Theirs." in saved.snapshot["preview"] and "Mine." not in saved.snapshot["preview"]


def test_with_no_room_for_its_set_an_entry_is_skipped_not_put_to_work_elsewhere(store, write, samples):
    write({"sets": [{"id": "st-default", "name": "Mine"}, *(f"set {number}" for number in range(19))]})
    saved, report = store.import_path(samples / "v2" / "export.json")
    assert codes(report) == ["limit"]
    assert "[normal] Small diffs" not in saved.snapshot["preview"]


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("", "is empty"),
        ("- Use tabs", "line 1"),
        ('{"app": "other"}', "no entries list"),
        ('{"version": 3, "data": {"entries": []}}', "format version 3"),
        ('{"version": 2, "data": {"version": 3, "entries": []}}', "format version 3"),
        (json.dumps(["x"] * 1001), "far over the limit"),
    ],
    ids=range(6),
)
def test_a_file_that_is_no_export_is_refused_and_creates_nothing(store, tmp_path, text, said):
    with pytest.raises(InputError, match=said):
        store.import_text(text)
    assert list(tmp_path.iterdir()) == []


def test_an_export_has_the_old_plugins_envelope_without_machine_paths(store, write, samples):
    write((samples / "v2" / "memory.json").read_bytes())
    ours, theirs = json.loads(store.export_text()), json.loads((samples / "v2" / "export.json").read_bytes())
    del theirs["data"]["backupDir"]
    assert ours == theirs | {"exportedAt": ours["exportedAt"]}


def test_an_export_overwrites_a_file_only_with_consent_and_the_store_never(store, tmp_path):
    store.add("Use tabs.")
    path = store.export_path(tmp_path)
    assert path.name.startswith("dsh-instruction-memory-")
    with pytest.raises(WouldLoseData):
        store.export_path(path)
    assert store.export_path(path, overwrite=True) == path
    with pytest.raises(InputError, match="the store itself"):
        store.export_path(store.path, overwrite=True)
