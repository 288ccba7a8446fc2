"""Bayes factors, and the search over models."""
