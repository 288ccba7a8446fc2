"""The seven criteria for model-choice priors."""
