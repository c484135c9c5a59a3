"""The stretch of time that a text names: in the past for a question, or still to come for a statement."""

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
_HAN_DIGITS = "零一二三四五六七八九"
_HAN_NUMBER = r"\d{1,2}|[一二两三四五六七八九十]{1,3}"
_HAN_WEEK = "(?:周|星期|礼拜)"
_HAN_WEEKDAYS = "一二三四五六日"
_WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_WEEKDAY = rf"(?P<weekday>{'|'.join(_WEEKDAYS)})\b"
_HAN_WEEKDAY = rf"{_HAN_WEEK}(?P<weekday>[{_HAN_WEEKDAYS}天])"
_COUNTS = ("a", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
_AMOUNT = rf"(?P<n>\d{{1,3}}|{'|'.join(_COUNTS)}) (?P<unit>day|week|month|year)s?"
_HAN_UNITS = {"天": "day", "周": "week", "星期": "week", "礼拜": "week", "月": "month", "年": "year"}
_HAN_AMOUNT = rf"(?P<n>{_HAN_NUMBER}) ?个?(?P<unit>{'|'.join(_HAN_UNITS)})"
_UNIT_DAYS = {"day": 1, "week": 7, "month": 31, "year": 366}


class Period(NamedTuple):
    """Both days are inside it. `phrase` is the words that named it."""

    first: date
    last: date
    phrase: str


_Days = tuple[date, date]
_Reader = Callable[[re.Match[str], date], _Days]


def _number(text: str) -> int:
    if text.isdecimal():
        return int(text)
    if text in _COUNTS:
        return _COUNTS.index(text) + 1
    if text.isascii():
        return _MONTH_NUMBERS[text[:3]]
    tens, ten, ones = text.replace("两", "二").rpartition("十")
    number = _HAN_DIGITS.index(ones or "零")
    if ten:
        number += 10 * _HAN_DIGITS.index(tens or "一")
    return number


def _month(year: int, month: int) -> _Days:
    return date(year, month, 1), date(year, month, calendar.monthrange(year, month)[1])


def _past_date(match: re.Match[str], today: date) -> _Days:
    """A date with no year is its latest occurrence."""
    given = {name: _number(text) for name, text in match.groupdict().items() if text}
    if "m" not in given:
        return date(given["y"], 1, 1), date(given["y"], 12, 31)
    is_still_to_come = (given["m"], given.get("d", 1)) > (today.month, today.day)
    year = given.get("y", today.year - 1 if is_still_to_come else today.year)
    if "d" not in given:
        return _month(year, given["m"])
    day = date(year, given["m"], given["d"])
    return day, day


def _coming_date(match: re.Match[str], today: date) -> _Days:
    """A date with no year is its next occurrence, which is the latest one as seen from a year ahead."""
    return _past_date(match, today + timedelta(364))


def _shifted(unit: str, count: int, today: date) -> _Days:
    """The day, week, month or year that lies `count` of them after today's."""
    if unit == "year":
        return date(today.year + count, 1, 1), date(today.year + count, 12, 31)
    if unit == "month":
        year, month = divmod(today.year * 12 + today.month - 1 + count, 12)
        return _month(year, month + 1)
    if unit == "week":
        monday = today + timedelta(weeks=count, days=-today.weekday())
        return monday, monday + timedelta(6)
    day = today + timedelta(count)
    return day, day


def _shift(unit: str, count: int) -> _Reader:
    return lambda _, today: _shifted(unit, count, today)


def _unit(match: re.Match[str]) -> str:
    return _HAN_UNITS.get(match["unit"], match["unit"])


def _ago(match: re.Match[str], today: date) -> _Days:
    return _shifted(_unit(match), -_number(match["n"]), today)


def _from_today(match: re.Match[str], today: date) -> _Days:
    return today, today + timedelta(_UNIT_DAYS[_unit(match)] * _number(match["n"]))


def _weekday(match: re.Match[str]) -> int:
    name = match["weekday"]
    return _WEEKDAYS.index(name) if name.isascii() else _HAN_WEEKDAYS.index(name.replace("天", "日"))


def _past_weekday(match: re.Match[str], today: date) -> _Days:
    days_back = (today.weekday() - _weekday(match)) % 7 or 7
    return _shifted("day", -days_back, today)


def _coming_weekday(match: re.Match[str], today: date) -> _Days:
    days_ahead = (_weekday(match) - today.weekday()) % 7 or 7
    return _shifted("day", days_ahead, today)


def _weekday_in_week(count: int) -> _Reader:
    return lambda match, today: _shifted("day", 7 * count + _weekday(match) - today.weekday(), today)


_CALENDAR_DATES = [
    rf"(?<!\d){_YEAR}[-/.](?P<m>\d\d?)(?:[-/.](?P<d>\d\d?))?(?!\d)",
    rf"(?:{_YEAR} ?年 ?)?(?P<m>{_HAN_NUMBER}) ?月份?(?: ?(?P<d>{_HAN_NUMBER}) ?[日号號])?",
    rf"\b{_DAY} (?:of )?{_MONTH}(?:,? ?{_YEAR})?",
    rf"\b{_MONTH} {_DAY}(?:,? ?{_YEAR})?",
    rf"\b{_MONTH},? (?:of )?{_YEAR}",
    rf"\b(?:in|during|of|last|early|late|mid|until|till|through)[ -]{_MONTH}",
]
_PRESENT: list[tuple[str, _Reader]] = [
    ("today|tonight|this (?:morning|afternoon|evening)|今天|今早|今晚", _shift("day", 0)),
    (f"this week|本周|这个?{_HAN_WEEK}", _shift("week", 0)),
    ("this month|本月|这个月", _shift("month", 0)),
]
# In both tables, the more exact wording comes first.
_PAST: list[tuple[str, _Reader]] = [
    *((pattern, _past_date) for pattern in _CALENDAR_DATES),
    (rf"\b{_AMOUNT} ago", _ago),
    (rf"{_HAN_AMOUNT}[以之]?前", _ago),
    (rf"\b(?:last|on) {_WEEKDAY}", _past_weekday),
    (f"上个?{_HAN_WEEKDAY}", _weekday_in_week(-1)),
    ("the day before yesterday|前天", _shift("day", -2)),
    ("yesterday|last night|昨天|昨晚|昨日", _shift("day", -1)),
    (f"last week(?:end)?|上个?{_HAN_WEEK}", _shift("week", -1)),
    ("last month|上个?月", _shift("month", -1)),
    ("last year|去年", _shift("year", -1)),
    *_PRESENT,
    (rf"(?:\b(?:in|during|of) |(?=\d{{4}}年)){_YEAR}", _past_date),
]
_COMING: list[tuple[str, _Reader]] = [
    (rf"\b(?:in|for|for the next) {_AMOUNT}\b", _from_today),
    (rf"(?:这|未来|接下来的?){_HAN_AMOUNT}", _from_today),
    (rf"{_HAN_AMOUNT}[以之]?[后内]", _from_today),
    *((pattern, _coming_date) for pattern in _CALENDAR_DATES),
    (rf"\bnext (?:week,? (?:on )?)?{_WEEKDAY}", _weekday_in_week(1)),
    (f"下个?{_HAN_WEEKDAY}", _weekday_in_week(1)),
    (f"(?:这个?|本){_HAN_WEEKDAY}", _weekday_in_week(0)),
    (rf"\b{_WEEKDAY}", _coming_weekday),
    (_HAN_WEEKDAY, _coming_weekday),
    ("the day after tomorrow|后天", _shift("day", 2)),
    ("tomorrow|明天|明早|明晚|明日", _shift("day", 1)),
    (f"next week|下个?{_HAN_WEEK}", _shift("week", 1)),
    ("next month|下个?月", _shift("month", 1)),
    ("(?:end|rest) of (?:the )?day", _shift("day", 0)),
    ("(?:end|rest) of (?:the )?week|the weekend|周末", _shift("week", 0)),
    ("(?:end|rest) of (?:the )?month|月底", _shift("month", 0)),
    ("(?:end|rest) of (?:the )?year|年底", _shift("year", 0)),
    *_PRESENT,
]


def _find(text: str, today: date, readers: list[tuple[str, _Reader]]) -> Period | None:
    for pattern, read in readers:
        if match := re.search(pattern, text.lower()):
            try:
                return Period(*read(match, today), match[0])
            except (ValueError, OverflowError):  # 31 February, or a version number
                continue
    return None


def find_period(question: str, today: date) -> Period | None:
    """The most exact date that `question` names, if any. Memories are of the past, so it is read as past."""
    return _find(question, today, _PAST)


def find_coming_period(text: str, today: date) -> Period | None:
    """The most exact date that `text` names, read as today or later."""
    return _find(text, today, _COMING)
