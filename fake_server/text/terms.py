"""Text to search terms."""

import hashlib
import re
import unicodedata

_HAN = "\u3400-\u9fff"
_TOKEN = re.compile(rf"([{_HAN}]+)|([^\W{_HAN}]+[+#]*)")
_STOP_WORDS = """a an the is are was were be am do does did i my me you your we our it its of to in on at for
and or what which who how when where why that this with s t 我 你 的 了 是 吗 呢 什 么 什么 在 有"""
_STOP = set(_STOP_WORDS.split())


def index_terms(text: str) -> list[str]:
    terms: list[str] = []
    for han, word in _TOKEN.findall(unicodedata.normalize("NFKC", text).casefold()):
        terms += (
            [*han, *(han[i : i + 2] for i in range(len(han) - 1))]
            if han
            else [word.removesuffix("s") or word]
        )
    return [term for term in dict.fromkeys(terms) if term not in _STOP and term + "s" not in _STOP]


def gist(text: str) -> bytes:
    return hashlib.sha256(" ".join(text.casefold().split()).rstrip(".。!！").encode()).digest()[:12]
