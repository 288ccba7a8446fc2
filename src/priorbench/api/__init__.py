"""Fitting a model to a user's data."""
