"""What priors are made of."""
