"""Backups: they are made and restored, true deletion reaches them, and a lost file is noticed."""

import json
import random
import re
import sqlite3
import time
from contextlib import closing
from unittest import mock

import pytest

from dsh_neatmem import backups
from dsh_neatmem.backups import erasure, making
from dsh_neatmem.ledger import Ledger
from dsh_neatmem.ledger.conversations import default_mode, mode_of, set_mode
from rigs.plugin import Failed

RUFF, REDIS, NGINX = "The linter is ruff.", "The cache is redis.", "The proxy is nginx."


def file(plugin, name):
    return plugin.home / "neatmem" / name


def listed(plugin, of):
    return [each["id"] for each in plugin.json("backups")["backups"] if each["of"] == of]


def checks(plugin):
    """`doctor`'s findings by name, whether or not it fails."""
    try:
        printed = plugin.shell("doctor", "--json")
    except Failed as failure:
        printed = str(failure)
    return {check["name"]: check for check in json.loads(printed)["checks"]}


def upkeep(plugin, days_later=0):
    with mock.patch("time.time", return_value=time.time() + days_later * making.DAY_S):
        plugin.run(backups.back_up_if_due)


def erase(plugin, *ids):
    plugin.shell("delete", *ids)
    return plugin.json("trash", "delete", *ids, "--yes")["remarks"]


def test_upkeep_makes_a_backup_a_day_and_keeps_three(plugin):
    upkeep(plugin)
    assert listed(plugin, "ledger") == []
    plugin.remember(RUFF)
    upkeep(plugin)
    upkeep(plugin, 0.5)
    [first] = listed(plugin, "store")
    for day in (1.1, 2.2, 3.3):
        upkeep(plugin, day)
    assert listed(plugin, "store") == listed(plugin, "ledger")
    assert len(listed(plugin, "store")) == 3 and first not in listed(plugin, "store")
    assert {path.stat().st_mode & 0o777 for path in file(plugin, "backups").iterdir()} == {0o600}


def test_upkeep_waits_until_the_store_has_extracted_its_messages(plugin):
    plugin.remember(RUFF)
    plugin.queue(REDIS)
    plugin.deliver(flush=False)
    upkeep(plugin)
    assert listed(plugin, "store") == []
    plugin.deliver()
    upkeep(plugin)
    assert len(listed(plugin, "store")) == 1


def test_a_backup_that_fails_is_reported_and_costs_no_earlier_one(plugin):
    plugin.remember(RUFF)
    upkeep(plugin)
    with mock.patch("dsh_neatmem.ledger.sqlite_files.copy", side_effect=OSError("No space left on device")):
        upkeep(plugin, 2)
    assert "No space left" in checks(plugin)["backups"]["finding"]
    assert len(listed(plugin, "ledger")) == 1
    plugin.shell("backups", "make")
    assert checks(plugin)["backups"]["level"] == "ok"


DAMAGES = {
    "deleted": lambda path: path.unlink(),
    "empty": lambda path: path.write_bytes(b""),
    "overwritten": lambda path: path.write_bytes(b"not a database" * 500),
    "cut short": lambda path: path.write_bytes(path.read_bytes()[:20_000]),
}


@pytest.mark.parametrize("damage", DAMAGES)
def test_a_lost_store_is_noticed_and_restored(plugin, damage):
    plugin.remember(RUFF)
    deleted_since = plugin.remember(REDIS)
    plugin.shell("backups", "make")
    plugin.shell("delete", deleted_since)
    DAMAGES[damage](file(plugin, "server.sqlite"))

    [fault] = [check for check in checks(plugin).values() if check["level"] == "bad"]
    assert "backups restore" in fault["finding"] + fault["remedy"]
    with pytest.raises(Failed):
        plugin.remember(NGINX)
    assert RUFF in file(plugin, "MEMORY.md").read_text()

    with pytest.raises(Failed, match="--yes"):
        plugin.shell("backups", "restore")
    assert [each["of"] for each in plugin.json("backups", "restore", "--yes")["restored"]] == ["store"]
    assert (plugin.texts(), plugin.texts("trashed")) == ([RUFF], [REDIS])
    plugin.shell("trash", "empty", "--yes")
    assert plugin.files_holding("redis") == []


