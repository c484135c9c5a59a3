"""Sorting a sentence that may do two things, such as ask for a task and state a rule."""

import re
from dataclasses import replace

from dsh_neatmem.text.characters import HAN
from dsh_neatmem.text.contradiction import tells_of_change
from dsh_neatmem.text.cues import is_worded_as_rule
from fake_server.extract import cues, grammar
from fake_server.extract.parts import without_quotations
from fake_server.extract.sorting import Piece, Use, as_lasting, sort_whole
from fake_server.judge.judge import Judge
from fake_server.judge.labels import (
    FACTS,
    INFORMATIVE,
    LASTING,
    PASSING,
    RULES,
    SMALL_TALK,
    TASKS,
    Label,
)
from fake_server.judge.wording import tokens_of
from fake_server.text.ends import list_ends
from fake_server.text.terms import meaningful, topical

# Set on the tuning part of the real conversations.
_LIKELY = 0.5
_SURELY = 0.7
_FIGURE_OF_SPEECH = 0.4
# A clause is judged without the rest of its sentence, so more is asked of it.
_RULE_IN_CLAUSE = 0.8
_WORTH_WEIGHING = 0.25
# Any scrap of a sentence looks somewhat like a request, and what is taken for one is not kept.
_REQUEST_IN_CLAUSE = 0.85
_TRIED_CUTS = 10
_SHORTEST_RULE_TOKENS = 3

_PAUSE = re.compile(r"(?<=[,;] )|(?<=[，；])|(?<= )(?=(?:because|since|so|but) )|(?<= [-–—] )")
# Where a new sentence begins although no full stop was typed.
_UNMARKED_START = re.compile(
    rf"""(?<=[^,\s]\ )(?<!\ and\ )(?<!\ the\ )(?<!\ (?:or|in|at|to|of|on|as|is)\ )(?=[A-Z][a-z'’]*\ [a-z])
      | (?<=[^,\s]\ )(?<!\b[Ww]e\ )(?<!\b[iI]\ )(?<!\bto\ )(?<!\byou\ )(?<!ould\ )(?<!must\ )
            (?<!they\ )(?<!that\ )
            (?=(?:and\ |please\ )?(?:always|never|we|don['’]?t)\ )
      | (?<=[^，,]\ )(?=[{HAN}]{{3}})""",
    re.VERBOSE,
)
_LEADING_CONJUNCTION = re.compile(r"^(?:because|since|as) |^因为", re.IGNORECASE)
_DANGLING = re.compile(r"(?:[\s,;，；–—-]|\band$)+$")
_REMEMBER_COMMA = re.compile(r"\b(?:remember|in mind),", re.IGNORECASE)
_ASKING = (Label.REQUEST, Label.QUESTION, Label.FORGET)


def sort_sentence(sentence: str, judge: Judge) -> list[Piece]:
    text = cues.without_opener(sentence)
    whole = sort_whole(text, judge)
    remembered = cues.asked_to_remember(text)
    if remembered and not _only_sounds_like_remembering(whole):
        return [as_lasting(remembered, judge)]
    if cues.ASIDE.match(sentence):
        whole = replace(whole, is_set_off=True)
    if whole.use is Use.PRETENCE:
        return [whole]
    return _with_aside(whole, judge) or _with_statement(whole, judge) or [whole]


def _only_sounds_like_remembering(whole: Piece) -> bool:
    # "Remember, the goal is to learn" is a figure of speech.
    if _REMEMBER_COMMA.search(whole.text):
        return whole.chances.of(*SMALL_TALK) >= _FIGURE_OF_SPEECH
    # Chinese has no "to" that tells "don't forget to do it" from "don't forget that".
    return "忘" in whole.text and whole.chances.of(Label.REQUEST) >= _SURELY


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
        if not is_marked and grammar.is_subordinate(left):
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


def _is_sure_fact(piece: Piece) -> bool:
    if piece.use is not Use.FACT:
        return False
    return piece.chances.of(*FACTS) >= _SURELY or tells_of_change(piece.text)


def _with_statement(whole: Piece, judge: Judge) -> list[Piece]:
    """A request that tells something in passing: "I'm vegan, what can I cook?"."""
    # "Use pnpm, not npm" has no request in it, whatever its halves look like.
    is_statement = whole.use is Use.RULE or _is_sure_fact(whole)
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
    if whole.use in (Use.FACT, Use.ACCOUNT) and not _surely_asks(request, whole.text):
        return []
    if statement.use is Use.RULE and not cues.is_outright(statement.text):
        return []
    # The tail of a request is most often a detail of it.
    if statement is pieces[1] and not grammar.opens_with_speaker(statement.text):
        return []
    return pieces if statement.use in (Use.RULE, Use.FACT, Use.ACCOUNT) else []


def _surely_asks(clause: Piece, sentence: str) -> bool:
    if clause.use is Use.FORGETTING or grammar.is_question(clause.text) or cues.says_please(sentence):
        return True
    return clause.chances.of(*_ASKING) >= _REQUEST_IN_CLAUSE


def _can_part(left: str, right: str) -> bool:
    is_only_a_condition = grammar.is_subordinate(left) and not _PAUSE.search(left)
    return bool(meaningful(left) and right) and not is_only_a_condition


def _contrast(left: str, right: str, judge: Judge) -> float:
    """How likely it is, by wording alone, that one side tells and the other asks."""
    first, second = judge.glance(without_quotations(left)), judge.glance(without_quotations(right))
    # The request must begin at the cut, or else the end of the statement would be lost with it.
    next_clause = judge.glance(_PAUSE.split(right)[0])
    tells_then_asks = first.of(*INFORMATIVE) * min(second.of(*_ASKING), next_clause.of(*_ASKING))
    asks_then_tells = first.of(*_ASKING) * second.of(*INFORMATIVE)
    return max(tells_then_asks, asks_then_tells)
