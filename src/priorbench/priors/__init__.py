"""The shrinkage priors."""