def test_with_no_backup_one_can_start_over(plugin):
    plugin.remember(RUFF)
    with pytest.raises(Failed, match="Nothing is lost"):
        plugin.shell("backups", "start-over", "--yes")
    file(plugin, "server.sqlite").unlink()
    with pytest.raises(Failed, match="no sound backup of the store"):
        plugin.shell("backups", "restore", "--yes")
    plugin.shell("backups", "start-over", "--yes")
    assert checks(plugin)["store"]["level"] == "warn"
    upkeep(plugin)
    assert listed(plugin, "store") == []
    plugin.remember(REDIS)
    assert plugin.texts() == [REDIS]
    assert RUFF in file(plugin, "MEMORY.md").read_text()


def test_going_back_to_a_backup_can_be_undone(plugin):
    plugin.remember(RUFF)
    backup_id = plugin.json("backups", "make")["id"]
    plugin.remember(REDIS)
    undo = plugin.json("backups", "restore", backup_id, "--yes")["undo"]
    assert plugin.texts() == [RUFF]
    plugin.shell("backups", "restore", undo, "--yes")
    assert plugin.texts() == [REDIS, RUFF]
    with pytest.raises(Failed, match="no sound backup 'yesterday'"):
        plugin.shell("backups", "restore", "yesterday", "--yes")


def test_nothing_is_restored_under_a_running_process(plugin):
    plugin.remember(RUFF)
    plugin.shell("backups", "make")
    with closing(sqlite3.connect(file(plugin, "ledger.sqlite"))) as running:
        running.execute("SELECT * FROM realms").fetchall()
        with pytest.raises(Failed, match="in use"):
            plugin.shell("backups", "restore", "--yes")


@pytest.mark.parametrize("way", ["moved away", "restored", "started over"])
def test_a_replaced_ledger_keeps_the_pauses_and_pins_made_after_the_last_backup(plugin, way):
    plugin.shell("archive", plugin.remember(NGINX))
    pinned, unpinned = plugin.remember(RUFF), plugin.remember(REDIS)
    plugin.shell("backups", "make")
    plugin.shell("pin", pinned, unpinned)
    plugin.shell("unpin", unpinned)
    plugin.run(lambda context: set_mode(context.user_ledger, "s1", "read-only"))
    plugin.shell("session", "pause", "--default")

    DAMAGES["overwritten"](file(plugin, "ledger.sqlite"))
    assert "backups restore" in checks(plugin)["stores"]["finding"]
    if way == "moved away":
        file(plugin, "ledger.sqlite").unlink()
    else:
        plugin.shell("backups", "restore" if way == "restored" else "start-over", "--yes")

    async def modes(context):
        return default_mode(context.user_ledger), mode_of(context.user_ledger, "s1")

    assert plugin.run(modes) == ("pause", "read-only")
    assert [memory["id"] for memory in plugin.memories() if memory["pinned"]] == [pinned]
    if way != "restored":
        assert "in the place of a lost one" in checks(plugin)["ledger"]["finding"]
        plugin.shell("backups", "restore", "--yes")
    assert plugin.texts("archived") == [NGINX]
    assert checks(plugin)["ledger"]["level"] == "ok"


@pytest.mark.parametrize("content", [b"", b"[]", b'{"version": 1, "users": [{}]}', b"\xff"])
def test_a_new_ledger_opens_although_the_copy_of_the_choices_is_damaged(plugin, content):
    plugin.remember(RUFF)
    file(plugin, "ledger.sqlite").unlink()
    file(plugin, "choices.json").write_bytes(content)
    assert plugin.texts() == [RUFF]


@pytest.mark.parametrize("locking_mode", ["NORMAL", "EXCLUSIVE"])
def test_a_locked_store_is_called_locked(plugin, locking_mode):
    plugin.remember(RUFF)
    with closing(sqlite3.connect(file(plugin, "server.sqlite"), isolation_level=None)) as other:
        other.execute(f"PRAGMA locking_mode = {locking_mode}")
        other.execute("BEGIN EXCLUSIVE")
        [fault] = [check for check in checks(plugin).values() if check["level"] == "bad"]
    assert "locked by another process" in fault["finding"]
    assert "Nothing is damaged" in fault["remedy"]


