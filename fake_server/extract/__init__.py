"""Turning messages into memories, with no language model."""
