"""Card, account and national ID numbers: by checksum, or by format when the sentence names them."""

import re
from collections.abc import Iterator
from importlib import import_module

from ...text.patterns import pattern
from .values import HARMLESS, Span, before

_EDGE = r"(?<![A-Za-z\d_])(?<![A-Za-z\d][-./])(?<!\d{4}\ )(?:%s)(?![A-Za-z\d_]|[-.]\d)"
_CARD = re.compile(
    _EDGE % r"\d{13,19}|\d{4}([ .-])(?:\d{6}\1\d{4,5}|\d{4}\1\d{4}\1\d{4}(?:\1\d{3}(?![/\d]))?)", re.ASCII
)
_ISSUER = re.compile(
    r"4\d{15}(?:\d{3})?|(?:5[1-5]|2[2-7]|35|6[045])\d{14}|3[47]\d{13}|3[068]\d{12}|62\d{14,17}"
)
_CHINESE_ID = r"[1-8]\d{5}[ -]?(?:19|20)\d\d[ -]?(?:0[1-9]|1[0-2])[0-3]\d[ -]?\d{3}[\dXx]"
# Formats that say enough without a name, and the stdnum module that checks each.
_NATIONAL = {
    "iso7064.mod_11_2": _CHINESE_ID,
    "us.ssn": r"\d{3}-\d\d-\d{4}",
    "br.cpf": r"\d{3}\.\d{3}\.\d{3}-\d\d",
    "kr.rrn": r"\d{6}-[1-4]\d{6}",
    "es.dni": r"\d{8}-?[A-Z]",
    "es.nie": r"[XYZ]\d{7}[A-Z]",
    "it.codicefiscale": r"[A-Z]{6}\d\d[A-Z]\d\d[A-Z]\d{3}[A-Z]",
    "ch.ssn": r"756\.\d{4}\.\d{4}\.\d\d",
}
_NATIONAL_ID = re.compile(_EDGE % "|".join(f"({shape})" for shape in _NATIONAL.values()), re.ASCII)
_IBAN = re.compile(r"(?<![A-Za-z\d])[A-Z]{2}\d\d(?: ?[A-Z\d]{4}){2,7}(?: ?[A-Z\d]{1,3})?(?![A-Za-z\d])")
_NAME = r"""
    (?P<card> \b(?:(?:credit|debit|bank|my)\ card|card[\ _-]?(?:number|num|no)|visa|mastercard|amex
        |unionpay)\b
            | 卡号 | 卡號 | 银行卡 | 信用卡 | 储蓄卡 | 借记卡 )
  | \b(?:ssn|social\ (?:security|insurance)|national\ (?:id|insurance|identity)|id[\ _]?card
        |identity\ (?:card|number)|resident\ id|passport|aadhaa?r|nric|hkid|nino|(?-i:SIN|NI|NHS|PAN)|cpf|dni
        |bsn|pesel|personnummer|driver'?s?\ licen[cs]e|tax\ (?:id|file)|steuer-?id|medicare|itin|nif|curp
        |sort\ code[\ \d:-]{6,11},?\ (?:and\ )?(?:account|acct|a/c)|iban
        |(?:bank\ account|(?:account|acct|routing)[\ _](?:number|no)|kontonummer))\b
  | 银行[账帐][号户] | 收款[账帐][号户] | 对公[账帐][号户] | マイナンバー | 口座番号 | 계좌번호
  | 身份证 | 身份證 | 身分證 | 证件号 | 护照 | 護照 | 社保号 | 驾驶证
"""
_NAMED = pattern(rf"""
    (?:{_NAME})(?P<link>[^\d\n,;，。；]{{0,28}}?)(?<![a-z\d])
    (?P<number>(?-i:[A-Z]{{1,5}}\ ?)?\d(?:[\ .-]?\d){{3,28}}+(?-i:\ ?[A-D]\b|[A-Zx]|\([\dA]\))?)(?![a-z\d])
""")
# A date, or the number of a standard.
_NO_ID = re.compile(r"\d{4}[-.]\d\d?[-.]\d\d?|(?:19|20)\d\d[01]\d[0-3]\d|(?:ISO|IEC|RFC|GB|EN) ?[\d-]{3,10}")
_CUE = pattern(rf"{_NAME} | \b(?:card|pay|paid|charge|my\ id)\b | 卡")


def scan(text: str) -> Iterator[Span]:
    if not re.search(r"\d\d", text):
        return
    for match in _CARD.finditer(text):
        digits = re.sub(r"\D", "", match[0])
        # Three digits after a spaced number may be its security code.
        readings = (digits, digits[:16]) if match[1] else (digits,)
        if any(_ISSUER.fullmatch(n) and _is_valid("luhn", n) for n in readings) and not _is_harmless(match):
            yield "card", *match.span()
    for match in _NATIONAL_ID.finditer(text):
        module = list(_NATIONAL)[(match.lastindex or 1) - 1]
        if _is_valid(module, re.sub("[ -]", "", match[0]).upper()) and not _is_harmless(match):
            yield "national-id", *match.span()
    for match in _IBAN.finditer(text):
        if length := _iban_length(match[0]):
            yield "account", match.start(), match.start() + length
    for match in _NAMED.finditer(text):
        number = match["number"]
        shortest = 13 if match["card"] else 8
        aside = HARMLESS.search(re.sub(r"(?i)\bid\b|编号", "", match["link"])) or _NO_ID.fullmatch(number)
        if sum(char.isalnum() for char in number) >= shortest and not aside:
            yield ("card" if match["card"] else "national-id"), *match.span("number")


def _iban_length(candidate: str) -> int:
    """A word in capitals may follow the number, as in "… 3000 BIC". 0 if it is no IBAN."""
    from stdnum import iban

    for number in (candidate, candidate.rpartition(" ")[0]):
        if iban.is_valid(number, check_country=False):
            return len(number)
    return 0


def _is_valid(module: str, number: str) -> bool:
    return bool(import_module(f"stdnum.{module}").is_valid(number))


def _is_harmless(match: re.Match[str]) -> bool:
    """One number in ten passes a checksum by chance, so the nearest word that names it decides."""
    lead = _CUE.sub("\0", before(match.string, match.start(), 40))
    nearest = re.split(r"[\0\n，。；]|[.,;]\s", lead)[-1]
    if match.re is _NATIONAL_ID:
        nearest = re.sub(r"(?i)(?<![\w-])id\b", "", nearest, flags=re.ASCII)
    return bool(HARMLESS.search(nearest)) or nearest.endswith(("#", "/"))
