"""Find keys, passwords and personal numbers in a text, and mask them."""

import re
from bisect import bisect_right
from typing import NamedTuple

from ..text.characters import INVISIBLE

MASK = "[secret]"

_INVISIBLE = re.compile(f"[{INVISIBLE}]")
# Chinese commas and brackets stay as they are: unlike ASCII ones, they always end a value.
_TO_ASCII = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F) if chr(code) not in "，；（）"}
_TO_ASCII |= dict.fromkeys((0xA0, 0x2009, 0x202F, 0x3000), ord(" "))
_TO_ASCII |= dict.fromkeys((0x2010, 0x2011), ord("-"))
_PASSES = 4


class Secret(NamedTuple):
    kind: str
    start: int
    end: int


def find(text: str) -> list[Secret]:
    """The secrets in `text`, in order and without overlaps."""
    # Compiling the rules takes longer than the rest of the import, and the host waits for that.
    from .secret_rules import (
        accounts,
        calls,
        codes,
        commands,
        labels,
        names,
        nearby,
        numbers,
        pairs,
        tables,
        tokens,
    )

    plain, gaps = _plain(text)
    labelled = names.find_labels(plain)
    spans = [span for rules in (tokens, commands, numbers, calls, codes) for span in rules.scan(plain)]
    spans += [span for rules in (labels, pairs, tables, nearby) for span in rules.scan(labelled)]
    spans += accounts.scan(plain)
    found: list[Secret] = []
    for kind, start, end in sorted(spans, key=lambda span: span[1]):
        start, end = start + bisect_right(gaps, start), end + bisect_right(gaps, end - 1)
        if found and start <= found[-1].end:
            found[-1] = found[-1]._replace(end=max(end, found[-1].end))
        else:
            found.append(Secret(kind, start, end))
    return found


def mask(text: str) -> str:
    """`text` with each secret replaced by `[secret]`."""
    # Masking a long key can bring a label and its value within reach of each other.
    for _ in range(_PASSES):
        found = find(text)
        if not found:
            break
        starts = [0, *(secret.end for secret in found)]
        ends = [*(secret.start for secret in found), len(text)]
        text = MASK.join(text[start:end] for start, end in zip(starts, ends, strict=True))
    return text


def is_telling(secret: str) -> bool:
    """Whether to mask this value wherever it comes again. A default such as "postgres" is also a word."""
    from .secret_rules.words import is_ordinary

    return not is_ordinary(secret)


def _plain(text: str) -> tuple[str, list[int]]:
    """`text` in ASCII forms without invisible characters, and where in the result each of those stood."""
    gaps = [match.start() - count for count, match in enumerate(_INVISIBLE.finditer(text))]
    return _INVISIBLE.sub("", text).translate(_TO_ASCII), gaps
