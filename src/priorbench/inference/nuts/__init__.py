"""Models stated in PyMC, and sampled by NUTS."""
