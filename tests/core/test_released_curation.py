"""What version 0.1 left in its ledger and store opens whole, and can be curated."""

import gzip
from pathlib import Path

import pytest

from rigs.plugin import Plugin

RELEASED = Path(__file__).with_name("released")
MERGED = "Zanzibar deploys need written approval"


@pytest.fixture
def plugin(isolated):
    plugin = Plugin(isolated, "bundled", "ada")
    folder = plugin.home / "neatmem"
    folder.mkdir(parents=True)
    for name, file in [("ledger", "ledger.sqlite"), ("store", "server.sqlite")]:
        (folder / file).write_bytes(gzip.decompress((RELEASED / f"curation-{name}-1.sqlite.gz").read_bytes()))
    return plugin


def conflicts(plugin):
    listed = plugin.json("conflict")["conflicts"]
    return sorted((each["conflict"], each["old_text"], each["text"]) for each in listed)


def test_states_pins_histories_and_conflicts_are_all_there(plugin):
    active = ["The cache is valkey.", MERGED, "editor = vim", "http = 7070", "http = 8081", "ssh = 2200"]
    assert plugin.texts() == active
    assert plugin.texts("pending") == ["editor = emacs"] and plugin.texts("trashed") == ["I live in Lisbon."]
    assert plugin.texts("archived") == ["Deploys need written approval", "I use Windows.", MERGED]
    assert [memory["text"] for memory in plugin.memories() if memory["pinned"]] == ["editor = vim"]
    history = plugin.json("show", plugin.id_of("The cache is valkey."))["history"]
    assert [change["new"] for change in history] == ["The cache is redis.", "The cache is valkey.", None]
    assert conflicts(plugin) == [
        ("contradiction", "editor = vim", "editor = emacs"),
        ("replacement", "ssh = 22", "ssh = 2200"),
    ]


def test_its_conflicts_can_be_settled_and_its_trash_restored(plugin):
    plugin.shell("conflict", "keep-old", plugin.id_of("ssh = 2200"))
    plugin.shell("conflict", "keep-new", plugin.id_of("editor = emacs", "pending"))
    plugin.shell("restore", plugin.id_of("I live in Lisbon.", "trashed"))
    pins = {memory["text"]: memory["pinned"] for memory in plugin.memories()}
    assert pins.items() >= {"ssh = 22": False, "editor = emacs": True, "I live in Lisbon.": False}.items()
    assert conflicts(plugin) == []


def test_its_blacklist_still_holds(plugin):
    plugin.say("I use Windows!")
    assert not [text for text in plugin.texts() if "Windows" in text]


@pytest.mark.parametrize(("text", "trace"), [("http = 7070", "= 7070"), (MERGED, "need written approval")])
def test_erasing_reaches_the_copies_that_it_made(plugin, text, trace):
    plugin.shell("delete", plugin.id_of(text))
    plugin.shell("trash", "empty", "--yes")
    assert plugin.files_holding(trace) == []
    assert "http = 8081" in plugin.texts()
