"""Reduce a statement to its terms: what is left when the wording is taken away.

The terms keep their order, since "tabs over spaces" is not "spaces over tabs". Chinese has one term for each
character, apart from the few words that share a term with their English synonyms.

Ledgers and exports hold digests of `normal` and `terms`, so what those two return must never change.
"""

import unicodedata
from functools import lru_cache

from .characters import BASIC_HAN, ZERO_WIDTH
from .patterns import lazy_pattern, pattern, word_set

Terms = tuple[str, ...]

_ZERO_WIDTH = lazy_pattern(f"[{ZERO_WIDTH}]")
_QUOTES = {ord(curly): plain for curly, plain in zip("‘’“”。、", "''\"\".,", strict=True)}
_SHORT_FLAG = lazy_pattern(r"((?<![\w-])-[A-Z]\b)")
_SPACE_BY_HAN = lazy_pattern(rf" (?=[{BASIC_HAN}])|(?<=[{BASIC_HAN}]) ")

_PHRASES = {
    r"can't|cannot": "can not",
    r"won't": "will not",
    r"n't|no\ longer|never": " not",
    r"i'm": "i am",
    r"used\ to(?=\ (?:live|work|like|love|use|be|have|prefer))": "formerly",
    r"(?:is|am|are)\ (?:a\ (?:big\ |huge\ )?fan|fond)\ of|ha(?:s|ve)\ a\ preference\ for": "like",
    r"(?:is|am|are)\ based\ in|(?:lives?|living|resides?)\ in": "live-in",
    r"(?:works?|working)\ (?:at|for)|(?:is|am)\ employed\ (?:at|by)": "work-at",
    r"rather\ than|instead\ of": "over",
    r"years?\ old": "years-old",
    r"go(?:es)?\ by|(?:wants|prefers|likes)\ to\ be\ called|call\ me": "named",
    r"time\ zone": "timezone",
    r"any\ ?more|from\ now\ on": "",
    r"\(?as\ of\ (?:\d{4}-\d\d-\d\d|[a-z]{3,9}\ (?:\d\d?,\ )?\d{4})(?=\)?$)": "",  # an extractor's date stamp
}
_PHRASE = pattern(r"(?:\b|(?=n't))(?:" + "|".join(f"({phrase})" for phrase in _PHRASES) + r")\b")
_REPLACEMENTS = list(_PHRASES.values())
_SUBJECT = pattern(r"""
    (?:(?:please\ )?(?:remember|note)(?:\ that|:|,)\ ?|请?记住[,:]?)?
    (?:(?:the\ )?user(?:'s|(?=\ (?:\w+s(?!\ (?:are|were|have|must|should|can)\b)|\w+ed|\w+ly|said|had|did
        |went|got|made|took|grew|bought|left|met|wrote|built|chose|can|will|would|never|no|now|also|often
        |still|\w+n't|cannot)\b))
        (?:\ (?:said|says|stated|mentioned|noted|reported)(?:\ that)?(?:\ (?:they|their)\b)?)?
            |该?用[户戶](?:表示|提到|说)?(?:自己|其|[他她])?)?
""")
_FIRST_PERSON = pattern(r"\b(?:i|me|my|mine|myself|user's)\b|我(?!们)")
_THEIR = pattern(r"\btheir\b")
_INVERTED = pattern(r"([^,.;]{1,40}?)\ is\ (?:my|(?:the\ )?user's)\ ([^,.;]{1,40})")
_FRONTED = pattern(r"((?:in|on|at|for|before|after)\ [^,]{1,40}),\ ([^,]+)")

