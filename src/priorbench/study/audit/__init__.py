"""Checking, replaying and publishing a finished study."""
