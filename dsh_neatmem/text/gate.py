"""The value gate: how likely a new memory is to be worth keeping."""

from .junk import junk_reason
from .patterns import pattern
from .personal import is_personal
from .sentences import split
from .similar import words

ACCEPT_FROM = 60
REVIEW_FROM = 35

_START = 25
_READ = 2_000
_ABOUT_THE_USER = pattern(r"""
    ^(?:the\ )?user(?:'s\ |\ (?:is|has|likes|loves|prefers|dislikes|hates|lives|works|uses|speaks
        |does\ not)\b)(?!asking)
  | ^用户(?:的|叫|是|喜欢|偏好|习惯|住在|不|对|养)
""")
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
    score = 0 if junk_reason(text) else max(0, min(100, _score(text.strip()) + (20 if by_user else 0)))
    return score, "accept" if score >= ACCEPT_FROM else "review" if score >= REVIEW_FROM else "reject"


def _score(text: str) -> int:
    head = text[:_READ]
    score = _START + sum(points for points, sign in _SIGNS if sign.search(head))
    if _ABOUT_THE_USER.match(head) or any(map(is_personal, split(head))):
        score += 35
    elif len(words(head)) < 2:
        return score - 20
    return score + (15 if len(text) <= 300 else 0 if len(text) <= 600 else -30)
