"""The compiled samplers of the shrinkage priors."""
