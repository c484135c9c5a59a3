"""What extraction takes from the embedding model, and what it makes do with while there is none."""

import threading
from dataclasses import dataclass
from functools import lru_cache
from typing import TYPE_CHECKING

from dsh_neatmem.text.contradiction import Closeness
from fake_server.embed.embedder import Embedder
from fake_server.judge.judge import Judge
from fake_server.judge.labels import Chances, Role
from fake_server.priority import Priority

if TYPE_CHECKING:
    from fake_server.embed.encoder import Encoder

_LOAD_PATIENCE_S = 60  # a load takes about a second
_REMEMBERED_TEXTS = 512


@dataclass(frozen=True)
class Understanding:
    judge: Judge
    closeness: Closeness | None
    lacks_model: bool  # a model is configured, but not here yet


class _YieldingJudge(Judge):
    """Gives way to searches before each sentence, since a long message takes longer than a search does."""

    def __init__(self, encoder: "Encoder | None", priority: Priority) -> None:
        super().__init__(encoder)
        self._priority = priority

    def glance(self, sentence: str, role: Role = "user") -> Chances:
        self._priority.give_way()
        return super().glance(sentence, role)


class Models:
    """Thread-safe."""

    def __init__(self, embedder: Embedder, priority: Priority, *, is_configured: bool) -> None:
        self._embedder = embedder
        self._priority = priority
        self._is_configured = is_configured
        self._building = threading.Lock()
        self._built: tuple[Encoder | None, Understanding] | None = None

    def is_on_its_way(self) -> bool:
        """Wait for a model that is loading, and say whether one is still to come."""
        self._embedder.wait_until_loaded(_LOAD_PATIENCE_S)
        return self._embedder.readiness() in ("loading", "downloading")

    def understanding(self) -> Understanding:
        """The best there is. It waits for a model that is loading, but not for a download."""
        self._embedder.wait_until_loaded(_LOAD_PATIENCE_S)
        encoder = self._embedder.encoder
        with self._building:
            if self._built is None or self._built[0] is not encoder:
                closeness = closeness_by(encoder) if encoder else None
                lacks_model = self._is_configured and encoder is None
                judge = _YieldingJudge(encoder, self._priority)
                self._built = encoder, Understanding(judge, closeness, lacks_model)
            return self._built[1]


def closeness_by(encoder: "Encoder") -> Closeness:
    """The cosine of two texts, averaged over the models that read both."""
    embed = lru_cache(_REMEMBERED_TEXTS)(encoder.embed)

    def closeness(one: str, other: str) -> float:
        first, second = embed(one)[0], embed(other)[0]
        shared = [part for part in encoder.parts if first[part].any() and second[part].any()]
        return sum(float(first[part] @ second[part]) for part in shared) / max(len(shared), 1)

    return closeness
