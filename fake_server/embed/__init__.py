"""Embedding models: fetching, converting and running them."""
