"""Measurements. `python -m benchmarks` runs them all; each module also runs by itself."""
