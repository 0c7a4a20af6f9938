"""Notices to carers: who hears of what and when, what came of it, and the daily message."""
