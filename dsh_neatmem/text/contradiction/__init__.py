"""The one test of whether two statements contradict each other. When in doubt, they do not.

It goes by form: the two must speak of the same thing, and differ in a denial or in one value.

grammar.py       the function words of both languages, and the shapes of values
assertions.py    reads a sentence into its words, with the place where its value stands
clashes.py       the ways in which two assertions clash: a denial, another amount, another choice
amounts.py, choices.py, subjects.py    the rules for those
alternatives.py  whether two words are choices for one place, as npm and yarn are
naming.py        rules that give names a prefix or a suffix
"""

from dataclasses import replace
from functools import lru_cache

from .. import sentences
from ..episodes import ARROW
from . import naming
from .alternatives import Closeness, family_of
from .assertions import Assertion, read_sentence
from .clashes import clash
from .grammar import join_lead_in

__all__ = ["Closeness", "contradicts", "outdates", "tells_of_change", "topics"]

# A longer text is a document, of which one statement cannot outdate the whole.
_LONGEST_TEXT = 1200
_MOST_SENTENCES = 3


def outdates(
    later: str, earlier: str, *, announced: bool = False, closeness: Closeness | None = None
) -> bool:
    """Whether `later` contradicts what `earlier` mainly says.

    `announced` is for a caller who knows that `later` tells of a change, in whatever words.
    `closeness` compares two words by meaning, if there is a model.
    """
    if max(len(later), len(earlier)) > _LONGEST_TEXT:
        return False
    if naming.gives_another_affix(later, earlier):
        return True
    held = _main_assertion(earlier)
    if held is None:
        return False
    return any(clash(each, held, closeness) for each in _challenges(later, announced))


def contradicts(one: str, other: str, closeness: Closeness | None = None) -> bool:
    """Whether two statements cannot both hold, whichever came first."""
    return outdates(one, other, closeness=closeness) or outdates(other, one, closeness=closeness)


def tells_of_change(text: str) -> bool:
    """Whether the wording says that something is no longer as it was."""
    if len(text) > _LONGEST_TEXT:
        return False
    return any(each.is_change or each.retired for each in _challenges(text, False))


def topics(text: str) -> set[str]:
    """Keys for an index. Two texts that contradict share one, unless one of them tells of a change."""
    if len(text) > _LONGEST_TEXT:
        return set()
    found = {f"affix {place}" for place in naming.affixes(text)}
    for assertion in _challenges(text, False):
        amount = assertion.amount
        found.add(" ".join(sorted({word.stem for word in assertion.content if word != amount})))
        if amount:
            found.add(f"amount {assertion.content[0].stem} {assertion.word_before(amount)}")
        elif assertion.value:
            found.add(f"choice {' '.join(sorted(assertion.frame))}")
            found.add(f"family {family_of(assertion.value[0].text) or assertion.value[0].stem}")
    return found


def _sentences(text: str) -> tuple[str, ...]:
    parts = join_lead_in(text).split(ARROW.strip())
    return tuple(each.strip() for part in parts for each in sentences.split(part) if each.strip())


@lru_cache(maxsize=2048)  # each new rule meets all the rules of its project
def _main_assertion(text: str) -> Assertion | None:
    """That of the first sentence. The others give its reason; a list makes several claims, and has none."""
    parts = _sentences(text)
    is_list = "\n" in join_lead_in(text).strip() and not parts[0].endswith((".", "。"))
    if not parts or is_list or len(parts) > _MOST_SENTENCES:
        return None
    return read_sentence(parts[0]).whole


@lru_cache(maxsize=2048)
def _challenges(text: str, announced: bool) -> tuple[Assertion, ...]:
    """What the text sets against earlier ones: its first sentence, and any other that tells of a change."""
    found = []
    for place, sentence in enumerate(_sentences(text)):
        for assertion in filter(None, read_sentence(sentence)):
            if announced and not assertion.is_change:
                assertion = replace(assertion, is_change=True)
            if assertion not in found and (place == 0 or assertion.is_change):
                found.append(assertion)
    return tuple(found)
