"""Whether a sentence merely tells again what the user has deleted, or says something new.

Requests to forget whose wording leaves no doubt are cut out earlier, by `forgetting`. The tests here are
looser, and hold only for a turn in which the memory is known to have been deleted.
"""

import re
from collections.abc import Sequence

from .forgetting import speaks_of_removal
from .patterns import pattern
from .similar import repeats, words

# Beside a word of removal, this makes a clause a request. "We removed Redis" is a statement.
_TO_THE_ASSISTANT = pattern(r"""
    ^(?:(?:please|just|now|ok|okay|also|and|but|so)\ )*
        (?:forget|delete|remove|erase|wipe|drop|purge|scrub|scratch|trash|get\ rid)\b
  | \b(?:you|your|memory|memories)\b
  | ^(?:请|麻烦|帮我|把|删|忘|清除|去掉|别|不要) | 你 | 记忆 | [这那]条 | 吧
""")
# What a request says besides the thing that it names.
_FILLER = pattern(r"""
    \b(?:please|thanks?|too|also|just|about|fact|note|entry|thing|part|told|said|want|can|could)\b
  | 请|把|帮我|关于|的?记忆|的?事情?|的?信息|[这那][件条个]事?|谢谢|忘[掉记]?|删[除掉]?|清除|去掉|[的吧了也]
""")
_CORRECTING = pattern(r"""
    \b(?:not|\w+n.t|never|now|chang\w+|moved?|switch\w*|renam\w+|instead|longer|anymore)\b | 改|换|现在|不|没
""")
_REMEMBER = pattern(r"""
    \s*(?:please\ |请)?(?:(?:remember|keep\ in\ mind|don.t\ forget)(?:\ that)?\b|记住|别忘了)[\s,:，：]*
""")
_CLAUSE_START = re.compile(r"(?<=[,;]\s)|(?<=[，；])|(?<=\s)(?=(?:and|but)\s)")
_CONJUNCTION = pattern(r"^(?:and|but)\s+")
# Enough to make one word of "diabetes" and "diabetic".
_ROOT_LETTERS = 5


def asked_to_remember(sentence: str) -> str | None:
    """What follows "Remember that", if the sentence begins so."""
    opening = _REMEMBER.match(sentence)
    return sentence[opening.end() :] if opening else None


def news_in(sentence: str, deleted: Sequence[str]) -> str:
    """What is left of a user's sentence without what was deleted, and without the request to delete it.

    A sentence that adds or corrects anything stays: the model often deletes a memory in the very turn
    that brings its successor.
    """
    stated = asked_to_remember(sentence) or sentence
    if any(repeats(stated, text) and not _says_more(stated, [text]) for text in deleted):
        return ""
    if not asks_to_delete(sentence, deleted):
        return sentence
    others = [clause for clause in _CLAUSE_START.split(sentence) if not _is_request(clause, deleted)]
    news = "".join(clause for clause in others if _says_more(clause, deleted))
    # A lone word is the end of the request's own list.
    if len(_roots(news)) < 2:
        return ""
    return _CONJUNCTION.sub("", news)


def asks_to_delete(sentence: str, deleted: Sequence[str]) -> bool:
    if asked_to_remember(sentence) is not None or not shares_a_subject(sentence, deleted):
        return False
    return any(_is_request(clause, deleted) for clause in _CLAUSE_START.split(sentence))


def retells(sentence: str, deleted: str) -> bool:
    """Whether an assistant's sentence states what was deleted, perhaps among other things."""
    if repeats(sentence, deleted) or repeats(deleted, sentence):
        return True
    names = _roots(deleted)
    return bool(names) and names <= _roots(sentence) and speaks_of_removal(sentence)


def shares_a_subject(sentence: str, others: Sequence[str]) -> bool:
    return not _roots(sentence).isdisjoint(_roots(" ".join(others)))


def _is_request(clause: str, deleted: Sequence[str]) -> bool:
    if not speaks_of_removal(clause) or not _TO_THE_ASSISTANT.search(clause.strip()):
        return False
    # One that names nothing, such as "delete that", means the clause before it.
    return not _roots(clause) or shares_a_subject(clause, deleted)


def _says_more(clause: str, deleted: Sequence[str]) -> bool:
    known = " ".join(deleted)
    if len(_CORRECTING.findall(clause)) > len(_CORRECTING.findall(known)):
        return True
    return not _roots(clause) <= _roots(known)


def _roots(text: str) -> set[str]:
    """The words that name something, each cut to its beginning."""
    parts = _FILLER.sub(" ", text).split()
    named = words(" ".join(part for part in parts if not (part.isascii() and speaks_of_removal(part))))
    return {word[:_ROOT_LETTERS] if word.isalpha() else word for word in named}
