import json
import os
import stat

import pytest

from dsh_neatmem.errors import InputError
from dsh_neatmem.instructions import SecretRefused, StaleWrite, WouldLoseData

SECRET = "The database password: Xk29fj3Lq0zz"


def entries(store):
    return {entry["title"]: entry for entry in store.snapshot()["entries"]}


@pytest.mark.skipif(os.name == "nt", reason="POSIX modes")
def test_only_the_owner_can_read_what_a_save_creates(store):
    store.add("Use tabs.")
    assert stat.S_IMODE(store.path.parent.stat().st_mode) == 0o700
    assert {stat.S_IMODE(path.stat().st_mode) for path in store.path.parent.iterdir()} == {0o600}


@pytest.mark.skipif(os.name == "nt", reason="links need a privilege")
def test_a_linked_file_stays_a_link(store, tmp_path):
    store.add("First.")
    kept = store.path.rename(tmp_path / "dotfiles.json")
    store.path.symlink_to(kept)
    store.add("Second.")
    assert store.path.is_symlink() and b"Second." in kept.read_bytes()


@pytest.mark.parametrize(
    ("call", "said"),
    [
        (lambda store: store.add(" \n"), "has no text"),
        (lambda store: store.add("😀" * 3001), "6,002 characters, and the limit is 6,000"),
        (lambda store: store.add("x", title="t" * 121), "title has 121"),
        (lambda store: store.add("x", tags=["t" * 25]), "a tag has 25"),
        (lambda store: store.add("x", priority="urgent"), "should be high"),
        (lambda store: store.add("x", set_id="work"), 'no set .work.. The sets are "Default"'),
        (lambda store: store.add("x", set_id="st-75fea8973a"), "^That set no longer exists"),
        (lambda store: store.add("x", when="w" * 201), "the scenario has 201"),
        (lambda store: store.add("x" * 6001), "the text has 6,001"),
        (lambda store: store.create_set("n" * 31), "the name has 31"),
        (lambda store: store.add("x", id="mine"), "has no id to set"),
        (lambda store: store.add_profile("x", priority=2), "profile has no priority"),
        (lambda store: store.remove("nothing"), "no instruction 'nothing'"),
        (lambda store: store.set_budget(40_001), "800 to 40,000"),
        (lambda store: store.set_budget("4.000"), "The budget should be a whole number"),
        (lambda store: store.mute(7 * 86400 + 1), "at most 7 days"),
        (lambda store: store.mute(float("nan")), "at most 7 days"),
        (lambda store: store.create_set("DEFAULT"), "already a set"),
        (lambda store: store.delete_set("Default"), "is in use"),
    ],
)
def test_bad_input_is_refused_with_its_cause_and_creates_nothing(store, tmp_path, call, said):
    with pytest.raises(InputError, match=said):
        call(store)
    assert list(tmp_path.iterdir()) == []


def test_each_change_adds_one_to_rev_and_a_change_of_nothing_writes_nothing(store, on_disk):
    store.add("Use tabs.", title="tabs")
    store.enable("tabs", enabled=False)
    store.enable("tabs", enabled=False)
    store.edit("tabs", "Use tabs.")
    assert on_disk()["rev"] == 2


def test_the_same_instruction_is_not_saved_twice_in_one_set(store):
    store.add("Write caf\u00e9.")
    with pytest.raises(InputError, match='already saved, as "Write caf\u00e9'):
        store.add("Write cafe\u0301.")


def test_the_same_text_is_saved_under_each_scenario(store):
    for scenario in "", "writing Go", "writing C":
        store.add("Use tabs.", when=scenario)
    assert store.prompt().text.count("Use tabs.") == 3


def test_a_set_is_deleted_after_an_unrelated_change_but_not_after_it_has_grown(store):
    seen = store.create_set("Work").snapshot["sets"][1]["revision"]
    [unseen] = store.add("Bill hourly.", set_id="Work").ids
    with pytest.raises(StaleWrite):
        store.delete_set("Work", with_items=True, base=seen)
    store.edit(unseen, set_id="Default")
    assert len(store.delete_set("Work", with_items=True, base=seen).snapshot["sets"]) == 1


def test_the_201st_instruction_is_refused(store, write):
    write({"entries": [f"Rule {number}." for number in range(200)]})
    with pytest.raises(InputError, match="at most 200"):
        store.add("One more.")


def test_a_scenario_makes_an_entry_auto_and_clearing_it_makes_it_always(store):
    store.add("Use tabs.", title="tabs")
    assert store.edit("tabs", when="writing Go").snapshot["entries"][0]["mode"] == "auto"
    assert store.edit("tabs", when="").snapshot["entries"][0]["mode"] == "always"


