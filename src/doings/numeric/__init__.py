"""Numerical routines that know nothing of homes."""
