import json

import pytest

from dsh_neatmem.instructions import InstructionFileError


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_saved_on_windows_reads_like_a_clean_one(store, write, encoding):
    text = json.dumps({"entries": [{"content": "用中文\r\n回答"}]}, indent=2, ensure_ascii=False)
    write(text.replace("\n", "\r\n").encode(encoding))
    assert store.prompt().text.endswith("\n用中文\n回答")
    assert store.prompt().warnings == ()


@pytest.mark.parametrize(
    ("typed", "key", "meant"),
    [
        ({"priority": "2"}, "priority", 2),
        ({"priority": " High "}, "priority", 2),
        ({"priority": "低"}, "priority", 0),
        ({"priority": 0.0}, "priority", 0),
        ({"priority": None}, "priority", 1),
        ({"Priority": "low"}, "priority", 0),
        ({"enabled": "false"}, "enabled", False),
        ({"enabled": "No"}, "enabled", False),
        ({"enabled": 0}, "enabled", False),
        ({"mode": "ａｕｔｏ."}, "mode", "auto"),
        ({"updatedAt": 1790000060}, "updatedAt", 1790000060000),
        ({"mode": "AUTO"}, "mode", "auto"),
        ({"when": "writing SQL"}, "mode", "auto"),
        ({"when": "writing SQL", "mode": "always"}, "mode", "always"),
        ({"scenario": "writing SQL"}, "when", "writing SQL"),
        ({"tags": "db, 后端，db"}, "tags", ["db", "后端"]),
        ({"id": 7}, "id", "7"),
        ({"content": ["one", "two"]}, "content", "one\ntwo"),
        ({"content": "cut \ud83d"}, "content", "cut \ufffd"),
        ({"updatedAt": "1790000060000"}, "updatedAt", 1790000060000),
        ({"updated_at": "1970-01-02"}, "updatedAt", 86_400_000),
        ({"setId": "default"}, "setId", "st-default"),
    ],
)
def test_a_typed_value_reads_as_its_author_meant(store, write, typed, key, meant):
    write({"version": "2", "budgetChars": "6,000", "entries": [{"content": "Use tabs.", **typed}]})
    snapshot = store.snapshot()
    assert (snapshot["entries"][0][key], snapshot["budget"], snapshot["warnings"]) == (meant, 6000, [])


@pytest.mark.parametrize(
    ("typed", "said"),
    [
        ({"priority": "urgent"}, 'priority is "urgent" but should be high (2), normal (1) or low (0)'),
        ({"priority": -1}, "priority is -1"),
        ({"priority": 5}, "priority is 5"),
        ({"enabled": "maybe"}, 'enabled is "maybe"'),
        ({"mode": "sometimes"}, 'mode is "sometimes"'),
        ({"updatedAt": "01/02/2026"}, 'updatedAt is "01/02/2026"'),
        ({"enable": False}, '"enable" is ignored; it may be meant as enabled'),
        ({"priority": 1, "Priority": "high"}, '"Priority" is ignored; it may be meant as priority'),
        ({"setId": "st-gone"}, 'setId "st-gone" names no set'),
        ({"content": "x" * 6001}, "content has 6,001 characters, and the limit is 6,000"),
        ({"tags": list("abcdefghi")}, "there are 9 tags"),
        ({"content": {"en": "hello"}}, "should be text"),
    ],
)
def test_an_unclear_value_is_reported_with_its_place_and_survives_a_save(store, write, on_disk, typed, said):
    write({"entries": [{"content": "First."}, {"title": "Tabs", "content": "Use tabs.", **typed}]})
    for _ in range(2):
        warning = store.prompt().warnings[0]
        assert warning.startswith('In memory.json, instruction 2 ("Tabs")')
        assert said in warning
        store.set_budget(40_000)
    assert typed.items() <= on_disk()["entries"][1].items()


def test_setting_an_unclear_field_ends_its_warning(store, write, on_disk):
    write({"entries": [{"id": "a", "content": "Use tabs.", "priority": "urgent"}]})
    assert store.edit("a", priority="normal").snapshot["warnings"] == []
    assert on_disk()["entries"][0]["priority"] == 1


def test_a_key_typed_twice_is_reported_and_neither_value_is_lost(store, write):
    write(b'{"entries": [{"content": "Use tabs.", "content": "Use\nspaces."}]}')
    assert store.prompt().text.endswith("Use\nspaces.")
    assert 'instruction 1: "content" was given twice' in store.prompt().warnings[0]
    store.add("Another.")
    assert b"Use tabs." in store.path.read_bytes()


