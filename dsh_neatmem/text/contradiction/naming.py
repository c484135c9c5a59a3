"""Rules that give names a prefix or a suffix. One kind of name has one of each, in any wording."""

from functools import lru_cache
from itertools import groupby

from ..patterns import pattern
from ..stopwords import STOP_WORDS
from . import grammar
from .assertions import LINK, Word, read_words

_AFFIX = pattern(
    r"(?<![\w/.-])(?:(?P<prefix>[a-z0-9]+_|[a-z]+[/-](?=['\"`]))|(?P<suffix>_[a-z0-9]+))(?![\w/*])"
)
# How any such rule is put. What is left of a sentence without these is what the rule governs.
_NAMING = pattern(r"""
    \b(?:(?:start|begin|end|prefix|suffix)(?:s|es|ed|ing|ning)?|nam(?:e|es|ed|ing))\b
    |名[字称]?|命名|[前后]缀|开头|结尾|加上?|带上?|以(?!后)|要
""")
_HEAD = pattern(r"\bnames?\b|名")
_WHEN_DOING = pattern(r"\bwhen\ (?:you(?:'re|\ are)\ )?\w+ing\b")
_ONGOING = pattern(r"(?:'re|\bare)\ (?:now\ )?\w+ing\b")  # "We're now standardizing…"
_BREAK = " of "  # a link, which ends a phrase and qualifies nothing
_QUALIFYING = ("in", "for", "on")


def gives_another_affix(later: str, earlier: str) -> bool:
    held = affixes(earlier)
    if not held:
        return False
    given = affixes(later)
    # A rule that gives a prefix and a suffix still holds in part if only one of them changes.
    return held.keys() <= given.keys() and any(given[place] != affix for place, affix in held.items())


@lru_cache(maxsize=2048)
def affixes(text: str) -> dict[str, str]:
    """The affixes that a text asks for, by their place, such as "prefix of variable"."""
    text = grammar.plain(text)
    if not _AFFIX.search(text) or not _NAMING.search(text):
        return {}
    text = grammar.without_retired(grammar.REASON.sub("", text))[0]
    found: dict[str, str] = {}
    start = 0
    governed: set[str] = set()
    for match in _AFFIX.finditer(text):
        clause = text[start : match.start()].rpartition(". ")[2]
        start = match.end()
        if any(word.text == grammar.NOT for word in read_words(clause)):
            continue
        # "…and end them with _w" governs what the clause before it did.
        governed = _governed(clause) or governed or _governed(text[start:].partition(". ")[0])
        if governed:
            qualifiers = _qualifiers(_phrases(text[start:].partition(". ")[0]))
            found[f"{match.lastgroup} of {' '.join(sorted(governed | qualifiers))}"] = match[0]
    return found


def _governed(clause: str) -> set[str]:
    """The phrase before "names", or else the last one, with any phrase that narrows it."""
    heads = list(_HEAD.finditer(clause))
    phrases = _phrases(clause)
    named = _phrases(clause[: heads[-1].start()]) if heads else []
    is_next_to_head = bool(heads) and not clause[: heads[-1].start()].endswith(("the ", "their "))
    chosen = named[-1:] if is_next_to_head and named else phrases[-1:]
    return {stem for _, stems in chosen for stem in stems} | _qualifiers(phrases)


def _qualifiers(phrases: list[tuple[str, list[str]]]) -> set[str]:
    return {stem for link, stems in phrases if link in _QUALIFYING for stem in stems}


def _phrases(clause: str) -> list[tuple[str, list[str]]]:
    """Each run of content words, with the link that leads it."""
    clause = _WHEN_DOING.sub(" for ", clause)
    clause = _ONGOING.sub(_BREAK, clause)
    clause = _NAMING.sub(_BREAK, clause).replace(",", _BREAK)
    words = [word for word in read_words(clause) if word.shape == LINK or not _is_empty(word)]
    phrases = []
    link = ""
    for is_link, run in groupby(words, lambda word: word.shape == LINK):
        members = list(run)
        if is_link:
            link = members[-1].text
        else:
            phrases.append((link, [word.stem for word in members]))
    return phrases


def _is_empty(word: Word) -> bool:
    return word.text in STOP_WORDS or word.text in (grammar.NOW, grammar.NOT)
