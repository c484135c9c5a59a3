"""Sorting a sentence or a clause of the user's by its use."""

import re
from dataclasses import dataclass
from enum import Enum, auto

from dsh_neatmem.text.contradiction import tells_of_change
from dsh_neatmem.text.cues import is_worded_as_rule, speaks_of_the_user
from dsh_neatmem.text.forgetting import without_requests_to_forget
from fake_server.extract import cues, grammar
from fake_server.extract.parts import without_quotations
from fake_server.judge.judge import Judge
from fake_server.judge.labels import (
    FACTS,
    LASTING,
    RULES,
    SMALL_TALK,
    TASKS,
    Chances,
    Label,
)
from fake_server.text.terms import meaningful, topical


class Use(Enum):
    RULE = auto()
    FACT = auto()
    ACCOUNT = auto()
    """It tells of work or of an event."""
    TASK = auto()
    """It asks for something, or tells what is wrong."""
    PRETENCE = auto()
    FORGETTING = auto()
    NONE = auto()


@dataclass(frozen=True)
class Piece:
    """A sentence, or one side of a sentence that does two things."""

    text: str
    use: Use
    chances: Chances
    subject: str = ""
    """The question that it answers, if it makes no sense without."""
    is_set_off: bool = False
    """Whether the user marked it with "remember" or "by the way"."""


# These probabilities were set on the tuning part of the real conversations (see docs/extraction.md).
_LIKELY = 0.5
_RULE = 0.5
_EXPLICIT_RULE = 0.2
_WORTH_FINDING = 0.4
# If a change is missed, the old fact goes on misleading.
_CHANGED_FACT = 0.3

_MENTION = re.compile(r"(?<!\w)@[\w./:-]+|https?://\S+", re.ASCII)


def sort_whole(text: str, judge: Judge) -> Piece:
    chances = judge.weigh(without_quotations(text))
    return Piece(text, _use(text, chances), chances)


def as_lasting(text: str, judge: Judge) -> Piece:
    """A text that the user asked to have remembered. All that is left to judge is its kind."""
    chances = judge.weigh(text)
    # An order that is to be remembered is a rule.
    is_rule = chances.of(*RULES, Label.REQUEST) >= _LIKELY
    return Piece(text, Use.RULE if is_rule else Use.FACT, chances, is_set_off=True)


def _use(text: str, chances: Chances) -> Use:
    _, requests_to_forget = without_requests_to_forget(text)
    if requests_to_forget or chances.of(Label.FORGET) >= _LIKELY:
        return Use.FORGETTING
    if cues.supposes(text) or chances.of(Label.HYPOTHETICAL, Label.ROLE_PLAY) >= _LIKELY:
        return Use.PRETENCE
    if not meaningful(_MENTION.sub("", text)):
        return Use.NONE
    # "Can you always answer in French?" is the only kind of question that states anything.
    if grammar.is_question(text) and not (cues.is_polite_rule(text) and chances.of(*RULES) >= _EXPLICIT_RULE):
        return Use.TASK
    governs_something = bool(topical(text)) or len(meaningful(text)) > 1 or cues.is_standing(text)
    if governs_something and chances.of(*RULES) >= (_EXPLICIT_RULE if is_worded_as_rule(text) else _RULE):
        # With no end named, it would otherwise be followed for ever.
        return Use.ACCOUNT if cues.is_for_now(text) else Use.RULE
    if speaks_of_the_user(text):
        return Use.FACT
    # What may be a rule and may be a fact is kept as a fact, which is found only when it bears on a prompt.
    if chances.of(*LASTING) >= _LIKELY and chances.of(*FACTS) > chances.of(*TASKS):
        return Use.FACT
    if chances.of(*FACTS) >= _CHANGED_FACT and tells_of_change(text):
        return Use.FACT
    if chances.of(*FACTS, Label.ACCOUNT) >= _WORTH_FINDING:
        return Use.ACCOUNT
    if chances.of(*TASKS) > chances.of(*SMALL_TALK):
        return Use.TASK
    return Use.NONE
