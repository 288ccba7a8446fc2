"""The Hald and US crime data, worked through."""
