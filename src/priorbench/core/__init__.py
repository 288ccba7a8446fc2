"""Errors, seeds, and the types that every layer shares."""
