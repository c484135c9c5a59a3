"""The form of an episode's text."""

ARROW = " → "  # between the task and what came of it
