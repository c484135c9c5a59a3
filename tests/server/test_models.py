"""Real models, from the hub's cache or downloaded on first use."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from huggingface_hub import snapshot_download
from hypothesis import given, settings
from hypothesis import strategies as st
from tokenizers import Tokenizer

import fake_server
from fake_server.embed import cache
from fake_server.embed.defaults import CROSS_ENCODER, MULTILINGUAL, REVISIONS
from fake_server.embed.network import Network
from tests.server.rig import SMALL_MODEL, mounted
from tests.server.test_search import UNRELATED

SAME_AS_SAFETENSORS = "sentence-transformers/all-MiniLM-L6-v2"
ALLERGY, SNACKS = "I'm allergic to peanuts.", "Which nuts are unsafe for me?"


def fetched(model):
    fake_server.fetch_model(model)
    return model


def network(name):
    return Network(cache.prepared_folder(fetched(name)))


@pytest.fixture(scope="module")
def default_model():
    return fetched(fake_server.DEFAULT_MODEL)


@pytest.mark.parametrize(
    ("told", "asked"),
    [
        ("My dog is called Biscuit", "What is my dog called?"),
        ("我叫李明", "我叫什么"),
        ("我叫李明", "我的名字是什么"),
        ("We use pnpm here, never yarn.", "Which package manager should I run?"),
        ("我对花生过敏", "What am I allergic to?"),
    ],
)
async def test_a_single_memory_is_recalled_in_other_words_and_by_nothing_else(
    tmp_path, default_model, told, asked
):
    async with mounted(tmp_path, default_model) as server:
        await server.embedded()
        await server.say(told)
        assert await server.recall(asked) == await server.recall(asked, rerank=True) == [told]
        assert [prompt for prompt in UNRELATED if await server.recall(prompt)] == []


async def test_an_english_model_has_no_say_on_chinese(tmp_path):
    async with mounted(tmp_path, fetched(SMALL_MODEL)) as server:
        await server.embedded()
        await server.say("我叫李明", "我对花生过敏")
        assert await server.recall("我叫什么") == ["我叫李明"]
        assert await server.recall("鳄鱼和蜥蜴有什么区别") == []


async def test_a_store_is_embedded_in_the_background_whenever_its_model_changes(tmp_path):
    async with mounted(tmp_path) as server:
        await server.say(ALLERGY, "We deploy on Tuesdays.")
        assert await server.recall(SNACKS) == []
    for done, model in enumerate([SMALL_MODEL, SAME_AS_SAFETENSORS], 1):
        async with mounted(tmp_path, fetched(model)) as server:
            days = (await server.embedded())["encoding"]["days"]
            assert await server.recall(SNACKS) == [ALLERGY]
            assert sum(day["bytes"] for day in days) == done * len(ALLERGY + "We deploy on Tuesdays.")


async def test_a_model_in_a_folder_is_prepared_in_the_background_and_a_missing_one_is_named(
    tmp_path, monkeypatch
):
    files = ["config.json", "tokenizer.json", "onnx/model_quantized.onnx"]
    source = Path(snapshot_download(SMALL_MODEL, allow_patterns=files))
    (tmp_path / "model/onnx").mkdir(parents=True)
    for file in files:
        shutil.copyfile(source / file, tmp_path / "model" / file)
    monkeypatch.setenv("HF_ASSETS_CACHE", str(tmp_path / "assets"))
    async with mounted(tmp_path / "store", f"{tmp_path / 'model'},{tmp_path / 'absent'}") as server:
        await server.note(ALLERGY)
        assert await server.recall("peanuts") == [ALLERGY]
        assert "absent: there is no such folder" in (await server.embedded())["search"]["detail"]
        assert await server.recall(SNACKS) == [ALLERGY]


def test_a_folder_that_holds_no_model_says_what_it_lacks(tmp_path, monkeypatch):
    monkeypatch.setenv("HF_ASSETS_CACHE", str(tmp_path / "assets"))
    with pytest.raises(fake_server.ModelError, match=r"no tokenizer\.json"):
        fake_server.fetch_model(str(tmp_path))


async def test_reranking_reads_the_question_against_each_text(tmp_path):
    answer, echo = "About 3.7 million inhabitants are registered in Berlin.", "People live well in Berlin."
    async with mounted(tmp_path, fetched(f"{SMALL_MODEL},{CROSS_ENCODER}")) as server:
        await server.embedded()
        await server.note(answer, echo, metadata={"kind": "episode"})
        question = "How many people are in Berlin?"
        assert await server.recall(question) == [echo, answer]
        assert await server.recall(question, rerank=True) == [answer, echo]


def test_converted_weights_give_the_vectors_of_the_published_onnx_model():
    text = "The quick brown fox jumps over the lazy dog, twice."
    ours, theirs = (network(name).read(text).mean(axis=0) for name in (SAME_AS_SAFETENSORS, SMALL_MODEL))
    assert ours @ theirs / np.linalg.norm(ours) / np.linalg.norm(theirs) > 0.98


def test_the_converted_multilingual_model_gives_the_vectors_that_pytorch_gives(tmp_path, monkeypatch):
    """The file has the first-token state from `transformers`, in float32, rounded."""
    snapshot_download(MULTILINGUAL, revision=REVISIONS[MULTILINGUAL], allow_patterns=["model.safetensors"])
    monkeypatch.setenv("HF_ASSETS_CACHE", str(tmp_path))  # so that the converter runs, whatever is cached
    model = network(MULTILINGUAL)
    for text, expected in json.loads(Path(__file__).with_name("granite.json").read_text("utf-8")).items():
        assert np.corrcoef(model.read(text)[0], expected)[0, 1] > 0.99


def test_the_vocabulary_on_disk_gives_the_ids_that_tokenizers_gives(default_model):
    folder = Path(
        snapshot_download(MULTILINGUAL, revision=REVISIONS[MULTILINGUAL], allow_patterns=["tokenizer.json"])
    )
    theirs, ours = Tokenizer.from_file(str(folder / "tokenizer.json")).compile(), network(MULTILINGUAL)

    @settings(derandomize=True, deadline=None, max_examples=300)
    @given(st.text(st.characters(max_codepoint=0x24F) | st.sampled_from("我们的数据库是李明，。 ing'sЖ😀\n")))
    def agree(text):
        assert ours.tokenize(text) == list(theirs.encode(text).ids)

    agree()
