"""One compiled sampler for every family, link and prior. docs/models.md gives its steps."""
