"""Secrets whose name is itself a value: in XML, a selector, a declaration, or a call's argument."""

import re
from collections.abc import Iterator

from ...text.patterns import pattern
from .names import Labelled, kind_of_label
from .values import Span, is_long_number, is_random, looks_like_a_password, may_be_secret

_END_OF_NAME = r"""[\\"'`\]]{0,4}"""
_IN_QUOTES = r"""\\?["'`](?P<value>[^"'`\\\n]{1,200}+)"""
_IN_ELEMENT = r"""\s{0,40}+(?:<!\[CDATA\[)?(?P<value>(?:(?!\]\]>)[^<\s]){1,200}+)\s{0,40}(?:\]\]>|</)"""
_OTHER_FIELDS = r"""(?:["']?[\w.-]{1,30}+["']?\ ?[:=]\ ?[^\n,{}]{0,80}+,?\s{0,40}+){0,3}?"""

# Each leads from the end of a name to its value.
_WAYS = [
    # <input type="password" value="…">, <entry key="pwd">…</entry>, <setting name="pwd"><value>…</value>
    rf"""["'][^<>]{{0,120}}?\s(?:value|default(?:value)?|content|val)\ ?=\ ?{_IN_QUOTES}""",
    rf"""(?:["'][^<>]{{0,120}}+|\s\w{{1,30}}=[^<>]{{0,200}}+)?>(?:\s{{0,40}}<(?:value|string)>)?{_IN_ELEMENT}""",
    # <key>Password</key><string>…</string>, and the cells of an HTML row
    rf""":?</(?:[\w-]{{1,20}}[:-])?(?:key|name|t[dh]|dt)>\s{{0,40}}<[\w:-]{{1,30}}+>{_IN_ELEMENT}""",
    # --name db/password --value "…"
    r"""["']?\ --(?:value|body|secret-string|data)[\ =]["']?(?P<value>[^\s"']{1,200}+)""",
    # {"name": "password", "value": "…"}, variable "password" { default = "…" }
    rf"""["']?\ ?[,{{:]?\s{{0,40}}+{{?\s{{0,40}}+{_OTHER_FIELDS}["']?(?:[a-z]{{0,20}}value|default)["']?
        \ ?[:=]\ ?["']?(?P<value>[^\s"',}})]{{1,200}}+)""",
    # page.fill('#password', '…'), getenv("PASSWORD", "…"), ["password", "…"], env.PASSWORD || "…"
    rf"""{_END_OF_NAME}(?:(?<=["'`\]]),\s{{0,20}}|\)?\ ?(?:\|\||\?[?:]|or)\ ?){_IN_QUOTES}""",
    # get('#password').type('…'), field("password").value = "…", password.equals("…")
    rf"""{_END_OF_NAME}\)?\s{{0,20}}\.(?:type|fill|send_?keys|val(?:ue)?|set_?(?:text|value)|text|equals
        |to(?:be|equal)|unwrap_or|or_?else)\ ?[(=]\ ?{_IN_QUOTES}""",
    # A block of YAML, or a name with its value on the next line
    r"""["'*]{0,2}(?::\ ?[|>][+-]?|:?\*{0,2})[\ \t]{0,4}\r?\n\s{0,40}+(?:```\w{0,9}\n)?["'`]?
        (?P<value>[^\s"'`,;|]{1,200}+)["'`]?(?<!:)[\ \t]{0,8}(?:\r?\n|$)""",
]
# <add value="…" key="password"/>, {"value": "…", "name": "password"}
_VALUE_FIRST = pattern(r"""
    value["']?\ ?[:=]\ ?["'](?P<value>[^"'\n]{1,100}+)["'],?\s{1,20}
    ["']?(?:key|name|id)["']?\ ?[:=]\ ?["'][\w.:-]*$
""")
_ANOTHER_FIELD = pattern(r"[\w-]*(?:pass|pwd)(?:word)?[_-]?\d? | (?-i:[a-z]+(?:[_A-Z-][a-z]+)*_?\d)")


def scan(labelled: Labelled) -> Iterator[Span]:
    for label in labelled.labels:
        kind = kind_of_label(label)
        if kind is None:
            continue
        for match in _possible_values(label):
            if _suits(kind, match["value"]):
                yield "password", *match.span("value")
                break


def _possible_values(label: re.Match[str]) -> Iterator[re.Match[str]]:
    text = label.string
    for way in _WAYS:
        if match := pattern(way).match(text, label.end()):
            yield match
    if match := _VALUE_FIRST.search(text, max(0, label.start() - 180), label.start()):
        yield match


def _suits(kind: str, value: str) -> bool:
    """The name may be only a field's, with a caption or a type as its neighbour."""
    if value.isdigit() and kind == "code":
        return 4 <= len(value) <= 8
    if value.isdigit():
        return is_long_number(value)
    if not may_be_secret(value) or re.search(r"[()=]|^@", value.rstrip("=")):
        return False
    if kind == "password":
        return not _ANOTHER_FIELD.fullmatch(value)
    has_digit = any(char.isdigit() for char in value)
    return is_random(value) or (has_digit and looks_like_a_password(value))
