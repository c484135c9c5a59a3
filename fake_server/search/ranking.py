"""From signs to each candidate's log odds of bearing on the query.

The user's own word is judged in two steps: *merit* puts the candidates in order, and *bearing* says whether
the best of them suit the query at all. The rest follow the best at a distance. *Hearsay*, which is the
assistant's word and pasted text, is judged strictly: each memory must earn its place by itself.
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
# How fast odds fall with merit. A question wants all that may answer it, and a task only what is surely apt.
_FALL_FOR_A_TASK = 0.7
_FALL_FOR_A_QUESTION = 0.25
_ADVICE_AS_QUESTION = 0.7
# How far following the best may lift a memory over its own bearing. An unrelated one stays out.
_MOST_GAINED = 3.0
# Above the threshold, odds level off at this height, so that one perfect match does not bring all others.
_CEILING = 6.0
# Hearsay's odds are drawn this far towards the threshold, so that a clear word of the user's goes first.
_HEARSAY_SCALE = 0.5
# Once the user's own word is this clearly to the point, hearsay on the subject follows it, this far behind.
_CLEARLY = 3.0
_HEARSAY_BEHIND = 0.3

# Set by hand after reading what the held-out histories recalled.
_QUESTION = 0.1  # a prompt less like a question than this is a task
_MOST_STRICT = 3  # one subject can have a dozen episodes, and those after the best few add nothing

# Set by hand. Models read identifiers badly, so a match in words still counts if it is this much stronger.
_BY_WORDS_DISCOUNT = 2.5
# Set by hand. Until a memory has its vector, having all the query's words is taken for this closeness.
_CLOSENESS_OF_ALL_WORDS = 6
_ALL = 0.99
# Set by hand. A routine request has under three topical words, of which under two in five are rare.
_ROUTINE_WORDS = 2.9
_RARE_SHARE = 0.4
_FOUND_BUT_NOT_RECALLED = math.log(0.2 / 0.8)  # between the thresholds of the `search` command and of recall
_TIE_BREAK = 0.01


@dataclass(frozen=True)
class WeightSets:
    """The three sets of weights, for search with vectors or for search by words alone."""

    merit: Weights
    bearing: Weights
    hearsay: Weights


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
        merit = self.merit(signs)
        is_hearsay = signs["hearsay"] > 0
        # A task has no more use for the user's old bug reports than for the assistant's old answers.
        is_strict = is_hearsay | ((signs["account"] > 0) & (_as_question(query) < _QUESTION))
        odds = _either(self.with_meaning.hearsay, self.by_words.hearsay, signs)
        odds = THRESHOLD_ODDS + _HEARSAY_SCALE * (_levelled(odds) - THRESHOLD_ODDS)

        surplus = np.flatnonzero(is_strict)[np.argsort(-odds[is_strict])[_MOST_STRICT:]]
        odds[surplus] = np.minimum(odds[surplus], _FOUND_BUT_NOT_RECALLED + _TIE_BREAK * odds[surplus])

        own = np.flatnonzero(~is_strict)
        if len(own):
            leading = own[np.argsort(-merit[own])[:TRUSTED]]
            bearing = _either(self.with_meaning.bearing, self.by_words.bearing, signs)
            best = float(_levelled(bearing[leading]).max())
            following = best - _fall(query) * (merit[leading[0]] - merit).clip(0)
            # By words alone, nothing speaks for a memory unless it or a neighbour shares one with the query.
            may_gain = (signs["embedded"] > 0) | (signs["covered"] > 0) | (signs["around"] > 0)
            following = np.minimum(following, np.where(may_gain, bearing + _MOST_GAINED, bearing))
            if best >= _CLEARLY:
                odds = np.maximum(odds, following - _HEARSAY_BEHIND)
            odds[own] = following[own]

        floored: Floats = np.maximum(
            odds, _least_odds(signs, query, is_strict) + _TIE_BREAK * (merit - merit.max())
        )
        return floored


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


def _as_question(query: Query) -> float:
    if query.asks_advice:
        return max(query.question, _ADVICE_AS_QUESTION)
    return query.question


def _fall(query: Query) -> float:
    return _FALL_FOR_A_TASK + _as_question(query) * (_FALL_FOR_A_QUESTION - _FALL_FOR_A_TASK)


def _least_odds(signs: Signs, query: Query, is_strict: Mask) -> Floats:
    """A memory that has all that was asked for is found, however many others have it too."""
    if query.only_period:
        return np.where(signs["timely"] >= _ALL, 0, -np.inf)
    has_all = (signs["covered"] >= _ALL) & query.has_topic
    # "Run the tests" is in much of what the assistant has said, and asks about none of it.
    words, rare_words = np.expm1(signs["length"]), np.expm1(signs["specific"])
    is_routine = (words < _ROUTINE_WORDS) & (rare_words < _RARE_SHARE * words)
    least = np.where(is_routine & is_strict, _FOUND_BUT_NOT_RECALLED, 0)
    return np.where(has_all, least, -np.inf)


FITTED = Ranking(WeightSets(**weights.WITH_MEANING), WeightSets(**weights.BY_WORDS))
