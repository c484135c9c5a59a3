"""Texts to vectors, by one or more prepared models."""

import re
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from pathlib import Path

import numpy as np

from dsh_neatmem.text.characters import count_han
from fake_server.embed import cache
from fake_server.embed.network import Floats, Network
from fake_server.errors import ModelError

_LATIN_WORD = re.compile("[A-Za-z\u00c0-\u024f]+")
_LETTER = re.compile(r"[^\W\d_A-Za-z\u00c0-\u024f]")


def script_of(text: str) -> str:
    """ "latin", "han" or "other". A Chinese sentence with English words in it is Chinese."""
    others = len(_LETTER.findall(text))
    if others <= len(_LATIN_WORD.findall(text)) / 2:
        return "latin"
    return "han" if count_han(text) * 2 > others else "other"


def unit(vectors: Floats) -> Floats:
    scaled: Floats = vectors / (np.linalg.norm(vectors, axis=-1, keepdims=True) + np.float32(1e-9))
    return scaled


def pool(states: Floats, pooling: str) -> Floats:
    return unit(states[0] if pooling == "cls" else states.mean(axis=0))


def reason_of(error: Exception) -> str:
    """A library's error in one line."""
    return str(error).strip().partition("\n")[0][:300] or type(error).__name__


class DamagedModel(ModelError):
    def __init__(self, folder: Path, reason: str) -> None:
        super().__init__(f"it does not load: {reason}")
        self.folder = folder


class Model:
    """One model, with what was measured of it on plain sentences when it was prepared."""

    def __init__(self, folder: Path) -> None:
        manifest = cache.read_manifest(folder)
        if not manifest:
            raise DamagedModel(folder, f"{cache.MANIFEST} cannot be read")
        self.identity: str = manifest["identity"]
        self.scripts = set(manifest["scripts"])
        self.is_cross_encoder: bool = manifest["pooling"] is None
        self.spread: float = manifest["spread"]
        self._folder, self._pooling = folder, manifest["pooling"]
        self._common: Floats = np.array(manifest["common"], np.float32)
        self.width: int = self._common.shape[-1]

    @cached_property
    def network(self) -> Network:
        try:
            return Network(self._folder)
        except ImportError:
            raise
        except Exception as error:  # ONNX Runtime, tokenizers, NumPy and SQLite share no narrower base.
            raise DamagedModel(self._folder, reason_of(error)) from error

    def embed(self, text: str) -> tuple[Floats, int]:
        """A unit vector without the directions that all texts share, and the tokens read."""
        states = self.network.read(text)
        vector = pool(states, self._pooling)
        return unit(vector - (self._common @ vector) @ self._common), len(states)


class Encoder:
    """Embedding models side by side. One that cannot read a text's script leaves its part of the vector zero.

    Cross-encoders among the folders load when a search first asks for reranking, and so do those that
    `on_demand` gives.
    """

    def __init__(self, folders: Sequence[Path], on_demand: Callable[[], list[Model]] = list) -> None:
        everyone = [Model(folder) for folder in folders]
        self.models = [model for model in everyone if not model.is_cross_encoder]
        if not self.models:
            raise ModelError("a cross-encoder needs an embedding model beside it")
        self._cross_encoders = [model for model in everyone if model.is_cross_encoder]
        self._on_demand = on_demand
        self.identity = ",".join(model.identity for model in self.models)
        ends = np.cumsum([model.width for model in self.models]).tolist()
        self.parts = [slice(end - model.width, end) for model, end in zip(self.models, ends, strict=True)]
        self.width: int = ends[-1]
        self._helpers = ThreadPoolExecutor(len(self.models), "memory-query")
        self.start_embedding("So that no search waits for a load.")()

    def cross_encoders(self) -> list[Model]:
        self._cross_encoders = self._cross_encoders or self._on_demand()
        return self._cross_encoders

    def _readers(self, text: str) -> list[tuple[Model, slice]]:
        script = script_of(text)
        return [
            (model, part)
            for model, part in zip(self.models, self.parts, strict=True)
            if script in model.scripts
        ]

    def embed(self, text: str) -> tuple[Floats, int]:
        """The vector, and the tokens read."""
        vector, most_tokens = np.zeros(self.width, np.float32), 0
        for model, part in self._readers(text):
            vector[part], tokens = model.embed(text)
            most_tokens = max(most_tokens, tokens)
        return vector, most_tokens

    def start_embedding(self, text: str) -> Callable[[], Floats]:
        """Run the models side by side while the caller does other work. The result gives the vector."""
        running = [(part, self._helpers.submit(model.embed, text)) for model, part in self._readers(text)]

        def finish() -> Floats:
            vector = np.zeros(self.width, np.float32)
            for part, job in running:
                vector[part] = job.result()[0]
            return vector

        return finish

    def pack(self, vector: Floats) -> bytes:
        """A byte for each dimension. Only each part's direction matters, so no scale is kept."""
        parts = [vector[part] * 127 / (np.abs(vector[part]).max() or 1) for part in self.parts]
        return bytes(np.rint(np.concatenate(parts)).astype(np.int8))
