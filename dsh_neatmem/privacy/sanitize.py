"""What every text goes through before it reaches the ledger, a query or the server."""

import re

from ..errors import InputError
from ..model.block import without_blocks
from ..text.terminal import without_escapes
from .secrets import MASK, mask
from .tags import strip_private

MEMORY_MAX_CHARS = 8000
QUERY_MAX_CHARS = 1000
# Longer than any secret, so that a cut this far away cannot leave half of one unmasked.
_MARGIN = 16_000
_UNSTORABLE = re.compile(r"[\x00\ud800-\udfff]")
_GAP = "\n[…]\n"


def storable(text: str) -> str:
    """Without NUL and lone surrogates, which SQLite and NeatMem choke on, and without colour codes.

    A code in the middle of a secret or a tag would hide it from the rules.
    """
    return without_escapes(_UNSTORABLE.sub("", text))


def both_ends(text: str, limit: int) -> str:
    half = (limit - len(_GAP)) // 2
    return text if len(text) <= limit else text[:half] + _GAP + text[-half:]


def public_part(text: str, limit: int) -> tuple[str, list[str]]:
    """Enough of the text for `masked` to make `limit` characters of, and its private spans."""
    public, spans = strip_private(storable(text))
    return without_blocks(both_ends(public, limit + 2 * _MARGIN)), spans


def masked(text: str, limit: int) -> str:
    return both_ends(mask(text).strip(), limit)


def query_text(text: str) -> str:
    return masked(public_part(text, QUERY_MAX_CHARS)[0], QUERY_MAX_CHARS)


def cleaned(text: str) -> str:
    return mask(strip_private(storable(text))[0]).strip()


def memory_text(text: str) -> str:
    """A text that the user or the model writes as a memory."""
    if len(text) > MEMORY_MAX_CHARS:
        raise InputError(
            f"The text has {len(text):,} characters; a memory holds {MEMORY_MAX_CHARS:,} at most."
        )
    if kept := cleaned(text):
        return kept
    raise InputError(f"A memory cannot be empty. {what_was_left_out(text)}".strip())


def what_was_left_out(typed: str) -> str:
    """A sentence on what `memory_text` takes out of a text, or "" if nothing."""
    public, spans = strip_private(storable(typed))
    secrets = mask(public).count(MASK) - public.count(MASK)
    sentences = []
    if spans:
        length = sum(len(span) for span in spans)
        sentences.append(f"Left out what <private> tags mark ({length:,} characters).")
    if secrets == 1:
        sentences.append(f"Replaced a secret with {MASK}.")
    elif secrets > 1:
        sentences.append(f"Replaced {secrets} secrets with {MASK}.")
    return " ".join(sentences)
