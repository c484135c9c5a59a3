"""Token counts where no provider reports them."""

import math


def estimate_tokens(text: str) -> int:
    """About 0.3 of a token for an ASCII character, and 0.6 for any other."""
    plain = len(text.encode("ascii", "ignore"))
    return math.ceil(0.3 * plain + 0.6 * (len(text) - plain))
