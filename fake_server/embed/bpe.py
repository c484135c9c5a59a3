"""Byte-level BPE with its vocabulary on disk.

It gives the ids that `tokenizers` gives, which for the default model needs a second and some 250 MiB.
"""

import json
import sqlite3
import weakref
from contextlib import closing
from functools import lru_cache
from itertools import pairwise
from pathlib import Path
from typing import Any

import regex

# Byte-level vocabularies spell each byte as a printable character.
_PRINTABLE = [*range(33, 127), *range(161, 173), *range(174, 256)]
_SPELLING = {byte: chr(256 + n) for n, byte in enumerate(b for b in range(256) if b not in _PRINTABLE)}
_NO_MERGE = 2**31


def can_store(spec: dict[str, Any]) -> bool:
    """Whether this `tokenizer.json` is a split by pattern, then plain byte-level BPE, between two marks."""
    match spec:
        case {
            "normalizer": None,
            "model": {"type": "BPE", "ignore_merges": True, "merges": [[_, _], *_]},
            "pre_tokenizer": {
                "pretokenizers": [
                    {"type": "Split", "pattern": {"Regex": _}, "behavior": "Isolated", "invert": False},
                    {"type": "ByteLevel", "add_prefix_space": False, "use_regex": False},
                ]
            },
            "post_processor": {"single": [{"SpecialToken": _}, {"Sequence": _}, {"SpecialToken": _}]},
        }:
            return True
    return False


def store(spec: dict[str, Any], path: Path) -> None:
    template = spec["post_processor"]
    marks = [
        template["special_tokens"][template["single"][at]["SpecialToken"]["id"]]["ids"][0] for at in (0, 2)
    ]
    pattern = spec["pre_tokenizer"]["pretokenizers"][0]["pattern"]["Regex"]
    with closing(sqlite3.connect(path)) as db, db:
        db.executescript("""
            CREATE TABLE rules (pattern, marks);
            CREATE TABLE tokens (token TEXT PRIMARY KEY, id) WITHOUT ROWID;
            CREATE TABLE merges (pair TEXT PRIMARY KEY, rank) WITHOUT ROWID;
        """)
        db.execute("INSERT INTO rules VALUES (?, ?)", (pattern, json.dumps(marks)))
        db.executemany("INSERT INTO tokens VALUES (?, ?)", sorted(spec["model"]["vocab"].items()))
        merges = sorted((" ".join(pair), rank) for rank, pair in enumerate(spec["model"]["merges"]))
        db.executemany("INSERT OR REPLACE INTO merges VALUES (?, ?)", merges)


class StoredBpe:
    def __init__(self, path: Path) -> None:
        self._db = sqlite3.connect(
            f"{path.as_uri()}?immutable=1", uri=True, check_same_thread=False, cached_statements=0
        )
        weakref.finalize(self, self._db.close)
        pattern, marks = self._db.execute("SELECT * FROM rules").fetchone()
        self._pieces = regex.compile(pattern)
        self._first, self._last = json.loads(marks)
        self._ids = lru_cache(maxsize=10_000)(self._merge)
        self._rank = lru_cache(maxsize=20_000)(self._look_up_rank)

    def __call__(self, text: str) -> list[int]:
        return [
            self._first,
            *(n for piece in self._pieces.findall(text) for n in self._ids(piece)),
            self._last,
        ]

    def _look_up_rank(self, pair: tuple[str, str]) -> int:
        row = self._db.execute("SELECT rank FROM merges WHERE pair = ?", (" ".join(pair),)).fetchone()
        return int(row[0]) if row else _NO_MERGE

    def _id(self, token: str) -> list[int]:
        return [row[0] for row in self._db.execute("SELECT id FROM tokens WHERE token = ?", (token,))]

    def _merge(self, piece: str) -> list[int]:
        spelt = piece.encode().decode("latin-1").translate(_SPELLING)
        if whole := self._id(spelt):
            return whole
        parts = list(spelt)
        ranks = [self._rank(pair) for pair in pairwise(parts)]
        while ranks and (best := min(ranks)) != _NO_MERGE:
            at = ranks.index(best)
            parts[at : at + 2] = [parts[at] + parts[at + 1]]
            ranks[max(at - 1, 0) : at + 2] = map(self._rank, pairwise(parts[max(at - 1, 0) : at + 2]))
        return [number for part in parts for number in self._id(part)]
