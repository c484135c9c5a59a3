"""Search as a person expects it in a search box: by meaning, by an id, and by the start of a word."""

import re
from collections.abc import Sequence
from typing import Any

from ..context import Context
from ..text.similar import normal
from . import catalog
from .entries import Entry
from .where import Where

_SHORTEST_ID = 4  # Shorter ones match by chance.
# The default threshold of recall. A memory that has the typed words belongs above a weaker hit.
_GOOD_SCORE = 0.3
# A longer query is a question, and no word that someone has begun to type.
_MOST_WORDS = 4
_CANDIDATES = 200


def typed_words(query: str) -> list[str]:
    return re.findall(r"\w+", normal(query))


def has_every_word(text: str, beginnings: Sequence[str]) -> bool:
    """Whether each of these begins a word of the text. Chinese has no spaces, and matches anywhere."""
    text = normal(text)
    for word in beginnings:
        word_start = "(?<![a-z0-9])" if word.isascii() else ""
        if not re.search(word_start + re.escape(word), text):
            return False
    return True


async def _by_id(context: Context, where: Where, query: str) -> list[Entry]:
    prefix = query.strip("[], ").lower()
    if len(prefix) < _SHORTEST_ID:
        return []
    found = await catalog.starting_with(context, prefix)
    return [entry for entry in found if entry.record.state == where.state and where.admits(entry.record)]


def _containing(word: str) -> dict[str, Any]:
    """NeatMem heeds case whatever the operator, and SQLite does outside ASCII."""
    spellings = sorted({word, word.capitalize(), word.upper()})
    return {"OR": [{"data": {"icontains": spelling}} for spelling in spellings]}


async def _by_beginnings(context: Context, where: Where, query: str) -> list[Entry]:
    from ..privacy.sanitize import query_text

    beginnings = typed_words(query_text(query))
    if not 1 <= len(beginnings) <= _MOST_WORDS:
        return []
    if where.state == "active":
        filters = await catalog.server_filters(context, where)
        filters["AND"] = [*filters.get("AND", []), *map(_containing, beginnings)]
        found = await context.client.page(filters=filters, size=_CANDIDATES)
        entries = await catalog.visible(context, where, await context.client.whole(found.results))
    else:
        entries = await catalog.every(context, where)
    return [entry for entry in entries if has_every_word(entry.record.text, beginnings)]


async def lookup(
    context: Context, where: Where, query: str, limit: int, threshold: float, *, rerank: bool = False
) -> list[Entry]:
    """Best first."""
    hits = await catalog.search(context, where, query, limit, threshold, rerank=rerank)
    good = [hit for hit in hits if hit.score is None or hit.score >= _GOOD_SCORE]
    with_score = {hit.id: hit for hit in hits}
    ordered = [*await _by_id(context, where, query), *good]
    if len(ordered) < limit:
        ordered += await _by_beginnings(context, where, query)
    unique = {entry.id: with_score.get(entry.id, entry) for entry in [*ordered, *hits]}
    return list(unique.values())[:limit]
