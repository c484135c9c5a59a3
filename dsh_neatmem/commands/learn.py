"""Learning from past conversations."""
