"""Sorting one sentence of the user's by its use, after parting a statement from a request that shares it."""

import re
from dataclasses import dataclass, replace
from enum import Enum, auto

from dsh_neatmem.text.characters import HAN
from dsh_neatmem.text.cues import is_worded_as_rule, speaks_of_the_user
from dsh_neatmem.text.forgetting import without_requests_to_forget
from fake_server.extract import cues
from fake_server.extract.parts import without_quotations
from fake_server.judge.judge import Judge
from fake_server.judge.labels import (
    FACTS,
    INFORMATIVE,
    LASTING,
    PASSING,
    RULES,
    SMALL_TALK,
    TASKS,
    Chances,
    Label,
)
from fake_server.judge.wording import tokens_of
from fake_server.text.ends import list_ends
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
_SURELY = 0.7
_RULE = 0.5
_EXPLICIT_RULE = 0.2
_WORTH_FINDING = 0.4
# A clause is judged without the rest of its sentence, so more is asked of it.
_RULE_IN_CLAUSE = 0.8
_WORTH_WEIGHING = 0.25
_TRIED_CUTS = 10
_SHORTEST_RULE_TOKENS = 3

_PAUSE = re.compile(r"(?<=[,;] )|(?<=[，；])|(?<= )(?=(?:because|since|so|but) )|(?<= [-–—] )")
# Where a new sentence begins although no full stop was typed.
_UNMARKED_START = re.compile(
    rf"""(?<=[^,\s]\ )(?=[A-Z][a-z'’]*\ [a-z])
      | (?<=[^,\s]\ )(?<!\b[Ww]e\ )(?<!\b[iI]\ )(?<!\bto\ )(?<!\byou\ )(?<!ould\ )(?<!must\ )
            (?=(?:and\ |please\ )?(?:always|never|we|don['’]?t)\ )
      | (?<=[^，,]\ )(?=[{HAN}]{{3}})""",
    re.VERBOSE,
)
_LEADING_CONJUNCTION = re.compile(r"^(?:because|since|as) |^因为", re.IGNORECASE)
_DANGLING = re.compile(r"(?:[\s,;，；–—-]|\band$)+$")
_REMEMBER_COMMA = re.compile(r".*\b(?:remember|in mind),", re.IGNORECASE)
_MENTION = re.compile(r"(?<!\w)@[\w./:-]+|https?://\S+", re.ASCII)
_ASKING = (Label.REQUEST, Label.QUESTION, Label.FORGET)


def sort_sentence(sentence: str, judge: Judge) -> list[Piece]:
    text = cues.without_opener(sentence)
    whole = sort_whole(text, judge)
    remembered = cues.asked_to_remember(text)
    # "Remember, the goal is to learn" is a figure of speech.
    is_figure_of_speech = _REMEMBER_COMMA.match(text) and whole.chances.of(*SMALL_TALK) >= _WORTH_FINDING
    if remembered and not is_figure_of_speech:
        return [as_lasting(remembered, judge)]
    if cues.ASIDE.match(sentence):
        whole = replace(whole, is_set_off=True)
    if whole.use is Use.PRETENCE:
        return [whole]
    return _with_aside(whole, judge) or _with_statement(whole, judge) or [whole]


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
    if cues.is_question(text) and not (cues.is_polite_rule(text) and chances.of(*RULES) >= _EXPLICIT_RULE):
        return Use.TASK
    if chances.of(*RULES) >= (_EXPLICIT_RULE if is_worded_as_rule(text) else _RULE):
        # With no end named, it would otherwise be followed for ever.
        return Use.ACCOUNT if cues.is_for_now(text) else Use.RULE
    if speaks_of_the_user(text):
        return Use.FACT
    # What may be a rule and may be a fact is kept as a fact, which is found only when it bears on a prompt.
    if chances.of(*LASTING) >= _LIKELY and chances.of(*FACTS) > chances.of(*TASKS):
        return Use.FACT
    if chances.of(*FACTS, Label.ACCOUNT) >= _WORTH_FINDING:
        return Use.ACCOUNT
    if chances.of(*TASKS) > chances.of(*SMALL_TALK):
        return Use.TASK
    return Use.NONE


def _sides(text: str, cut: int) -> tuple[str, str]:
    left = _DANGLING.sub("", text[:cut])
    right = _LEADING_CONJUNCTION.sub("", cues.without_opener(text[cut:]))
    return left, right


