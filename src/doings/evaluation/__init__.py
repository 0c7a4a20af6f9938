"""Scoring methods against labels, under protocols that do not leak."""