def test_true_deletion_reaches_every_backup_and_keeps_each(plugin):
    """The backups catch the memory as said, edited, archived and in the trash."""
    plugin.remember(RUFF)
    plugin.say("Our payroll vendor is Zorblatt, and that will stay so.")
    memory_id = next(memory["id"] for memory in plugin.memories() if "Zorblatt" in memory["text"])
    plugin.recall("Is Zorblatt our payroll vendor?")
    plugin.shell("backups", "make")
    plugin.shell("edit", memory_id, "Our payroll vendor is Quuxley.")
    plugin.shell("archive", memory_id)
    plugin.shell("backups", "make")
    plugin.shell("delete", memory_id)
    plugin.shell("backups", "make")
    before = listed(plugin, "store")
    assert len(plugin.files_holding("Zorblatt")) >= 4

    plugin.shell("trash", "empty", "--yes")
    for word in ("Zorblatt", "zorblatt", "Quuxley", "quuxley"):
        assert plugin.files_holding(word) == []
    assert listed(plugin, "store") == listed(plugin, "ledger") == before
    for backup_id in before:
        plugin.shell("backups", "restore", backup_id, "--yes")
        assert (plugin.texts(), plugin.texts("archived"), plugin.texts("trashed")) == ([RUFF], [], [])


def test_a_damaged_backup_is_replaced_by_true_deletion(plugin):
    plugin.remember(RUFF)
    memory_id = plugin.remember(REDIS)
    damaged = plugin.json("backups", "make")["id"]
    path = file(plugin, f"backups/server-{damaged}.sqlite")
    path.write_bytes(b"x" * 100 + path.read_bytes()[100:])
    erase(plugin, memory_id)
    assert plugin.files_holding("redis") == []
    assert listed(plugin, "store") not in ([], [damaged])


def test_a_deletion_that_was_killed_before_it_reached_the_backups_is_finished(plugin):
    plugin.remember(RUFF)
    memory_id = plugin.remember(REDIS)
    plugin.shell("backups", "make")
    with mock.patch.object(erasure, "_erase", return_value=False):
        erase(plugin, memory_id)
    assert plugin.files_holding("redis")
    upkeep(plugin)
    assert plugin.files_holding("redis") == []
    assert len(listed(plugin, "store")) == 1


def test_forgetting_all_also_clears_what_only_a_backup_still_has(plugin):
    plugin.remember(RUFF)
    older = plugin.json("backups", "make")["id"]
    plugin.shell("archive", plugin.remember(NGINX))
    plugin.remember(REDIS)
    plugin.shell("backups", "restore", older, "--yes")
    plugin.shell("forget", "--all", "--yes")
    plugin.shell("trash", "empty", "--yes")
    assert [plugin.files_holding(word) for word in ("ruff", "redis", "nginx")] == [[], [], []]


@pytest.mark.anyio
async def test_scrubbing_leaves_no_copy_of_a_row_that_moved_between_pages(tmp_path):
    chance = random.Random(17)
    ledger = await Ledger.open(tmp_path)
    async with ledger.transaction() as db:
        for step in range(4000):
            text = f"<{step:05}>" * chance.randrange(2, 90)
            sql = "INSERT INTO memory_texts VALUES (1, ?1, ?2, NULL) ON CONFLICT DO UPDATE SET record = ?2"
            db.execute(sql, (str(chance.randrange(1500)), text))
        db.execute("DELETE FROM memory_texts WHERE rowid % 3")
    kept = {row["record"][:7] for row in ledger.rows("SELECT record FROM memory_texts")}

    def marks_in_pages():
        return set(re.findall(r"<\d{5}>", ledger._reader.serialize().decode("latin-1")))

    assert marks_in_pages() > kept
    assert await ledger.scrub()
    assert marks_in_pages() == kept
    ledger.close()
