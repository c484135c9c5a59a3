"""The function words of English and Chinese, and the shapes of values. Nothing here knows a subject matter.

Chinese function words are rewritten as English ones, so that one reader serves both languages.
"""

import re
import unicodedata
from functools import cache

from ..characters import HAN, has_han, without_invisible
from ..patterns import pattern, word_set

# Words that join a subject to its value, the strongest first. Any preposition comes after these.
BECOME = "become"
EQUALS = "="
BE = "be"
USE = "use"
COLON = ":"
VERB_LINKS = (BECOME, EQUALS, BE, USE, COLON)
PREPOSITIONS = word_set("in on at to for with via by as from into under behind of")

NOT = "not"
NOW = "now"  # stands for every word that only says that there was a change

# They add nothing to a claim. Any other word, such as "maybe", "was" or "also", keeps two claims apart.
EMPTY_WORDS = word_set("""
    a an the i we me us my our user 's do does has have been got please always all every each just really very
    must should shall will let's ok okay oh yes sorry wait btw fyi so well still currently daily nightly that
    exactly only version
""")
DEFINITE = pattern(r"^(?:\w+,\ )?(?:the|my|our)\b|'s\b|的")
PERSONAL = pattern(r"\bmy\b|我(?!们)")
NAMING = pattern(r"\b(?:name\ is|called|named|call\ me)\b|名字是|叫(?![了你他她])")
ONE_OF_A_KIND = pattern(r"\b(?:favou?rite|default|preferred|main|primary|current)\b|最|默认")
ADDITION = pattern(r"\b(?:also|too|another|other|as\ well|both|and|or|have\ an?)\b|也|还|另|和|或|、|有一?个")
UPGRADE = pattern(r"\b(?:up|down)grad|[升降]级")

_CHANGE_VERB = r"""
    mov|chang|switch|migrat|upgrad|downgrad|bump|renam|updat|rais|lower|reschedul|increas|reduc|push|set
    |slipp|postpon|delay
"""
_CHINESE_CHANGE = "改|换|調整|调整|升级|升|降级|降|迁移|迁|切换|变更|变|涨|推迟|提前|挪|搬家?|更新|改名"

