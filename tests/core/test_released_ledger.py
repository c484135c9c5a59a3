"""A ledger and a store that version 0.1 wrote open whole after every migration."""

import gzip
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from dsh_neatmem.ledger import outbox, recalls
from dsh_neatmem.ledger.conversations import default_mode, mode_of
from dsh_neatmem.ledger.memories import MemoryRows
from rigs.plugin import Failed, Plugin
from tests.core.test_projects import NGINX, REDIS, RUFF, repository, seen_in

RELEASED = Path(__file__).with_name("released")


@pytest.fixture
def plugin(isolated):
    plugin = Plugin(isolated, "bundled", "ada")
    folder = plugin.home / "neatmem"
    folder.mkdir(parents=True)
    for name, file in ("ledger", "ledger.sqlite"), ("store", "server.sqlite"):
        (folder / file).write_bytes(gzip.decompress((RELEASED / f"whole-{name}-1.sqlite.gz").read_bytes()))
    return plugin


def assert_whole(plugin):
    async def read(context):
        user_ledger = context.user_ledger
        [recall] = recalls.of_session(user_ledger, "asked", 10)
        return {
            "modes": (default_mode(user_ledger), mode_of(user_ledger, "quiet")),
            "outbox": [message.text for message in outbox.waiting(user_ledger, 10)],
            "recall": (recall.query, bool(recall.lines)),
            "tombstones": [(each.text, each.banned) for each in context.tombstones.every()],
            "erased": MemoryRows(user_ledger).count_in("erased"),
            "damage": await context.ledger.damage(),
        }

    assert plugin.run(read) == {
        "modes": ("read-only", "pause"),
        "outbox": ["Our staging database is on port 5433."],
        "recall": ("Which linter do we use?", True),
        "tombstones": [
            ("The queue was beanstalkd.", False),
            ("I live in Zanzibar.", False),
            ("I use Windows.", True),
            (None, False),
        ],
        "erased": 1,
        "damage": None,
    }
    assert [memory["text"] for memory in plugin.memories() if memory["pinned"]] == [NGINX]
    assert "The queue was beanstalkd." in plugin.texts("archived")
    assert "I live in Zanzibar." in plugin.texts("trashed")


def test_all_that_it_held_is_there(plugin):
    assert_whole(plugin)


def test_its_project_keeps_the_memories_of_its_earlier_remotes_until_they_are_parted(plugin, tmp_path):
    stale_clone = repository(tmp_path / "stale", "git@example.com:ada/shop.git")
    assert seen_in(plugin, stale_clone) == {RUFF, REDIS}
    clone = repository(tmp_path / "clone", "git@example.com:team/shop.git")
    assert seen_in(plugin, clone) >= {RUFF, REDIS, NGINX}
    plugin.shell("projects", "part", stale_clone)
    assert seen_in(plugin, clone).isdisjoint({RUFF, REDIS})


def test_both_files_are_backed_up_as_they_were_and_can_be_put_back(plugin):
    plugin.shell("delete", plugin.id_of(RUFF))
    for name in "ledger", "server":
        with closing(sqlite3.connect(plugin.home / f"neatmem/backups/{name}-format1.sqlite")) as db:
            assert db.execute("PRAGMA user_version").fetchone() == (1,)
    plugin.shell("backups", "restore", "format1", "--yes")
    assert RUFF in plugin.texts()
    assert "I live in Zanzibar." in plugin.texts("trashed")


def test_true_deletion_reaches_those_backups(plugin):
    memory_id = plugin.id_of("I live in Zanzibar.", "trashed")
    assert "ledger-format1.sqlite" in plugin.files_holding("Zanzibar")
    plugin.shell("trash", "delete", memory_id, "--yes")
    assert plugin.files_holding("Zanzibar") == []
    plugin.shell("backups", "restore", "format1", "--yes")
    assert "The queue was beanstalkd." in plugin.texts("archived")


def test_its_lost_store_is_noticed(plugin):
    (plugin.home / "neatmem/server.sqlite").unlink()
    with pytest.raises(Failed, match="missing or empty"):
        plugin.shell("list")
