"""The word index: how a search term is written in it."""

from fake_server.text.terms import as_context


def token(term: str) -> str:
    """The index's token for a term of a memory's own text."""
    return term


def context_token(term: str) -> str:
    """The index's token for a term of the context that a memory answers."""
    return as_context(term)
