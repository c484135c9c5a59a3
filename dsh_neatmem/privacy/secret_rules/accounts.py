"""Passwords with no name: they look like one, and follow an account or talk of signing in."""

import re
from collections.abc import Iterator
from string import digits

from ...text.patterns import pattern
from .values import (
    HARMLESS,
    MEASURE,
    ODD_WORD,
    Span,
    before,
    has_password_marks,
    is_long_number,
    looks_like_a_password,
    trimmed,
)

# A user and a password in a pair, as in "login: admin / hunter2".
_LOGIN = pattern(r"""
    (?:log\ ?in|sign\ in|ssh\ in|account|credentials?|creds|user(?:name)?\ ?(?:/|and)
        \ ?pass(?:word)?|[账帐][号户]|用户名)
    [^\n/]{0,32}?(?<![\w/.:@-])(?P<user>[\w.@-]{2,48}+)(?:\ ?/\ ?|:|\ and\ )
    (?P<value>(?:(?![/"'`])[!-~]){5,64}+)(?!/)
""")
# What password rules make people choose: both cases, a digit and a symbol.
_STRONG_PASSWORD = re.compile(
    r"""(?<![\w!@\#$%^&*.\\-])(?=\w{1,31}+[!@\#$%^&*])[A-Za-z][\w!@\#$%^&*]{7,31}+
        (?![\w!@\#$%^&*(/=-]|\.\w)""",
    re.ASCII | re.VERBOSE,
)
_SIGNING_IN = pattern(r"""
    pass|\bpwd?\b|log\ ?(?:in|on)|logg|sign\ ?in|cred|account|admin|root|user|wi-?fi|ssh
  | 密码|密碼|口令|[账帐][号户]|登[录陆]|用户
""")
_COUNTS = pattern(rf"{MEASURE.pattern} | \s+\d")  # also in a row of figures
_QUOTED_PAIR = pattern(r"""
    ["'](?P<user>[\w.@-]{2,48}+)["']\ ?(?:[,:]|=>)\ ?["'](?P<value>[^"'\s]{6,64}+)["']
""")
_ACCOUNTS = pattern(r"""(?:users|accounts|logins|passwords|cred(?:s|entials?))["']?\ ?[:=]""")
_FIELD = pattern(r"name|user|login|id$|mail|role|host|type|code|group|team|account")
# What directly precedes a password with no name: an account, or what it opens.
_LEADS_TO_A_PASSWORD = pattern(r"""
    (?: (?<![\w/.-])(?:root|admin(?:istrator)?|sa|ubuntu|postgres|guest|[\w.+-]+@[\w-]+(?:\.[\w-]+)+)
            (?:\ ?[/|,，]\ ?|:|-{2,4}|[\ \t]{1,4}|\ and\ )
      | (?<![\w/.-])[a-z][\w.-]{1,30}\ /[ ]
      | (?:\b(?:creds|credentials|logins?)|[账帐]密|账号密码)\ ?(?:are|is|[:=是])?\ ?
            [\w.@+-]{2,40}[\ ,，/]{1,3}
      | (?<![a-z])(?:u|un|user|usr|id)\ ?[:=]\ ?\S{1,40}[\s,;/]{1,4}p\ ?[:=]\ ?
      | \b(?:sudo|wi-?fi|wlan|hotspot|vpn|log(?:g\w+)?\ ?[io]n|sign\w*\ in
            |unlock\w*|decrypt\w*|unzip|authenticate)\b
            (?:\ [\w'-]{1,20}){0,4}?(?:\ (?:is|with|using|needs|takes|wants|uses)\ |\ ?:\ ?)
      | \bssid\ ?[=:]\ ?\S{1,40}[\s,;]{1,4}key\ ?[=:]\ ?
      | (?:wi-?fi|无线网?|热点|门禁|门锁|解压|开机|锁屏|登[录陆])\ ?(?:是|用|为|输入?|:)\ ?
    )["'`“]?$
""")
_REACH = 60  # characters, about a clause


def scan(text: str) -> Iterator[Span]:
    for rule in (_in_logins, _after_accounts, _in_quoted_pairs, _strong_passwords):
        for start, end in rule(text):
            yield "password", start, end


def _in_logins(text: str) -> Iterator[tuple[int, int]]:
    for match in _LOGIN.finditer(text):
        value = trimmed(match["value"])
        is_a_second_name = match["user"].rstrip(digits) == value.rstrip(digits)  # as in tester1, tester2
        if len(value) >= 6 and has_password_marks(value) and not is_a_second_name:
            yield match.start("value"), match.start("value") + len(value)


def _after_accounts(text: str) -> Iterator[tuple[int, int]]:
    """As in "root hunter22" and "the wifi is hunter22"."""
    for word in ODD_WORD.finditer(text):
        value = trimmed(word[0]).rstrip("?")
        is_number = is_long_number(value) and not _COUNTS.match(text, word.end())
        if not is_number and not looks_like_a_password(value):
            continue
        lead = _LEADS_TO_A_PASSWORD.search(before(text, word.start(), _REACH))
        if lead and not HARMLESS.search(lead[0].removeprefix("id")):
            yield word.start(), word.start() + len(value)


def _in_quoted_pairs(text: str) -> Iterator[tuple[int, int]]:
    """As in `users = {"anna": "hunter22"}`."""
    for pair in _QUOTED_PAIR.finditer(text):
        is_about_accounts = _ACCOUNTS.search(text, max(0, pair.start() - 80), pair.start())
        is_a_field = _FIELD.search(pair["user"])
        value = pair["value"]
        if is_about_accounts and not is_a_field and (looks_like_a_password(value) or is_long_number(value)):
            yield pair.span("value")


def _strong_passwords(text: str) -> Iterator[tuple[int, int]]:
    for match in _STRONG_PASSWORD.finditer(text):
        has_every_class = all(re.search(wanted, match[0]) for wanted in ("[a-z]", "[A-Z]", r"\d"))
        ends_bold_text = match[0].endswith("**")
        if not has_every_class or ends_bold_text:
            continue
        if _SIGNING_IN.search(text, max(0, match.start() - 80), match.end() + 40):
            yield match.span()
