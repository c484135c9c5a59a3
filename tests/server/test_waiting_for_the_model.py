"""Extraction waits for a model that is on its way, but not for ever."""

import socket
from contextlib import contextmanager

import fake_server
from fake_server import service
from tests.server.rig import mounted

MODEL = fake_server.DEFAULT_MODEL
SAID = ["Never push to main.", "Can you explain this log?", "我对花生过敏。"]


async def filed(server):
    found = await server.memories()
    return [(each["memory"], each["metadata"]["kind"], each["metadata"].get("repeats")) for each in found]


@contextmanager
def downloading(monkeypatch, tmp_path):
    """No model is on disk, and the hub accepts connections but never answers."""
    with socket.create_server(("127.0.0.1", 0)) as hub, monkeypatch.context() as patch:
        patch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{hub.getsockname()[1]}")
        for name in ("HF_HOME", "HF_HUB_CACHE", "HF_ASSETS_CACHE"):
            patch.setenv(name, str(tmp_path / name))
        yield


async def test_a_flush_straight_after_the_start_waits_for_the_model_to_load(tmp_path):
    fake_server.fetch_model(MODEL)
    async with mounted(tmp_path, MODEL) as server:
        await server.say(*SAID)
        search = (await server.stats())["search"]
        assert (search["mode"], search["loading"], len(await server.texts())) == ("hybrid", False, 2)


async def test_messages_wait_out_a_download_and_a_later_run_extracts_them(tmp_path, monkeypatch):
    fake_server.fetch_model(MODEL)
    with downloading(monkeypatch, tmp_path):
        async with mounted(tmp_path / "store", MODEL) as server:
            await server.say(*SAID)
            assert ((await server.stats())["pending_messages"], await server.texts()) == (3, [])
    async with mounted(tmp_path / "store", MODEL) as server:
        await server.post("/v1/messages/flush-all/", user_id="u")
        assert await filed(server) == [(SAID[0], "rule", None), (SAID[2], "fact", None)]


async def test_a_download_that_never_ends_stalls_nothing_and_the_model_reads_it_all_again(
    tmp_path, monkeypatch
):
    fake_server.fetch_model(MODEL)
    monkeypatch.setattr(service, "DOWNLOAD_PATIENCE_S", 0)
    with downloading(monkeypatch, tmp_path):
        async with mounted(tmp_path / "store", MODEL) as server:
            await server.say(*SAID)
            assert (await server.texts(), await server.stored_messages()) == ([SAID[0], SAID[2]], SAID)
    async with mounted(tmp_path / "store", MODEL) as server:
        await server.eventually(server.stored_messages, [SAID[0], SAID[2]])
        assert await filed(server) == [(SAID[0], "rule", None), (SAID[2], "fact", None)]


async def test_a_model_that_cannot_be_had_stalls_nothing(tmp_path, monkeypatch):
    monkeypatch.setenv("HF_ASSETS_CACHE", str(tmp_path / "assets"))
    (tmp_path / "empty").mkdir()
    async with mounted(tmp_path / "store", str(tmp_path / "empty")) as server:
        await server.queue(*SAID)

        async def extracted():
            await server.post("/v1/messages/flush-all/", user_id="u")
            return await server.texts()

        await server.eventually(extracted, [SAID[0], SAID[2]])
