"""The stages of a study, as plain functions that the workflow calls."""
