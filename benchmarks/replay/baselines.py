"""What anyone could build in an afternoon: the user's passages, searched by BM25 or by BM25 and meaning.

They keep the user's messages alone, which finds more evidence than keeping the assistant's too, and the
hybrid has the bundled server's own embedding models.
"""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

import numpy as np

from benchmarks.replay.added import Added
from benchmarks.replay.histories import History
from benchmarks.server.rivals import PlainBm25, our_embedder
from dsh_neatmem.text import sentences

_PASSAGE_CHARS = 500
_FUSED = 50
_RANK_OFFSET = 60  # of reciprocal rank fusion, as Cormack et al. (2009) set it

_embedder = cache(our_embedder)


def passages(message: str) -> list[str]:
    """Whole sentences, up to about _PASSAGE_CHARS at a time."""
    found = [""]
    for sentence in sentences.split(message):
        if found[-1] and len(found[-1]) + len(sentence) > _PASSAGE_CHARS:
            found.append("")
        found[-1] += sentence[: 2 * _PASSAGE_CHARS]
    return [" ".join(passage.split()) for passage in found if passage.strip()]


class Passages:
    def __init__(self, history: History, top_k: int, *, hybrid: bool) -> None:
        texts = (passage for exchange in history.exchanges for passage in passages(exchange.user))
        self._texts, self._top_k = list(dict.fromkeys(texts)), top_k
        self._words = PlainBm25(self._texts)
        self._vectors = np.array([_embedder()(text) for text in self._texts]) if hybrid else None

    def added_to(self, prompt: str) -> Added:
        rankings = [[hit["memory"] for hit in self._words.search(prompt, _FUSED)]]
        if self._vectors is not None:
            closest = np.argsort(-self._vectors @ _embedder()(prompt))[:_FUSED]
            rankings.append([self._texts[at] for at in closest])
        fused: dict[str, float] = defaultdict(float)
        for ranking in rankings:
            for rank, text in enumerate(ranking, 1):
                fused[text] += 1 / (_RANK_OFFSET + rank)
        found = sorted(fused, key=fused.__getitem__, reverse=True)[: self._top_k]
        return Added("\n".join(found), [], found)

    def memories(self) -> list[str]:
        return self._texts


@contextmanager
def plain(history: History, *, top_k: int, hybrid: bool) -> Iterator[Passages]:
    yield Passages(history, top_k, hybrid=hybrid)
