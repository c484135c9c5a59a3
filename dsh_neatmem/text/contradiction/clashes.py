"""The ways in which two assertions clash. Each rule reads the same whichever was said first."""

from collections.abc import Sequence

from .alternatives import CLOSE, RELATED, Closeness, are_known_rivals, family_of, share_a_head
from .assertions import LINK, NAME, Assertion, Word
from .grammar import BE, BECOME, COLON, EQUALS, USE, VERB_LINKS

# How long a value may be, and the Chinese noun or verb that a change may leave out.
_VALUE_WORDS = 3
_VALUE_CHARACTERS = 6
_HEAD_CHARACTERS = 3
_NUMERALS = "一二两三四五六七八九十"


def clash(one: Assertion, other: Assertion, closeness: Closeness | None) -> bool:
    if _retires(one, other) or _retires(other, one):
        return True
    if one.is_denial or other.is_denial:
        # Two things can both be forbidden, so a denial clashes only with its own opposite.
        return one.is_denial != other.is_denial and _wording(one) == _wording(other)
    if one.amount and other.amount:
        return _gives_another_amount(one, one.amount, other, other.amount)
    return _changes_a_number(one, other) or _makes_another_choice(one, other, closeness)


def _wording(assertion: Assertion) -> list[str]:
    """The order counts: "merge staging into main" is not "merge main into staging"."""
    return [word.stem for word in assertion.words if word.text != BE]


def _retires(change: Assertion, other: Assertion) -> bool:
    """ "We switched from npm to pnpm" and "We no longer use npm" end "We use npm"."""
    retired = change.retired
    if not retired and change.is_denial and change.is_change and change.link == USE:
        retired = _stems(change.value)
    if not retired or other.is_denial or other.is_addition:
        return False
    chosen = _stems([other.amount]) if other.amount else _stems(other.value)
    if not chosen or not (
        chosen == retired or (other.amount and chosen <= retired) or _opens(other, retired)
    ):
        return False
    if not change.frame:  # A change with no subject holds for all uses; a mere preference does not.
        return change.is_change or not other.frame
    return change.frame == other.frame or _is_about_the_same(change, other)


def _opens(assertion: Assertion, stems: frozenset[str]) -> bool:
    """Chinese marks no end of a value: 空格 opens 空格缩进."""
    opening = assertion.value[: len(stems)]
    return _stems(opening) == stems and opening[0].is_han


def _gives_another_amount(one: Assertion, amount: Word, other: Assertion, other_amount: Word) -> bool:
    """ "The timeout is 30 seconds" and "The timeout is 2 minutes"."""
    if amount.stem == other_amount.stem or not _are_comparable(amount, other_amount):
        return False
    links = {one.link_before(amount), other.link_before(other_amount)}
    if len(links) == 2 and links.isdisjoint([*VERB_LINKS, "to", ""]):  # "runs at 2" and "runs for 2"
        return False
    around, other_around = one.stems - {amount.stem}, other.stems - {other_amount.stem}
    if around == other_around:
        return bool(around) or amount.shape != "number"
    # "The API port is 80" and "The API listens on port 81" differ only in a verb.
    measured = one.word_before(amount)
    verbs = around ^ other_around
    if len(verbs) == 1 and measured == other.word_before(other_amount) and BE in (one.link, other.link):
        worded = other if one.link == BE else one
        if worded.link != BE and _stems(worded.subject[-1:]) == verbs:
            return True
    return any(a.is_change and _is_about_the_same(a, b) for a, b in ((one, other), (other, one)))


def _changes_a_number(one: Assertion, other: Assertion) -> bool:
    """ "We target Python 3.12 now". Without the "now", a number after a name may be one label of many."""
    if not (one.is_change or other.is_change) or len(one.words) != len(other.words):
        return False
    differing = [pair for pair in zip(one.words, other.words, strict=True) if pair[0].stem != pair[1].stem]
    return differing == [(one.words[-1], other.words[-1])] and all(word.is_amount for word in differing[0])


def _are_comparable(amount: Word, other: Word) -> bool:
    if amount.shape == other.shape:
        return True
    # "We moved it to 10" leaves out the unit. An hour is at most two digits, which a port seldom is.
    bare, measure = (amount, other) if amount.shape == "number" else (other, amount)
    if bare.shape != "number" or measure.shape in ("day", "url", "email", "path"):
        return False
    return measure.shape != "time" or (bare.text.isdigit() and int(bare.text) <= 12)


def _is_about_the_same(change: Assertion, other: Assertion) -> bool:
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
    return (
        len(left_out) == 1
        and bool(value)
        and other.content.index(left_out[0]) < other.content.index(value[0])
    )


def _named_by(change: Assertion) -> frozenset[str]:
    """What a change is of: the "Node" of "now runs on Node 22", or else its subject."""
    amount = change.amount
    if amount and amount in change.value[1:]:
        return _stems(change.value[: change.value.index(amount)])
    if change.link_at is None:
        return change.stems - _stems([amount] if amount else [])
    before = change.words[: change.link_at]
    start = max((at + 1 for at, word in enumerate(before) if word.text == COLON), default=0)
    return _stems([word for word in before[start:] if word != amount]) or change.frame


def _makes_another_choice(one: Assertion, other: Assertion, closeness: Closeness | None) -> bool:
    """ "The database is Postgres" and "The database is MySQL"."""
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
    if all(each.gives_name or each.link == BECOME for each in (one, other)) and (
        one.gives_name or other.gives_name
    ):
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
        if change.is_change and _is_about_the_same(change, held):
            return are_known or BECOME in links
    return False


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
        return bool(one.frame and other.frame) or not any(
            family_of(each.value[0].text) for each in (one, other)
        )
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
    """ "Dark mode" and "light mode" differ in "dark" and "light". A Chinese word has two characters."""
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
    return 0 < len(words) <= most and not any(word.is_amount for word in words[:1])


def _is_named(words: Sequence[Word]) -> bool:
    return words[0].shape == NAME


def _is_one_word(words: Sequence[Word]) -> bool:
    return len(words) <= 1 or (len(words) == 2 and words[0].is_han)


def _spelling(words: Sequence[Word]) -> str:
    return ("" if words[0].is_han else " ").join(word.text for word in words)


def _stems(words: Sequence[Word]) -> frozenset[str]:
    return frozenset(word.stem for word in words if word.shape != LINK)
