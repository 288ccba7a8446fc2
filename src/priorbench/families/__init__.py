"""Response families."""
