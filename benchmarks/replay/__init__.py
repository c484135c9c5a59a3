"""The parts of the quality benchmark, which replays histories of work and reads what is recalled."""
