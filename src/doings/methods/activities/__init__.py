"""Recognising activities."""
