"""Numerical building blocks that know nothing of any one model."""