# In order: each is applied to what the ones before have left.
_REWRITES = [
    (r"^(?:(?:please\ )?remember(?:\ that)?|note(?:\ that|:)|请?记住)[,:\ ]*", ""),
    (r"^(?:no|correction|update|不对|不是|更正)[,:]\ *", " now "),
    # An interjection that takes something back needs no comma.
    (r"^(?:(?:no+\ wait|wait\ no|nope|nah|oops|my\ bad|scratch\ that)\b|等等|[说搞记]错了)[,:\ ]*", " now "),
    (r"^(?:(?:we|let's|i)(?:'re|\ are|'m)?\ )?(?:go(?:ing)?\ |went\ )?back\ to\b", " become "),
    (r"\b(?:revert(?:ed|ing)?|roll(?:ed|ing)?\ back)\ to\b|[改换退切用]回到?", " become "),
    (r"\bback\ become\b", " become "),
    (r"\b(?:i|we)(?:'d|\ would)?\ (?:want|like|need)\ you\ to\b", " "),
    (r"\b(?:make\ sure|ensure|be\ sure)(?:\ to)?\b", " "),
    (r"\b(?:from\ now\ on|going\ forward|moving\ forward)\b,?|以后|今后|从现在开始", " now "),
    (r"\b(?:actually|any\ ?more|these\ days|nowadays|instead$)\b,?|现在|如今|其实", " now "),
    (r"\b(?:every|each)\ (?:day|night|morning)\b|\bby\ the\ way\b|每[天晚日周](?![一二三四五六日])", " "),
    (r"\b(?:no\ longer|stop(?:ped)?(?=\ \w+ing)|quit(?=\ \w+ing))\b|不再", " now not "),
    (r"\b(?:dropped|got\ rid\ of|moved\ (?:off|away\ from))\b(?!.*\ to\ )|弃用|停用", " now not use "),
    (r"^([^,]+?)(?:已经)?不用了$", r" now not use \1"),
    (r"不(?=[^,]+了(?:,|$))", " now not "),
    (r"\b(?:dislikes?|hates?)\b", " not like "),
    (r"讨厌", " not 喜欢"),
    (r"\b(?:can't|cannot)\b", "can not"),
    (
        r"\bwon't\b|n't\b|\b(?:never|avoid)\b|从来?不|绝不|不要|不许|不准|禁止|没有?|不(?![错同过仅])|^别",
        " not ",
    ),
    (r"\b(?:use|uses|using|prefers?|go(?:ing)?\ with)\b", " use "),
    (r"\b(?:is|am|are)\ (?:now\ )?(?:called|named)\b|^call\ me\b|叫做?(?![了你他她])", " name be "),
    (r"名字|姓名", " name "),
    (r"版本号?", " "),
    (r"\b(?:is|are)\ set\ to\b|\b(?:is|am|are)\b|'(?:m|re)\b", " be "),
    (r"'(?:ve|ll)\b|\.js\b", ""),
    (r"[改换]用", " become "),
    (rf"(?:{_CHINESE_CHANGE})[成为到至去]", " become "),
    (r"(?<![费应作通信常好调复启禁引可专试])(?:使用|采用|用)(?![户例途法])(?:的是)?", " use "),
    (r"(?:设置?|定)[为成]|(?<![但还总就于可只])是|(?<![因作行认以成])为(?![了什])", " be "),
    (r"(?<![正实存])在|位于", " in "),
    (r"(?<![需重主只])要(?!求)", " "),
    (
        r"我们|咱们|我|的|了|已经?|目前|都|一律|统一|总是|始终|一直|必须|应该|请|把|将|最近|刚|今年|每|[吧啊哦]",
        " ",
    ),
]
# "Moved the backup to 04:45" is "backup become 04:45". Only the past tense tells of a change.
_CHANGED = pattern(rf"\b(?:{_CHANGE_VERB})(?P<ending>ed|e|)\b(?P<subject>.*?)\ to\b")
_REPLACED = pattern(r"\breplaced\ (?P<old>.+?)\ (?:with|by)\b")
_LEFT = pattern(rf"(\b(?:{_CHANGE_VERB})(?:ed|e|)\b.*?)\ from\ (?P<old>(?:\S+\ )??\S+)(?=\ to\b)")

# What a sentence says is over, or is not chosen.
_RETIRED = pattern(rf"""
    ,?\ (?:instead\ of|rather\ than|over(?!\ \d))\ (?P<passed_over>(?:\S+\ )??[^\s,]+)
      (?=,|$|\ (?:for|in|now)\b)
    | ,\ not\ (?P<refused>[^,]+)$
    | 从\ ?(?P<left_chinese>[^,]+?)\ ?(?={_CHINESE_CHANGE})
    | (?:,?而不是|,\ ?不是|,\ ?(?:不要|别|不再|不)用)\ ?(?P<refused_chinese>[^,]+?)\ ?了?$
""")
REASON = pattern(r",?\ (?:because|since|so\ that)\ .*|,?因为.*|\ \(.*\)$")
# The first clause, unless what follows narrows it.
FIRST_CLAUSE = pattern(r"""
    (?P<clause>.{5,}?)(?:[,;]|\ [-–—]|\ and\b)
    (?!\ ?(?:\d{3}\b|(?:but|only|except|unless|if|when|in|on|at|for)\b|[但只仅在除]))
""")
# "Jonas is the team lead now" is "The team lead is now Jonas".
INVERTED = pattern(r"(\w+)\ is\ (?=.*\bnow\b)(?:now\ )?((?:the|our|my)\ [^,]+)")
FRONTED = pattern(r"((?:in|on|at|for)\ [^,:]{1,40})[,:]\ (.+)")

