"""What every text goes through before it reaches the ledger, a query or the server."""

import re

from ..errors import InputError
from ..model.block import without_blocks
from .private import strip_private
from .secrets import mask

MEMORY_MAX_CHARS = 8000
QUERY_MAX_CHARS = 1000
# Longer than any secret, so that a cut this far away cannot leave half of one unmasked.
_MARGIN = 16_000
_UNSTORABLE = re.compile(r"[\x00\ud800-\udfff]")
_GAP = "\n[…]\n"


def storable(text: str) -> str:
    """Without NUL and lone surrogates, which SQLite and NeatMem choke on."""
    return _UNSTORABLE.sub("", text)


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
    raise InputError("A memory cannot be empty.")
