"""The signs that a memory bears on a query: numbers whose scale does not depend on the query."""

import numpy as np

from fake_server import clock
from fake_server.judge.labels import Chances, Label
from fake_server.search.arrays import Floats, Mask, Slots
from fake_server.search.index import Index, Kind
from fake_server.search.meaning_match import MeaningMatch
from fake_server.search.query import ROLES, Query
from fake_server.search.word_match import WordMatch, summed
from fake_server.text.traits import Trait

Signs = dict[str, Floats]

# Set by hand: how many turns on each side count as nearby, and as around.
_NEARBY_TURNS = 2
_AROUND_TURNS = 5
# Set by hand. People tell of things afterwards, so a period fades more slowly after its end.
_FADING_BEFORE = clock.DAY
_FADING_AFTER = 5 * clock.DAY
# A quoted turn is short and leans on its neighbours, so these signs count differently for it.
_OF_QUOTED = ("asked", "share", "size", "closeness")


def _flag(holds: Mask) -> Floats:
    return holds.astype(np.float64)


def timeliness(index: Index, query: Query, slots: Slots) -> Floats:
    """1 inside the period that the query names, and fading outside it."""
    if query.period is None:
        return np.zeros(len(slots), np.float32)
    first, last = query.period
    said = index["said"][slots]
    distance = np.maximum((first - said) / _FADING_BEFORE, (said - last) / _FADING_AFTER)
    fading: Floats = np.exp(-distance.clip(0, 50))
    return fading


def _of_words(index: Index, words: WordMatch, slots: Slots) -> Signs:
    own, context = words.own[slots], words.context[slots]
    return {
        # What the memory has of the query, as a share and as an amount.
        "share": words.share(own),
        "matched": np.log1p(summed(own, words.worths)),
        # The amount without everyday words, which any two texts about code have in common.
        "specific": np.log1p(summed(own | context, words.specific_worths)),
        # What the question or task that it answers has of the query, and what either has.
        "asked": words.share(context),
        "covered": words.share(own | context),
        # What the query has of the memory.
        "explained": np.minimum(summed(own, words.weights) / np.maximum(index["size"][slots], 1), 1),
    }


def _of_dialogue(index: Index, visible: Mask, words: WordMatch, closeness: Floats, slots: Slots) -> Signs:
    rings, before, after = [], slots, slots
    for _ in range(_AROUND_TURNS):
        before, after = index["before"][before], index["after"][after]
        rings += [np.where(visible[before], before, 0), np.where(visible[after], after, 0)]
    around, speaker, turn = np.array(rings), index["speaker"], index["turn"]
    # Lines that one person sends in a row are often about different things, and a fact stands alone.
    in_dialogue = ((speaker[around] != speaker[slots]) & (around > 0)).any(axis=0)
    in_dialogue &= index["kind"][slots] == Kind.EPISODE
    lends = in_dialogue | (turn[around] == turn[slots])
    theirs, lacking = words.own[np.where(lends, around, 0)], ~words.own[slots]

    threads, thread_of = np.unique(index["thread"][slots], return_inverse=True)
    closest = np.zeros(len(threads))
    np.maximum.at(closest, thread_of, closeness)
    return {
        # The share of the query that the turns beside it add.
        "nearby": words.share(np.bitwise_or.reduce(theirs[: 2 * _NEARBY_TURNS]) & lacking),
        "around": words.share(np.bitwise_or.reduce(theirs) & lacking),
        # How its conversation's closest memory compares with the closest of all.
        "thread": np.where(in_dialogue, closest[thread_of] - closest.max(initial=0), 0),
    }


def _of_memory(index: Index, query: Query, wants: Chances, slots: Slots) -> Signs:
    def has(trait: Trait) -> Mask:
        found: Mask = (index["traits"][slots] & trait.value) != 0
        return found

    def is_by(*names: str) -> Mask:
        return np.isin(index["speaker"][slots], [index.speakers.get(name, -1) for name in names])

    is_episode = index["kind"][slots] == Kind.EPISODE
    is_quoted = is_episode & ~is_by(*ROLES)
    is_personal = has(Trait.OF_SPEAKER) & ~is_quoted & (index["kind"][slots] != Kind.RULE)
    named = [name for name in index.speakers if query.names(name)]
    return {
        # The query names who said it.
        "speaker": _flag(is_by(*named)),
        "timely": timeliness(index, query, slots),
        "says_when": _flag(has(Trait.SAYS_WHEN) & query.asks_when),
        "of_speaker": _flag(has(Trait.OF_SPEAKER)),
        "names": _flag(has(Trait.NAMES_SOMETHING)),
        # The query asks for advice, and the memory tells something of the one who asks.
        "advises": _flag(is_personal) * wants.of(Label.WANTS_ADVICE),
        # Both speak of the one who asks.
        "confides": _flag(is_personal & query.is_personal),
        "size": np.log1p(index["size"][slots]),
        # It is a turn of a quoted conversation.
        "quoted": _flag(is_quoted),
        # It is not the user's own word.
        "hearsay": _flag(is_by("assistant", "pasted")),
        # It is the user's account of something that happened, and no rule or fact.
        "account": _flag(is_by("user") & is_episode),
    }


def gather(
    index: Index,
    query: Query,
    wants: Chances,
    visible: Mask,
    words: WordMatch,
    meaning: MeaningMatch,
    slots: Slots,
) -> Signs:
    """A value of each sign for each of `slots`."""
    # Of the default models only one reads Chinese, and its closeness has another scale than that of both.
    is_lone = meaning.readers == 1
    of_query = {
        "lone_model": float(is_lone),
        # How many memories had the chance to match by accident.
        "crowd": np.log1p(np.count_nonzero(visible)),
        "typical": meaning.typical(visible),
        # How much the query says, and how much of that no memory has heard of.
        "length": np.log1p(sum(term.weight for term in query.terms if not term.optional)),
        "unknown": np.log1p(words.unknown),
        "wants_history": wants.of(Label.WANTS_HISTORY),
        "wants_advice": wants.of(Label.WANTS_ADVICE),
        "wants_work": wants.of(Label.WANTS_WORK),
        "wants_knowledge": wants.of(Label.WANTS_KNOWLEDGE),
        "reaction": query.reaction,
        "one": 1,
    }
    meaning_known = meaning.known[slots]
    closeness = np.where(meaning_known, meaning.closeness[slots], 0)
    signs = {
        "closeness": closeness,
        "lone_closeness": closeness if is_lone else np.zeros(len(slots)),
        # A text that is like all the others is somewhat close to any query.
        "commonness": meaning.commonness[slots],
        "embedded": _flag(meaning_known),
        **_of_words(index, words, slots),
        **_of_dialogue(index, visible, words, closeness, slots),
        **_of_memory(index, query, wants, slots),
        **{name: np.full(len(slots), value, np.float64) for name, value in of_query.items()},
    }
    return signs | {f"quoted_{name}": signs["quoted"] * signs[name] for name in _OF_QUOTED}
