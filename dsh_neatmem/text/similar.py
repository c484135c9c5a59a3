"""Do two statements say the same, or the opposite? When in doubt, neither."""

import hashlib
import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Generic, TypeVar

from .claims import Terms, claim, is_han, normal, stem, terms
from .patterns import HAN, pattern, word_set
from .sentences import split
from .slots import clash, slots
from .vocabulary import FUNCTION_WORDS

__all__ = [
    "ClaimIndex",
    "claim_digest",
    "contradicts",
    "digest",
    "merge",
    "near_duplicate_groups",
    "normal",
    "repeats",
    "same_claim",
    "words",
]

Key = TypeVar("Key")

_WORD = re.compile(rf"[{HAN}]+|[^\W{HAN}]+(?:[.'][^\W{HAN}]+)*[+#]*")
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
# Words that change a statement instead of adding detail to it.
_QUALIFIERS = word_set("""
    not formerly was will would might may maybe could should if unless except
    only without avoid stop stopped rarely seldom sometime almost nearly false
    wrong old former previous previously until before after over or but than
    deprecated removed dropped disabled off failed want plan ? he she they his
    her their wife husband partner son daughter mother father mom dad brother
    sister friend colleague boss dog cat 曾 前 后 若 如 果 除 只 仅 别 勿 禁 停 免 少 或 但 想 可 未
    无 非 旧 他 她 妈 爸 哥 姐 弟 妹 友 婆 儿 吗 一 二 两 三 四 五 六 七 八 九 十
""")
_LONGEST_DETAIL = 4
_LONGEST_COMPARED = 60
_VALUES_KEPT = 4


def digest(text: str) -> str:
    return _hash(normal(text))


def claim_digest(text: str) -> str:
    """Equal for two texts exactly when `same_claim` holds."""
    return _hash(" ".join(_claim(text)))


def words(text: str) -> set[str]:
    """The content words, and each pair of neighbouring Chinese characters."""
    found: set[str] = set()
    for word in _WORD.findall(normal(text)):
        if is_han(word):
            found.update(word[at : at + 2] for at in range(max(1, len(word) - 1)))
        elif (word := word.removesuffix("'s")) not in FUNCTION_WORDS:
            found.add(stem(word))
    return found


def same_claim(a: str, b: str) -> bool:
    return _claim(a) == _claim(b)


def contradicts(a: str, b: str) -> bool:
    """One denies the other, or gives another value to something that has only one."""
    held = dict(slots(terms(a)))
    return any(around in held and clash(held[around], value) for around, value in slots(terms(b)))


def repeats(sentence: str, memory_text: str) -> bool:
    """An assistant's `sentence` says nothing that the memory does not."""
    said = claim(terms(_YOU.sub("", _RECALLING.sub("", normal(sentence), count=1))))
    return bool(said) and any(_follows_from(said, known) for known in _claims_in(memory_text))


def near_duplicate_groups(texts: Sequence[str]) -> list[list[int]]:
    """Indices of texts that make one claim, some perhaps with a detail more. Each group has at least two."""
    claims = [_claim(text) for text in texts]
    fuller = _fuller_claims(claims)
    groups: dict[Terms, list[int]] = {}
    for index, stated in enumerate(claims):
        groups.setdefault(fuller.get(stated, stated), []).append(index)
    return [group for group in groups.values() if len(group) > 1]


def merge(texts: Sequence[str]) -> str:
    """One text that says all that `texts` do: of each claim, the fullest wording."""
    wording: dict[Terms, str] = {}
    for text in texts:
        stated = _claim(text)
        wording[stated] = max(wording.get(stated, ""), text.strip(), key=len)
    fuller = _fuller_claims(list(wording))
    return "\n".join(text for stated, text in wording.items() if stated not in fuller)


class ClaimIndex(Generic[Key]):
    """`same_claim` and `contradicts` against many texts, at the cost of one."""

    def __init__(self) -> None:
        self._claims: dict[str, Key] = {}
        self._slots: dict[str, list[tuple[frozenset[str], Key]]] = {}

    def add(self, key: Key, text: str) -> None:
        said = terms(text)
        self._claims.setdefault(" ".join(claim(said) or (normal(text),)), key)
        for around, value in slots(said):
            held = self._slots.setdefault(around, [])
            if all(value != other for other, _ in held):
                held[:] = [(value, key), *held[: _VALUES_KEPT - 1]]

    def same(self, text: str) -> Key | None:
        """The first text added that makes the same claim."""
        return self._claims.get(" ".join(_claim(text)))

    def contradicted(self, text: str) -> Key | None:
        """A text that this one contradicts, the later added first."""
        for around, value in slots(terms(text)):
            for other, key in self._slots.get(around, ()):
                if clash(value, other):
                    return key
        return None


def _claim(text: str) -> Terms:
    return claim(terms(text)) or (normal(text),)


@lru_cache(maxsize=128)  # each sentence of an answer meets the same few memories
def _claims_in(memory_text: str) -> frozenset[Terms]:
    return frozenset(map(_claim, {memory_text, *split(memory_text)}))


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


def _fuller_claims(claims: Sequence[Terms]) -> dict[Terms, Terms]:
    """For each claim that just one other repeats with a detail more, the fullest form of that other."""
    known = set(claims)
    parents: dict[Terms, set[Terms]] = {}
    for stated in known:
        for shorter in _without_a_detail(stated):
            if shorter in known:
                parents.setdefault(shorter, set()).add(stated)
    fullest: dict[Terms, Terms] = {}
    for stated in sorted(parents, key=len, reverse=True):
        roots = {fullest.get(parent, parent) for parent in parents[stated]}
        if len(roots) == 1:
            fullest[stated] = roots.pop()
    return fullest


def _without_a_detail(stated: Terms) -> Iterator[Terms]:
    # More detail narrows a denial: who does not eat red meat may still eat meat.
    if len(stated) > _LONGEST_COMPARED or "not" in stated:
        return
    most = min(_LONGEST_DETAIL, len(stated) * 2 // 5, len(stated) - 3)
    for start in range(len(stated)):
        for end in range(start, min(start + most, len(stated))):
            if stated[end] in _QUALIFIERS or not stated[end].isalpha():
                break
            yield stated[:start] + stated[end + 1 :]
