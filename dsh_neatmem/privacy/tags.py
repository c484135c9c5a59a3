"""Find what the user put between <private> tags, as people really type them.

A tag may be mistyped, escaped or lack its partner, and then the text is private all the same. But talk about
the tag, and a placeholder such as `<private key>`, hide nothing.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

from ..text.characters import INVISIBLE, without_invisible
from ..text.patterns import pattern

_NAME = "private"
_CHINESE_NAMES = ("私密", "隐私", "隱私", "私有", "保密")
_WORDS_LIKE_THE_NAME = ("primate", "pirate", "privet", "probate", "prorate", "prelate", "pirates")
_TAG = pattern(rf"""
    (?P<bracket> \\?[<＜〈《\[【] | &(?:amp;)?(?:lt|\#0?60|\#x3c); | \\u003c )
    \s{{0,8}} (?P<slash> \\?/ | [\\／] | &\#(?:47|x2f); )? \s{{0,8}}
    (?P<name> [a-z{INVISIBLE}]{{5,14}}+ | {"|".join(_CHINESE_NAMES)} )
    (?: (?P<rest> \s (?:(?!&gt;)[^<>＜＞\[\]\n]){{0,200}}? )?? (?P<late_slash> / )?
        (?P<end> \\?[>＞〉》\]】] | &(?:amp;)?(?:gt|\#0?62|\#x3e); | \\u003e )
      | (?(slash) (?![\w/-]) | (?!) ) )    # a closing tag may lack its bracket
""")
_ATTRIBUTES = pattern(r"""(?:\s+[\w-]+\s?=\s?(?:"[^"]*"|'[^']*'|[^\s"']+))*+\s*""")
_QUOTES = ("``", '""', "''", "“”", "‘’", "「」")
_CONTEXT_CHARS = 40

# The words around a tag that make it a thing spoken of.
_CALLED_A_TAG = pattern(r"""
    \ (?:tags?|elements?|markers?|blocks?|spans?|sections?|syntax|feature|markup|placeholder|keyword)\b
  | \ (?:works|means|hides|marks|keeps|does(?:n't)?\ (?:not|nothing|work))\b
  | \ ?(?:这个|這個|这种)?(?:标签|標籤|标记|標記|语法|功能|元素|包起来|包裹|包住|是什么|怎么用|有什么用)
""")
_USED = pattern(r"""
    (?: \b(?:us(?:e[sd]?|ing)|typ(?:e[sd]?|ing)|writ(?:es?|ing)|add|forg[eo]t|supports?|pars(?:es?|ing)
          |strips?|handles?|mentions?|explain|documents?|does|(?:what|how)\ (?:is|about)|tags?
          |(?:wrap|put|enclos|mark|hid|open|start|begin)\w*\ (?:[\w'-]+\ ){0,4}(?:in|inside|with|between)
          |(?:anything|everything|text|whatever\ is)\ (?:in|inside|after))[ ]
      | (?:用|支持|解析|处理|写上?|加上?|放[在进]|标签)\ ?
    )$
""")
_SENTENCE_GOES_ON = pattern(r"""
    [,.;?!，。；？！、)]
  | \ (?:to|for|in|on|when|if|and|or|around|at|so|before|after|as|but|is|work|do|mean|here|now|too)\b
  | \ ?(?:来|里|中|内|的|时|和|或|就|把|吗|呢|之|后|开头)
""")
_BEFORE_A_NAMED_CLOSER = pattern(r"""
    (?: \b(?:with|and|by|or|the|an?|stray|missing|closing|forg[eo]t|use|type|add|until|without)[ ]
      | (?:和|与|使用|要用|再用|以|[少忘漏]了|一个|加上|忘记|缺少)\ ?)$
""")
_FILLER = pattern(r"[\s.…]*(?:[.…]|and|or|/|,|和|与)[\s.…]*")


@dataclass(frozen=True)
class _Tag:
    start: int
    end: int
    is_closing: bool
    is_sure: bool  # it counts even with no partner
    is_mention: bool
    is_quoted: bool


def strip_private(text: str) -> tuple[str, list[str]]:
    """`text` without its private spans, and those spans.

    A span that is never closed runs to the end, and one that is never opened runs from the start.
    """
    kept, spans = [], []
    position = 0
    for start, end, inner in _spans(text):
        kept.append(text[position:start])
        spans.append(_without_tags(inner))
        position = end
    kept.append(text[position:])
    return "".join(kept), spans


def _spans(text: str) -> Iterator[tuple[int, int, str]]:
    """Where each span starts and ends with its tags, and the text between the tags."""
    position = 0
    opened: list[_Tag] = []
    doubtful: _Tag | None = None  # opens a span only if a closing tag has no other partner
    for tag in _tags(text):
        if not tag.is_closing:
            if tag.is_sure:
                opened.append(tag)
            elif not opened:
                doubtful = tag
            continue
        if opened and not tag.is_quoted:
            opener: _Tag | None = opened.pop()
        elif not opened and not tag.is_mention and (doubtful or tag.is_sure):
            opener = doubtful
        else:
            continue
        if opened:  # it closed an inner span
            continue
        doubtful = None
        inner = text[opener.end if opener else position : tag.start]
        if opener and len(inner) < _CONTEXT_CHARS and _FILLER.fullmatch(inner):  # "<private>…</private>"
            continue
        yield (opener.start if opener else position), tag.end, inner
        position = tag.end
    if opened:
        yield opened[0].start, len(text), text[opened[0].end :]


def _tags(text: str) -> Iterator[_Tag]:
    position = 0
    while match := _TAG.search(text, position):
        slips = _slips_in(without_invisible(match["name"]).lower())
        if slips is None:
            position = match.end("name")
            continue
        position = match.end()
        yield _read(match, slips)


def _read(match: re.Match[str], slips: int) -> _Tag:
    text = match.string
    before = text[max(0, match.start() - _CONTEXT_CHARS) : match.start()]
    after = text[match.end() : match.end() + _CONTEXT_CHARS]
    is_closing = bool(match["slash"] or match["late_slash"])
    is_quoted = before[-1:] + after[:1] in _QUOTES
    if is_quoted or _CALLED_A_TAG.match(after):
        is_mention = True
    elif is_closing:
        is_mention = bool(_BEFORE_A_NAMED_CLOSER.search(before))
    else:
        is_mention = bool(_USED.search(before) and (not after or _SENTENCE_GOES_ON.match(after)))
    is_sure = slips <= 1 and not is_mention and not _may_be_something_else(match, before)
    return _Tag(match.start(), match.end(), is_closing, is_sure, is_mention, is_quoted)


def _may_be_something_else(match: re.Match[str], before: str) -> bool:
    if match["bracket"][-1] in "[【《" or match["late_slash"]:  # a label, a title, an empty element
        return True
    if not _ATTRIBUTES.fullmatch(match["rest"] or ""):  # a placeholder, such as <private key>
        return True
    is_after_a_name = before[-1:].isalnum() and before[-1:].isascii()
    return is_after_a_name and match["name"].istitle() and not match["slash"]  # a type, as in Key<Private>


@lru_cache(maxsize=1024)
def _slips_in(name: str) -> int | None:
    """How many typing slips make this of the tag's name, or None if it is another name."""
    if name in _CHINESE_NAMES:
        return 2
    is_longer_name = name.startswith(_NAME) and len(name) > len(_NAME) + 1  # such as privateIp
    has_too_few_of_its_letters = len(set(name) & set(_NAME)) < len(_NAME) - 2  # a quick way out
    if is_longer_name or has_too_few_of_its_letters or name in _WORDS_LIKE_THE_NAME:
        return None
    return next((slips for slips in range(3) if _is_within(name, _NAME, slips)), None)


def _is_within(typed: str, meant: str, slips: int) -> bool:
    """A slip is a letter too many, one left out, a wrong one, or two swapped."""
    while typed and typed[0] == meant[:1]:
        typed, meant = typed[1:], meant[1:]
    if not typed or not meant or slips == 0:
        return max(len(typed), len(meant)) <= slips
    readings = [(typed[1:], meant), (typed, meant[1:]), (typed[1:], meant[1:])]
    if typed[:2] == meant[1::-1]:
        readings.append((typed[2:], meant[2:]))
    return any(_is_within(*reading, slips - 1) for reading in readings)


def _without_tags(span: str) -> str:
    pieces = []
    position = 0
    for tag in _tags(span):
        pieces.append(span[position : tag.start])
        position = tag.end
    return " ".join([*pieces, span[position:]])
