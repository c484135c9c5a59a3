"""Prepared models, run on ONNX Runtime one text at a time."""

import json
import re
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from pathlib import Path

import numpy as np
import onnxruntime
from numpy.typing import NDArray

from dsh_neatmem.text.characters import count_han
from fake_server.embed import cache
from fake_server.embed.bpe import StoredBpe
from fake_server.errors import ModelError
from fake_server.text.ends import list_ends, text_ends

Floats = NDArray[np.float32]
MAX_TOKENS = 128
_MAX_CHARS = 1000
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


class _WordTable:
    """Word vectors, read from disk row by row. Mapped, most of the file would soon be resident."""

    def __init__(self, path: Path) -> None:
        table = np.load(path, mmap_mode="r")
        self._path, self._start, self._row_bytes = path, table.offset, table.strides[0]

    def rows(self, ids: list[int]) -> Floats:
        rows = np.empty((len(ids), self._row_bytes // 2), np.float16)
        with self._path.open("rb", buffering=0) as file:
            for row, token in zip(rows, ids, strict=True):
                file.seek(self._start + token * self._row_bytes)
                file.readinto(row)
        return rows.astype(np.float32)


class Network:
    """A tokenizer and a graph."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        options = onnxruntime.SessionOptions()
        # One thread: a short text gains little from more, and the user's machine has other work.
        options.intra_op_num_threads = 1
        options.log_severity_level = 3
        self._session = onnxruntime.InferenceSession(folder / "graph.onnx", options, ["CPUExecutionProvider"])
        self._inputs = {entry.name for entry in self._session.get_inputs()}
        self._words = _WordTable(folder / "words.npy") if "words" in self._inputs else None
        self.tokenize = _tokenizer(folder)

    def _run(self, first: list[int], second: list[int]) -> Floats:
        ids = np.array([first + second], np.int64)
        types = np.array([[0] * len(first) + [1] * len(second)], np.int64)
        feed: dict[str, object] = {
            "input_ids": ids,
            "attention_mask": np.ones_like(ids),
            "token_type_ids": types,
        }
        if self._words is not None:
            feed["words"] = self._words.rows(first + second)[None]
        output: Floats = self._session.run(None, {name: feed[name] for name in self._inputs})[0][0]
        return np.atleast_2d(output)

    def _ids(self, text: str) -> list[int]:
        return list_ends(self.tokenize(text_ends(text, _MAX_CHARS)), MAX_TOKENS)

    def read(self, text: str) -> Floats:
        """A vector for each token."""
        return self._run(self._ids(text), [])

    def judge(self, query: str, text: str) -> float:
        """A cross-encoder's log odds that `text` answers `query`."""
        return float(self._run(self._ids(query), self._ids(text)[1:]).item(0))


def _tokenizer(folder: Path) -> Callable[[str], list[int]]:
    if (folder / "tokens.sqlite").exists():
        return StoredBpe(folder / "tokens.sqlite")
    from tokenizers import Tokenizer

    compiled = Tokenizer.from_file(str(folder / "tokenizer.json")).compile()
    return lambda text: list(compiled.encode(text, padding=None, truncation=None).ids)


def pool(states: Floats, pooling: str) -> Floats:
    return unit(states[0] if pooling == "cls" else states.mean(axis=0))


class Model:
    """One model, with what was measured of it on plain sentences when it was prepared."""

    def __init__(self, folder: Path) -> None:
        manifest = json.loads((folder / cache.MANIFEST).read_text("utf-8"))
        self.identity: str = manifest["identity"]
        self.scripts = set(manifest["scripts"])
        self.is_judge: bool = manifest["pooling"] is None
        self.spread: float = manifest["spread"]
        self._folder, self._pooling = folder, manifest["pooling"]
        self._common: Floats = np.array(manifest["common"], np.float32)
        self.width: int = self._common.shape[-1]

    @cached_property
    def network(self) -> Network:
        return Network(self._folder)

    def embed(self, text: str) -> tuple[Floats, int]:
        """A unit vector without the directions that all texts share, and the tokens read."""
        states = self.network.read(text)
        vector = pool(states, self._pooling)
        return unit(vector - (self._common @ vector) @ self._common), len(states)


class Encoder:
    """Embedding models side by side. One that cannot read a text's script leaves its part of the vector zero.

    `judges` are cross-encoders, which load when a search first asks for reranking.
    """

    def __init__(self, folders: Sequence[Path]) -> None:
        everyone = [Model(folder) for folder in folders]
        self.models = [model for model in everyone if not model.is_judge]
        self.judges = [model for model in everyone if model.is_judge]
        if not self.models:
            raise ModelError("a cross-encoder needs an embedding model beside it")
        self.identity = ",".join(model.identity for model in self.models)
        ends = np.cumsum([model.width for model in self.models]).tolist()
        self.parts = [slice(end - model.width, end) for model, end in zip(self.models, ends, strict=True)]
        self.width: int = ends[-1]
        self._helper = ThreadPoolExecutor(2, "memory-query")
        self.embed("So that no search waits for a load.")

    def embed(self, text: str, *, hurry: bool = False) -> tuple[Floats, int]:
        """The vector, and the tokens read. In a hurry, the models run at the same time."""
        vector, script = np.zeros(self.width, np.float32), script_of(text)

        def fill(at: int) -> int:
            vector[self.parts[at]], tokens = self.models[at].embed(text)
            return tokens

        readers = [at for at, model in enumerate(self.models) if script in model.scripts]
        others = (self._helper.map if hurry else map)(fill, readers[1:])
        return vector, max([*map(fill, readers[:1]), *others], default=0)

    def pack(self, vector: Floats) -> bytes:
        """A byte for each dimension. Only each part's direction matters, so no scale is kept."""
        parts = [vector[part] * 127 / (np.abs(vector[part]).max() or 1) for part in self.parts]
        return bytes(np.rint(np.concatenate(parts)).astype(np.int8))
