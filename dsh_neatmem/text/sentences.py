"""Cut a text into sentences."""

import re

from .patterns import word_set
from .vocabulary import FUNCTION_WORDS

_TOKEN = re.compile(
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
_AMBIGUOUS = word_set("etc inc ltd co corp a.m p.m al jan feb aug sep sept oct nov dec ver")
_LAST_WORD = re.compile(r"[A-Za-z.]*$")
_LIST_NUMBER = re.compile(r"\s*\d{1,3}")


def split(text: str) -> list[str]:
    """The sentences, each with the white space after it, so that joining them gives `text` back.

    A fenced block of code counts as one sentence.
    """
    cuts = [0]
    for match in _TOKEN.finditer(text):
        if (
            match["fence"]
            or (match["line"] and _ends_line(match))
            or (match["stop"] and _stops(match, cuts[-1]))
        ):
            if match["fence"]:
                cuts.append(match.start())
            cuts.append(match.end())
    return [text[start:end] for start, end in zip(cuts, [*cuts[1:], len(text)], strict=True) if start < end]


def is_code(sentence: str) -> bool:
    return sentence.lstrip().startswith(("```", "~~~"))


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
    lead = text[max(sentence_start, match.start() - 12) : match.start()]
    word = _LAST_WORD.search(lead)
    last = word[0] if word else ""
    if last.lower() in _AMBIGUOUS:
        return following.isupper()
    next_word = text[match.end() : match.end() + 12].partition(" ")[0]
    # "J. Smith", but not "vitamin D. It helps".
    initial = len(last) == 1 and last.isupper() and next_word.lower() not in FUNCTION_WORDS
    return not (last.lower() in _ABBREVIATIONS or initial or _LIST_NUMBER.fullmatch(lead))
