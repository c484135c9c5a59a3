"""Memories, scopes and projects, and the block in which the model sees them."""
