"""What the user decided in answer to the assistant: the choice first, then its reason and its subject."""

from collections.abc import Sequence
from dataclasses import replace

from dsh_neatmem.text.characters import has_han
from dsh_neatmem.text.patterns import pattern
from fake_server.extract import cues, options, packing
from fake_server.extract.message import UserMessage
from fake_server.extract.options import Question
from fake_server.extract.parts import lines_of, parts_of
from fake_server.extract.sorting import Piece, Use
from fake_server.judge.judge import Judge
from fake_server.judge.labels import RULES, Label
from fake_server.judge.wording import tokens_of
from fake_server.text.ends import list_ends
from fake_server.text.terms import meaningful

_SHORT_ANSWER_TOKENS = 9
_CHOICE_CHARS = 240
_SUBJECT_CHARS = 150
_READ_SENTENCES = 6
# Set by reading the mistakes on real conversations.
_DECISION = 0.35
_INQUIRY = 0.5
_PROPOSAL = 0.7
_NO_ANSWER = 0.75

_YES = pattern(r"""
    (?:y|yes|yeah|yep|yup|sure|ok(?:ay)?|agreed|correct|sounds\ good|go\ ahead|(?:let'?s\ )?do\ (?:it|that))\b
  | 好|可以|行|对|是|嗯|同意|没问题|要
""")
_NO = pattern(r"(?:n|no|nope|nah|never)\b|不|别|否|没有")
_REFUSAL = pattern(r"(?:no|nope|nah)[,.!]\s*|不[了用要行]?[，,。]\s*")
_OPEN_QUESTION = pattern(r"\b(?:wh(?:at|ich|ere|o|en)|how)\b|什么|哪|多少|多久|怎么|几|谁")


def with_decisions(message: UserMessage, previous_reply: str, task: str, judge: Judge) -> UserMessage:
    """The message with each answer spelled out. `task` is what the user had asked for before."""
    pieces = _without_bare_refusal(message.pieces)
    if not pieces or not previous_reply:
        return message
    questions = options.closing_questions(previous_reply)
    if len(questions) > 1 and len(questions) == len(pieces):
        answers = [
            _answer(piece, [], question, task, judge)
            for piece, question in zip(pieces, questions, strict=True)
        ]
        return replace(
            message, pieces=[answer or piece for answer, piece in zip(answers, pieces, strict=True)]
        )
    first, *rest = pieces
    reasons = [piece for piece in rest[:1] if _can_be_reason(piece)]
    question = questions[-1] if questions else None
    decision = (
        (question and _answer(first, reasons, question, task, judge))
        or _own_choice(first, reasons, task)
        or _agreement(first, previous_reply, task, judge)
    )
    if decision is None:
        return message
    unused = [piece for piece in rest if piece.text not in decision.text]
    return replace(message, pieces=[decision, *unused])


def _without_bare_refusal(pieces: Sequence[Piece]) -> Sequence[Piece]:
    """In "No. Let's use RQ.", the answer is the second sentence."""
    if len(pieces) > 1 and _REFUSAL.fullmatch(pieces[0].text) and _is_decision(pieces[1]):
        return pieces[1:]
    return pieces


def _is_decision(piece: Piece) -> bool:
    return piece.chances.of(Label.DECISION) >= _DECISION and not cues.is_question(piece.text)


def _is_short(piece: Piece) -> bool:
    return len(tokens_of(piece.text)) <= _SHORT_ANSWER_TOKENS and not cues.is_question(piece.text)


def _can_be_reason(piece: Piece) -> bool:
    if piece.use is Use.RULE:
        return not cues.is_standing(piece.text) and piece.chances.likeliest is not Label.USER_RULE
    is_statement = piece.chances.likeliest in (Label.REMARK, Label.PROBLEM) or cues.leans_back(piece.text)
    return piece.use in (Use.FACT, Use.ACCOUNT) or (is_statement and piece.use in (Use.TASK, Use.NONE))


