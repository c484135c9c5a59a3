"""When a statement stops being true, if its own words say so."""

from datetime import date, datetime, time, timedelta

from dsh_neatmem.text.dates import find_coming_period
from dsh_neatmem.text.patterns import pattern
from fake_server.extract.exchange import Kind
from fake_server.text.terms import meaningful

# What holds "for this session" is filed under its conversation. This ends it even where no id was given.
SESSION_LIFETIME = timedelta(hours=12)

_SESSION = pattern(r"""
    \b(?:for|in|during)\ (?:the\ rest\ of\ )?(?:this|the\ current)\ (?:session|conversation|chat|thread)\b
  | \bthis\ (?:session|conversation|chat)\ only\b
  | (?:本|这|当前)[次个轮]?(?:会话|对话|聊天)(?!框|卡|记录|列表|窗)
""")
_ONLY = pattern(r"仅限?|只在?|[有生]效|[中里内]")
_UNTIL = pattern(r"""
    \b(?:until|till|til|through|thru|for\ the\ (?:next|rest\ of))\b[^,;]{1,40}
  | (?:直到|截止到?|截至|[^看收找得遇提做改挪推](?<!推迟)到)[^，,；]{1,12}
  | [^，,；]{2,12}(?:之前|以前|为止|内) | (?:周.|星期.|[天号日底])前
""")
_SOON = pattern(r"""
    \b(?:tomorrow|(?:this|next)\ (?:\w+day|week(?:end)?|month)|in\ \w+\ (?:days?|weeks?)
        |(?:is|are|'s|due|ends|expires)\ (?:on\ |by\ )?\w{3,6}day)\b[^,;]{0,12}
  | (?:明[天早晚]|后天|下个?(?:周|星期|礼拜|月)|[这本]个?(?:周|星期|月)|(?:这|未来|接下来的?).{1,3}[天周]).?
""")
_TODAY = pattern(r"\b(?:today|tonight|this\ (?:afternoon|evening))\b|今天|今晚")
_NO_END = pattern(r"""
    \b(?:every|each|always|starting|starts|beginning|as\ of|since|from|onwards?|effective|last)\b
  | 每|从.{1,8}(?:起|开始)|[天周月一二三四五]起|开始|以后|上个?(?:周|星期|月)
""")
_PAST_TENSE = pattern(r"""
    \b(?:was|were|had|did|went|got)\b | \b(?:i|we)(?:'ve|\ have)?\ (?:just\ |finally\ )?\w+ed\b
  | (?<!别忘)了|已经
""")


def is_for_this_session(sentence: str) -> bool:
    return bool(_SESSION.search(sentence))


def only_limits_to_session(sentence: str) -> bool:
    """Whether it says no more than "Just for this session."."""
    return is_for_this_session(sentence) and not meaningful(_ONLY.sub("", _SESSION.sub("", sentence)))


def end_of(sentence: str, kind: Kind, said_at: datetime) -> datetime | None:
    """The midnight that ends the last day on which `sentence` holds, in the time zone of `said_at`."""
    last_day = _last_day(sentence, kind, said_at.date())
    if last_day is None or not said_at.date() <= last_day < date.max:
        return None
    return datetime.combine(last_day + timedelta(1), time(), said_at.tzinfo)


def _last_day(sentence: str, kind: Kind, today: date) -> date | None:
    # What happened stays true, and so does what recurs or only begins on a day.
    if _PAST_TENSE.search(sentence):
        return None
    phrases = []
    if "every" not in sentence.lower() and "每" not in sentence:
        phrases += _UNTIL.findall(sentence)
    if not _NO_END.search(sentence):
        phrases += _SOON.findall(sentence)
        if kind != "episode":
            phrases += _TODAY.findall(sentence)
    periods = (find_coming_period(phrase, today) for phrase in phrases)
    return max((period.last for period in periods if period), default=None)
