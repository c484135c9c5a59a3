"""Fitting a classifier to examples, by gradient descent on the regularised log loss."""

from collections import Counter
from collections.abc import Callable, Sequence

import numpy as np

from fake_server.judge.classifier import Classifier, softmax, wording_scale
from fake_server.judge.corpus import Example
from fake_server.judge.labels import Label
from fake_server.judge.meaning import Floats
from fake_server.judge.wording import wording_features

# The penalty on squared weights that gave the lowest loss on held-out examples.
_PENALTY = 0.04
# A feature that only one example has teaches nothing about the others.
_FEWEST_OCCURRENCES = 2
# Adam's usual settings, with a step size at which the loss has settled well before the last step.
_STEPS = 120
_STEP_SIZE = 0.3
_MOMENTUM = 0.9
_VARIANCE_MOMENTUM = 0.99
_TINY = 1e-6


class _Wording:
    """The examples' wording as a sparse matrix, with a row for each example and a column for each feature."""

    def __init__(self, texts: Sequence[str]) -> None:
        features = [wording_features(text) for text in texts]
        counts = Counter(feature for found in features for feature in found)
        common = sorted(feature for feature, count in counts.items() if count >= _FEWEST_OCCURRENCES)
        self.vocabulary = {feature: column for column, feature in enumerate(common)}
        known = [sorted(found & self.vocabulary.keys()) for found in features]
        self._rows = np.repeat(np.arange(len(texts)), [len(found) for found in known])
        self._columns = np.array([self.vocabulary[feature] for found in known for feature in found])
        self._scales = np.array([[wording_scale(len(found))] for found in known], np.float32)

    def times(self, weights: Floats) -> Floats:
        sums = [np.bincount(self._rows, column[self._columns], len(self._scales)) for column in weights.T]
        return np.array(sums, np.float32).T * self._scales

    def transposed_times(self, errors: Floats) -> Floats:
        sums = [np.bincount(self._columns, column[self._rows]) for column in (errors * self._scales).T]
        return np.array(sums, np.float32).T


def fit(examples: Sequence[Example], embed: Callable[[str], Floats] | None = None) -> Classifier:
    """A classifier for the labels that `examples` have. Without `embed` it goes by wording alone."""
    labels = [label for label in Label if any(example.label is label for example in examples)]
    targets = np.array([[example.label is label for label in labels] for example in examples], np.float32)
    wording = _Wording([example.text for example in examples])
    meanings = np.array([embed(example.text) if embed else [] for example in examples], np.float32)
    # Standardised to length 1, like the wording, so that one penalty suits both and any model.
    centre = meanings.mean(axis=0)
    spread = (meanings.std(axis=0) + _TINY) * np.sqrt(meanings.shape[1], dtype=np.float32)
    meanings = (meanings - centre) / spread
    word_count = len(wording.vocabulary)

    def gradient(weights: Floats) -> Floats:
        scores = wording.times(weights[:word_count]) + meanings @ weights[word_count:-1] + weights[-1]
        errors = softmax(scores) - targets
        slopes = np.vstack([wording.transposed_times(errors), meanings.T @ errors, errors.sum(axis=0)])
        return np.asarray(slopes + _PENALTY * weights, np.float32)

    weights = _minimum(gradient, shape=(word_count + meanings.shape[1] + 1, len(labels)))
    meaning_weights = weights[word_count:-1] / spread[:, None]
    bias = weights[-1] - centre @ meaning_weights
    return Classifier(labels, wording.vocabulary, weights[:word_count], meaning_weights, bias)


def _minimum(gradient: Callable[[Floats], Floats], shape: tuple[int, int]) -> Floats:
    """Adam, with a step that shrinks to nothing."""
    weights = np.zeros(shape, np.float32)
    mean = np.zeros(shape, np.float32)
    variance = np.zeros(shape, np.float32)
    for step in range(1, _STEPS + 1):
        slopes = gradient(weights)
        mean += (1 - _MOMENTUM) * (slopes - mean)
        variance += (1 - _VARIANCE_MOMENTUM) * (slopes**2 - variance)
        direction = mean / (1 - _MOMENTUM**step)
        scale = np.sqrt(variance / (1 - _VARIANCE_MOMENTUM**step)) + _TINY
        weights -= _STEP_SIZE * (1 - step / _STEPS) * direction / scale
    return weights