def test_missing_and_repeated_ids_become_ids_that_last(store, write, on_disk):
    write({"entries": ["a", "a", {"id": "x", "content": "b"}, {"id": "x", "content": "c"}, {}, None]})
    ids = [entry["id"] for entry in store.snapshot()["entries"]]
    assert len(set(ids)) == 4
    store.remove(ids[0])
    assert [entry["id"] for entry in on_disk()["entries"]] == ids[1:]
    assert [entry["id"] for entry in store.snapshot()["entries"]] == ids[1:]


def test_entries_past_the_limit_are_reported_and_kept(store, write, on_disk):
    write({"entries": [f"Rule {number}." for number in range(201)]})
    assert "there are 201 entries, and the limit is 200" in store.prompt().warnings[0]
    store.set_budget(40_000)
    assert len(on_disk()["entries"]) == 201


def test_a_budget_out_of_range_is_reported(store, write):
    write({"budgetChars": 90_000, "entries": []})
    store.add("Use tabs.")
    assert store.prompt().budget == 40_000
    assert "the budget (budgetChars) is 90,000" in store.prompt().warnings[0]


def test_a_save_writes_version_2_and_keeps_what_we_do_not_know(store, write, on_disk, samples):
    document = json.loads((samples / "v2" / "memory.json").read_bytes())
    document["theme"] = {"dark": [1, "\ud83d"]}
    for key in ("sets", "entries", "profiles"):
        document[key][0]["colour"] = "red"
    document["entries"] += [{"text": "no field that we know"}, 7]
    write(document)
    store.set_budget(7000)
    assert on_disk() == document | {"rev": 13, "budgetChars": 7000}


def test_a_version_1_file_is_saved_in_the_shape_that_the_old_plugin_writes(store, write, on_disk, samples):
    write((samples / "v1" / "memory.json").read_bytes())
    store.add("Use tabs.")
    store.add_profile("I write Go.")
    theirs, ours = json.loads((samples / "v2" / "memory.json").read_bytes()), on_disk()

    def shape(record):
        return {key: type(value) for key, value in record.items() if key not in ("$schema", "backupDir")}

    assert (ours["version"], shape(ours)) == (2, shape(theirs))
    for key in ("sets", "entries", "profiles"):
        assert [shape(member) for member in ours[key]] == [shape(theirs[key][0])] * len(ours[key])


@pytest.mark.parametrize(
    ("damage", "said"),
    [
        (b'{\n"entries": [\n{"content": "mine"},\n]}', "line "),
        (b'{"name": "a package"}', "no entries list"),
        ('{"entries": ["中文"]}'.encode("gbk"), "not saved as UTF-8"),
        (b'{"entries": [], "x": NaN}', "NaN"),
        (b"[" * 100_000, "nested"),
    ],
    ids=["trailing comma", "foreign", "gbk", "nan", "deep"],
)
def test_a_file_that_does_not_parse_is_kept_aside_and_the_latest_save_serves(store, write, damage, said):
    store.add("Older.")
    text = store.add("Newest.").snapshot["preview"]
    write(damage)
    prompt = store.prompt()
    [aside] = store.path.parent.glob("memory.json.broken-*")
    assert prompt.text == text
    assert all(part in prompt.warnings[0] for part in (said, aside.name, "memory.json.bak serves"))
    assert store.path.read_bytes() == damage

    aside.unlink()
    saved = store.add("After.")
    assert aside.read_bytes() == damage
    assert aside.name in saved.notes[0]
    assert (len(saved.snapshot["entries"]), saved.snapshot["warnings"]) == (3, [])


def test_a_damaged_file_without_a_backup_is_reported_and_not_exported(store, write):
    write(b"{oops")
    assert "no usable backup" in store.prompt().warnings[0]
    with pytest.raises(InstructionFileError, match="line 1, column 2"):
        store.export_text()


@pytest.mark.parametrize("lose", [lambda path: path.unlink(), lambda path: path.write_bytes(b"")])
def test_the_backup_serves_for_a_missing_or_empty_file_until_it_is_deleted_too(store, lose):
    store.add("Use tabs.")
    lose(store.path)
    assert "Use tabs." in store.prompt().text
    assert "memory.json.bak serves" in store.prompt().warnings[0]
    store.path.with_name("memory.json.bak").unlink()
    assert (store.prompt().text, store.prompt().warnings) == ("", ())


@pytest.mark.parametrize(
    ("data", "said"),
    [(b'{"version": 3, "rules": {}}', "format version 3"), (b" " * 2**24 + b"{}", "larger than 16 MiB")],
    ids=["newer", "huge"],
)
def test_a_file_that_may_be_sound_is_never_overwritten(store, write, data, said):
    store.add("Use tabs.")
    write(data)
    assert said in store.prompt().warnings[0]
    assert store.snapshot()["writable"] is False
    with pytest.raises(InstructionFileError, match=said):
        store.add("More.")
    assert store.path.read_bytes() == data
