"""What a simulation's config asks for: its cells, methods and measures."""
