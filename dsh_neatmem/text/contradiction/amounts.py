"""Two assertions that give one thing different numbers, times or addresses."""

from .assertions import Assertion, Word, stems_of
from .grammar import ADDRESSES, BE, VERB_LINKS
from .subjects import is_about_the_same


def gives_another_amount(one: Assertion, amount: Word, other: Assertion, other_amount: Word) -> bool:
    """As in "The timeout is 30 seconds" and "The timeout is 2 minutes"."""
    if amount.stem == other_amount.stem or not _are_comparable(amount, other_amount):
        return False
    if not _measure_one_thing(one, amount, other, other_amount):
        return False
    links = {one.link_before(amount), other.link_before(other_amount)}
    return len(links) == 1 or not links.isdisjoint([*VERB_LINKS, "to", ""])  # not "at 2" and "for 2"


def _measure_one_thing(one: Assertion, amount: Word, other: Assertion, other_amount: Word) -> bool:
    around, other_around = one.stems - {amount.stem}, other.stems - {other_amount.stem}
    if around == other_around:
        return bool(around) or amount.shape != "number"
    # "The API port is 80" and "The API listens on port 81" differ only in a verb.
    verbs = around ^ other_around
    if len(verbs) == 1 and BE in (one.link, other.link):
        worded = other if one.link == BE else one
        has_one_noun = one.word_before(amount) == other.word_before(other_amount)
        if has_one_noun and worded.link != BE and stems_of(worded.subject[-1:]) == verbs:
            return True
    return any(a.is_change and is_about_the_same(a, b) for a, b in ((one, other), (other, one)))


def changes_a_number(one: Assertion, other: Assertion) -> bool:
    """As in "We target Python 3.12 now". Without "now", a number after a name may be one of many."""
    if not (one.is_change or other.is_change) or len(one.words) != len(other.words):
        return False
    differing = [pair for pair in zip(one.words, other.words, strict=True) if pair[0].stem != pair[1].stem]
    return differing == [(one.words[-1], other.words[-1])] and all(word.is_amount for word in differing[0])


def _are_comparable(amount: Word, other: Word) -> bool:
    if amount.shape == other.shape:
        return True
    # "We moved it to 10" leaves out the unit. An hour is at most two digits, which a port seldom is.
    bare, measure = (amount, other) if amount.shape == "number" else (other, amount)
    if bare.shape != "number" or measure.shape in ("day", *ADDRESSES):
        return False
    return measure.shape != "time" or (bare.text.isdigit() and int(bare.text) <= 12)
