"""Two assertions that put different words in a place that holds only one."""

from collections.abc import Sequence

from .alternatives import CLOSE, RELATED, Closeness, are_known_rivals, family_of, share_a_head
from .assertions import NAME, Assertion, Word
from .grammar import BE, BECOME, EQUALS, USE
from .subjects import is_about_the_same

# Anything longer is a description, and no longer the name of a choice.
_VALUE_WORDS = 3
_VALUE_CHARACTERS = 6
_NUMERALS = "一二两三四五六七八九十"


def makes_another_choice(one: Assertion, other: Assertion, closeness: Closeness | None) -> bool:
    """As in "The database is Postgres" and "The database is MySQL"."""
    if one.is_addition or other.is_addition or not (one.value and other.value):
        return False
    value, other_value = _without_shared_ending(one.value, other.value)
    if not (_is_value(value) and _is_value(other_value)):
        return False
    name, other_name = _spelling(value), _spelling(other_value)
    if name == other_name:
        return False
    are_rivals = are_known_rivals(name, other_name)
    if not _have_one_place(one, other, are_known=bool(are_rivals)):
        return False
    if EQUALS in (one.link, other.link):
        return True
    if _renames(one, other) or _renames(other, one):
        # One may have two sisters or two dogs, so a second name need not correct the first.
        is_one_of_many = one.is_personal and len(one.frame) > 1
        return one.is_change or other.is_change or not is_one_of_many
    if name.startswith(other_name) or other_name.startswith(name):  # "Berlin, Germany" only says more.
        return False
    if are_rivals is not None:
        return are_rivals
    if _may_be_named(one, other) and _takes_one_name(one, other):
        return True
    if value[0].stem == other_value[0].stem and not value[0].is_han:  # "pytest fixtures" and "pytest markers"
        return False
    return _are_alike(one, other, name, other_name, closeness)


def _have_one_place(one: Assertion, other: Assertion, *, are_known: bool) -> bool:
    links = {one.link, other.link}
    if one.frame == other.frame:
        return len(links) == 1 or BECOME in links or links <= {BE, USE, EQUALS} or are_known
    for change, held in ((one, other), (other, one)):
        if change.link == BECOME and not change.frame:
            # "We switched to pnpm" and "I moved to Berlin" leave it to the value to say what changed.
            return are_known or (held.link in ("in", "at") and _is_one_word(held.subject) and not held.rest)
        if change.is_change and is_about_the_same(change, held):
            return are_known or BECOME in links
    return False


def _renames(one: Assertion, other: Assertion) -> bool:
    return other.gives_name and (one.gives_name or one.link == BECOME)


def _may_be_named(one: Assertion, other: Assertion) -> bool:
    """Whether both values are names. Chinese has no capitals, but after "moved to" or "live in" comes one."""
    if one.value[0].is_han and other.value[0].is_han:
        is_counted = any(each.value[0].text in _NUMERALS for each in (one, other))
        # 在 also means "busy with", so the verb must be the same: 住在北京, or 在腾讯工作.
        has_verb = len(one.subject) == 1 or (not one.subject and one.value[-2:] == other.value[-2:])
        is_placed = one.link == other.link == "in" and has_verb
        return not is_counted and (is_placed or BECOME in (one.link, other.link))
    return _is_named(one.value) and _is_named(other.value)


def _takes_one_name(one: Assertion, other: Assertion) -> bool:
    """Whether the place holds one name at a time. One manager, one tool for a job, one home; many friends."""
    if BECOME in (one.link, other.link):
        # "I moved to Berlin" ends "I live in Paris". "I moved to Linux" does not.
        names_a_tool = any(family_of(each.value[0].text) for each in (one, other))
        return bool(one.frame and other.frame) or not names_a_tool
    if one.link == BE or other.link == BE:
        is_chinese = any(word.is_han for word in one.subject)
        return bool(one.frame) and (one.is_definite or one.is_one_of_a_kind or is_chinese)
    if one.link != USE and one.frame and (one.is_change or other.is_change):  # "Logs go to Loki now"
        return True
    if one.link == USE:
        return bool(one.rest) and (one.rest[0].text in ("for", "as", "to") or one.rest[0].is_han)
    return one.link in ("in", "at") and (_is_one_word(one.subject) or one.is_definite) and not one.rest


def _are_alike(
    one: Assertion, other: Assertion, name: str, other_name: str, closeness: Closeness | None
) -> bool:
    """Whether two plain values are of one kind. "Blue" and "green" are; "Postgres" and "slow" are not."""
    links = {one.link, other.link}
    if one.is_one_of_a_kind and other.is_one_of_a_kind and links <= {BE, BECOME}:
        if closeness is None:
            return not name.endswith(("ed", "ing")) and not other_name.endswith(("ed", "ing"))
        return closeness(name, other_name) >= RELATED
    if BECOME in links:
        return share_a_head(name, other_name) or bool(closeness and closeness(name, other_name) >= RELATED)
    if not links <= {BE, USE, "in"} or (links == {BE} and not one.frame):  # "I am tall" and "I am tired"
        return False
    if links == {USE} and (_is_named(one.value) or family_of(name) or family_of(other_name)):
        return False  # Tools that go together are as close in meaning as rivals are.
    if links == {"in"} and not _is_one_word(one.subject):
        return False
    return share_a_head(name, other_name) or bool(closeness and closeness(name, other_name) >= CLOSE)


def _without_shared_ending(
    one: Sequence[Word], other: Sequence[Word]
) -> tuple[Sequence[Word], Sequence[Word]]:
    """What "dark mode" and "light mode" differ in. A Chinese word keeps at least two characters."""
    shared = 0
    while shared < min(len(one), len(other)) and one[-1 - shared].stem == other[-1 - shared].stem:
        shared += 1
    if one[0].is_han:
        shared = min(shared, len(one) - 2, len(other) - 2)
    if shared <= 0 or (shared == 1 and one[-1].is_han):
        return one, other
    return one[:-shared], other[:-shared]


def _is_value(words: Sequence[Word]) -> bool:
    most = _VALUE_CHARACTERS if words and words[0].is_han else _VALUE_WORDS
    return 0 < len(words) <= most and not words[0].is_amount


def _is_named(words: Sequence[Word]) -> bool:
    return words[0].shape == NAME


def _is_one_word(words: Sequence[Word]) -> bool:
    return len(words) <= 1 or (len(words) == 2 and words[0].is_han)


def _spelling(words: Sequence[Word]) -> str:
    return ("" if words[0].is_han else " ").join(word.text for word in words)
