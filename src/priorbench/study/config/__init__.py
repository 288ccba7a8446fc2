"""A study's config: reading it, and checking it."""
