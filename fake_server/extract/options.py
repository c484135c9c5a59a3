"""The question that an assistant's message ends on, and the options that it gives."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from dsh_neatmem.text.patterns import pattern
from dsh_neatmem.text.structure import Form, Line
from fake_server.extract import cues
from fake_server.extract.parts import lines_of, sentences_of
from fake_server.text.terms import meaningful

_BLANK = "…"
# A question further up than this was followed by so much else that it is not what the user answers.
_READ_SENTENCES = 3
_MOST_OPTIONS = 8

_OR = re.compile(r",? or |[，,]? ?(?:还是|或者) ?")
_COMMA = re.compile(r", |[，、]")
_NAME = r"(?:`[^`]+`|[A-Z][\w.+#-]*(?: [A-Z\d][\w.+#-]*)*|[\w.+#/-]+)"
_NAMES = re.compile(rf"{_NAME}(?:(?:, |、){_NAME})*(?:{_OR.pattern})(?:an? |the )?{_NAME}", re.ASCII)
_STEM = re.compile(r"(.+?)(?:: |：| [-–—] )(.+)")
_COMMA_STEM = re.compile(r"((?:wh|how).+?|.*(?:哪|什么|怎么).*?)(?:, |，)(.+)", re.IGNORECASE)
_OPTION_LABEL = pattern(r"(?:option|approach|方案|选项)\ ?[\dA-D一二三四]\s*[:：.)）—–-]\s*")
_DESCRIPTION = re.compile(r": |：| [-–—] | ?[(（]")


def _ordinal(words: str, marks: str) -> re.Pattern[str]:
    return pattern(rf"""
        \bthe\ (?:{words})(?=\ one|\ option|\ approach|\ please|\W*$|[,.]) | \b(?:{words})\ (?:one|option)
      | (?:\boption\ |\bnumber\ |\#|方案\ ?|选项?\ ?)[{marks}](?!\w|\.\d) | 第[{marks}][个种条]
      | ^(?:{words})\W*$ | ^[{marks}](?:[.。!\s]*$|[,，.。)]\D)
    """)


_ORDINALS = [
    _ordinal("first|former|1st|前者", "1a一"),
    _ordinal("second|2nd", "2b二"),
    _ordinal("third|3rd", "3c三"),
    _ordinal("fourth|4th", "4d四"),
]
_LAST = pattern(r"\bthe\ (?:latter|last(?=\ one|\ option|\W*$))|后者|最后[一那][个种]")


@dataclass(frozen=True)
class Question:
    text: str
    subject: str
    """The question with its options left out. It is empty if nothing would remain."""
    options: Sequence[str] = ()


def closing_questions(message: str) -> list[Question]:
    """The questions that the message ends on. There are several when each has its own list of options."""
    lines = [line for line in lines_of(message) if line.form is not Form.MACHINE]
    listed = [
        _with_list(line.text, _options_at(lines[position + 1 :]))
        for position, line in enumerate(lines)
        if line.form is Form.PROSE and cues.is_question(line.text) and _options_at(lines[position + 1 :])
    ]
    if listed:
        return listed
    ending = [
        (position, sentence) for position, line in enumerate(lines) for sentence in sentences_of(line.text)
    ][-_READ_SENTENCES:]
    asked = [(position, sentence) for position, sentence in ending if cues.is_question(sentence)]
    if not asked:
        return []
    position, text = asked[-1]
    question = _with_inline_options(text)
    if question.options and not question.subject and len(asked) > 1:
        return [Question(text, asked[-2][1], question.options)]  # "Which database? Postgres or MySQL?"
    above = _options_at(lines[:position][::-1])[::-1]
    if above and not question.options:
        lead_in = [line.text for line in lines[:position] if line.form is Form.PROSE][-1:]
        subject = " ".join([*(sentences_of(line)[-1] for line in lead_in), text])
        return [Question(text, subject, above)]
    return [question]


def _options_at(lines: Sequence[Line]) -> list[str]:
    """The items that `lines` begin with, less those nested under them."""
    items = []
    for line in lines:
        if line.form is not Form.ITEM and not _OPTION_LABEL.match(line.text):
            break
        items.append(line)
    margin = min((line.indent for line in items), default=0)
    options = [_OPTION_LABEL.sub("", line.text, 1) for line in items if line.indent == margin]
    return options if 2 <= len(options) <= _MOST_OPTIONS else []


def _with_list(line: str, options: Sequence[str]) -> Question:
    text = sentences_of(line)[-1]
    return Question(text, _with_inline_options(text).subject, options)


def _with_inline_options(text: str) -> Question:
    body = text.rstrip("?？ ")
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
    """Whether "or" stands between two things, as against two clauses: "keep it or remove it"."""
    if not all(map(meaningful, _alternatives(alternatives))):
        return False
    return not rest or not alternatives.islower() or cues.is_subordinate(rest.strip())


def without_options(text: str) -> str:
    """A question without the options that it names, since all but one of them were refused."""
    return _with_inline_options(text).subject if cues.is_question(text) else text


def name_of(option: str) -> str:
    """An option without its description."""
    return _DESCRIPTION.split(option)[0] or option


def picked_by_number(answer: str, options: Sequence[str]) -> str | None:
    """The option that "the second one" or "B" stands for."""
    if options and _LAST.search(answer):
        return options[-1]
    for ordinal, option in zip(_ORDINALS, options, strict=False):
        if ordinal.search(answer):
            return option
    return None


def picked_by_name(answer: str, options: Sequence[str]) -> str | None:
    """The one option whose own words the answer has."""
    names = [meaningful(name_of(option)) for option in options]
    shared = set.intersection(*names) if names else set()
    named = [
        option for option, name in zip(options, names, strict=True) if (name - shared) & meaningful(answer)
    ]
    return named[0] if len(named) == 1 else None