def _answer(
    piece: Piece, reasons: Sequence[Piece], question: Question, task: str, judge: Judge
) -> Piece | None:
    if piece.use in (Use.FORGETTING, Use.PRETENCE) or not (_is_short(piece) or _is_decision(piece)):
        return None
    subject = question.subject or task
    if option := options.picked_by_number(piece.text, question.options):
        return _decided(piece, option, reasons, subject, Use.FACT)
    if options.picked_by_name(piece.text, question.options):
        return _decided(piece, _spelled_out(piece.text, question), reasons, subject, Use.FACT)
    is_open = bool(question.options or _OPEN_QUESTION.search(question.text))
    is_yes_or_no = bool(_YES.match(piece.text) or _NO.match(piece.text))
    is_for_every_time = cues.is_standing(piece.text) or cues.is_standing(question.text)
    is_bare = is_yes_or_no or not meaningful(piece.text)
    if is_for_every_time and is_bare and _is_short(piece) and not is_open:
        return _decided(piece, piece.text, reasons, question.text, Use.RULE)
    if judge.chance(question.text, Label.INQUIRY) < _INQUIRY:
        return None
    if is_open and (_is_decision(piece) or _is_bare_value(piece)):
        return _decided(piece, _REFUSAL.sub("", piece.text, 1), reasons, subject, Use.FACT)
    if not is_open and is_yes_or_no and _is_short(piece) and not _is_decision(piece):
        return _decided(piece, piece.text, reasons, question.text, Use.FACT)
    return None


def _spelled_out(answer: str, question: Question) -> str:
    """The option in full, if the answer only names it."""
    option = options.picked_by_name(answer, question.options) or answer
    is_only_its_name = meaningful(answer) < meaningful(option) and bool(question.subject)
    return option if is_only_its_name else answer


def _is_bare_value(piece: Piece) -> bool:
    """Whether it is a name or a value, as against a new request or "no idea"."""
    if not _is_short(piece) or not meaningful(piece.text) or piece.use is Use.RULE:
        return False
    if len(tokens_of(piece.text)) == 1:
        return piece.chances.of(Label.ACCEPTANCE) < _NO_ANSWER
    others = (Label.REQUEST, Label.QUESTION, Label.PROBLEM, Label.CHATTER, Label.ACCEPTANCE, Label.REJECTION)
    return piece.chances.of(*others, *RULES) < _NO_ANSWER and piece.chances.likeliest is not Label.USER_FACT


def _own_choice(piece: Piece, reasons: Sequence[Piece], task: str) -> Piece | None:
    if not _is_decision(piece) or piece.use not in (Use.FACT, Use.RULE):
        return None
    refusal = _REFUSAL.match(piece.text)
    choice = piece.text[refusal.end() :] if refusal else piece.text
    # A long sentence names its own subject, and may have nothing to do with the task before it.
    subject = task if refusal or _is_short(piece) else ""
    return _decided(piece, choice, reasons, subject, Use.FACT)


def _agreement(piece: Piece, previous_reply: str, task: str, judge: Judge) -> Piece | None:
    if not (_is_short(piece) and _YES.match(piece.text) and piece.chances.likeliest is Label.ACCEPTANCE):
        return None
    for part in list_ends(parts_of(lines_of(previous_reply)), _READ_SENTENCES):
        if not part.items and judge.chance(part.text, Label.PROPOSAL) >= _PROPOSAL:
            proposal = packing.shortened(part.text, _CHOICE_CHARS - len("Agreed: “”"))
            choice = f"同意：“{proposal}”" if has_han(proposal) else f"Agreed: “{proposal}”"
            return _decided(piece, choice, [], task, Use.FACT)
    return None


def _decided(piece: Piece, choice: str, reasons: Sequence[Piece], subject: str, use: Use) -> Piece:
    text = packing.shortened(packing.joined([choice, *(reason.text for reason in reasons)]), _CHOICE_CHARS)
    subject = packing.shortened(subject, _SUBJECT_CHARS)
    return replace(piece, text=text, use=use, subject=subject)
