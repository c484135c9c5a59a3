"""The stretch of time that a question asks about."""

import calendar
import re
from collections.abc import Callable
from datetime import date, timedelta
from typing import NamedTuple

_MONTHS = "january february march april may june july august september october november december"
_MONTH_NUMBERS = {name[:3]: number for number, name in enumerate(_MONTHS.split(), 1)}
_MONTH = rf"(?P<m>{_MONTHS.replace(' ', '|')}|sept|{'|'.join(_MONTH_NUMBERS)})\b\.?"
_DAY = r"(?P<d>\d{1,2})(?:st|nd|rd|th)?\b"
_YEAR = r"(?P<y>(?:19|20)\d\d)(?!\d)"
_HAN_NUMBER = r"\d{1,2}|[一二两三四五六七八九十]{1,3}"
_WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_COUNTS = ("a", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
_UNITS = {"天": "day", "周": "week", "星期": "week", "礼拜": "week", "月": "month", "年": "year"}
_NAMED = {
    "the day before yesterday|前天": ("day", 2),
    "yesterday|last night|昨天|昨晚|昨日": ("day", 1),
    "today|this morning|今天|今早": ("day", 0),
    "last week(?:end)?|上个?(?:周|星期|礼拜)": ("week", 1),
    "this week|本周|这个?(?:周|星期)": ("week", 0),
    "last month|上个?月": ("month", 1),
    "this month|本月|这个月": ("month", 0),
    "last year|去年": ("year", 1),
}


class Period(NamedTuple):
    """Both days are inside it. `phrase` is the words that named it."""

    first: date
    last: date
    phrase: str


_Days = tuple[date, date]


def _number(text: str) -> int:
    if text.isdecimal():
        return int(text)
    if text.isascii():
        return _COUNTS.index(text) + 1 if text in _COUNTS else _MONTH_NUMBERS.get(text[:3], 1)
    tens, ten, ones = text.replace("两", "二").rpartition("十")
    digit = "零一二三四五六七八九".index
    return (digit(tens or "一") * 10 if ten else 0) + digit(ones or "零")


def _month(year: int, month: int) -> _Days:
    return date(year, month, 1), date(year, month, calendar.monthrange(year, month)[1])


def _calendar(match: re.Match[str], today: date) -> _Days:
    given = {name: _number(text) for name, text in match.groupdict().items() if text}
    if "m" not in given:
        return date(given["y"], 1, 1), date(given["y"], 12, 31)
    # Memories are of the past, so a date with no year is its latest occurrence.
    year = given.get("y", today.year - ((given["m"], given.get("d", 1)) > (today.month, today.day)))
    if "d" not in given:
        return _month(year, given["m"])
    day = date(year, given["m"], given["d"])
    return day, day


def _back(unit: str, count: int, today: date) -> _Days:
    if unit == "year":
        return date(today.year - count, 1, 1), date(today.year - count, 12, 31)
    if unit == "month":
        year, month = divmod(today.year * 12 + today.month - 1 - count, 12)
        return _month(year, month + 1)
    first = today - timedelta(count if unit == "day" else today.weekday() + 7 * count)
    return first, first + timedelta(0 if unit == "day" else 6)


def _ago(match: re.Match[str], today: date) -> _Days:
    return _back(_UNITS.get(match["unit"], match["unit"]), _number(match["n"]), today)


def _named(match: re.Match[str], today: date) -> _Days:
    return _back(*list(_NAMED.values())[(match.lastindex or 1) - 1], today)


def _weekday(match: re.Match[str], today: date) -> _Days:
    if match[1].isascii():
        day = today - timedelta((today.weekday() - _WEEKDAYS.index(match[1]) - 1) % 7 + 1)
    else:
        day = _back("week", 1, today)[0] + timedelta(min("一二三四五六日天".index(match[1]), 6))
    return day, day


_READERS: list[tuple[str, Callable[[re.Match[str], date], _Days]]] = [
    (rf"(?<!\d){_YEAR}[-/.](?P<m>\d\d?)(?:[-/.](?P<d>\d\d?))?(?!\d)", _calendar),
    (rf"(?:{_YEAR}年)?(?P<m>{_HAN_NUMBER})月份?(?:(?P<d>{_HAN_NUMBER})[日号號])?", _calendar),
    (rf"\b{_DAY} (?:of )?{_MONTH}(?:,? ?{_YEAR})?", _calendar),
    (rf"\b{_MONTH} {_DAY}(?:,? ?{_YEAR})?", _calendar),
    (rf"\b{_MONTH},? (?:of )?{_YEAR}", _calendar),
    (rf"\b(?:in|during|of|last|early|late|mid)[ -]{_MONTH}", _calendar),
    (rf"\b(?P<n>\d{{1,3}}|{'|'.join(_COUNTS)}) (?P<unit>day|week|month|year)s? ago", _ago),
    (rf"(?P<n>{_HAN_NUMBER})个?(?P<unit>{'|'.join(_UNITS)})[以之]?前", _ago),
    (rf"\b(?:last|on) ({'|'.join(_WEEKDAYS)})\b", _weekday),
    ("上个?(?:周|星期|礼拜)([一二三四五六日天])", _weekday),
    ("|".join(f"({names})" for names in _NAMED), _named),
    (rf"(?:\b(?:in|during|of) |(?=\d{{4}}年)){_YEAR}", _calendar),
]


def find_period(question: str, today: date) -> Period | None:
    """The most exact date that `question` names, if any."""
    for pattern, read in _READERS:
        if match := re.search(pattern, question.lower()):
            try:
                return Period(*read(match, today), match[0])
            except ValueError:  # 31 February, or a version number
                continue
    return None
