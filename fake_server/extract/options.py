"""The question that an assistant's message ends on, and the options that it gives."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from dsh_neatmem.text.patterns import pattern
from dsh_neatmem.text.structure import Form, TextLine
from fake_server.extract import grammar, packing
from fake_server.extract.parts import lines_of, sentences_of
from fake_server.text.terms import meaningful

_BLANK = "…"
# A question further up than this was followed by so much else that it is not what the user answers.
_READ_SENTENCES = 3
_MOST_OPTIONS = 8

_OR = re.compile(r",? or |[，,]? ?(?:还是|或者) ?")
_COMMA = re.compile(r", |[，、]")
_NAME = r"(?:`[^`]+`|[A-Z][\w.+#-]*(?: [A-Z\d][\w.+#-]*)*|[\w.+#/-]+)"
# The last name may run on for a word or two: "JWT or server sessions".
_LAST_NAME = rf"(?:(?:an? |the )?(?:[a-z]+ [a-z]+$|{_NAME})|[^\x00-\x7f]{{2,6}}$)"
_NAMES = re.compile(rf"{_NAME}(?:(?:, |、){_NAME})*(?:{_OR.pattern}){_LAST_NAME}", re.ASCII)
_STEM = re.compile(r"(.+?)(?:: |：| [-–—] )(.+)")
_COMMA_STEM = re.compile(r"((?:wh|how).+?|.*(?:哪|什么|怎么).*?)(?:, |，)(.+)", re.IGNORECASE)
_OPTION_LABEL = pattern(r"(?:option|approach|方案|选项)\ ?[\dA-D一二三四]\s*[:：.)）—–-]\s*")


@dataclass(frozen=True)
class Question:
    text: str
    """It is empty where options were given and nothing was asked."""
    subject: str
    """The question with its options left out. It is empty if they cannot be parted from it."""
    options: Sequence[str] = ()


def closing_question(message: str) -> Question | None:
    lines = [line for line in lines_of(message) if line.form is not Form.MACHINE]
    listed, lead_in = _last_list(lines)
    if grammar.is_question(lead_in):
        return Question(lead_in, without_options(lead_in), listed)
    ending = [sentence for line in lines for sentence in sentences_of(line.text)][-_READ_SENTENCES:]
    position = next((at for at in reversed(range(len(ending))) if grammar.is_question(ending[at])), None)
    if position is None:
        return Question("", lead_in.rstrip(":："), listed) if listed else None
    question = _with_inline_options(ending[position])
    before = ending[position - 1] if position else ""
    if question.options:
        # "Which database? Postgres or MySQL?"
        subject = question.subject or (before if grammar.is_question(before) else "")
        return Question(question.text, subject, question.options)
    if not grammar.asks_which(question.text):
        return question
    if listed:
        return Question(question.text, packing.joined(filter(None, [lead_in, question.text])), listed)
    # "We could use JWT or sessions. Which do you prefer?"
    return Question(question.text, question.text, _with_inline_options(before).options)


def without_options(text: str) -> str:
    """A question without the options that it names, since all but one of them will be refused."""
    return _with_inline_options(text).subject if grammar.is_question(text) else text


def _last_list(lines: Sequence[TextLine]) -> tuple[list[str], str]:
    """The options that are labelled as such or else listed last, and the sentence that leads into them."""
    positions = [position for position, line in enumerate(lines) if _OPTION_LABEL.match(line.text)]
    if len(positions) < 2:
        positions = _last_items(lines)
    if not 2 <= len(positions) <= _MOST_OPTIONS:
        return [], ""
    options = [_OPTION_LABEL.sub("", lines[position].text, 1) for position in positions]
    lead_in = sentences_of(lines[positions[0] - 1].text)[-1] if positions[0] else ""
    return options, lead_in


def _last_items(lines: Sequence[TextLine]) -> list[int]:
    """The positions of the last list's items, less those nested under them."""
    items: list[int] = []
    for position in reversed(range(len(lines))):
        if lines[position].form is Form.ITEM:
            items.insert(0, position)
        elif items:
            break
    margin = min((lines[position].indent for position in items), default=0)
    return [position for position in items if lines[position].indent == margin]


def _with_inline_options(text: str) -> Question:
    body = text.rstrip("?？.。 ")
    if not _OR.search(body):
        return Question(text, text)
    stem = _STEM.fullmatch(body) or _COMMA_STEM.fullmatch(body)
    if stem and not _OR.search(stem[1]):
        return Question(text, stem[1] + text[len(body) :], _alternatives(stem[2]))
    names = _NAMES.search(body)
    if names and _are_names(names[0], rest=body[names.end() :]):
        subject = text.replace(names[0], _BLANK)
        return Question(text, subject if meaningful(subject) else "", _alternatives(names[0]))
    return Question(text, "", _OR.split(body))


def _alternatives(text: str) -> list[str]:
    return [option.strip() for side in _OR.split(text) for option in _COMMA.split(side) if option.strip()]


def _are_names(alternatives: str, rest: str) -> bool:
    """Whether "or" stands between two things, as against two clauses: "keep the file or remove it"."""
    if grammar.has_pronoun(alternatives) or not all(map(meaningful, _alternatives(alternatives))):
        return False
    return not rest or not alternatives.islower() or grammar.is_subordinate(rest.strip())
