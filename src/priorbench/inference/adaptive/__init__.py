"""The adaptive prior's sampler. docs/models.md gives its steps.

Each slope is a small part, which all have, plus a large part, which k of them have. After one
rotation the small parts integrate out to a diagonal covariance, so most moves factorise nothing.
"""
