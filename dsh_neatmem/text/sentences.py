"""Cut a text into sentences."""

import re
from itertools import pairwise

from .patterns import lazy_pattern, word_set
from .stopwords import STOP_WORDS

_TOKEN = lazy_pattern(
    r"""(?P<fence> ^[ \t]{0,8}(?P<mark>`{3,}+(?=[^`\n]*+$)|~{3,}+).*+
                   (?:\n(?![ \t]{0,8}(?P=mark)).*+)*+ (?:\n.*+)? \s*+ )
      | `[^`\n]{1,400}+`
      | https?://[!-~]*(?:[A-Za-z\d/=]|\?(?=\w))
      | (?P<stop> [。！？]++[”’」』）)"']*+\s*+ | [.!?…]++(?:[”’)"'\]*]*+\s++|(?<=[!?])(?=[\u3400-\u9fff]))? )
      | (?P<line> \n\s*+ )""",
    re.MULTILINE | re.VERBOSE,
)
_ABBREVIATIONS = word_set("""
    mr mrs ms dr prof sr jr st mt vs cf approx fig eq vol dept e.g i.e a.k.a u.s u.k ph.d
""")
# These may also end a sentence, so the next letter decides.
_AMBIGUOUS = word_set("etc inc ltd co corp a.m p.m o.k al ver")
# These are abbreviations before a number: "Jan. 5", "No. 7".
_BEFORE_NUMBER = word_set("jan feb mar apr jun jul aug sep sept oct nov dec no")
_NOT_IN_WORD = lazy_pattern(r"[^A-Za-z.]")
_LONGEST_WORD = 12
_LIST_NUMBER = lazy_pattern(r"\s*\d{1,3}")


def split(text: str) -> list[str]:
    """The sentences, each with the white space after it, so that joining them gives `text` back.

    A fenced block of code counts as one sentence.
    """
    cuts = [0]
    for match in _TOKEN.finditer(text):
        if match["fence"]:
            cuts += [match.start(), match.end()]
        elif _ends_sentence(match, cuts[-1]):
            cuts.append(match.end())
    cuts.append(len(text))
    return [text[start:end] for start, end in pairwise(cuts) if start < end]


def is_code(sentence: str) -> bool:
    return sentence.lstrip().startswith(("```", "~~~"))


def _ends_sentence(match: re.Match[str], sentence_start: int) -> bool:
    if match["line"]:
        return _ends_line(match)
    if match["stop"]:
        return _stops(match, sentence_start)
    return False  # Inline code and addresses are matched only to be stepped over.


def _ends_line(match: re.Match[str]) -> bool:
    """A line that goes on in lower case was only wrapped."""
    text = match.string
    return match[0] != "\n" or not text[match.end() : match.end() + 1].islower()


def _stops(match: re.Match[str], sentence_start: int) -> bool:
    text, stop = match.string, match[0]
    following = text[match.end() : match.end() + 1]
    if stop[0] in "。！？" or "\n" in stop:
        return True
    if not stop[-1].isspace():
        return stop[-1] in "!?" and "\u3400" <= following <= "\u9fff"
    if stop.rstrip() != ".":
        return stop[0] in "!?" or not following.islower()
    return not _is_abbreviation(match, sentence_start)


def _is_abbreviation(dot: re.Match[str], sentence_start: int) -> bool:
    """Whether a full stop before a space belongs to the word or the list number in front of it."""
    before = dot.string[max(sentence_start, dot.start() - _LONGEST_WORD) : dot.start()]
    next_word = dot.string[dot.end() : dot.end() + _LONGEST_WORD].partition(" ")[0]
    if _LIST_NUMBER.fullmatch(before):
        return True
    word = _NOT_IN_WORD.split(before)[-1]
    if word.lower() in _AMBIGUOUS:
        return not next_word[:1].isupper()
    if word.lower() in _BEFORE_NUMBER:
        return next_word[:1].isdigit()
    if len(word) == 1 and word.isupper():
        # "J. Smith", but not "vitamin D. It helps".
        return next_word.lower() not in STOP_WORDS
    return word.lower() in _ABBREVIATIONS
