"""Empirical Bayes."""

BOUNDS = (1e-4, 1e4)  # of the parameters that it tunes
