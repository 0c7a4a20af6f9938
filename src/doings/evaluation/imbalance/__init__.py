"""Comparing the remedies for a rare class."""
