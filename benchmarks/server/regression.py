"""The regressions that fit the ranking. A case has a row for each candidate, and a column for each sign."""

import numpy as np

_STEPS = 30
_SHARPNESS = 3  # how nearly the soft maximum of a case's rows is its highest


def softmax(values: np.ndarray) -> np.ndarray:
    powers = np.exp(values - values.max())
    return powers / powers.sum()


def fit_choice(
    cases: list[np.ndarray], golds: list[np.ndarray], counts: np.ndarray, ridge: float
) -> np.ndarray:
    """Weights under which a softmax over each case's rows picks its gold, by damped Newton steps."""
    weights = np.zeros(cases[0].shape[1])
    for step in range(_STEPS):
        slope, curve = ridge * weights, ridge * np.eye(len(weights))
        for rows, gold, count in zip(cases, golds, counts, strict=True):
            chances = softmax(rows @ weights)
            centred = rows - chances @ rows
            slope -= count * gold @ centred
            curve += count * gold.sum() * (centred.T * chances) @ centred
        weights -= min(0.05 * (step + 1), 0.8) * np.linalg.solve(curve, slope)
    return weights


def fit_bearing(
    cases: list[np.ndarray], bears: np.ndarray, counts: np.ndarray, ridges: np.ndarray
) -> np.ndarray:
    """Logistic regression in which each case is judged by its strongest row."""
    weights = np.zeros(cases[0].shape[1])
    for _ in range(_STEPS):
        strongest = np.array([softmax(_SHARPNESS * rows @ weights) @ rows for rows in cases])
        chances = 1 / (1 + np.exp(-strongest @ weights))
        slope = (counts * (chances - bears)) @ strongest + ridges * weights
        curve = (strongest.T * counts * chances * (1 - chances)) @ strongest + np.diag(ridges)
        weights -= 0.6 * np.linalg.solve(curve, slope)
    return weights
