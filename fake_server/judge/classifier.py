"""A logistic regression over a sentence's wording and, if a model reads it, its meaning."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from fake_server.judge.labels import Chances, Label
from fake_server.judge.meaning import Floats


@dataclass(frozen=True)
class Classifier:
    """Each table of weights has a column for each label."""

    labels: Sequence[Label]
    vocabulary: Mapping[str, int]
    """The row of `wording_weights` for each feature of wording."""
    wording_weights: Floats
    meaning_weights: Floats
    """It has no rows in a classifier of wording alone."""
    bias: Floats

    def chances(self, wording: set[str], meaning: Floats | None = None) -> Chances:
        rows = sorted(self.vocabulary[feature] for feature in wording if feature in self.vocabulary)
        scores = self.bias + self.wording_weights[rows].sum(axis=0) * wording_scale(len(rows))
        if meaning is not None:
            scores += meaning @ self.meaning_weights
        return Chances(dict(zip(self.labels, softmax(scores).tolist(), strict=True)))


def wording_scale(feature_count: int) -> float:
    """Gives every sentence's features the same length, so that a long one is not judged more surely."""
    return float(max(feature_count, 1) ** -0.5)


def softmax(scores: Floats) -> Floats:
    odds = np.exp(scores - scores.max(axis=-1, keepdims=True))
    probabilities: Floats = odds / odds.sum(axis=-1, keepdims=True)
    return probabilities
