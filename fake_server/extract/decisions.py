"""What the user decided in answer to the assistant: the choice first, then its reason and its subject."""

from dataclasses import dataclass, replace

from dsh_neatmem.text.characters import has_han
from dsh_neatmem.text.patterns import pattern
from fake_server.extract import cues, grammar, options, packing, picks
from fake_server.extract.message import UserMessage
from fake_server.extract.options import Question
from fake_server.extract.parts import lines_of, parts_of
from fake_server.extract.sorting import Piece, Use
from fake_server.judge.judge import Judge
from fake_server.judge.labels import RULES, SMALL_TALK, TASKS, Label
from fake_server.judge.wording import tokens_of
from fake_server.text.ends import list_ends
from fake_server.text.terms import meaningful, topical

_SHORT_ANSWER_TOKENS = 9
_CHOICE_CHARS = 240
_SUBJECT_CHARS = 150
_READ_SENTENCES = 6
# Set by reading the mistakes on the tuning part of the real conversations.
_DECISION = 0.35
_INQUIRY = 0.5
_PROPOSAL = 0.6
_NO_ANSWER = 0.75
_COMPLAINT = 0.4

_YES = pattern(r"""
    (?:y|yes|yeah|yep|yup|sure|ok(?:ay)?|agreed|correct|sounds\ good|go\ ahead|(?:let'?s\ )?do\ (?:it|that))\b
  | 好|可以|行|对|是|嗯|同意|没问题|要
""")
_NO = pattern(r"(?:n|no|nope|nah|never)\b|不|别|否|没有")
_REFUSAL = pattern(r"(?:no|nope|nah)(?:\ thanks)?(?:[,.!]\s*|\ (?=let'?s))|不[了用要行]?[，,。]\s*")
# "Which do you prefer?" names no subject.
_CHOOSING = pattern(r"\b(?:prefer\w*|pick|choose|options?|approach\w*)\b|倾向|选择?|方案")
_PURPOSE = pattern(r"\bfor\ (?:the|your|our)\ [a-z]+(?:\ (?!i\b|we\b|is\b)[a-z]+){0,2}")


@dataclass(frozen=True)
class _Choice:
    text: str
    subject: str
    use: Use = Use.FACT
    overrules: bool = False


def with_decision(message: UserMessage, previous_reply: str, task: str, judge: Judge) -> UserMessage:
    """The message with its opening answer spelled out. `task` is what the user had asked for before."""
    pieces = list(message.pieces)
    # In "No. Let's use RQ.", the answer is the second sentence.
    if len(pieces) > 1 and _REFUSAL.fullmatch(pieces[0].text) and _is_decision(pieces[1]):
        pieces[:2] = [replace(pieces[1], text=packing.joined([pieces[0].text, pieces[1].text]))]
    if not pieces or not previous_reply or not _may_decide(pieces[0]):
        return message
    first, *rest = pieces
    task = options.without_options(task)
    question = options.closing_question(previous_reply)
    choice = _agreement(first, previous_reply, task, judge)
    if choice is None and question:
        choice = _answer(first, question, task, judge)
    choice = choice or _own_choice(first, previous_reply, task, judge)
    if choice is None:
        return message
    sentences = [choice.text]
    if rest and _can_be_reason(rest[0]):
        sentences.append(rest.pop(0).text)
    decision = replace(
        first,
        text=packing.shortened(packing.joined(sentences), _CHOICE_CHARS),
        subject=packing.shortened(choice.subject, _SUBJECT_CHARS),
        use=choice.use,
    )
    return replace(message, pieces=[decision, *rest], is_rejection=choice.overrules)


def _may_decide(piece: Piece) -> bool:
    if piece.use in (Use.FORGETTING, Use.PRETENCE) or grammar.is_question(piece.text):
        return False
    return _is_decision(piece) or _is_short(_first_clause(piece.text))


def _is_decision(piece: Piece) -> bool:
    return piece.chances.of(Label.DECISION) >= _DECISION


def _is_short(text: str) -> bool:
    return len(tokens_of(text)) <= _SHORT_ANSWER_TOKENS


def _first_clause(text: str) -> str:
    return _without_refusal(text).replace("，", ",").partition(",")[0]


def _without_refusal(text: str) -> str:
    refusal = _REFUSAL.match(text)
    return text[refusal.end() :] if refusal else text


def _can_be_reason(piece: Piece) -> bool:
    if piece.use is Use.RULE:
        return not cues.is_standing(piece.text) and not piece.is_set_off
    if piece.use in (Use.FACT, Use.ACCOUNT):
        return not piece.is_set_off
    is_statement = piece.chances.likeliest in (Label.REMARK, Label.PROBLEM) or grammar.leans_back(piece.text)
    return is_statement and piece.use in (Use.TASK, Use.NONE)


