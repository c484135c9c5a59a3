"""DSH itself: its profiles and patches, installing into them, and `chat`."""
