"""Fetch models and make them ready to run."""

import hashlib
import json
import shutil
import sys
from pathlib import Path
from typing import Any

import numpy as np
from filelock import FileLock

from fake_server.embed import bpe, cache
from fake_server.embed.background import BACKGROUND
from fake_server.embed.convert import ENCODERS, convert
from fake_server.embed.encoder import Network, pool, unit
from fake_server.errors import ModelError

_SAFETENSORS = "model.safetensors"
_GRAPHS = ("onnx/model_quantized.onnx", "onnx/model.onnx", "model.onnx")
_MULTILINGUAL_VOCABULARY = 100_000


def prepare(names: list[str]) -> None:
    """Each model that can be had is made ready, whichever others fail."""
    failures = []
    for name in names:
        try:
            _prepare(name)
        except Exception as error:  # The hub, ONNX Runtime and tokenizers share no narrower base.
            reason = str(error).strip().partition("\n")[0][:300] or type(error).__name__
            failures.append(f"Could not get the model {name}: {reason}")
    if failures:
        raise ModelError("\n".join(failures))


def _prepare(name: str) -> None:
    target = cache.prepared_folder(name)
    target.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with FileLock(f"{target}.lock"):
        if not (target / cache.MANIFEST).exists():
            shutil.rmtree(target, ignore_errors=True)
            target.mkdir(mode=0o700)
            _build(name, target)


def _fetch(name: str, *patterns: str) -> Path:
    """The model's folder, with whichever of these files it has."""
    if (folder := Path(name).expanduser()).is_dir():
        return folder
    if folder.is_absolute() or name.startswith("."):
        raise ModelError("there is no such folder")
    from huggingface_hub import snapshot_download

    return Path(snapshot_download(name, allow_patterns=["config.json", *patterns]))


def _read(path: Path) -> dict[str, Any]:
    return dict(json.loads(path.read_text("utf-8-sig"))) if path.exists() else {}


def _build(name: str, target: Path) -> None:
    source = _fetch(name, "tokenizer.json", "1_Pooling/config.json")
    config, tokenizer = _read(source / "config.json"), _read(source / "tokenizer.json")
    if not tokenizer:
        raise ModelError("it has no tokenizer.json")
    if bpe.can_store(tokenizer):
        bpe.store(tokenizer, target / "tokens.sqlite")
    else:
        (target / "tokenizer.json").write_text(json.dumps(tokenizer), "utf-8")
    with _build_graph(name, config, target).open("rb") as weights:
        identity = hashlib.file_digest(weights, "sha256").hexdigest()[:16]
    network = Network(target)
    scripts = _scripts(network, len(tokenizer["model"]["vocab"]))
    manifest: dict[str, Any] = {"name": name, "identity": f"{cache.FORMAT}-{identity}", "scripts": scripts}
    if any("Classification" in kind for kind in config.get("architectures") or []):
        if network.read("Is this a cross-encoder?").size != 1:
            raise ModelError("it is a classifier, but not a BERT cross-encoder with one output")
        manifest |= {"pooling": None, "common": [], "spread": 0}
    else:
        pooling = "cls" if _read(source / "1_Pooling/config.json").get("pooling_mode_cls_token") else "mean"
        manifest |= _measure(network, pooling, scripts)
    # The manifest comes last, and whole: it is the sign that the folder is ready.
    (target / "partial").write_text(json.dumps(manifest), "utf-8")
    (target / "partial").replace(target / cache.MANIFEST)


def _build_graph(name: str, config: dict[str, Any], target: Path) -> Path:
    """Returns the file that the weights came from."""
    if (
        config.get("model_type") in ENCODERS
        and (weights := _fetch(name, _SAFETENSORS) / _SAFETENSORS).exists()
    ):
        convert(weights, config, target / "graph.onnx", target / "words.npy")
        return weights
    for file in _GRAPHS:
        if (graph := _fetch(name, f"{file}*") / file).exists():
            shutil.copyfile(graph, target / "graph.onnx")
            for data in graph.parent.glob(f"{graph.name}?*"):
                shutil.copyfile(data, target / data.name)
            return graph
    raise ModelError(
        f"it has neither {' nor '.join(_GRAPHS)}, nor {_SAFETENSORS} of type {', '.join(ENCODERS)}"
    )


def _scripts(network: Network, vocabulary: int) -> list[str]:
    """What the model reads. An English one turns most Chinese characters into the same unknown token."""
    characters = {character for sentence in BACKGROUND["han"][0] for character in sentence}
    told_apart = len({tuple(network.tokenize(character)) for character in characters}) / len(characters)
    return ["latin", *["han"] * (told_apart > 0.9), *["other"] * (vocabulary > _MULTILINGUAL_VOCABULARY)]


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


if __name__ == "__main__":
    try:
        prepare(sys.argv[1:])
    except ModelError as failure:
        print(failure)
        sys.exit(1)
