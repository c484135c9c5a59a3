"""Forgetting by words, conversation or project."""
