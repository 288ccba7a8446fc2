"""Methods compared on many data sets: simulated ones, or splits of a real table."""
