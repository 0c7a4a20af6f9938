"""What many tests share."""

import os
from datetime import datetime
from functools import cache
from pathlib import Path

import pytest

import doings
from doings.core import clock

SHARED = Path(__file__).resolve().parents[2] / "shared" / "data"


def require(present, reason):
    """Skip on a user's machine, and fail in CI, where everything must be there."""
    if not present:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


@cache
def world():
    return doings.simulate(days=14, seed=1)


@cache
def model():
    """Trained on the first ten of the world's fourteen days."""
    home, events, labels, *_ = world()
    return doings.train(events.between(end=at("2025-01-16 00:00", home.timezone)), labels, home=home)


def at(time, zone=None):
    """The instant of '09:30' or '09:30:15' on 6 January 2025, or of a whole date and time."""
    return clock.to_instant(datetime.fromisoformat(time if "-" in time else f"2025-01-06 {time}"), zone)


def log(text, zone=None):
    """Events from lines of 'time sensor value', with times as `at` takes them (and a T after any date)."""
    rows = ([*line.split(), ""] for line in text.strip().splitlines())
    return doings.Events.from_rows([(at(row[0], zone), row[1], row[2]) for row in rows], zone)
