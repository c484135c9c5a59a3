import errno
import os
import random
import subprocess
import sys
import time
import uuid
from concurrent.futures import ThreadPoolExecutor

import pytest

from dsh_neatmem.instructions import InstructionFileBusy, InstructionFileError, Instructions, lock, storage

# Each edit appends a word to the writer's own entry, and is acknowledged on stdout once saved.
WRITER = """
import pathlib, sys
from dsh_neatmem.instructions import Instructions
store, name = Instructions(pathlib.Path(sys.argv[1]), lock_wait_seconds=25), sys.argv[2]
while True:
    [entry] = [entry for entry in store.snapshot()["entries"] if entry["title"] == name]
    done = len(entry["content"].split()) - 1
    if done == 100:
        break
    store.edit(name, f"{entry['content']} e{done}", insist=True)
    print(done, flush=True)
"""

HOLDER = """
import pathlib, sys
from dsh_neatmem.instructions.lock import write_lock
with write_lock(pathlib.Path(sys.argv[1]), 10):
    print("held", flush=True)
    sys.stdin.read()
"""


@pytest.fixture
def marker(store):
    store.add("First.")
    return store.path.with_name("memory.json.lock")


@pytest.fixture
def impatient(store):
    return Instructions(store.path.parents[1], lock_wait_seconds=0.1)


def python(program, *arguments):
    command = [sys.executable, "-c", program, *arguments]
    return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)


def test_eight_processes_making_100_edits_each_with_kills_lose_no_acknowledged_edit(store, on_disk):
    names = [f"writer-{number}" for number in range(8)]
    for name in names:
        store.add("start", title=name)

    def supervise(name):
        chance, acknowledged = random.Random(name), []
        for kill_after in (chance.randint(1, 20), chance.randint(1, 20), chance.randint(1, 20), None):
            with python(WRITER, store.path.parents[1], name) as writer:
                for count, line in enumerate(writer.stdout, 1):
                    acknowledged.append(int(line))
                    if count == kill_after:
                        time.sleep(chance.random() * 0.01)  # Into the next save.
                        writer.kill()
                        assert store.prompt().warnings == ()
        assert writer.returncode == 0
        return acknowledged

    with ThreadPoolExecutor(8) as pool:
        for acknowledged in pool.map(supervise, names):
            # A lost edit would be made, and acknowledged, a second time.
            assert len(acknowledged) == len(set(acknowledged)) >= 97
    expected = " ".join(["start", *(f"e{number}" for number in range(100))])
    assert [entry["content"] for entry in on_disk()["entries"]] == [expected] * 8
    assert on_disk()["rev"] == 8 + 800
    store.add("Last.")
    assert {path.suffix for path in store.path.parent.iterdir()} <= {".json", ".bak", ".guard"}


def test_threads_that_share_one_object_lose_no_edit(store):
    with ThreadPoolExecutor(4) as pool:
        made = {saved.ids[0] for saved in pool.map(store.add, [f"Rule {number}." for number in range(40)])}
    assert len(made) == 40
    assert {entry["id"] for entry in store.snapshot()["entries"]} == made


def test_a_live_holder_is_waited_for_however_old_and_a_killed_one_not_at_all(impatient, marker):
    with python(HOLDER, impatient.path) as holder:
        assert holder.stdout.readline() == "held\n"
        with pytest.raises(FileExistsError):  # How dsh-instruction-memory asks for the lock.
            marker.open("x")
        os.utime(marker, (0, 0))
        with pytest.raises(InstructionFileBusy):
            impatient.add("Second.")
        assert "First." in impatient.prompt().text
        os.utime(marker)
        holder.kill()
    assert marker.exists()
    assert len(impatient.add("Second.").snapshot["entries"]) == 2
    assert not marker.exists()


@pytest.mark.parametrize("token", [str(uuid.UUID(int=1)), "", "dsh-neatmem another-machine 0123"])
def test_another_programs_lock_is_respected_until_it_is_30_seconds_old(impatient, marker, token):
    marker.write_text(token)
    before = impatient.path.read_bytes()
    with pytest.raises(InstructionFileBusy, match="nothing was saved"):
        impatient.add("Second.")
    assert (impatient.path.read_bytes(), marker.read_text()) == (before, token)
    os.utime(marker, (0, time.time() - 31))
    assert len(impatient.add("Second.").snapshot["entries"]) == 2


def during_the_next_save(monkeypatch, interfere):
    stage = storage._stage

    def once(*arguments):
        monkeypatch.setattr(storage, "_stage", stage)
        interfere()
        return stage(*arguments)

    monkeypatch.setattr(storage, "_stage", once)


def test_a_writer_that_lost_its_lock_while_stalled_does_not_write(impatient, marker, monkeypatch):
    during_the_next_save(monkeypatch, lambda: marker.write_text("the old plugin's token"))
    with pytest.raises(InstructionFileBusy):
        impatient.add("Second.")
    assert "Second." not in impatient.prompt().text
    assert marker.read_text() == "the old plugin's token"


def test_an_unlocked_edit_in_the_middle_of_a_save_is_not_overwritten(store, write, on_disk, monkeypatch):
    store.add("First.")
    during_the_next_save(monkeypatch, lambda: write(on_disk() | {"budgetChars": 900}))
    store.add("Second.")
    assert (on_disk()["budgetChars"], len(on_disk()["entries"])) == (900, 2)


def fail_with(code):
    def fail(*_):
        raise OSError(code, os.strerror(code))

    return fail


def test_a_full_disk_is_named_and_changes_nothing(store, marker, monkeypatch):
    before = {path: path.read_bytes() for path in store.path.parent.iterdir()}
    monkeypatch.setattr(os, "fsync", fail_with(errno.ENOSPC))
    with pytest.raises(InstructionFileError, match="No space left"):
        store.add("Second.")
    assert {path: path.read_bytes() for path in store.path.parent.iterdir()} == before
    assert "Second." not in store.prompt().text


def test_the_lock_works_on_a_drive_without_hard_links(impatient, marker, monkeypatch):
    monkeypatch.setattr(os, "link", fail_with(errno.EPERM))
    with lock.write_lock(impatient.path, 1) as still_held:
        assert still_held()
    marker.write_text("someone else")
    with pytest.raises(InstructionFileBusy):
        impatient.add("Second.")
