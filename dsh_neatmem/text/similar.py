"""Do two statements say the same? When in doubt, they do not."""

import hashlib
from collections.abc import Sequence
from functools import lru_cache

from .characters import HAN, has_han
from .claims import Terms, claim, is_personal, normal, singular, terms
from .patterns import lazy_pattern, pattern
from .sentences import split
from .stopwords import STOP_WORDS

__all__ = [
    "claim_digest",
    "claim_digests",
    "digest",
    "merge",
    "near_duplicate_groups",
    "normal",
    "repeats",
    "same_claim",
    "words",
]


_WORD = lazy_pattern(rf"[{HAN}]+|[^\W{HAN}]+(?:[.'][^\W{HAN}]+)*[+#]*")
_RECALLING = pattern(r"""
    (?:[-*•]\ |(?:yes|yep|sure|right|of\ course|ok|okay|well|and|also|got\ it|noted|understood
        |(?:as\ |if\ )?i\ (?:do\ )?(?:remember|recall|know)(?:\ correctly)?
        |from\ what\ i\ (?:remember|recall|know)|(?:as\ )?you(?:'ve|\ have)?\ (?:previously\ |once\ )?
        (?:told\ me|mentioned|said)(?:\ (?:earlier|before))?|(?:according\ to|based\ on|from)
        \ (?:my\ |our\ |the\ |your\ )?(?:memory|memories|notes|records|\w+\ conversations?)|that)\b[,:!\ —-]*
        |(?:是的|对的?|好的|当然|没错|我记得|记得|根据[^,]{0,8}(?:记忆|记录|对话)|据我所知
        |[你您](?:之前|以前|曾经)?(?:说过|提到过?|告诉过我))[,:!]?)*
""")
_YOU = pattern(r"""
    ^(?:(?:it|he|she|they)(?:'re)?\b|[他她它])|\byou(?:'re|'ve|r)?\b|[你您]
        |,?\ as\ you\ (?:mentioned|said|told\ me)(?:\ earlier|\ before)?$|[哦呀啊]$
""")


def digest(text: str) -> str:
    """Equal for texts that differ only in letter case, width, spacing and final punctuation."""
    return _hash(normal(text))


def claim_digest(text: str) -> str:
    """Equal for two texts exactly when `same_claim` holds."""
    return _hash("\n".join(_claim(text)))


def claim_digests(text: str) -> tuple[str, str]:
    """Every digest under which this claim may have been stored: today's, and that of version 0.1.

    The older one does not tell "I" from "we". Confirm a match with `same_claim` where the text is known.
    """
    return claim_digest(text), _hash(" ".join(_bare_claim(text)))


def words(text: str) -> set[str]:
    """The content words, and each pair of neighbouring Chinese characters."""
    found: set[str] = set()
    for word in _WORD.findall(normal(text)):
        if has_han(word):
            found.update(word[at : at + 2] for at in range(max(1, len(word) - 1)))
        elif word.removesuffix("'s") not in STOP_WORDS:
            found.add(singular(word.removesuffix("'s")))
    return found


def same_claim(one: str, other: str) -> bool:
    """Whether two texts differ in nothing but wording. One with a detail more makes another claim."""
    return _claim(one) == _claim(other)


def repeats(sentence: str, memory_text: str) -> bool:
    """An assistant's `sentence` says nothing that the memory does not."""
    said = claim(terms(_YOU.sub("", _RECALLING.sub("", normal(sentence), count=1))))
    return bool(said) and any(_follows_from(said, known) for known in _claims_in(memory_text))


def near_duplicate_groups(texts: Sequence[str]) -> list[list[int]]:
    """The indices of texts that make the same claim. Each group has at least two."""
    return [group for group in _by_claim(texts) if len(group) > 1]


def merge(texts: Sequence[str]) -> str:
    """One text that says all that `texts` do: of each claim, the fullest wording."""
    wordings = [[texts[index].strip() for index in group] for group in _by_claim(texts)]
    return "\n".join(max(each, key=len) for each in wordings)


def _bare_claim(text: str) -> Terms:
    return claim(terms(text)) or (normal(text),)


def _claim(text: str) -> Terms:
    """The claim, with whom it is about: "I use Windows" is not "we use Windows", nor "I am" "I have"."""
    subject = "I" if is_personal(text) else "we"
    verb = "am" if terms(text)[:1] == ("be",) else ""
    return (subject, verb, *_bare_claim(text))


def _by_claim(texts: Sequence[str]) -> list[list[int]]:
    groups: dict[Terms, list[int]] = {}
    for index, text in enumerate(texts):
        groups.setdefault(_claim(text), []).append(index)
    return list(groups.values())


@lru_cache(maxsize=128)  # each sentence of an answer meets the same few memories
def _claims_in(memory_text: str) -> frozenset[Terms]:
    return frozenset(map(_bare_claim, {memory_text, *split(memory_text)}))


def _hash(text: str) -> str:
    return hashlib.sha256(text.encode("utf-8", "surrogatepass")).hexdigest()[:32]


def _follows_from(said: Terms, known: Terms) -> bool:
    """`said` is `known` with some terms left out, and none of those turns its sense."""
    matched = 0
    for term in known:
        if term == said[matched]:
            matched += 1
            if matched == len(said):
                return True
        elif term in ("not", "formerly", "over"):
            return False
    return False
