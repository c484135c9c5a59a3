"""Passwords that no link ties to their name: they look like one, and stand near talk of one."""

import re
from collections.abc import Iterator
from itertools import chain, islice

from ...text.patterns import pattern
from .labels import value_of
from .links import ASSIGNED
from .names import Labelled
from .values import (
    HARMLESS,
    MEASURE,
    ODD_WORD,
    Span,
    before,
    has_password_marks,
    is_long_number,
    is_no_word,
    is_placeholder,
    is_random,
    is_reference,
    looks_like_a_password,
    may_be_secret,
    names_a_thing,
    trimmed,
)

_NAMED_AFTERWARDS = pattern(r"""
    ["'`”]?\ ?(?:(?:(?:is|as|was|(?:when|if)\ [a-z\ ]{1,16}?\ for)\ (?:my|the|our|your|a)|an?)
        \ (?:[a-z-]{1,16}\ ){0,2}(?:password|passphrase|passcode|pin)
                 (?=\ ?(?:[^\w\ ]|$)|\ (?:for|to|on|of|and|when|if)\b)
               | (?:就?是|作为|当作?)[^\s，。,.]{0,10}?(?:密码|口令)(?!\w|[^\s，。,.!；])
               | [这那]个(?:密码|口令))
""")
# "The password policy is …" gives no password.
_NOT_ITS_VALUE = pattern(r"""
    \ (?:policy|field|reset|file|hash\w*|manager|rules?|form|page|input|prompt|length|column|auth\w*|bug|flow
        |check|valid\w+|change|expir\w+|strength|module|librar\w+|test\w*|storage|less|protect\w+)\b
  | 策略|字段|框|重置|文件|规则|长度|强度|接口|页|错误|校验|模块|功能|加密|算法
""")
_LATER = pattern(r"""
    (?:(?![.!?]\s|[。！？\n]).){0,60}?
    (?:\b(?:be|is|was|it['’]?s|try|typed?|enter(?:ed)?|tried|now|became)[:,]?\ | [:，—]\ ?
        | (?:是|为|成了?|用|试试?|输入?)\ ?)
    ["'`“]?(?P<value>(?=[a-z]{0,40}+[\d!@\#$%^&*_-])(?:(?!["'`])[!-~]){6,64}+)
""")
_LAST_WORD = re.compile(r"(?:(?![\"'`])[!-~]){4,}$")
_SENTENCE_END = re.compile(r"[.!?]\s|[。！？]|\n\s*\n|\[secret\]")
_REACH = 60  # characters, about a clause
_LONGEST_WORD = 65
# The words with which someone gives a password.
_GIVES = pattern(r"""
    (?: \b(?:it\ (?:to|is|was)|it['’]s|put|use[ds]?|try|tried|typ(?:ed?|ing)|enter\w*|with|still
        |text|needs?)[ ]
      | (?<=[a-z]),[ ]
      | (?:成了?|用|输入?|填|试试?|还是|[这那]个)\ ? )["'`“]?$
""")
_PLAIN_WORD_ASSIGNED = re.compile(r""" ?[:=] ?(?P<value>[a-z]{5,40})(?=[ \t]*(?:\r?\n|$))""")
# How a form's messages begin in those languages.
_REQUIRED_OR_WRONG = pattern(
    r"obl?[bi]|obri|requ|verpl|erforder|pflicht|op[tcz]ion|inv[aá]l|incorr|fals|string"
)


def scan(labelled: Labelled) -> Iterator[Span]:
    text = labelled.text
    for start, end in _near_labels(text, labelled.labels):
        yield "password", start, end
    for start, end in _after_foreign_labels(text, labelled.foreign_labels):
        yield "password", start, end


def _near_labels(text: str, labels: list[re.Match[str]]) -> Iterator[tuple[int, int]]:
    for label in labels:
        if label.lastgroup in ("password", "code"):
            yield from _named_afterwards(label)
        if label.lastgroup != "password" or _NOT_ITS_VALUE.match(text, label.end()):
            continue
        if not ASSIGNED.match(text, label.end()) and not value_of(label, "password"):
            yield from islice(chain(_later_in_the_sentence(label), _earlier_in_the_sentence(label)), 1)


def _later_in_the_sentence(label: re.Match[str]) -> Iterator[tuple[int, int]]:
    """For wordings that no link knows, as in "remember my password, it's hunter2"."""
    text = label.string
    match = _LATER.match(text, label.end())
    value = trimmed(match["value"]) if match else ""
    if match and has_password_marks(value) and not MEASURE.match(text, match.end()):
        yield match.start("value"), match.start("value") + len(value)
        return
    for start, value in _odd_words_after(label):
        is_given_number = is_long_number(value) and _GIVES.search(before(text, start, 20))
        if is_given_number or looks_like_a_password(value):
            yield start, start + len(value)


def _earlier_in_the_sentence(label: re.Match[str]) -> Iterator[tuple[int, int]]:
    """As in "I changed it to hunter22, as the old password leaked"."""
    text = label.string
    for word in ODD_WORD.finditer(text, max(0, label.start() - _REACH), label.start()):
        value = trimmed(word[0])
        if _SENTENCE_END.search(text, word.end() - 1, label.start()) and not value.endswith("!"):
            continue
        is_given = _GIVES.search(before(text, word.start(), 20))
        if is_given and (looks_like_a_password(value) or is_long_number(value)):
            yield word.start(), word.start() + len(value)


def _after_foreign_labels(text: str, labels: list[re.Match[str]]) -> Iterator[tuple[int, int]]:
    """Their grammar is not known, so the value is the first word of the clause that can be one."""
    for label in labels:
        plain = _PLAIN_WORD_ASSIGNED.match(text, label.end())
        if plain and not _REQUIRED_OR_WRONG.match(plain["value"]):
            yield plain.span("value")
        for start, value in _odd_words_after(label):
            link = text[label.end() : start]
            is_next_word = len(link.split()) <= 1 or link.rstrip(" \"'").endswith((":", "="))
            is_number = value.isdigit() and (is_next_word or len(value) >= 6)
            is_given = is_next_word and len(value) >= 7 and may_be_secret(value) and not names_a_thing(value)
            if is_number or is_given or looks_like_a_password(value) or _is_a_key(value):
                yield start, start + len(value)
                break


def _is_a_key(value: str) -> bool:
    return len(value) >= 16 and is_random(value) and may_be_secret(value)


def _odd_words_after(label: re.Match[str]) -> Iterator[tuple[int, str]]:
    """Up to the end of the sentence, leaving out those that are named as something else."""
    text = label.string
    for word in ODD_WORD.finditer(text, label.end(), label.end() + _REACH + _LONGEST_WORD):
        between = text[label.end() : word.start()]
        if len(between) > _REACH or _SENTENCE_END.search(between) or "\n" in between.strip():
            return
        value = trimmed(word[0]).rstrip("?")
        if not HARMLESS.search(between[-16:]) and not MEASURE.match(text, word.end()):
            yield word.start(), value


def _named_afterwards(label: re.Match[str]) -> Iterator[tuple[int, int]]:
    """As in "use hunter2 as the password"."""
    text = label.string
    link = _NAMED_AFTERWARDS.search(text, max(0, label.start() - 48), label.end() + 8)
    word = link and _LAST_WORD.search(text, max(0, link.start() - 64), link.start())
    if word and is_no_word(word[0]) and not is_placeholder(word[0]) and not is_reference(word[0]):
        yield word.span()
