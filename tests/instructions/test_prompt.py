import json
import os
import subprocess
import sys

import pytest

from dsh_neatmem.instructions import Instructions, service


def positions(text, *parts):
    return [text.index(part) for part in parts]


def test_with_no_instructions_there_is_no_text_and_no_file(store, tmp_path):
    prompt = store.prompt()
    assert (prompt.text, prompt.omitted, prompt.used, prompt.budget, prompt.warnings) == ("", 0, 0, 4000, ())
    assert store.snapshot()["entries"] == []
    assert list(tmp_path.iterdir()) == []


def test_the_old_plugins_version_1_file_works_as_it_lies(store, write, samples):
    data = (samples / "v1" / "memory.json").read_bytes()
    write(data)
    prompt = store.prompt()
    assert prompt.text.endswith(
        "\n\n[low] Small diffs\nChange one thing.\nSay what you left for later on."
        "\n\n[high] 接口的变更\nWhen: 改动公开接口之前\n先在更新日志里写明影响面。"
    )
    assert "Metric" not in prompt.text
    assert prompt.warnings == ()
    assert store.path.read_bytes() == data


def test_of_a_version_2_file_only_the_set_in_use_is_sent(store, write, samples):
    write((samples / "v2" / "memory.json").read_bytes())
    prompt = store.prompt()
    assert prompt.budget == 6000
    assert prompt.text.index("Firmware engineer") < prompt.text.index("[low] Small diffs")
    store.use_set("lantern account")
    assert store.prompt().text.count("\n[") == 1
    assert "[normal] Small diffs" in store.prompt().text
    assert "Backend" not in store.prompt().text


def test_always_comes_before_auto_then_priority_then_the_newest(store):
    store.add("auto-high", when="testing", priority="high")
    store.add("always-low", priority="low")
    store.add("always-older")
    store.add("always-newer")
    store.add("always-high", priority="high")
    order = ["always-high", "always-newer", "always-older", "always-low", "auto-high"]
    found = positions(store.prompt().text, *order)
    assert found == sorted(found)
    assert [entry["content"] for entry in store.snapshot()["entries"]] == order


@pytest.mark.parametrize(
    "content",
    ["Hi {{name}} {{}}", "{{ range .Items }}{{ end }}", "{% if a %}<b>\\n${x}%s", "一\n\n  👩‍💻\t二"],
)
def test_text_reaches_the_prompt_unchanged(store, content):
    store.add(content, tags=["never-sent"])
    text = Instructions(store.path.parents[1]).prompt().text
    assert text.endswith("\n" + content)
    assert "never-sent" not in text


def test_over_the_budget_the_last_are_dropped_and_both_sides_are_told(store):
    store.add("A" * 2000, title="first", priority="high")
    store.add("B" * 2000, title="second")
    store.add("C", title="third", priority="low")
    prompt = store.prompt()
    assert "A" * 2000 in prompt.text
    assert "second" not in prompt.text and "third" not in prompt.text
    assert prompt.omitted == 2
    assert prompt.text.endswith("left out for length: 2 instructions.)")
    assert '2 instructions ("second", "third")' in prompt.warnings[0]
    assert [entry["status"] for entry in store.snapshot()["entries"]] == ["sent", "left-out", "left-out"]


def test_an_entry_larger_than_the_whole_budget_takes_no_others_with_it(store):
    store.add("A" * 5000, priority="high")
    store.add("Use tabs.")
    prompt = store.prompt()
    assert "Use tabs." in prompt.text and "AAAA" not in prompt.text
    assert prompt.omitted == 1


def test_text_that_fits_exactly_is_all_sent(store):
    store.add("😀" * 500)
    used = store.prompt().used
    store.set_budget(used)
    assert store.prompt().omitted == 0
    store.set_budget(used - 1)
    assert store.prompt().omitted == 1


def test_profiles_and_instructions_cannot_crowd_each_other_out(store):
    for number in range(12):
        store.add_profile(f"profile-{number} " + "p" * 400)
        store.add(f"rule-{number} " + "r" * 400)
    statuses = {key: [item["status"] for item in store.snapshot()[key]] for key in ("entries", "profiles")}
    assert statuses["entries"].count("sent") >= 6
    assert statuses["profiles"][0] == "sent"


def test_an_edit_that_keeps_rev_size_and_timestamp_is_seen_at_once(store):
    store.add("Use tabs.")
    before, revision = store.path.stat(), store.snapshot()["revision"]
    assert "tabs" in store.prompt().text
    store.path.write_bytes(store.path.read_bytes().replace(b"tabs", b"vims"))
    os.utime(store.path, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert "Use vims." in store.prompt().text
    assert store.snapshot()["revision"] != revision


def test_a_mute_ends_by_itself_without_a_write(store, monkeypatch):
    store.add("Use tabs.")
    text = store.prompt().text
    until = store.mute(3600).snapshot["mutedUntil"]
    saved = store.path.read_bytes()
    assert store.prompt().text == ""
    monkeypatch.setattr(service, "now_ms", lambda: until)
    assert store.prompt().text == text
    assert store.snapshot()["mutedUntil"] is None
    assert store.path.read_bytes() == saved


def test_the_master_switch_stops_everything_and_ends_a_mute(store):
    store.add("Use tabs.")
    store.add_profile("I write Go.")
    store.mute(3600)
    store.switch(False)
    assert store.prompt().text == ""
    store.switch(True)
    assert "Use tabs." in store.prompt().text


def test_a_file_that_becomes_unreadable_leaves_the_last_instructions_in_force(store):
    store.add("Use tabs.")
    store.path.unlink()
    store.path.mkdir()
    prompt = store.prompt()
    assert "Use tabs." in prompt.text
    assert "cannot be read" in prompt.warnings[0]


def test_another_process_makes_up_the_same_ids(store, write):
    write({"entries": [{"content": "b"}, {"content": "a"}, {"content": "a"}]})
    program = """
import json, pathlib, sys
from dsh_neatmem.instructions import Instructions
print(json.dumps(Instructions(pathlib.Path(sys.argv[1])).snapshot()))
"""
    output = subprocess.check_output([sys.executable, "-c", program, store.path.parents[1]])
    assert json.loads(output) == store.snapshot()
