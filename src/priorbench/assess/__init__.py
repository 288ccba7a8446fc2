"""Judging fits: measures, criteria, selection rules and Monte Carlo errors."""