def test_a_title_made_from_the_text_follows_the_text(store, write):
    [made] = store.add("Use tabs.").ids
    store.edit(made, "Use spaces.")
    assert "tabs" not in store.path.read_text()
    write(store.path.read_bytes().replace(b'"content": "Use spaces."', b'"content": "Use both."'))
    assert store.prompt().text.endswith("[normal]\nUse both.")


def test_a_title_shared_by_two_entries_is_not_guessed_at(store):
    ids = [store.add(text, title="style").ids[0] for text in ("One.", "Two.")]
    with pytest.raises(InputError, match=f"Use an id: {ids[0]}, {ids[1]}"):
        store.remove("style")


def test_a_batch_keeps_dates_and_changes_all_or_none(store):
    store.add("One.", title="a", tags=["old"])
    store.add("Two.", title="b")
    before = entries(store)
    with pytest.raises(InputError):
        store.batch(["a", "missing"], enabled=False)
    assert entries(store) == before
    store.batch(["a", "b"], enabled=False, priority="high", add_tags=["new"], remove_tags=["old"])
    for title, entry in entries(store).items():
        assert (entry["enabled"], entry["priority"], entry["tags"]) == (False, 2, ["new"])
        assert entry["updatedAt"] == before[title]["updatedAt"]


def test_profiles_are_edited_disabled_and_removed_like_entries(store):
    store.add_profile("I write Go.", title="Work")
    assert "### Work\nI write Rust." in store.edit("work", "I write Rust.").snapshot["preview"]
    assert store.enable("work", enabled=False).snapshot["preview"] == ""
    assert store.remove("work").snapshot["profiles"] == []


def test_a_copied_set_is_independent_and_is_deleted_only_with_consent(store):
    store.add("Use tabs.", title="style")
    store.add_profile("I write Go.")
    store.copy_set("default", "Work")
    store.rename_set("work", "Client")
    store.use_set("Client")
    assert "I write Go." in store.edit("style", "Use spaces.").snapshot["preview"]
    assert "Use tabs." in store.use_set("Default").snapshot["preview"]
    with pytest.raises(WouldLoseData):
        store.delete_set("Client")
    left = store.delete_set("Client", with_items=True).snapshot
    assert [len(left[key]) for key in ("sets", "entries", "profiles")] == [1, 1, 1]


@pytest.mark.parametrize("field", ["content", "title", "when"])
def test_a_secret_is_refused_with_its_kind_unless_the_user_insists(store, field):
    [made] = store.add("Use tabs.").ids
    for save in (
        lambda **more: store.add(**{"content": "Other.", field: SECRET}, **more),
        lambda **more: store.edit(made, **{field: SECRET + "2"}, **more),
    ):
        before = store.path.read_bytes()
        with pytest.raises(SecretRefused, match="password") as refusal:
            save()
        assert "Xk29" not in str(refusal.value)
        assert store.path.read_bytes() == before
        save(insist=True)
    assert store.edit(made, priority="high").snapshot["preview"].count("Xk29fj3Lq0zz") == 2


def test_a_removed_instruction_is_in_no_file(store):
    store.remove(*store.add(SECRET, insist=True).ids)
    assert not any(b"Xk29" in path.read_bytes() for path in store.path.parent.iterdir())


def test_a_stale_write_is_refused_with_the_current_state(store):
    base = store.add("One.").snapshot["revision"]
    current = store.add("Two.", base=base).snapshot
    with pytest.raises(StaleWrite) as refusal:
        store.set_budget(900, base=base)
    assert json.loads(json.dumps(refusal.value.snapshot)) == current == store.snapshot()


def test_a_hand_edit_that_keeps_rev_makes_a_base_stale(store, write, on_disk):
    base = store.add("One.").snapshot["revision"]
    write(on_disk() | {"budgetChars": 900})
    with pytest.raises(StaleWrite):
        store.add("Two.", base=base)


def test_with_an_entrys_own_revision_only_a_change_to_that_entry_conflicts(store):
    store.add("One.", title="a")
    store.add("Two.", title="b")
    seen = entries(store)
    store.edit("b", "Changed elsewhere.")
    store.edit("a", "Mine.", base=seen["a"]["revision"])
    with pytest.raises(StaleWrite):
        store.edit("b", "Mine too.", base=seen["b"]["revision"])
    now = entries(store)
    with pytest.raises(StaleWrite):
        store.remove("a", "b", base=[now["a"]["revision"], seen["b"]["revision"]])
    store.remove("a", "b", base=[now["a"]["revision"], now["b"]["revision"]])
    with pytest.raises(StaleWrite):
        store.edit("a", "Gone.", base=now["a"]["revision"])
