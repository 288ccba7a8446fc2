"""The normal linear model under priors that need no sampling."""
