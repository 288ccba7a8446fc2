"""The stages of a study other than the simulation, one folder each."""
