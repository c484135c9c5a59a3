"""Turns that wait in the spool: from the released version, set aside, or said on a full disk."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from rigs import REPO, wait_until
from rigs.envs import dsh_executable
from rigs.host import recalls
from rigs.plugin import Failed, Plugin

RELEASED_SPOOL = REPO / "tests" / "core" / "released" / "spool"
FACT, QUESTION = "The staging database is called walrus.", "What is the staging database called?"
RELEASED_TALK = [
    "The deploy script is named ship.sh. My password is [secret]",
    "The script is in place.",
    FACT,
    "ok",
]


def plant_released_spool(home, *, set_aside):
    """Two turns for the bundled server and the default user. Returns the folder."""
    spool = Path(shutil.copytree(RELEASED_SPOOL, home / "neatmem" / "spool"))
    if set_aside:
        first = min(spool.glob("*.turn-v1"))
        first.rename(f"{first}.bad")
    return spool


def left_by_a_crash(path, content):
    path.write_bytes(content)
    os.utime(path, (1e9, 1e9))


def turn_files(spool):
    return [path.name for path in spool.glob("*.turn-*")]


def test_a_host_takes_in_released_turns_and_those_that_were_set_aside(home2):
    home2.install()
    spool = plant_released_spool(home2.path, set_aside=True)
    with home2.open():
        wait_until(lambda: not turn_files(spool))
    listed = home2.cli("list").stdout
    assert "ship.sh" in listed and FACT in listed and "Tr0ub4dor" not in listed


def test_a_shell_shows_and_takes_in_what_was_set_aside(isolated):
    plugin = Plugin(isolated, "bundled", "default")
    spool = plant_released_spool(plugin.home, set_aside=True)
    (spool / "1-damaged.turn-v2.bad").write_bytes(b"not a turn" * 10)
    assert plugin.json("outbox")["spool"] == {"waiting": 1, "set_aside": 2}
    assert "outbox retry" in plugin.shell("doctor")
    with pytest.raises(Failed, match=r"Took in 2 turns\. Set aside: 1"):
        plugin.shell("outbox", "retry")
    assert FACT in plugin.texts() and "ship.sh" in str(plugin.texts())
    assert "1 turn" in plugin.shell("outbox", "drop", "--set-aside") and turn_files(spool) == []


def test_erasing_empties_the_spool_and_spares_the_turns_of_another_user(isolated):
    plugin = Plugin(isolated, "bundled", "someone-else")
    plugin.shell("delete", plugin.remember(FACT))
    spool = plant_released_spool(plugin.home, set_aside=True)
    (spool / "1-damaged.turn-v2.bad").write_bytes(b"not a turn" * 10)
    left_by_a_crash(spool / "2-cut-off.turn-v2.tmp", b"half a turn")
    plugin.shell("trash", "empty", "--yes")
    assert turn_files(spool) == []
    assert Plugin(isolated, "bundled", "default").queued() == RELEASED_TALK


def test_erased_text_does_not_return_from_a_turn_that_was_set_aside(isolated):
    plugin = Plugin(isolated, "bundled", "default")
    plugin.shell("delete", plugin.remember("The deploy script is named ship.sh.", "--scope", "user"))
    plant_released_spool(plugin.home, set_aside=True)
    plugin.shell("trash", "empty", "--yes")
    assert plugin.texts().count(FACT) == 1 and plugin.files_holding("ship.sh") == []


def test_a_key_that_a_crash_left_empty_is_made_again(home2):
    home2.install()
    home2.configure(python="no-such-python")
    key = home2.path / "neatmem" / "spool" / "key"
    key.parent.mkdir(parents=True)
    left_by_a_crash(key, b"")
    with home2.open() as host:
        host.run(FACT)
    home2.configure()
    with home2.open() as host:
        assert FACT in recalls(host.run(QUESTION))[0]


class SmallDisk:
    """A file system of a few megabytes at `folder`, which only a host started through `launcher` sees."""

    def __init__(self, folder, dsh):
        folder.mkdir(parents=True, exist_ok=True)
        mount = f'mount -t tmpfs -o size=8m,mode=700 small "{folder}" && echo mounted && read _'
        streams = dict.fromkeys(("stdin", "stdout"), subprocess.PIPE)
        self._holder = subprocess.Popen(["unshare", "-rm", "sh", "-c", mount], **streams)
        self.is_mounted = self._holder.stdout.readline() == b"mounted\n"
        self.path = Path(f"/proc/{self._holder.pid}/root{folder}")
        self.launcher = folder.parent / "dsh-on-small-disk"
        enter = f"nsenter -t {self._holder.pid} -U -m --preserve-credentials"
        self.launcher.write_text(f'#!/bin/sh\nexec {enter} "{dsh}" "$@"\n')
        self.launcher.chmod(0o700)

    def fill(self):
        with (
            (self.path / "filler").open("ab", buffering=0) as filler,
            pytest.raises(OSError, match="No space"),
        ):
            while True:
                filler.write(bytes(4096))

    def free(self):
        (self.path / "filler").unlink()

    def close(self):
        self._holder.communicate(b"\n")


@pytest.fixture
def small_disk(home2, monkeypatch):
    """Our data folder, on a disk that the test can fill."""
    if sys.platform != "linux" or not (shutil.which("unshare") and shutil.which("nsenter")):
        pytest.skip("needs Linux's mount namespaces")
    disk = SmallDisk(home2.path / "neatmem", dsh_executable(home2.version))
    try:
        if not disk.is_mounted:
            pytest.skip("this system allows no mount namespace")
        monkeypatch.setattr("rigs.host.dsh_executable", lambda version: disk.launcher)
        yield disk
    finally:
        disk.close()


def test_turns_said_on_a_full_disk_are_there_after_the_host_quits(home2, wire, small_disk):
    home2.install(wire.url)
    with home2.open() as host:
        session = host.start_session()
        session.run("Hello there.")
        wait_until(lambda: wire.talk)
        for number in range(3):
            small_disk.fill()
            session.run(f"Parcel {number} leaves from the north dock.")
        assert "disk" in host.stderr and "returns by itself" in host.stderr and "lost" not in host.stderr
    assert "Parcel 2" not in json.dumps(wire.talk)
    small_disk.free()
    with home2.open():
        wait_until(lambda: len(wire.texts("user")) == 4)


def test_the_user_is_told_when_a_turn_is_on_no_disk_and_it_is_kept_once_there_is_room(
    home2, wire, small_disk
):
    home2.install(wire.url)
    small_disk.fill()
    with home2.open() as host:
        session = host.start_session()
        session.run(FACT)
        wait_until(lambda: "They are lost if DSH quits" in host.stderr)
        [notice] = recalls(session.run("And more."))
        assert "the disk is full" in notice and "returns by itself" not in notice
        small_disk.free()
        wait_until(lambda: "Memory is back" in host.stderr)
    assert wire.texts("user") == [FACT, "And more."]
