"""Bayes factors and variable selection under mixtures of g-priors."""
