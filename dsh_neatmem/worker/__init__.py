"""The worker that the bridge talks to."""
