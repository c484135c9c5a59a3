import os
import sqlite3
import stat
from contextlib import closing

import anyio
import httpx
import pytest

import fake_server
from rigs.reference import ReferenceServer
from tests.server.rig import Server, assistant, mounted


def tamper(server, script):
    with closing(sqlite3.connect(server.folder / "server.sqlite")) as db:
        db.executescript(script)


async def test_a_deleted_memory_is_in_no_file_after_a_scrub_and_a_resend_does_not_bring_it_back(server):
    turn = ["My locker number is 7 quokkafern", assistant("I'll remember quokkafern.")]
    await server.say(*turn, "My locker number is 8 zebrawood", *(f"I own {n} hats" for n in range(300)))
    await server.queue("My locker number is 8 zebrawood", run_id="still pending")
    [memory] = await server.hits("locker")
    await server.call("DELETE", f"/v1/memories/{memory['id']}/")
    await server.say(*turn)
    await server.post("/v1/messages/flush/", user_id="u", run_id="still pending")
    assert await server.recall("locker") == []
    assert await server.history(memory) == [(event, None, None) for event in ("ADD", "UPDATE", "DELETE")]
    assert await server.post("/v1/scrub/") == {"clean": True}
    stored = b"".join(file.read_bytes() for file in server.folder.iterdir())
    assert [word for word in (b"quokkafern", b"zebrawood", b"locker", b"hats") if word in stored] == [b"hats"]


async def test_deleting_a_memory_spares_the_rest_of_a_pending_message(server):
    [memory] = await server.note("I like tea")
    await server.queue("I like tea. I like teak.", "I like tea with milk")
    await server.call("DELETE", f"/v1/memories/{memory['id']}/")
    await server.post("/v1/messages/flush/", user_id="u")
    assert await server.texts() == ["I like teak.", "I like tea with milk"]


async def test_deleting_all_of_a_users_memories_erases_their_messages_too(server):
    await server.say("I like tea", "Is quokkafern a plant?")
    await server.queue("I play the oboe")
    await server.call("DELETE", "/v1/memories/?user_id=u")
    await server.say("I like tea")
    assert await server.texts() == []
    assert (await server.post("/v1/messages/query/", user_id="u"))["messages"] == []


@pytest.mark.parametrize(
    "damage",
    [
        "UPDATE words_data SET block = x'ffffffffffffffff' WHERE id > 10",
        "DELETE FROM words_data",
        "DROP TABLE words_config",
        "DROP TABLE words",
    ],
)
async def test_a_damaged_word_index_is_rebuilt_from_the_rows(tmp_path, damage):
    async with mounted(tmp_path) as server:
        await server.say("I like tea")
    tamper(server, damage)
    async with mounted(tmp_path) as server:
        assert await server.recall("tea") == ["I like tea"]
        await server.say("I play the oboe")
        assert await server.recall("oboe") == ["I play the oboe"]
        assert (await server.stats("?check=1"))["integrity"] == "ok"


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
            assert await other.recall("counter") == []
            await server.queue(*(f"counter = {n}" for n in range(100)))
            async with anyio.create_task_group() as tasks:
                for each in (server, other, server, other):
                    tasks.start_soon(lambda each=each: each.post("/v1/messages/flush/", user_id="u"))
            [memory] = await other.hits("counter")
            assert [new for *_, new in await server.history(memory)] == [f"counter = {n}" for n in range(100)]
            await server.call("DELETE", f"/v1/memories/{memory['id']}/")
            assert await other.recall("counter") == []
            assert (await other.stats())["scopes"] == []
