"""Once the resident has stopped indoors an urgent notice comes, and only her own movement or a carer ends it."""

import random

import pytest

from doings.care.history import CEILING
from doings.core.clock import HOUR
from tests.care.household import ROOMS, at, blips, potter, settled, stops_in, walk

HAPPENINGS = ("pause", "restart", "sensors restart", "visit", "visit marked late", "caller", "pet", "tv", "robot")


def happen(household, what, hour, chance):
    """Live through one thing that is not the resident, which begins at this hour. Give the hour at which it ends."""
    end = hour + chance.choice([0.05, 0.2, 0.45, 1.5])
    rows = []
    if what == "pause":
        rows = [(at(hour), "*", "unavailable"), (at(end), "*", "available")]
    elif what == "restart":
        household.restart()
    elif what == "sensors restart":
        rows = [row for room in ROOMS for row in ((at(hour), room, "unavailable"), (at(end), room, "OFF"))]
    elif what in ("visit", "visit marked late", "caller"):
        rows = walk(hour, "door", "hall") + potter(hour + 0.02, end - 0.02) + walk(end - 0.01, "hall", "door")
    elif what == "pet" and household.home.pets:
        rows = walk(hour, *chance.sample(ROOMS, 3))
    elif what == "tv":
        rows = [(at(hour), "tv", "playing"), (at(end), "tv", "idle")]
    elif what == "robot":
        rows = [(at(hour), "robot", "cleaning"), (at(end), "robot", "docked")]
        rows += [row for room in chance.sample(ROOMS, 3) for row in blips(room, hour + 0.01, end - 0.01, 0.05)]
    if what == "visit":
        household.mark_visit(hour, end)
    household.live(rows, end + 0.01)
    if what == "visit marked late":
        household.mark_visit(hour, end)
    return end + 0.01


@pytest.mark.parametrize("seed", range(60))
def test_whatever_else_happens(seed):
    chance = random.Random(seed)
    hour = chance.uniform(8, 21)
    household = settled(pets=seed % 2 == 0).live(stops_in(chance.choice(ROOMS), hour), hour + 0.01)
    before = len(household.notices())
    story = []
    for what in chance.choices(HAPPENINGS, k=chance.randint(1, 7)):
        # A door within half an hour of a movement cannot be told from her own going out, unless the visit is marked.
        hour += chance.choice([0.6, 1, 3] if what == "caller" else [0.12, 0.6, 1, 3])
        story.append((what, hour))
        hour = happen(household, what, hour, chance)
    hour += CEILING / HOUR + 1
    notices = household.live([], hour).notices()[before:]
    assert any(notice.outcome is None and notice.kind != "long_out" for notice in notices), story
    if not any(what == "visit marked late" for what, _ in story):
        assert not any(notice.outcome for notice in notices), story
    household.live(walk(hour + 0.1, "hall", "kitchen", "fridge"), hour + 0.3)
    assert all(notice.outcome for notice in household.notices()), story
