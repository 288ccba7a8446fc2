"""The classical lasso and ridge, against the figures of Zou and Hastie (2005)."""
