"""Tell "my password is swordfish" from "my password is wrong"."""

import re

from ...text.patterns import pattern, word_set
from ...text.stopwords import STOP_WORDS

_GRAMMAR = STOP_WORDS | word_set("kind like pretty see use way")
# What people say about a password, rather than what it is.
_TALK = word_set("""
    absent ask awful bad blank broken case-sensitive check choose clear cleartext common complex
    confidential confirm correct critical default different due easy elsewhere empty enter error expired
    failed fake false fine forgotten gone good great hard hash hidden identical important incorrect
    insecure invalid key known long longer lost mandatory minimum maximum mismatch missing necessary new
    next null numeric alphanumeric ok okay old optional plain plaintext present private public random
    ready reset right rotate safe secret secure sensitive sent set short shorter shown simple stale stolen
    string strong stronger temporary terrible text true type unique unknown unsafe unset useless valid
    weak weaker written wrong denied permission field input value auth login prompt obsolete lowercase
    uppercase overkill redundant irrelevant insufficient sufficient unnecessary first last garbage trivial
    fresh current live constant static dynamic global local unclear incomplete
""")
_INFLECTED = pattern(
    r"(?:[a-z-]{2,}(?:[^e]ed|ing|able|ible|ly|tion|ive|ous|less|ory)|.*-(?:only|safe|free|side))$"
)
_CLAUSE = pattern(r"""
    (?:[a-z][a-z'.-]{0,40}(?<![.'])\b)(?:\ [a-z][a-z'-]{0,40}+){0,7}?
    (?=!{0,3}(?:[,;)"'`\r\n]|\.(?!\w)|$|\ ?[^\x00-\x7f]|\ [-(\#]
        |\ (?:and|but|so|if|for|now|btw|please|in\ case|by\ the)\b)|!)
""")
_CHINESE_TALK = re.compile(
    "[的了吗呢吧啥个位不没在被和或由用是]|什么|多少|怎|哪|错|对|正确|必|空|明文|密文|加密|哈希|默认|随机|敏感|安全|至少|"
    "数字|字母|字符|生日|手机|一样|相同|输入|密码|确认|重要|关键|问题|隐私|机密|秘密|"
    "可|需|选|强|弱|过期|无效|保密|登录|工号|学号"
)


def spoken_length(text: str, start: int) -> int:
    """The length of the password at `start` if it is one word or a pass phrase, and 0 if it is talk."""
    clause = _CLAUSE.match(text, start)
    if not clause:
        return 0
    words = clause[0].lower().split()
    if any(word in _GRAMMAR or "'" in word for word in words):
        return 0
    talk = [word for word in words if _is_talk(word)]
    is_mostly_other_words = len(talk) <= len(words) // 4  # a pass phrase may have one by chance
    return len(clause[0]) if len(clause[0]) >= 4 and is_mostly_other_words else 0


def _is_talk(word: str) -> bool:
    is_joined_phrase = word.count("-") >= 2
    return word in _TALK or (not is_joined_phrase and bool(_INFLECTED.match(word)))


def is_chinese_talk(value: str) -> bool:
    return bool(_CHINESE_TALK.search(value))
