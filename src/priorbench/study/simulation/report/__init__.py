"""The simulation's part of the report: printed tables, figures, claims and text."""
