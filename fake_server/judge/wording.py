"""The features of a sentence's wording: its words, their neighbours and their shapes."""

import re
from functools import lru_cache
from itertools import pairwise

from dsh_neatmem.text.characters import HAN
from fake_server.text.ends import text_ends
from fake_server.text.terms import fold

_TOKEN = re.compile(
    rf"""(?P<quoted> `[^`]+` | (?<![A-Za-z])'[^'\s][^']{{0,30}}'(?![A-Za-z])
                   | "[^"]{{1,30}}" | “[^”]{{1,30}}” )
      | (?P<number> \d+(?:[.:,]\d+)* )
      | (?P<name> @[\w./-]+ | [A-Za-z\d]*(?:[_/.][A-Za-z\d]+)+ | [a-z]+[A-Z][A-Za-z]* )
      | [{HAN}] | [^\W\d_{HAN}]+ | [?!:,=]""",
    re.VERBOSE,
)
_ENDINGS = ("ing", "ed", "ly", "s")
_READ_CHARS = 600
_OPENING_TOKENS = 3
_LENGTH_STEPS = (2, 4, 8, 16, 32)


def tokens_of(sentence: str) -> list[str]:
    """Words and Chinese characters. A name from code, a number or a quotation stands as its shape."""
    tokens = []
    for match in _TOKEN.finditer(fold(text_ends(sentence, _READ_CHARS))):
        tokens.append(f"<{match.lastgroup}>" if match.lastgroup else match[0].lower())
    return tokens


@lru_cache(maxsize=20_000)
def _ending(token: str) -> str:
    """A rough part of speech, for words that no example has."""
    for ending in _ENDINGS:
        if len(token) > len(ending) + 2 and token.endswith(ending):
            return f"-{ending}"
    return token


def wording_features(sentence: str) -> set[str]:
    # People leave apostrophes out, so "don't" and "dont" are to be one word.
    tokens = tokens_of(re.sub(r"(?<=[A-Za-z])['’](?=[A-Za-z])", "", sentence))
    framed = ["^", *tokens, "$"]
    features = set(tokens)
    features.update(map(" ".join, pairwise(framed)))
    features.update(map(" ".join, zip(framed, framed[1:], framed[2:], strict=False)))
    features.update(map(" ".join, pairwise(map(_ending, framed))))
    features.update(f"early {token}" for token in tokens[:_OPENING_TOKENS])
    features.update(f"over {step}" for step in _LENGTH_STEPS if len(tokens) > step)
    return features
