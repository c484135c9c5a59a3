"""From signs to each candidate's log odds of bearing on the query.

Most memories are judged in two steps: *merit* puts the candidates in order, and *bearing* says whether the
best of them suit the query at all. The rest follow the best at a distance. An account of earlier work that
the query does not ask about is judged *strictly*: each must earn its place by itself.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from fake_server.search import weights
from fake_server.search.arrays import Floats, Mask
from fake_server.search.query import Query
from fake_server.search.signs import Signs

Weights = Mapping[str, float]

THRESHOLD_ODDS = math.log(0.3 / 0.7)  # of the plugin's default threshold, for which the weights are fitted
TRUSTED = 5  # how many of the best by merit may show that the query has an answer; the protocol's usual top_k

# Chosen by hand among a few values each, on the tuning split of the quality benchmark.
# How fast odds fall with merit. Advice needs all that may bear on it, and a task only what is surely apt.
_FALL_FOR_ADVICE = 0.3
_FALL_FOR_HISTORY = 0.6
_FALL_OTHERWISE = 0.9
# A memory whose own bearing is this far below the threshold stays out, however good the best is.
_MOST_GAINED = 3.0
# Above the threshold, odds level off at this height, so that one perfect match does not bring all others.
_CEILING = 6.0
# Strict odds are drawn this far towards the threshold, so that a clear word of the user's goes first.
_STRICT_SCALE = 0.5
_MOST_ACCOUNTS = 3
# How surely a query must ask for them, for the assistant's and the user's accounts to be judged like facts.
_ASKS_FOR_HEARSAY = 0.7
_ASKS_FOR_ACCOUNTS = 0.2

# Set by hand: the merit by which the assistant's word and pasted text stand behind the user's own.
_HEARSAY_BEHIND = 2.0
# Set by hand. Models read identifiers badly, so a match in words still counts if it is this much stronger.
_BY_WORDS_DISCOUNT = 2.5
# Set by hand. Until a memory has its vector, having all the query's words is taken for this closeness.
_CLOSENESS_OF_ALL_WORDS = 6
_ALL = 0.99
_FOUND_BUT_NOT_RECALLED = math.log(0.2 / 0.8)  # between the thresholds of the `search` command and of recall
_TIE_BREAK = 0.01
_LIKELY = 0.5


@dataclass(frozen=True)
class WeightSets:
    """The three sets of weights, for search with vectors or for search by words alone."""

    merit: Weights
    bearing: Weights
    strict: Weights


@dataclass(frozen=True)
class Ranking:
    with_meaning: WeightSets
    by_words: WeightSets

    def merit(self, signs: Signs) -> Floats:
        """Higher is better."""
        is_embedded = signs["embedded"] > 0
        if not is_embedded.any():
            return weighed(self.by_words.merit, signs)
        closeness = np.where(is_embedded, signs["closeness"], _CLOSENESS_OF_ALL_WORDS * signs["share"])
        return weighed(self.with_meaning.merit, signs | {"closeness": closeness})

    def odds(self, signs: Signs, query: Query) -> Floats:
        merit = self.merit(signs) - _HEARSAY_BEHIND * signs["hearsay"]
        is_strict = is_judged_strictly(signs)
        odds: Floats = np.empty(len(merit))
        if is_strict.any():
            odds[is_strict] = self._strict_odds(_among(signs, is_strict))
        if not is_strict.all():
            odds[~is_strict] = self._following_odds(_among(signs, ~is_strict), merit[~is_strict])
        odds = _with_only_the_best(odds, among=is_strict | (signs["hearsay"] > 0))
        least = _least_odds(signs, query, is_strict) + _TIE_BREAK * (merit - merit.max())
        floored: Floats = np.maximum(odds, least)
        return floored

    def _strict_odds(self, signs: Signs) -> Floats:
        fitted = _either(self.with_meaning.strict, self.by_words.strict, signs)
        odds: Floats = THRESHOLD_ODDS + _STRICT_SCALE * (_levelled(fitted) - THRESHOLD_ODDS)
        return odds

    def _following_odds(self, signs: Signs, merit: Floats) -> Floats:
        bearing = _either(self.with_meaning.bearing, self.by_words.bearing, signs)
        best = _levelled(bearing[np.argsort(-merit)[:TRUSTED]]).max()
        following = best - _fall(signs) * (merit.max() - merit)
        # By words alone, nothing speaks for a memory unless it or a neighbour shares one with the query.
        may_gain = (signs["embedded"] > 0) | (signs["covered"] > 0) | (signs["around"] > 0)
        highest = np.where(may_gain, bearing + _MOST_GAINED, bearing)
        odds: Floats = np.where(highest < THRESHOLD_ODDS, np.minimum(following, highest), following)
        return odds


def is_judged_strictly(signs: Signs) -> Mask:
    """Accounts of earlier work are, unless the query asks about such things."""
    unasked_hearsay = (signs["hearsay"] > 0) & (signs["wants_history"] < _ASKS_FOR_HEARSAY)
    # A task has no more use for the user's old bug reports than for the assistant's old answers.
    asks = signs["wants_history"] + signs["wants_advice"]
    unasked_account = (signs["account"] > 0) & (asks < _ASKS_FOR_ACCOUNTS)
    return unasked_hearsay | unasked_account


def _with_only_the_best(odds: Floats, among: Mask) -> Floats:
    """One subject can have a dozen episodes, and those after the best few add little."""
    surplus = np.flatnonzero(among)[np.argsort(-odds[among])[_MOST_ACCOUNTS:]]
    limited = odds.copy()
    limited[surplus] = np.minimum(odds[surplus], _FOUND_BUT_NOT_RECALLED + _TIE_BREAK * odds[surplus])
    return limited


def _fall(signs: Signs) -> Floats:
    history, advice = signs["wants_history"], signs["wants_advice"]
    return history * _FALL_FOR_HISTORY + advice * _FALL_FOR_ADVICE + (1 - history - advice) * _FALL_OTHERWISE


def _among(signs: Signs, chosen: Mask) -> Signs:
    return {name: sign[chosen] for name, sign in signs.items()}


def weighed(by: Weights, signs: Signs) -> Floats:
    total: Floats = np.einsum("s,sc->c", np.array(list(by.values())), np.array([signs[name] for name in by]))
    return total


def _either(with_meaning: Weights, by_words: Weights, signs: Signs) -> Floats:
    words_alone = weighed(by_words, signs)
    with_both = np.maximum(weighed(with_meaning, signs), words_alone - _BY_WORDS_DISCOUNT)
    return np.where(signs["embedded"] > 0, with_both, words_alone)


def _levelled(odds: Floats) -> Floats:
    above = odds - THRESHOLD_ODDS
    return np.where(above > 0, THRESHOLD_ODDS + _CEILING * np.tanh(above / _CEILING), odds)


def _least_odds(signs: Signs, query: Query, is_strict: Mask) -> Floats:
    """A memory that has all that was asked for is found, however many others have it too."""
    if query.only_period:
        return np.where(signs["timely"] >= _ALL, 0, -np.inf)
    has_all = (signs["covered"] >= _ALL) & query.has_topic
    # "Run the tests" is in much of what the assistant has said, and asks about none of it.
    is_task = signs["wants_work"] >= _LIKELY
    least = np.where(is_strict & is_task, _FOUND_BUT_NOT_RECALLED, 0)
    return np.where(has_all, least, -np.inf)


FITTED = Ranking(WeightSets(**weights.WITH_MEANING), WeightSets(**weights.BY_WORDS))
