"""Telling what a sentence does, with small classifiers on its embedding."""
