"""The ways in which two assertions clash. Each reads the same whichever was said first."""

from .alternatives import Closeness
from .amounts import changes_a_number, gives_another_amount
from .assertions import Assertion, stems_of
from .choices import makes_another_choice
from .grammar import BE, USE
from .subjects import is_about_the_same


def clash(one: Assertion, other: Assertion, closeness: Closeness | None) -> bool:
    if _retires(one, other) or _retires(other, one):
        return True
    if one.is_denial or other.is_denial:
        # Two things can both be forbidden, so a denial clashes only with its own opposite.
        return one.is_denial != other.is_denial and _wording(one) == _wording(other)
    if one.amount and other.amount:
        return gives_another_amount(one, one.amount, other, other.amount)
    return changes_a_number(one, other) or makes_another_choice(one, other, closeness)


def _wording(assertion: Assertion) -> list[str]:
    """The order counts: "merge staging into main" is not "merge main into staging"."""
    return [word.stem for word in assertion.words if word.text != BE]


def _retires(change: Assertion, other: Assertion) -> bool:
    """Whether it names the other's value as over: "switched from npm", or "no longer use npm"."""
    retired = change.retired
    if not retired and change.is_denial and change.is_change and change.link == USE:
        retired = stems_of(change.value)
    if not retired or other.is_denial or other.is_addition:
        return False
    if not _has_value(other, retired):
        return False
    if not change.frame:  # A change with no subject holds for all uses; a mere preference does not.
        return change.is_change or not other.frame
    return change.frame == other.frame or is_about_the_same(change, other)


def _has_value(assertion: Assertion, stems: frozenset[str]) -> bool:
    if assertion.amount:
        return assertion.amount.stem in stems
    value = assertion.value
    if value and value[0].is_han:  # Chinese marks no end of a value: 空格 opens 空格缩进.
        value = value[: len(stems)]
    return stems_of(value) == stems
