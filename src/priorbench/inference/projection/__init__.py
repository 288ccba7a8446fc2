"""Projection predictive selection (Piironen, Paasiniemi and Vehtari 2020)."""
