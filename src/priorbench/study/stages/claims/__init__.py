"""Verdicts on the claims that the other stages hold."""
