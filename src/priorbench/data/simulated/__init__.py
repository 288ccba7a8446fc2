"""The parts of a simulated data set, and the scenarios that are made of them."""
