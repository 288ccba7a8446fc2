"""Printed layouts of the tables, one module for each topic."""
