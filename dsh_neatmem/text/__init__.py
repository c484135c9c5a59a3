"""Pure rules on English and Chinese text. Each takes time in proportion to its input."""
