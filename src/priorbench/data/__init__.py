"""From a user's table to a response and a design matrix."""
