"""A second, slower look at the best few: the query is read against each text, not against its vector."""

from collections.abc import Sequence

import numpy as np

from fake_server.embed.encoder import Encoder, Model, script_of, unit
from fake_server.search.arrays import Floats
from fake_server.search.hits import Hit

# Both scale to the ranking's merit. They were set by hand, on LoCoMo's first five conversations.
_CROSS_ENCODER_WEIGHT = 0.27
_ALIGNMENT_WEIGHT = 6.0


def reranked(encoder: Encoder, query: str, hits: list[Hit]) -> list[Hit]:
    """The hits with new odds. The best are as high as before, so it never decides whether any is recalled."""
    opinions = _second_opinion(encoder, query, [hit.row["text"] for hit in hits])
    revised = opinions + [hit.odds for hit in hits]
    revised += hits[0].odds - revised.max()
    return [Hit(hit.row, odds) for hit, odds in zip(hits, revised.tolist(), strict=True)]


def _second_opinion(encoder: Encoder, query: str, texts: Sequence[str]) -> Floats:
    """What to add to each text's odds."""
    scripts = set(map(script_of, [query, *texts]))
    for model in encoder.cross_encoders():
        if scripts <= model.scripts:
            return np.array([_CROSS_ENCODER_WEIGHT * model.network.relevance(query, text) for text in texts])
    for model in encoder.models:
        if scripts <= model.scripts:
            return _ALIGNMENT_WEIGHT * _alignments(model, query, texts)
    return np.zeros(len(texts))


def _alignments(model: Model, query: str, texts: Sequence[str]) -> Floats:
    """For each text, how close the query's tokens are on average to their closest in it."""
    asked, *told = (unit(model.network.read(text)) for text in [query, *texts])
    shared = np.concatenate([asked, *told]).mean(axis=0)
    words = unit(asked - shared)[1:-1]  # without the marks of start and end
    if not len(words):
        return np.zeros(len(texts))
    return np.array(
        [np.einsum("qd,td->qt", words, unit(tokens - shared)).max(axis=1).mean() for tokens in told]
    )
