"""The densities and shrinkage profiles of priors."""
