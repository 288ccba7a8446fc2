"""The guide to choosing a prior, and the README's findings, from the published studies."""
