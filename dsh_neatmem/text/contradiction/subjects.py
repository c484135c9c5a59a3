"""Whether a change, told in few words, is of what a fuller statement speaks of."""

from .assertions import Assertion, stems_of
from .grammar import COLON

_HEAD_CHARACTERS = 3  # of a Chinese noun or verb


def is_about_the_same(change: Assertion, other: Assertion) -> bool:
    """A change is told briefly. "We moved SSH to 2200" leaves out the "port" of "Our SSH port is 22"."""
    named = _named_by(change)
    if not named or not named <= other.stems:
        return False
    value = [other.amount] if other.amount else other.value
    left_out = [word for word in other.content if word not in value and word.stem not in change.stems]
    if not left_out:
        return True
    if change.is_upgrade:  # "We upgraded Postgres to 16" says nothing of its port.
        return False
    # Only the noun or verb that follows the name may go. "The staging SSH port" is another port.
    first_named = next(at for at, word in enumerate(other.content) if word.stem in named)
    if other.content.index(left_out[0]) < first_named:
        return False
    if all(word.is_han for word in left_out):
        return len(left_out) <= _HEAD_CHARACTERS
    if len(left_out) > 1 or not value:
        return False
    return other.content.index(left_out[0]) < other.content.index(value[0])  # not the "dev" of "80 in dev"


def _named_by(change: Assertion) -> frozenset[str]:
    """What a change is of: the "Node" of "now runs on Node 22", or else its subject."""
    amount = change.amount
    if amount and amount in change.value[1:]:
        return stems_of(change.value[: change.value.index(amount)])
    if change.link_at is None:
        return change.stems - stems_of([amount] if amount else [])
    before = change.words[: change.link_at]
    start = max((at + 1 for at, word in enumerate(before) if word.text == COLON), default=0)
    return stems_of([word for word in before[start:] if word != amount]) or change.frame
