"""Linear regression under shrinkage priors."""