_CHINESE = {
    "like": "喜欢 喜歡 喜爱 热爱",
    "prefer": "偏好 偏爱 更喜欢 倾向于",
    "favorite": "最喜欢的 最爱的",
    "not like": "讨厌",
    "not": "不再 从不 从来不 没有 不要 不 没",
    "name be": "名字叫做 名字叫 名字是 名叫 名为 叫做 姓名是 叫",
    "live-in": "居住在 居住于 家住在 住在",
    "use": "使用 采用 用",
    "be": "是 为",
    "years-old": "岁",
    "": "我们 我 的 了 很 非常 特别 比较 真的 也 都 一直 总是 始终 "
    "目前 现在 平时 以后 今后 请 一个 一只 一名 一位 养了 有 今年",
}
_CHINESE_TERMS = {word: tuple(terms.split()) for terms, words in _CHINESE.items() for word in words.split()}
# Words that only look as if they held one of the above.
_CHINESE_TERMS |= {
    word: (word,)
    for word in word_set("不错 不同 不过 不仅 用户 费用 应用 请求 成都 首都 目的 因为 所有 只有")
}
_TOKEN = lazy_pattern(
    "|".join(sorted(_CHINESE_TERMS, key=len, reverse=True))
    + rf"|[{BASIC_HAN}]|(?:(?<![^\W{BASIC_HAN}])[-./~]{{1,2}})?[^\W{BASIC_HAN}]++"
    + rf"(?:(?:[-./:@]|(?<=\d),(?=\d{{3}})|'(?!s\b))[^\W{BASIC_HAN}]++)*+[+#]*+"
    + r"|'s\b|!=|[^\w\s.,;:!'\"`*()\[\]\-–—「」《》]"
)
_FILLER = word_set("""
    a an the i me my mine myself we our 's do does have has got that which who of in on at for as and
    really very quite also just currently now always please actually truly definitely still
""")
_SYNONYMS = {
    "be": "is am are =",
    "was": "were",
    "like": "likes love loves enjoy enjoys adore adores",
    "not like": "dislike dislikes hate hates",
    "not": "no",
    "name be": "named called",
    "use": "uses using",
    "favorite": "favourite preferred",
    "color": "colour",
    "answer": "answers reply replies respond responds response responses",
    "postgres": "postgresql",
    "repo": "repository",
} | {
    str(n): word
    for n, word in enumerate(["two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"], 2)
}
_TERMS = {word: tuple(terms.split()) for terms, words in _SYNONYMS.items() for word in words.split()}
_TERMS |= _CHINESE_TERMS | dict.fromkeys(_FILLER, ()) | {"postgres": ("postgres",)}


def normal(text: str) -> str:
    """`text` without differences of letter case, width, spacing and final punctuation."""
    visible = _ZERO_WIDTH.sub("", unicodedata.normalize("NFKC", text))
    parts = _SHORT_FLAG.split(visible.translate(_QUOTES))
    parts[::2] = [part.casefold() for part in parts[::2]]  # -d and -D are two options
    return _SPACE_BY_HAN.sub("", " ".join("".join(parts).split())).rstrip(".!;, ")


@lru_cache(maxsize=256)  # one text is often compared with many
def terms(text: str) -> Terms:
    """The terms of `text`, still with "be" and "prefer", which `claim` takes away."""
    text = normal(text)
    if turned := _INVERTED.fullmatch(text):
        text = f"{turned[2]} is {turned[1]}"
    elif fronted := _FRONTED.fullmatch(text):
        text = f"{fronted[2]} {fronted[1]}"
    subject = _SUBJECT.match(text)
    if subject and subject[0]:
        text = text[subject.end() :]
        text = _THEIR.sub("", text) if "user" in subject[0] else text
    text = _PHRASE.sub(lambda match: _REPLACEMENTS[(match.lastindex or 1) - 1], text)
    return tuple(term for token in _TOKEN.findall(text) for term in _TERMS.get(token, (singular(token),)))


def claim(said: Terms) -> Terms:
    return tuple("like" if term == "prefer" else term for term in said if term != "be")


def singular(word: str) -> str:
    """Without the -s of a plural or a verb. Tense stays: "lived" is not "lives"."""
    if (
        len(word) < 4
        or word[-1] != "s"
        or not word.isalpha()
        or word.endswith(("ss", "us", "is", "os", "tps", "js"))
    ):
        return word
    if word.endswith("ies") and len(word) > 4:
        return word[:-3] + "y"
    return word[:-2] if word.endswith(("sses", "shes", "tches", "xes")) else word[:-1]


def is_personal(text: str) -> bool:
    """Whether the user speaks of themselves alone, or an extractor speaks of "the user"."""
    text = normal(text)
    subject = _SUBJECT.match(text)
    names_user = subject is not None and any(word in subject[0] for word in ("user", "用户", "用戶"))
    return names_user or _FIRST_PERSON.search(text) is not None
