"""From one row a fit to the simulation's tables."""
