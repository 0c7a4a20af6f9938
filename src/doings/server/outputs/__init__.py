"""Entities, events, questions and prompts going out."""
