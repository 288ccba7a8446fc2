"""The posterior probability of the true model as the sample grows."""
