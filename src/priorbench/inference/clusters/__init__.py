"""Random effects, as one more block for either sampler of a generalised linear model."""
