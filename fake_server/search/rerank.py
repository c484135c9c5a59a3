"""A second, slower look at the best few: the query is read against each text, not against its vector."""

from collections.abc import Sequence

import numpy as np

from fake_server.embed.encoder import Encoder, script_of, unit
from fake_server.search.evidence import Floats

_JUDGE_WEIGHT = 0.27
_ALIGNMENT_WEIGHT = 6.0


def second_opinion(encoder: Encoder, query: str, texts: Sequence[str]) -> Floats:
    """What to add to each text's merit."""
    scripts = set(map(script_of, [query, *texts]))
    if judge := next((model for model in encoder.cross_encoders() if scripts <= model.scripts), None):
        return np.array([_JUDGE_WEIGHT * judge.network.relevance(query, text) for text in texts])
    model = next((model for model in encoder.models if scripts <= model.scripts), None)
    if model is None:
        return np.zeros(len(texts))
    # No cross-encoder reads this script, so match each token of the query to its closest in the text.
    asked, *told = (unit(model.network.read(text)) for text in [query, *texts])
    shared = np.concatenate([asked, *told]).mean(axis=0)
    aligned = [
        np.einsum("qd,td->qt", unit(asked - shared), unit(tokens - shared)).max(axis=1) for tokens in told
    ]
    return np.array([_ALIGNMENT_WEIGHT * best[1:-1].mean() if len(best) > 2 else 0 for best in aligned])
