"""Turn a model's published files into a folder that is ready to run."""

import json
import shutil
from pathlib import Path
from typing import Any

import numpy as np

from fake_server.embed import bpe, cache, layout
from fake_server.embed.background import BACKGROUND
from fake_server.embed.convert import convert
from fake_server.embed.encoder import Model, pool, unit
from fake_server.embed.network import Network
from fake_server.errors import ModelError

_MULTILINGUAL_VOCABULARY = (
    100_000  # English models have about 30,000 tokens, and multilingual ones 120,000 up
)
_TOLD_APART = 0.9


def prepare(name: str, source: Path) -> None:
    target = cache.prepared_folder(name)
    with cache.lock(name):
        if not cache.is_ready(target):
            shutil.rmtree(target, ignore_errors=True)
            target.mkdir(mode=0o700, exist_ok=True)
            _build(name, source, target)
        shutil.rmtree(cache.download_folder(name), ignore_errors=True)


def damage(folder: Path) -> str:
    """What is wrong with a prepared model, or "". It reads every file, and runs the model."""
    for file, digest in cache.read_manifest(folder).get("digests", {}).items():
        if not (folder / file).is_file() or layout.sha256(folder / file) != digest:
            return f"{file} is cut off or changed"
    try:
        Model(folder).network.read("Does it run?")
    except ModelError as error:
        return str(error)
    return ""


def _build(name: str, source: Path, target: Path) -> None:
    config, tokenizer = layout.read_json(source / layout.CONFIG), layout.read_json(source / layout.TOKENIZER)
    if not tokenizer:
        raise ModelError(f"it has no {layout.TOKENIZER}")
    weights = layout.find_weights(source)
    if weights is None:
        raise ModelError(layout.NO_WEIGHTS)
    _write_tokenizer(tokenizer, target)
    _write_graph(weights, config, target)
    files = list(target.iterdir())
    network = Network(target)
    scripts = _scripts(network, len(tokenizer["model"]["vocab"]))
    manifest: dict[str, Any] = {
        "name": name,
        "identity": f"{cache.FORMAT}-{layout.sha256(weights)[:16]}",
        "scripts": scripts,
        "sizes": {file.name: file.stat().st_size for file in files},
        "digests": {file.name: layout.sha256(file) for file in files},
    }
    if any("Classification" in kind for kind in config.get("architectures") or []):
        if network.read("Is this a cross-encoder?").size != 1:
            raise ModelError("it is a classifier, but not a BERT cross-encoder with one output")
        manifest |= {"pooling": None, "common": [], "spread": 0}
    else:
        pooling = "cls" if layout.read_json(source / layout.POOLING).get("pooling_mode_cls_token") else "mean"
        manifest |= _measure(network, pooling, scripts)
    # The manifest comes last, and whole: it is the sign that the folder is ready.
    (target / "partial").write_text(json.dumps(manifest), "utf-8")
    (target / "partial").replace(target / cache.MANIFEST)


def _write_tokenizer(tokenizer: dict[str, Any], target: Path) -> None:
    if bpe.can_store(tokenizer):
        bpe.store(tokenizer, target / "tokens.sqlite")
    else:
        (target / "tokenizer.json").write_text(json.dumps(tokenizer), "utf-8")


def _write_graph(weights: Path, config: dict[str, Any], target: Path) -> None:
    if weights.name == layout.SAFETENSORS:
        convert(weights, config, target / "graph.onnx", target / "words.npy")
        return
    shutil.copyfile(weights, target / "graph.onnx")
    for data in weights.parent.glob(f"{weights.name}?*"):
        shutil.copyfile(data, target / data.name)


def _scripts(network: Network, vocabulary: int) -> list[str]:
    """What the model reads. An English one turns most Chinese characters into the same unknown token."""
    characters = {character for sentence in BACKGROUND["han"][0] for character in sentence}
    told_apart = len({tuple(network.tokenize(character)) for character in characters}) / len(characters)
    scripts = ["latin"]
    if told_apart > _TOLD_APART:
        scripts.append("han")
    if vocabulary > _MULTILINGUAL_VOCABULARY:
        scripts.append("other")
    return scripts


def _measure(network: Network, pooling: str, scripts: list[str]) -> dict[str, Any]:
    """What the model sees in every text, and how far chance moves its cosines."""
    groups = [
        np.array([pool(network.read(text), pooling) for text in texts])
        for script in sorted(BACKGROUND.keys() & scripts)
        for texts in BACKGROUND[script]
    ]
    common = np.linalg.qr(np.array([group.mean(axis=0) for group in groups]).T)[0].T.astype(np.float32)
    groups = [unit(group - group @ common.T @ common) for group in groups]
    chance = [statements @ prompts.T for statements, prompts in zip(groups[::2], groups[1::2], strict=True)]
    return {"pooling": pooling, "common": common.tolist(), "spread": float(np.std(chance))}
