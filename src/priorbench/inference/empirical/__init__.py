"""Empirical Bayes."""
