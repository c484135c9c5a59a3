"""Second thoughts about a message as a whole.

In the middle of a task, most of what reads like a rule or a fact only describes that task. There a statement
needs more confidence than it does alone, unless the user set it off or worded it outright. In talk that
sets no task it is the other way round, and what may tell something of the user's life is kept.
"""

from collections.abc import Sequence
from dataclasses import replace

from dsh_neatmem.text.contradiction import tells_of_change
from dsh_neatmem.text.cues import is_worded_as_rule, speaks_of_the_user
from fake_server.extract import cues, grammar, lifetimes
from fake_server.extract.sorting import Piece, Use
from fake_server.judge.labels import FACTS, INFORMATIVE, LASTING, RULES, TASKS, Label
from fake_server.text.terms import topical

# Set on the tuning part of the real conversations. People tack a rule on at the end, so less is asked there.
_RULE_AFTER_TASK = 0.65
_RULE_WITHIN_TASK = 0.8
_FACT_BESIDE_PROBLEM = 0.8
_POSSIBLE_RULE = 0.2
_POSSIBLE_SYMPTOM = 0.15
_SYMPTOM_CHARS = 100  # a longer one would be cut short in the episode
# Set on the tuning part of MemoryCode, where a mentor talks at length.
_LONG_MESSAGE = 3
_RULE_IN_LONG_MESSAGE = 0.65
# Set on everyday talk, of which little is asked again but any part may be.
_ACCOUNT_IN_TALK = 0.08
_UNANSWERED_STATEMENT = 0.2
_UNANSWERED_REQUEST = 0.6
_TELLING_TERMS = 3


def reconsidered(pieces: Sequence[Piece], *, has_error: bool) -> list[Piece]:
    """The pieces, each in the light of the others."""
    # What ends with the session can do little harm, and the user has said outright that it holds until then.
    if any(lifetimes.only_limits_to_session(piece.text) for piece in pieces):
        return [replace(piece, use=Use.RULE) if _may_be_rule(piece) else piece for piece in pieces]
    tasks = [piece.chances.likeliest for piece in pieces if piece.use is Use.TASK]
    if has_error or any(task is not Label.QUESTION for task in tasks):
        pieces = _within_task(pieces, has_problem=has_error or Label.PROBLEM in tasks)
    else:
        pieces = [replace(piece, use=Use.ACCOUNT) if _tells_something(piece) else piece for piece in pieces]
    if len(pieces) < _LONG_MESSAGE:
        return pieces
    return [replace(piece, use=Use.FACT) if _is_rule_in_passing(piece) else piece for piece in pieces]


def _within_task(pieces: Sequence[Piece], *, has_problem: bool) -> list[Piece]:
    tasks = [position for position, piece in enumerate(pieces) if piece.use is Use.TASK]
    settled = []
    for position, piece in enumerate(pieces):
        if _is_doubtful_rule(piece, is_after_task=all(at < position for at in tasks)):
            use = Use.FACT if piece.chances.of(*FACTS) > piece.chances.of(*TASKS) else Use.TASK
        elif _is_doubtful_fact(piece, has_problem=has_problem, follows_task=position - 1 in tasks):
            use = Use.TASK
        elif has_problem and _is_passing_taste(piece):
            use = Use.ACCOUNT
        else:
            use = piece.use
        settled.append(replace(piece, use=use))
    return settled


def as_acted_on(pieces: Sequence[Piece]) -> list[Piece]:
    """The pieces of a message, given that the assistant went and did some work."""
    if not any(piece.use is Use.TASK for piece in pieces):
        pieces = [replace(piece, use=Use.TASK) if _may_be_task(piece) else piece for piece in pieces]
    # What the user saw go wrong is the subject of that work.
    return [replace(piece, use=Use.TASK) if _may_be_symptom(piece) else piece for piece in pieces]


def as_not_acted_on(pieces: Sequence[Piece], *, is_acknowledged: bool) -> list[Piece]:
    """The pieces of a message that led to no work. What does not ask may then be there to be known."""
    # The assistant, who understood it, promised to go by it.
    if is_acknowledged and len(pieces) == 1 and _may_be_promised(pieces[0]):
        return [replace(pieces[0], use=Use.RULE)]
    return [replace(piece, use=Use.ACCOUNT) if _may_tell(piece) else piece for piece in pieces]


def _may_be_promised(piece: Piece) -> bool:
    if grammar.is_question(piece.text) or cues.is_for_now(piece.text):
        return False
    # What may be a rule and may be a fact has been sorted as a fact, and the promise settles it.
    is_more_like_a_rule = piece.use is Use.FACT and piece.chances.of(*RULES) > piece.chances.of(*FACTS)
    return is_more_like_a_rule or _may_be_rule(piece)


def _may_tell(piece: Piece) -> bool:
    if piece.use not in (Use.TASK, Use.NONE) or grammar.is_question(piece.text):
        return False
    if piece.chances.of(Label.REQUEST, Label.QUESTION) >= _UNANSWERED_REQUEST:
        return False
    is_informative = piece.chances.of(*INFORMATIVE) >= _UNANSWERED_STATEMENT
    return is_informative and len(topical(piece.text)) >= _TELLING_TERMS


def _may_be_rule(piece: Piece) -> bool:
    return piece.use is Use.TASK and piece.chances.of(*RULES) >= _POSSIBLE_RULE


def _may_be_task(piece: Piece) -> bool:
    if piece.subject or tells_of_change(piece.text):
        return False
    if _is_doubtful_rule(piece, is_after_task=False):
        return True
    return _is_doubtful_fact(piece, has_problem=True, follows_task=False)


def _may_be_symptom(piece: Piece) -> bool:
    if piece.use is not Use.ACCOUNT or len(piece.text) > _SYMPTOM_CHARS or tells_of_change(piece.text):
        return False
    return piece.chances.of(Label.PROBLEM) >= _POSSIBLE_SYMPTOM


def _is_rule_in_passing(piece: Piece) -> bool:
    """Someone who talks at length says much that only resembles a rule. As a fact, it can still be found."""
    if piece.use is not Use.RULE or piece.is_set_off or is_worded_as_rule(piece.text):
        return False
    return piece.chances.of(*RULES) < _RULE_IN_LONG_MESSAGE


def _tells_something(piece: Piece) -> bool:
    if piece.use is not Use.NONE or len(topical(piece.text)) < _TELLING_TERMS:
        return False
    return piece.chances.of(Label.ACCOUNT, Label.USER_FACT) >= _ACCOUNT_IN_TALK


def _is_passing_taste(piece: Piece) -> bool:
    """Beside a complaint, "I prefer truncation" is about that widget, and not about the person."""
    is_about_user = piece.use is Use.FACT and piece.chances.likeliest is Label.USER_FACT
    return is_about_user and not piece.is_set_off and not speaks_of_the_user(piece.text)


def _is_doubtful_rule(piece: Piece, *, is_after_task: bool) -> bool:
    if piece.use is not Use.RULE or piece.is_set_off or cues.is_outright(piece.text):
        return False
    return piece.chances.of(*LASTING) < (_RULE_AFTER_TASK if is_after_task else _RULE_WITHIN_TASK)


def _is_doubtful_fact(piece: Piece, *, has_problem: bool, follows_task: bool) -> bool:
    if piece.use is not Use.FACT or piece.is_set_off or speaks_of_the_user(piece.text):
        return False
    # "It has seven columns" is about whatever the task named.
    if follows_task and grammar.leans_back(piece.text):
        return True
    return has_problem and piece.chances.of(*INFORMATIVE) < _FACT_BESIDE_PROBLEM
