"""Fetching models from a hub of the test's own, which serves a real model and can misbehave."""

import hashlib
import json
import os
import shutil
import sys
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from huggingface_hub import snapshot_download

import fake_server
from fake_server.embed import cache
from fake_server.embed.defaults import CROSS_ENCODER, ENGLISH, REVISIONS
from rigs import REPO, run
from tests.server.rig import mounted

WEIGHTS = "onnx/model_quantized.onnx"
FILES = ["config.json", "tokenizer.json", WEIGHTS]
ALLERGY, SNACKS = "I'm allergic to peanuts.", "Which nuts are unsafe for me?"


class Hub(ThreadingHTTPServer):
    """It goes silent while `answers` is clear, and once it has sent `stall_after` bytes of the weights."""

    def __init__(self, folder):
        super().__init__(("127.0.0.1", 0), HubHandler)
        self.files = {name: (folder / name).read_bytes() for name in FILES}
        self.answers, self.stalled, self.closing = threading.Event(), threading.Event(), threading.Event()
        self.answers.set()
        self.stall_after, self.garbles = None, False
        self.paths, self.starts = [], []


class HubHandler(BaseHTTPRequestHandler):
    def do_HEAD(self):
        hub = self.server
        hub.paths.append(self.path)
        hub.answers.wait()
        content = hub.files.get(self.path.removeprefix(f"/{ENGLISH}/resolve/{REVISIONS[ENGLISH]}/"))
        if content is None:
            self.send_error(404)
            return b""
        start = int(self.headers.get("Range", "bytes=0-").removeprefix("bytes=").rstrip("-"))
        self.send_response(206 if start else 200)
        self.send_header("Content-Length", str(len(content) - start))
        self.send_header("ETag", hashlib.sha256(content).hexdigest())
        self.send_header("X-Repo-Commit", REVISIONS[ENGLISH])
        self.end_headers()
        return content[start:]

    def do_GET(self):
        hub, content = self.server, self.do_HEAD()
        if not self.path.endswith(WEIGHTS):
            self.wfile.write(content)
            return
        hub.starts.append(len(hub.files[WEIGHTS]) - len(content))
        with suppress(ConnectionError):
            self.wfile.write(content[::-1] if hub.garbles else content[: hub.stall_after])
        if hub.stall_after:
            hub.stalled.set()
            hub.closing.wait()

    def log_message(self, *_):
        pass


@pytest.fixture
def hub(tmp_path, monkeypatch):
    """It is the hub of this test's child processes, and no model is on disk yet."""
    folder = Path(snapshot_download(ENGLISH, revision=REVISIONS[ENGLISH], allow_patterns=FILES))
    with Hub(folder) as server:
        server.handle_error = lambda *_: None
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("HF_HOME", str(tmp_path / "hf"))
        for name in ("HF_HUB_CACHE", "HF_ASSETS_CACHE", "HF_TOKEN", "HF_HUB_OFFLINE"):
            monkeypatch.delenv(name, raising=False)
        yield server
        server.answers.set()
        server.closing.set()
        server.shutdown()


def fetch(model=ENGLISH, **options):
    """What `install` does, in a process that reads the hub's variables anew."""
    code = f"import fake_server; fake_server.fetch_model({model!r})"
    return run(sys.executable, "-c", code, cwd=REPO, **options)


def test_the_pinned_commit_is_fetched_with_one_bar_that_shows_the_size(hub):
    printed = fetch().stderr
    assert printed.count("23.7/23.7 MB") == 1
    assert all(REVISIONS[ENGLISH] in path for path in hub.paths)
    assert fake_server.model_problems(ENGLISH) == []
    assert not cache.download_folder(ENGLISH).exists()


def test_a_hub_that_never_answers_is_given_up_and_the_other_ways_are_named(hub, monkeypatch):
    hub.answers.clear()
    monkeypatch.setenv("HF_HUB_ETAG_TIMEOUT", "1")
    printed = fetch(check=False).stderr
    assert printed.startswith(f"Downloading the search models from {os.environ['HF_ENDPOINT']}")
    [problem] = fake_server.model_problems(ENGLISH)
    assert problem in printed
    assert all(words in problem for words in ("timed out", "HF_ENDPOINT", "embeddingModel to its folder"))


