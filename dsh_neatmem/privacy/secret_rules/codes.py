"""Codes that open something: for a door or a shared file, lists of backup codes, and seed phrases."""

import re
from collections.abc import Iterator

from ...text.patterns import one_of, pattern
from .talk import is_chinese_talk, spoken_length
from .values import HARMLESS, MEASURE, Span, is_placeholder, is_reference

_SEED_PHRASE = pattern(r"""
    (?:seed\ phrase|recovery\ phrase|mnemonic|助记词)[^\n]{0,24}?(?:\bis\b:?|[:=是为])\s{0,3}["'“]?
    ((?:[a-z]{3,8}+,?\ ){11,23}[a-z]{3,8})\b
""")
_LOCKS = one_of("""
    door, gate, alarm, safe, lock, lockbox, padlock, keypad, garage, locker, entry, building, voicemail,
    unlock, extraction, pickup, pairing, one-time, login, activation, authori[sz]ation, redemption, gift card
""")
_SHORT_CODE = pattern(rf"""
    (?: \b{_LOCKS}\ (?:code|combination|combo)\b
      | \b(?:code|combination|pin)\ (?:for|to|of|on)\ (?:[\w'-]{{1,16}}\ ){{0,3}}?{_LOCKS}\b
      | (?:提取|访问|訪問|取件|取货|分享|解压|激活|兑换|动态|解锁|开门|配对|校验|授权|注册)[码碼]
      | 门禁 | 門禁 )
    (?P<link>[^\n,.;，。；\d]{{0,20}}?)(?<![a-z])
    (?P<code>(?=[a-z-]{{0,12}}\d)[a-z\d]{{1,24}}+(?:-[a-z\d]{{1,8}}+){{0,6}}+)(?![\w/]|[.:]\d)
""")
_ONE_TIME_CODE = pattern(r"""
    \b(?:authenticator|2fa|mfa|t?otp|sms|two-factor|texted|code\ [\w\ ]{0,12}sent)\b
    (?P<link>[^\n,.;\d]{0,24}?)
    (?P<code>\d{3}\ ?\d{3})(?!\w|\.\d)
""")
# Sharing services choose four letters or digits, so this code may have no digit.
_EXTRACTION_CODE = pattern(r"(?:提取|访问|訪問)[码碼]\ ?[:是为]\ ?(?P<code>[a-z]{4})(?![\w/])")
_CODE_LIST = pattern(r"""
    \b(?:backup|recovery|scratch|emergency|one-time|2fa|mfa)[\ _-](?:codes?|keys?)\b
  | (?:备用|備用|恢复|恢復|备份|应急)(?:验证|代)?[码碼] | 恢复密钥
""")
_LISTED_CODE = re.compile(
    r"(?<![\w.-])(?:\d{4} \d{4}(?: \d{4})?|[A-Za-z\d]{4,24}+(?:-[A-Za-z\d]{4,8}+){0,9}+)(?![\w-]|\.\w)",
    re.ASCII,
)
_BETWEEN_CODES = re.compile(r"""(?:[\s,;、，|"'`*•\[\]-]|\d\d?[.)](?=\s)|and|和){1,12}+""")
_LIST_LEAD_CHARS = 60
_MOST_LISTED = 32
_PRODUCT_KEY = re.compile(r"(?<![\w-])[A-Z\d]{4,6}(?:-[A-Z\d]{4,6}){2,7}(?![\w-])", re.ASCII)
_LICENCE = pattern(
    r"licen[cs]e|product\ key|activat|serial\ key|cd[\ -]?key|redeem|激活|注册码|授权|许可|密钥"
)
_ANSWER = pattern(r"""
    (?: \b(?:security|secret)\ (?:question\ )?answer | \banswer\ to\ (?:my|the)\ security\ question
      | maiden\ name | 密保(?:问题的?)?答案 )
    ,?\ ?(?:is\b:?|[:=是为])\ ?["'“]?(?P<answer>[^\s"'”,.;，。]{2,40}+)
""")


def scan(text: str) -> Iterator[Span]:
    for match in _SEED_PHRASE.finditer(text):
        if not re.search(r"\b(?:the|and|for|with|are|was)\b", match[1]):
            yield "private-key", *match.span(1)
    for match in (*_SHORT_CODE.finditer(text), *_ONE_TIME_CODE.finditer(text)):
        is_something_else = HARMLESS.search(match["link"]) or MEASURE.match(text, match.end())
        is_a_code = len(match["code"]) >= 4 and not is_reference(match["code"])
        if is_a_code and _is_only_a_link(match["link"]) and not is_something_else:
            yield "password", *match.span("code")
    for match in _EXTRACTION_CODE.finditer(text):
        if not is_placeholder(match["code"]):
            yield "password", *match.span("code")
    for heading in _CODE_LIST.finditer(text):
        yield from _listed_codes(text, heading.end())
    for match in _PRODUCT_KEY.finditer(text):
        is_named = _LICENCE.search(text, max(0, match.start() - 50), match.start())
        if is_named and not is_placeholder(match[0]) and not _is_words(match[0]):
            yield "token", *match.span()
    for match in _ANSWER.finditer(text):
        answer = match["answer"]
        if not _is_talk(answer) and not is_placeholder(answer):
            yield "password", *match.span("answer")


def _is_only_a_link(link: str) -> bool:
    """It ends in "is" or the like, or is next to nothing."""
    return bool(
        re.search(r"(?:^|\b(?:is|was|to|now|me|says|shows)|[:=是为成（(])[\s:\"'`*#]*$", link, re.ASCII)
    )


def _is_talk(answer: str) -> bool:
    return not spoken_length(answer.lower(), 0) if answer.isascii() else is_chinese_talk(answer)


def _is_words(key: str) -> bool:
    return all(re.fullmatch(r"[A-Z]*[AEIOU][A-Z]*|20\d\d", group) for group in key.split("-"))


def _listed_codes(text: str, start: int) -> Iterator[Span]:
    """The codes under a heading, for as long as only separators and numbering come between them."""
    candidates = _LISTED_CODE.finditer(text, start, start + _LIST_LEAD_CHARS + 100)
    code = next((each for each in candidates if _is_a_code(each[0])), None)
    if code is None or code.start() > start + _LIST_LEAD_CHARS or HARMLESS.search(text, start, code.start()):
        return
    length = len(code[0])
    # A random code may have no digit, and then it was passed over.
    passed_over = re.search(rf"(?<=[\n:])[ \t*-]*([a-z]{{{length}}})\s+$", text[start : code.start()])
    if passed_over:
        yield "password", start + passed_over.start(1), start + passed_over.end(1)
    for _ in range(_MOST_LISTED):
        yield "password", *code.span()
        gap = _BETWEEN_CODES.match(text, code.end())
        code = _LISTED_CODE.match(text, gap.end()) if gap else None
        if code is None or len(code[0]) != length:
            return


def _is_a_code(word: str) -> bool:
    is_date = re.fullmatch(r"20\d\d-?[01]\d-?[0-3]\d", word)
    has_digit_or_halves = re.search(r"\d|^(?:[a-z]{5}-[a-z]{5}|[A-Z]{4,5}(?:-[A-Z]{4,5})+)$", word)
    return len(word) >= 6 and bool(has_digit_or_halves) and not is_date and not is_reference(word)
