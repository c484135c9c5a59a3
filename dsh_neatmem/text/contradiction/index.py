"""Finds, among many texts, one that says the same as another or contradicts it."""

from collections import deque
from typing import Generic, TypeVar

from ..similar import claim_digest
from . import Closeness, contradicts, tells_of_change, topics

Key = TypeVar("Key")

# A text is compared with this many of the latest others, on each topic and among those of a change.
_LATEST_COMPARED = 20


class ClaimIndex(Generic[Key]):
    """`same_claim` and `contradicts` against many texts, at the cost of a few."""

    def __init__(self, closeness: Closeness | None = None) -> None:
        self._closeness = closeness
        self._claims: dict[str, Key] = {}
        self._by_topic: dict[str, deque[tuple[Key, str]]] = {}
        self._changes: deque[tuple[Key, str]] = deque(maxlen=_LATEST_COMPARED)
        self._latest: deque[tuple[Key, str]] = deque(maxlen=10 * _LATEST_COMPARED)

    def add(self, key: Key, text: str) -> None:
        self._claims.setdefault(claim_digest(text), key)
        self._latest.appendleft((key, text))
        if tells_of_change(text):
            self._changes.appendleft((key, text))
        for topic in topics(text):
            self._by_topic.setdefault(topic, deque(maxlen=_LATEST_COMPARED)).appendleft((key, text))

    def same(self, text: str) -> Key | None:
        """The first text added that makes the same claim."""
        return self._claims.get(claim_digest(text))

    def contradicted(self, text: str) -> Key | None:
        """A text that this one contradicts. Among those on one topic, the later added comes first."""
        candidates = [entry for topic in sorted(topics(text)) for entry in self._by_topic.get(topic, ())]
        # A change is told in few words, and may share no topic with what it ends.
        candidates += self._latest if tells_of_change(text) else self._changes
        return next((key for key, other in candidates if contradicts(text, other, self._closeness)), None)
