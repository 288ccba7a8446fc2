"""The priors' classical rivals: penalised least squares and forward selection."""
