"""Reads one sentence into what it asserts: its words, and the place where its value stands."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import takewhile
from typing import NamedTuple

from ..characters import has_han
from ..claims import singular
from . import grammar
from .grammar import BE, BECOME, NOT, NOW, PREPOSITIONS, USE, VERB_LINKS

LINK = "link"
PLAIN = "plain"
NAME = "name"
_LONGEST_SENTENCE = 300
_PARTICIPLE_ENDINGS = ("ed", "en", "cut", "kept", "built", "run", "held", "set", "sent")


class Word(NamedTuple):
    text: str  # in lower case
    stem: str
    shape: str  # LINK, PLAIN, NAME, or the shape of an amount, such as "number" or "day"

    @property
    def is_han(self) -> bool:
        return self.shape == PLAIN and has_han(self.text)

    @property
    def is_amount(self) -> bool:
        return self.shape not in (LINK, PLAIN, NAME)


@dataclass(frozen=True)
class Assertion:
    """In "We use Jest for testing" the link is "use", the value is "jest", and the frame is "test"."""

    words: tuple[Word, ...]
    is_denial: bool
    is_change: bool
    retired: frozenset[str]  # the stems of what it says is over: "npm" in "pnpm instead of npm"
    is_definite: bool  # it speaks of "the" or "my" something
    is_one_of_a_kind: bool  # of a "default" or "favourite" something
    gives_name: bool  # it says what something is called
    is_personal: bool  # it has "my"
    is_upgrade: bool  # its amount can only be a version
    is_addition: bool  # it has "also" or "and"

    @cached_property
    def content(self) -> tuple[Word, ...]:
        return tuple(word for word in self.words if word.shape != LINK)

    @cached_property
    def stems(self) -> frozenset[str]:
        return frozenset(word.stem for word in self.content)

    @cached_property
    def link_at(self) -> int | None:
        """Where the word stands that joins the subject to its value."""
        links = [(at, word.text) for at, word in enumerate(self.words) if word.shape == LINK]
        for wanted in VERB_LINKS:
            for at, text in links:
                if text == wanted:
                    return at
        return next((at for at, text in links if text != "of"), None)

    @cached_property
    def link(self) -> str:
        return "" if self.link_at is None else self.words[self.link_at].text

    @cached_property
    def subject(self) -> tuple[Word, ...]:
        return tuple(word for word in self.words[: self.link_at] if word.shape != LINK)

    @cached_property
    def value(self) -> tuple[Word, ...]:
        """The words after the link. In Chinese a foreign word is a value by itself."""
        if self.link_at is None:
            return ()
        run = tuple(takewhile(lambda word: word.shape != LINK, self.words[self.link_at + 1 :]))
        return tuple(takewhile(lambda word: not word.is_han, run)) or run

    @cached_property
    def rest(self) -> tuple[Word, ...]:
        """What follows the value, links included."""
        return () if self.link_at is None else self.words[self.link_at + 1 + len(self.value) :]

    @cached_property
    def frame(self) -> frozenset[str]:
        """The stems of all but the value."""
        return frozenset(word.stem for word in (*self.subject, *self.rest) if word.shape != LINK)

    @cached_property
    def amount(self) -> Word | None:
        """The first number, time or address that is a value, and not the label of something."""
        amounts = [(at, word) for at, word in enumerate(self.words) if word.is_amount]
        values = [word for at, word in amounts if self._follows_link(at, word)]
        if not values and self.link != BE:
            values = [word for at, word in amounts if self._stands_alone(at, word)]
        return values[0] if values else None

    def word_before(self, word: Word) -> str:
        """The stem of the content word before `word`, which tells what an amount measures."""
        at = self.content.index(word)
        return self.content[at - 1].stem if at else ""

    def link_before(self, word: Word) -> str:
        before = self.words[: self.words.index(word)]
        return next((each.text for each in reversed(before) if each.shape == LINK), "")

    def _follows_link(self, at: int, word: Word) -> bool:
        if self.link_at is None or at < self.link_at:
            return False
        if word.shape in grammar.ADDRESSES:
            # After an order, as in "Enable strict mode in packages/api", it says where the order applies.
            return word in self.value and (self.link in VERB_LINKS or self.is_definite)
        return word in self.value or self.words[at - 1].shape == LINK

    def _stands_alone(self, at: int, word: Word) -> bool:
        if word.shape != "number":
            return word.shape in grammar.MEASURES
        last = len(self.words) - 1
        if at == last:  # "端口8080", but not "Fixed bug 12"
            return self.words[at - 1].is_han
        return at == last - 1 and at > 1  # "PRs need 2 approvals", but not "Server 2 crashed"


class Assertions(NamedTuple):
    """What a sentence asserts as a whole, and in its first clause if it has several."""

    whole: Assertion | None = None
    first_clause: Assertion | None = None


@lru_cache(maxsize=4096)
def read_sentence(sentence: str) -> Assertions:
    """A question asserts nothing, and nor does a sentence too long to say just one thing."""
    text = grammar.plain(sentence)
    if len(text) > _LONGEST_SENTENCE or text.endswith(("?", "吗")):
        return Assertions()
    text = grammar.REASON.sub("", text)
    if fronted := grammar.FRONTED.fullmatch(text):
        text = f"{fronted[2]} {fronted[1]}"
    elif inverted := grammar.INVERTED.fullmatch(text):
        text = f"{inverted[2]} is now {inverted[1]}"
    text, retired = grammar.without_retired(text)
    whole = _read_assertion(text, retired)
    if clause := grammar.FIRST_CLAUSE.match(text):
        return Assertions(whole, _read_assertion(clause["clause"], retired))
    return Assertions(whole)


def _read_assertion(text: str, retired: str) -> Assertion | None:
    words = read_words(text)
    markers = [word.text for word in words]
    assertion = Assertion(
        words=_without_auxiliaries([word for word in words if word.text not in (NOT, NOW)]),
        is_denial=markers.count(NOT) % 2 == 1,
        is_change=NOW in markers or BECOME in markers,
        retired=frozenset(word.stem for word in read_words(retired) if word.shape != LINK),
        is_definite=bool(grammar.DEFINITE.search(text)),
        is_one_of_a_kind=bool(grammar.ONE_OF_A_KIND.search(text)),
        gives_name=bool(grammar.NAMING.search(text)),
        is_personal=bool(grammar.PERSONAL.search(text)),
        is_upgrade=bool(grammar.UPGRADE.search(text)),
        is_addition=bool(grammar.ADDITION.search(text)),
    )
    return assertion if assertion.content else None


def read_words(text: str) -> list[Word]:
    if not text:
        return []
    is_chinese = has_han(text)
    matches = grammar.TOKEN.finditer(" ".join(grammar.with_common_words(text).split()))
    tokens = [(match.lastgroup or "", match[match.lastgroup or 0]) for match in matches]
    words = [_word(*token, place == 0, is_chinese) for place, token in enumerate(tokens)]
    return [word for word in words if word]


@lru_cache(maxsize=8192)
def _word(shape: str, written: str, is_first: bool, in_chinese: bool) -> Word | None:
    """None for a word that adds nothing."""
    lower = written.strip().casefold()
    if shape not in ("word", "quoted"):
        return Word(lower, lower.replace(" ", "").removesuffix("s").removeprefix("v"), shape)
    if lower in VERB_LINKS or lower in PREPOSITIONS:
        return Word(lower, lower, LINK)
    if lower in grammar.EMPTY_WORDS:
        return None
    is_name = shape == "quoted" or _is_name(written, is_first=is_first, in_chinese=in_chinese)
    return Word(lower, _stem(lower), NAME if is_name else PLAIN)


def _is_name(written: str, *, is_first: bool, in_chinese: bool) -> bool:
    if has_han(written):
        return False
    if in_chinese or not written.replace("-", "").isalpha():  # It has a digit or a sign, as code does.
        return True
    return not written.islower() and not is_first


def _stem(word: str) -> str:
    """One form for "test", "tests" and "testing". The past tense stays, since it makes another claim."""
    word = singular(word)
    if len(word) > len("being") and word.endswith("ing"):
        word = word.removesuffix("ing")
    return word.removesuffix("e") if len(word) > len("use") else word


def _without_auxiliaries(words: list[Word]) -> tuple[Word, ...]:
    """In "is on Friday" and "is hosted on Fly", the preposition is the link."""
    kept = []
    for at, word in enumerate(words):
        following = [each.text for each in words[at + 1 : at + 3]]
        if word.text == BE and following:
            if following[0] in PREPOSITIONS or following[0] in (USE, BECOME):
                continue
            is_passive = following[0].endswith(_PARTICIPLE_ENDINGS) and following[-1] in PREPOSITIONS
            if is_passive and at > 0:
                continue
        kept.append(word)
    return tuple(kept)


def stems_of(words: Sequence[Word]) -> frozenset[str]:
    return frozenset(word.stem for word in words if word.shape != LINK)