def _answer(piece: Piece, question: Question, task: str, judge: Judge) -> _Choice | None:
    subject = question.subject
    if task and not topical(_CHOOSING.sub("", subject)):
        subject = task
    if option := picks.by_place(piece.text, question.options):
        reason = piece.text.removeprefix(_first_clause(piece.text)).lstrip(",， ")
        return _Choice(packing.joined(filter(None, [option, reason])), subject)
    if not question.text or _reports_on_the_work(piece):
        return None
    if named := picks.by_name(_first_clause(piece.text), question.options):
        return _named(piece, named, question, subject)
    if question.options or grammar.is_open_question(question.text):
        is_answer = _is_decision(piece) or _is_bare_value(piece)
        if is_answer and judge.chance(question.text, Label.INQUIRY) >= _INQUIRY:
            return _Choice(_without_refusal(piece.text), subject)
        return None
    return _yes_or_no(piece, question.text, judge)


def _reports_on_the_work(piece: Piece) -> bool:
    """Such as "still empty", which is no answer even if the question had those words."""
    is_complaint = cues.says_still(piece.text) or piece.chances.of(Label.PROBLEM) >= _COMPLAINT
    return is_complaint and not _is_decision(piece)


def _named(piece: Piece, named: list[str], question: Question, subject: str) -> _Choice:
    # "Remove it" means nothing without the whole question, refused option and all.
    if not question.subject and grammar.has_pronoun(_first_clause(piece.text)):
        return _Choice(piece.text, question.text)
    is_only_its_name = len(named) == 1 and meaningful(piece.text) < meaningful(named[0])
    if is_only_its_name and question.subject:
        return _Choice(named[0], subject)
    return _Choice(_without_refusal(piece.text), subject)


def _is_bare_value(piece: Piece) -> bool:
    """Whether it is a name or a value, as against a new request or "no idea"."""
    if not _is_short(piece.text) or not meaningful(piece.text) or piece.use is Use.RULE:
        return False
    if len(tokens_of(piece.text)) == 1:
        return piece.chances.of(Label.ACCEPTANCE) < _NO_ANSWER
    if piece.chances.likeliest is Label.USER_FACT:
        return False
    return piece.chances.of(*TASKS, *SMALL_TALK, *RULES) < _NO_ANSWER


def _yes_or_no(piece: Piece, question: str, judge: Judge) -> _Choice | None:
    is_yes_or_no = bool(_YES.match(piece.text) or _NO.match(piece.text))
    if not _is_short(piece.text) or (meaningful(piece.text) and not is_yes_or_no):
        return None
    if cues.is_standing(piece.text) or (is_yes_or_no and cues.is_standing(question)):
        return _Choice(piece.text, question, Use.RULE)
    if is_yes_or_no and not _is_decision(piece) and judge.chance(question, Label.INQUIRY) >= _INQUIRY:
        return _Choice(piece.text, question)
    return None


def _agreement(piece: Piece, previous_reply: str, task: str, judge: Judge) -> _Choice | None:
    says_only_yes = _YES.match(piece.text) and piece.chances.likeliest in (Label.ACCEPTANCE, Label.CHATTER)
    if not says_only_yes or not _is_short(piece.text) or cues.is_standing(piece.text):
        return None
    proposal = _proposal_in(previous_reply, judge)
    if not proposal:
        return None
    return _Choice(f"同意：“{proposal}”" if has_han(proposal) else f"Agreed: “{proposal}”", task)


def _own_choice(piece: Piece, previous_reply: str, task: str, judge: Judge) -> _Choice | None:
    """A choice that answers no question: it overrules a proposal, or stands by itself."""
    choice = _without_refusal(piece.text)
    is_refusal = choice != piece.text
    is_decision = _is_decision(piece) and piece.use in (Use.FACT, Use.RULE)
    if not is_refusal and not is_decision:
        return None
    proposal = _proposal_in(previous_reply, judge)
    subject = task or "".join(_PURPOSE.findall(proposal)[:1])
    if is_refusal and (is_decision or (proposal and _names_another(piece))):
        return _Choice(choice, subject, overrules=True)
    if not is_decision:
        return None
    # A long sentence names its own subject, and may have nothing to do with the task before it.
    return _Choice(choice, subject if proposal or _is_short(choice) else "")


def _names_another(piece: Piece) -> bool:
    """Whether a refusal goes on to name something, as against "no, that won't work"."""
    choice = _without_refusal(piece.text)
    return bool(topical(choice)) and not grammar.leans_back(choice) and not _NO.match(choice)


def _proposal_in(reply: str, judge: Judge) -> str:
    for part in list_ends(parts_of(lines_of(reply)), _READ_SENTENCES):
        if not part.items and judge.chance(part.text, Label.PROPOSAL) >= _PROPOSAL:
            return packing.shortened(part.text, _CHOICE_CHARS - len("Agreed: “”"))
    return ""
