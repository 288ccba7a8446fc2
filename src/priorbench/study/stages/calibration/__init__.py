"""Simulation-based calibration of samplers."""
