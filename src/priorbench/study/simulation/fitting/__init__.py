"""Fitting each method to each replicate, and measuring the fits."""