_UNITS = {
    "duration": r"ms|s|secs?|seconds?|mins?|minutes?|h|hours?|days?|weeks?|months?|years?"
    r"|毫秒|秒钟?|分钟|个?小时|天|周|个月|年",
    "size": r"[kmgt]i?b|bytes?",
    "share": r"%|percent",
    "count": r"times|retries|characters|chars|columns|lines|spaces|words|px|次|个|行|列|岁|位|字|元|块",
}
_NUMERAL = (
    r"(?:\d+(?:[.,]\d+)*|[一二两三四五六七八九十百千]+"
    r"|\b(?:one|two|three|four|five|six|seven|eight|nine|ten)\b)"
)
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_SHAPES = {
    "url": rf"[a-z]+://[^\s,{HAN}]+",
    "email": r"[\w.+-]+@[\w-]+\.[\w.]+",
    "day": rf"\d{{4}}-\d\d-\d\d|\b{_MONTH}\ \d\d?(?:st|nd|rd|th)?\b"
    rf"|\b\d\d?(?:st|nd|rd|th)?\ (?=[a-z]{{3}}){_MONTH}\b"
    r"|\b(?:january|february|march|april|june|july|august|september|october|november|december)\b"
    rf"|\b(?:mon|tues|wednes|thurs|fri|satur|sun)days?\b|(?:周|星期)[一二三四五六日天]"
    rf"|(?:{_NUMERAL}\ ?月\ ?)?{_NUMERAL}\ ?[号日](?!志)",
    "time": rf"(?:凌晨|早上|上午|中午|下午|晚上)?\ ?(?:\d\d?:\d\d(?:\ ?[ap]m)?|\d\d?\ ?[ap]m\b"
    rf"|{_NUMERAL}\ ?点(?:半|\ ?\d+\ ?分?)?)|(?<=at\ )\d\d?$",
    **{shape: rf"{_NUMERAL}[\ -]?(?:{units})(?![a-z])" for shape, units in _UNITS.items()},
    "path": r"(?=[./~-]*\w)[\w.~-]*/[\w./~-]*|[a-z][\w-]*(?:\.[a-z][\w-]*)+",
    "number": r"[v$¥€]?\d+(?:[.,]\d+)*(?:\.x)?k?(?![\w-])",
}
# Shapes that are values wherever they stand. A bare number may instead be a label, as in "server 1".
MEASURES = frozenset({"day", "time", *_UNITS})
ADDRESSES = frozenset({"url", "email", "path"})

TOKEN = pattern(
    "|".join(f"(?P<{shape}>{source})" for shape, source in _SHAPES.items())
    + rf"|`(?P<quoted>[^`]+)`|(?P<word>'s\b|[\w\u00c0-\u024f\u0400-\u04ff]+(?:[-.]\w+)*[+\#]*|[{HAN}=:])"
)
_PUNCTUATION = str.maketrans("‘’“”。", "''\"\".")
_LEAD_IN = re.compile(r"([:：])\s*\n\s*(?:[-*•] )?")


def join_lead_in(text: str) -> str:
    """Put a heading on the line that it introduces."""
    return _LEAD_IN.sub(r"\1 ", text)


def plain(sentence: str) -> str:
    """Without width variants, emphasis, invisible characters and the final stop."""
    text = unicodedata.normalize("NFKC", without_invisible(sentence)).translate(_PUNCTUATION)
    return " ".join(text.replace("**", "").split()).strip(".!;- ")


def with_common_words(sentence: str) -> str:
    """The sentence with one English word for each piece of grammar."""
    sentence = _CHANGED.sub(_as_becoming, sentence, count=1)
    for rewrite, replacement in _rewrites(for_chinese=has_han(sentence)):
        sentence = rewrite.sub(replacement, sentence)
    return sentence


@cache
def _rewrites(*, for_chinese: bool) -> list[tuple[re.Pattern[str], str]]:
    """An English sentence is spared the rules that have no English in them."""
    wanted = [rule for rule in _REWRITES if for_chinese or re.search("[a-z]", rule[0])]
    return [(pattern(source), replacement) for source, replacement in wanted]


def without_retired(sentence: str) -> tuple[str, str]:
    """The sentence without what it says is over, and that: "npm" in "We use pnpm instead of npm"."""
    if match := _REPLACED.search(sentence):
        return _REPLACED.sub("switched to", sentence, count=1), match["old"]
    if match := _LEFT.search(sentence):
        return _LEFT.sub(r"\1", sentence, count=1), match["old"]
    if match := _RETIRED.search(sentence):
        return _RETIRED.sub("", sentence, count=1), match[match.lastgroup or 0]
    return sentence, ""


def _as_becoming(match: re.Match[str]) -> str:
    link = BECOME if match["ending"].lower() == "ed" else "to"
    return f"{match['subject']} {link} "
