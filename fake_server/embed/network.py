"""A prepared model's tokenizer and graph, which read one text at a time."""

from collections.abc import Callable
from functools import lru_cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from fake_server.embed.session import open_session, run
from fake_server.text.ends import list_ends, text_ends

Floats = NDArray[np.float32]
MAX_TOKENS = 128
_MAX_CHARS = 1000
_REMEMBERED_WORDS = 2048  # 1.5 MiB of the default model's


class _WordTable:
    """Word vectors, read from disk row by row. Mapped, most of the file would soon be resident."""

    def __init__(self, path: Path) -> None:
        table = np.load(path, mmap_mode="r")
        self._path, self._start, self._row_bytes = path, table.offset, table.strides[0]
        # After each read, the thread has to wait for its turn in the interpreter again.
        self._row = lru_cache(_REMEMBERED_WORDS)(self._read_row)

    def rows(self, ids: list[int]) -> Floats:
        rows = np.frombuffer(b"".join(map(self._row, ids)), np.float16)
        return rows.reshape(len(ids), -1).astype(np.float32)

    def _read_row(self, token: int) -> bytes:
        with self._path.open("rb", buffering=0) as file:
            file.seek(self._start + token * self._row_bytes)
            return file.read(self._row_bytes)


class Network:
    """A tokenizer and a graph."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._session = open_session(folder)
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
        output: Floats = run(self._session, {name: feed[name] for name in self._inputs})[0]
        return np.atleast_2d(output)

    def _ids(self, text: str) -> list[int]:
        return list_ends(self.tokenize(text_ends(text, _MAX_CHARS)), MAX_TOKENS)

    def read(self, text: str) -> Floats:
        """A vector for each token."""
        return self._run(self._ids(text), [])

    def relevance(self, query: str, text: str) -> float:
        """A cross-encoder's log odds that `text` answers `query`."""
        return float(self._run(self._ids(query), self._ids(text)[1:]).item(0))


def _tokenizer(folder: Path) -> Callable[[str], list[int]]:
    if (folder / "tokens.sqlite").exists():
        from fake_server.embed.bpe import StoredBpe

        return StoredBpe(folder / "tokens.sqlite")
    from tokenizers import Tokenizer

    compiled = Tokenizer.from_file(str(folder / "tokenizer.json")).compile()
    return lambda text: list(compiled.encode(text, padding=None, truncation=None).ids)
