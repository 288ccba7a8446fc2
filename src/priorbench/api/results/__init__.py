"""What `fit`, `select` and `compare` return, and how that is saved."""
