"""Narrows all memories, cheaply, to the few that are worth weighing."""

import numpy as np

from fake_server.search.arrays import Mask, Slots, best
from fake_server.search.index import Index
from fake_server.search.meaning_match import MeaningMatch
from fake_server.search.query import Query
from fake_server.search.signs import timeliness
from fake_server.search.word_match import WordMatch

# All set by hand, to rank roughly as the fitted weights do. A miss costs only if it would have led.
_SHARE_IN_CLOSENESS = 4  # having all the query's words is worth this many standard deviations of closeness
_TIMELY_SHARE = 0.5
_FOLLOWED = 12  # how many of the best bring the turns around them
_FOLLOWED_TURNS = 2
_BY_WORDS_ALONE = 1 / 3
_TIE_BREAK = 0.01


def choose(
    index: Index, query: Query, allowed: Mask, words: WordMatch, meaning: MeaningMatch, count: int
) -> Slots:
    """The most promising by words and meaning together, by words alone, and the turns around the best."""
    everyone = np.flatnonzero(allowed)
    if len(everyone) <= count:
        return everyone
    # Among equals the newer wins, and no two being equal keeps selection fast.
    by_words = words.rough + np.linspace(0, _TIE_BREAK, index.count, dtype=np.float32)
    if query.period:
        by_words[everyone] += _TIMELY_SHARE * timeliness(index, query, everyone)
    by_both = meaning.closeness + _SHARE_IN_CLOSENESS * by_words
    chosen = best(by_both, everyone, count)
    near = best(by_both, chosen, _FOLLOWED)
    for _ in range(_FOLLOWED_TURNS):
        near = np.concatenate([near, index["before"][near], index["after"][near]])
    wordy = best(by_words, everyone, int(count * _BY_WORDS_ALONE))
    found: Slots = np.unique(np.concatenate([chosen, near, wordy]))
    return np.extract(allowed[found], found)
