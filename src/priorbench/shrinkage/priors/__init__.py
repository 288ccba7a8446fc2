"""One module for each built-in prior; `catalogue` finds them by file name."""