def _with_aside(whole: Piece, judge: Judge) -> list[Piece]:
    """A task with a rule or a fact tacked on: "run the tests btw we never push to main"."""
    starts = {
        found.start() for marker in (cues.ASIDE, _UNMARKED_START) for found in marker.finditer(whole.text)
    }
    for cut in sorted(starts - {0})[-_TRIED_CUTS:]:
        left, right = _sides(whole.text, cut)
        if len(tokens_of(left)) < 2 or len(tokens_of(right)) < _SHORTEST_RULE_TOKENS or not topical(right):
            continue
        is_marked = bool(cues.ASIDE.match(whole.text, cut))
        if not is_marked and cues.is_subordinate(left):
            continue
        remembered = cues.asked_to_remember(right)
        if not remembered and not _may_be_aside(right, judge, is_marked=is_marked):
            continue
        aside = as_lasting(remembered, judge) if remembered else sort_whole(right, judge)
        task = sort_whole(left, judge)
        if aside.use not in (Use.RULE, Use.FACT):
            continue
        is_after_task = task.chances.of(*TASKS, Label.ACCEPTANCE, Label.REJECTION) >= _LIKELY
        if is_marked and (is_after_task or whole.use not in (Use.RULE, Use.FACT)):
            return [task, replace(aside, is_set_off=True)]
        if is_after_task and _is_sure_rule(aside):
            return [task, aside]
    return []


def _may_be_aside(clause: str, judge: Judge, *, is_marked: bool) -> bool:
    """Whether its wording makes it worth embedding."""
    labels = LASTING if is_marked else RULES
    return is_worded_as_rule(clause) or judge.glance(clause).of(*labels) >= _WORTH_WEIGHING


def _is_sure_rule(clause: Piece) -> bool:
    if clause.use is not Use.RULE:
        return False
    return is_worded_as_rule(clause.text) or clause.chances.of(*RULES) >= _RULE_IN_CLAUSE


def _with_statement(whole: Piece, judge: Judge) -> list[Piece]:
    """A request that tells something in passing: "I'm vegan, what can I cook?"."""
    # "Use pnpm, not npm" has no request in it, whatever its halves look like.
    is_statement = whole.use is Use.RULE or (whole.use is Use.FACT and whole.chances.of(*FACTS) >= _SURELY)
    if _is_sure_rule(whole) or (is_statement and not cues.says_please(whole.text)):
        return []
    cuts = list_ends([found.start() for found in _PAUSE.finditer(whole.text)], _TRIED_CUTS)
    candidates = [sides for sides in (_sides(whole.text, cut) for cut in cuts) if _can_part(*sides)]
    if not candidates:
        return []
    left, right = max(candidates, key=lambda sides: _contrast(sides[0], sides[1], judge))
    if _contrast(left, right, judge) < _WORTH_WEIGHING:
        return []
    pieces = [sort_whole(left, judge), sort_whole(right, judge)]
    statement, request = sorted(pieces, key=lambda piece: piece.chances.of(*PASSING, Label.FORGET))
    if request.use not in (Use.TASK, Use.FORGETTING):
        return []
    if statement.use is Use.RULE and not cues.is_outright(statement.text):
        return []
    # The tail of a request is most often a detail of it.
    if statement is pieces[1] and not cues.opens_with_speaker(statement.text):
        return []
    # What is told and then complained of is one story.
    if whole.use in (Use.FACT, Use.ACCOUNT) and request.chances.likeliest is Label.PROBLEM:
        return []
    return pieces if statement.use in (Use.RULE, Use.FACT, Use.ACCOUNT) else []


def _can_part(left: str, right: str) -> bool:
    is_only_a_condition = cues.is_subordinate(left) and not _PAUSE.search(left)
    return bool(meaningful(left) and right) and not is_only_a_condition


def _contrast(left: str, right: str, judge: Judge) -> float:
    """How likely it is, by wording alone, that one side tells and the other asks."""
    first, second = judge.glance(without_quotations(left)), judge.glance(without_quotations(right))
    # The request must begin at the cut, or else the end of the statement would be lost with it.
    next_clause = judge.glance(_PAUSE.split(right)[0])
    tells_then_asks = first.of(*INFORMATIVE) * min(second.of(*_ASKING), next_clause.of(*_ASKING))
    asks_then_tells = first.of(*_ASKING) * second.of(*INFORMATIVE)
    return max(tells_then_asks, asks_then_tells)
