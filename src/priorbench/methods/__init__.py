"""Methods: each maps training data, a spec and a seed to an `Estimate`."""
