import os
import sqlite3
import stat
from contextlib import closing

import anyio
import httpx
import pytest

import fake_server
from fake_server import clock
from rigs.reference import ReferenceServer
from tests.server.rig import Server, mounted


def tamper(server, script):
    with closing(sqlite3.connect(server.folder / "server.sqlite")) as db:
        db.executescript(script)


async def test_a_word_index_with_damaged_entries_is_rebuilt_from_the_rows(tmp_path):
    async with mounted(tmp_path) as server:
        await server.note("I like tea")
    tamper(server, "UPDATE words_data SET block = x'ffffffffffffffff' WHERE id > 10")
    async with mounted(tmp_path) as server:
        assert await server.recall("tea") == ["I like tea"]


@pytest.mark.parametrize("damage", ["DELETE FROM words_data", "DROP TABLE words_config", "DROP TABLE words"])
async def test_a_word_index_that_cannot_be_opened_is_replaced_only_by_a_check(tmp_path, damage):
    async with mounted(tmp_path) as server:
        await server.note("I like tea")
    tamper(server, damage)
    async with mounted(tmp_path) as server:
        failed = await server.http.post("/v1/search/", json={"query": "tea", "filters": {"user_id": "u"}})
        assert (failed.status_code, "doctor" in failed.text) == (503, True)
        assert (await server.stats("?check=1"))["integrity"] == "ok"
        await server.note("I play the oboe")
        assert (await server.recall("tea"), await server.recall("oboe")) == (
            ["I like tea"],
            ["I play the oboe"],
        )


async def test_a_store_that_another_process_has_locked_opens_reads_and_says_so(tmp_path):
    async with mounted(tmp_path) as server:
        await server.note("I like tea")
    with closing(sqlite3.connect(tmp_path / "server.sqlite", isolation_level=None)) as other:
        other.execute("BEGIN EXCLUSIVE")
        async with mounted(tmp_path) as server:
            assert await server.texts() == ["I like tea"]
            stats = await server.stats("?check=1")
            assert (stats["locked"], stats["integrity"]) == (True, "locked by another process")
            other.rollback()
            assert (await server.stats("?check=1"))["locked"] is False


async def test_a_sqlite_that_is_too_old_is_named(tmp_path, monkeypatch):
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 31, 1))
    monkeypatch.setattr(sqlite3, "sqlite_version", "3.31.1")
    with pytest.raises(fake_server.ServerError, match=r"needs SQLite 3\.35 .* has 3\.31\.1"):
        async with mounted(tmp_path):
            pass


async def test_a_write_with_the_clock_ahead_dates_nothing_in_the_future_once_it_is_right(server, monkeypatch):
    now = clock.now
    await server.note("first")
    with monkeypatch.context() as ahead:
        ahead.setattr(clock, "now", lambda: now() + 8 * 3600 * clock.SECOND)
        await server.note("The API port is 3000.")
    await server.note("The API port is 4000.")
    future = {"gt": clock.to_iso(now())}
    assert await server.texts(OR=[{"updated_at": future}, {"created_at": future}]) == []
    assert len({memory["updated_at"] for memory in await server.memories()}) == 3
    assert await server.links() == [("The API port is 3000.", "The API port is 4000.")]


async def test_a_check_finds_and_mends_an_index_that_silently_lost_its_entries(server):
    await server.say("I like tea")
    tamper(server, "INSERT INTO words (words) VALUES ('delete-all')")
    assert await server.recall("tea") == []
    assert (await server.stats("?check=1"))["integrity"] == "ok"
    assert await server.recall("tea") == ["I like tea"]


async def test_a_newer_or_foreign_file_is_refused_and_left_as_it_is(server, tmp_path):
    tamper(server, "PRAGMA user_version = 99")
    (tmp_path / "server.sqlite").write_text("not a database, but somebody's notes")
    for folder, cause in [(server.folder, "format 99"), (tmp_path, "not a database")]:
        with pytest.raises(fake_server.ServerError, match=cause):
            async with mounted(folder):
                pass
    assert (tmp_path / "server.sqlite").read_text() == "not a database, but somebody's notes"


@pytest.mark.skipif(os.name == "nt", reason="POSIX modes")
async def test_only_the_owner_can_read_the_store(server):
    await server.say("I like tea")
    assert stat.S_IMODE(server.folder.stat().st_mode) == 0o700
    assert {stat.S_IMODE(file.stat().st_mode) for file in server.folder.iterdir()} == {0o600}


async def test_every_acknowledged_write_survives_a_kill(tmp_path):
    acknowledged = []

    async def write(server, writer):
        with pytest.raises(httpx.TransportError):
            for n in range(100_000):
                await (server.note if writer % 2 else server.queue)(
                    text := f"I own {n} hats of kind {writer}"
                )
                acknowledged.append(text)
                if len(acknowledged) == 60:
                    process.kill()

    with ReferenceServer(tmp_path / "store") as process:
        async with (
            httpx.AsyncClient(base_url=process.url, timeout=60) as http,
            anyio.create_task_group() as tasks,
        ):
            for writer in range(4):
                tasks.start_soon(write, Server(http, None), writer)
    async with mounted(tmp_path / "store") as server:
        await server.post("/v1/messages/flush/", user_id="u")
        assert set(acknowledged) <= set(await server.texts())
        assert (await server.stats("?check=1"))["integrity"] == "ok"


async def test_two_processes_extract_each_message_once_and_see_each_others_changes(server):
    with ReferenceServer(server.folder) as process:
        async with httpx.AsyncClient(base_url=process.url, timeout=60) as http:
            other = Server(http, None)
            assert await other.recall("SSH port") == []
            ports = [f"Our SSH port is {n}" for n in range(2200, 2260)]
            await server.queue(*ports)
            async with anyio.create_task_group() as tasks:
                for each in (server, other, server, other):
                    tasks.start_soon(lambda each=each: each.post("/v1/messages/flush/", user_id="u"))
            await server.settled()
            assert sorted(await other.texts()) == ports
            assert await other.texts(NOT=[{"outdated_by": {"startswith": ""}}]) == ports[-1:]
            assert await other.texts(repeats={"gt": 0}) == []
            await server.call("DELETE", "/v1/memories/?user_id=u")
            assert await other.recall("SSH port") == []
            assert (await other.stats())["scopes"] == []
