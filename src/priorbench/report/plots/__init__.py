"""Plots of a fit, a selection and a comparison."""
