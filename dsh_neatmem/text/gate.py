"""The value gate: how likely a new memory is to be worth keeping.

It runs in the plugin, which has no model, so it adds up points for explicit signs. The points were set by
hand, so that a short text reaches review, and with one good sign reaches acceptance.
"""

from .cues import explicit_reach
from .junk import junk_reason
from .patterns import pattern
from .sentences import split
from .similar import words

ACCEPT_FROM = 60
REVIEW_FROM = 35

_START = 25
_BY_USER = 20
_PERSONAL = 35
_ONE_WORD = -20
_SHORT, _SHORT_CHARS = 15, 300
_LONG, _LONG_CHARS = -30, 600
_READ = 2_000
_ABOUT_THE_USER = pattern(r"""
    ^(?:the\ )?user(?:'s\ |\ (?:is|has|likes|loves|prefers|dislikes|hates|lives|works|uses|speaks
        |does\ not)\b)(?!asking)
  | ^用户(?:的|叫|是|喜欢|偏好|习惯|住在|不|对|养)
""")
_TASTE = pattern(
    r"i\ (?:really\ |don't\ )?(?:like|love|prefer|dislike|hate)\b|我(?:很|最|更|不)?(?:喜欢|讨厌|偏好|习惯)"
)
_SIGNS = [
    # A rule or a decision.
    (20, pattern(r"""
        \b(?:always|never|must|should|convention|policy|decided|agreed|chose|prefers?|uses?|requires?|every
            |by\ default|before|instead\ of|(?:is|are)\ (?:called|named|stored|kept|cut|deployed|owned))\b
      | 约定|规范|必须|禁止|不要|一律|统一|总是|以后|决定|默认|每次|每周|每天|使用|采用|负责|先.{1,20}再
    """)),
    # Something to act on: a path, a name from code, a number.
    (20, pattern(r"`|\w[/_.]\w|\d\d|(?-i:[a-z][A-Z]|[A-Z]{2}|[a-z]\ [A-Z][a-z])|[^\x00-\x7f]\ ?[a-z]{2}")),
    # Talk about memory itself.
    (-40, pattern(r"""
        \b(?:(?:do|did|can)\ you\ (?:remember|recall)|i(?:'ll|\ will)\ remember|you\ forgot|(?:no|your)
            \ memor(?:y|ies)\ of)\b
      | 你还?记得|你的记忆|我会记住|已经?记住|你忘了
    """)),
    (-35, pattern(r"[?？]\s*$|[吗呢][。\s]*$|^(?:the\ )?user\ (?:asked|is\ asking)\b|^用户(?:询问|问)")),
    # True only for the moment.
    (-25, pattern(r"""
        \b(?:for\ now|right\ now|today|this\ time|at\ the\ moment|temporar\w+|let\ me|just\ now)\b
      | 暂时|临时|今天|刚才|这次|让我|稍等
    """)),
    (-25, pattern(r"""
        ^(?:ok|okay|thanks|thank\ you|sure|hello|hi|sorry|great|got\ it)\b | ^(?:好的|谢谢|你好|收到|抱歉)
    """)),
]  # fmt: skip


def verdict(text: str, *, by_user: bool = False) -> tuple[int, str]:
    """A score from 0 to 100, and "accept", "review" or "reject". `by_user`: the user's own write."""
    if junk_reason(text):
        return 0, "reject"
    points = _points(text.strip())
    if by_user:
        points += _BY_USER
    score = max(0, min(100, points))
    if score >= ACCEPT_FROM:
        return score, "accept"
    if score >= REVIEW_FROM:
        return score, "review"
    return score, "reject"


def _points(text: str) -> int:
    head = text[:_READ]
    points = _START + sum(worth for worth, sign in _SIGNS if sign.search(head))
    if _is_personal(head):
        points += _PERSONAL
    elif len(words(head)) < 2:
        return points + _ONE_WORD
    if len(text) <= _SHORT_CHARS:
        points += _SHORT
    if len(text) > _LONG_CHARS:
        points += _LONG
    return points


def _is_personal(text: str) -> bool:
    if _ABOUT_THE_USER.match(text) or _TASTE.match(text):
        return True
    return any(explicit_reach(sentence) == "user" for sentence in split(text))