def test_weights_that_arrive_garbled_are_refused_and_fetched_again(hub):
    hub.garbles = True
    assert "arrived damaged" in fetch(check=False).stderr
    hub.garbles = False
    fetch()
    assert fake_server.model_problems(ENGLISH) == []


async def test_a_download_goes_on_where_a_short_run_left_it(hub, tmp_path):
    hub.stall_after = 3_000_000

    def bytes_here():
        return sum(part.stat().st_size for part in cache.download_folder(ENGLISH).glob("onnx/*.part"))

    async with mounted(tmp_path / "store", ENGLISH) as server:
        stats = await server.until(lambda _: bytes_here() > 2_000_000)
        assert stats["search"]["detail"] == f"fetching {ENGLISH}"
    hub.stall_after = None
    async with mounted(tmp_path / "store", ENGLISH) as server:
        await server.embedded()
    assert hub.starts[0] == 0
    assert hub.starts[1] > 2_000_000


@pytest.mark.parametrize("file", ["graph.onnx", "tokenizer.json", "model.json"])
def test_a_file_that_was_cut_off_is_reported_and_mended(hub, file):
    fetch()
    os.truncate(cache.prepared_folder(ENGLISH) / file, 1000)
    assert len(fake_server.model_problems(ENGLISH)) == 1
    fetch()
    assert fake_server.model_problems(ENGLISH) == []


async def test_the_server_mends_a_cut_off_model_that_the_released_version_prepared(hub, tmp_path):
    fetch()
    folder = cache.prepared_folder(ENGLISH)
    manifest = cache.read_manifest(folder)
    del manifest["sizes"], manifest["digests"]
    (folder / cache.MANIFEST).write_text(json.dumps(manifest))
    shutil.rmtree(next(folder.glob("packed-*")))
    os.truncate(folder / "graph.onnx", 1000)
    assert "damaged" in fake_server.model_problems(ENGLISH)[0]
    async with mounted(tmp_path / "store", ENGLISH) as server:
        await server.embedded()
        await server.note(ALLERGY)
        assert await server.recall(SNACKS) == [ALLERGY]


def test_the_shared_copy_of_the_weights_is_made_anew_when_it_is_cut_off(hub):
    fetch()
    [packed] = cache.prepared_folder(ENGLISH).glob("packed-*/data")
    size = packed.stat().st_size
    os.truncate(packed, size - 5000)
    fetch()
    assert fake_server.model_problems(ENGLISH) == []
    assert packed.stat().st_size == size


async def test_the_cross_encoder_is_asked_for_only_by_a_search_that_reranks(tmp_path, request):
    fake_server.fetch_model()
    folders = cache.prepared(fake_server.DEFAULT_MODEL)
    hub = request.getfixturevalue("hub")
    for folder, name in zip(folders, cache.names(fake_server.DEFAULT_MODEL), strict=True):
        shutil.copytree(folder, cache.prepared_folder(name))
    async with mounted(tmp_path / "store", fake_server.DEFAULT_MODEL) as server:
        await server.embedded()
        await server.note(ALLERGY)
        assert await server.recall(SNACKS) == [ALLERGY]
        assert hub.paths == []
        assert await server.recall(SNACKS, rerank=True) == [ALLERGY]
        await server.until(lambda _: hub.paths)
    assert hub.paths[0].startswith(f"/{CROSS_ENCODER}/")


WITHOUT_THE_RUNTIME = """
import sys, anyio
absent = ["onnxruntime", "onnx", "tokenizers", "huggingface_hub", "ml_dtypes", "regex"]
sys.modules.update(dict.fromkeys(absent))
import fake_server
from tests.server.rig import mounted

async def main():
    async with mounted(sys.argv[1], fake_server.DEFAULT_MODEL) as server:
        await server.say("Remember that my dog is called Biscuit.")
        print(await server.recall("What is my dog called?", rerank=True), (await server.stats())["search"])

anyio.run(main)
"""


def test_search_by_words_works_where_the_runtime_cannot_be_installed(tmp_path):
    printed = run(sys.executable, "-c", WITHOUT_THE_RUNTIME, tmp_path / "store", cwd=REPO).stdout
    assert "Biscuit" in printed
    assert "models need onnxruntime" in printed
