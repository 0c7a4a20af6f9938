"""What 0.1.0 was taught by answers still shows. tests/stored checks its trained networks."""

from pathlib import Path

import pytest

import doings
from doings.io import archive
from tests.support import log

OLD = Path(__file__).parents[1] / "stored" / "0.1.0"


def parts_of(name):
    with archive.opened(OLD / name) as parts:
        return parts


@pytest.fixture
def loom():
    """The stored model, had its home also had a loom and a Kühlschrank, and had answers named them."""
    parts = parts_of("answered.model")
    parts["home"].data["sensors"] |= {
        "loom": {"kind": "item", "room": "living_room", "object": "loom"},
        "cold": {"kind": "contact", "object": "kühlschrank"},
    }
    taught = parts["knowledge"].data["taught"]
    taught["minutes"]["weaving"] = 10.0
    taught["shares"]["use:living_room:loom"] = {"weaving": 3.0}
    taught["answered"]["use::kühlschrank"] = {"cooking": 2}
    return doings.Model.from_parts(parts)


@pytest.mark.parametrize("online", [False, True])
def test_an_activity_that_answers_named_is_still_recognised(loom, online):
    lines = "".join(f"15:{minute:02} loom ABSENT\n15:{minute:02}:30 loom PRESENT\n" for minute in range(10))
    timeline = doings.Model.from_parts(loom.to_parts()).recognize(log(lines, loom.home.timezone), online)
    assert "weaving" in timeline.label


def test_answers_about_a_word_that_now_resolves_are_kept(loom):
    assert loom.recognizer.beliefs.answered["use:kitchen:fridge"] == {"cooking": 3 + 2}


def test_answers_that_had_trained_networks_keep_them():
    parts = parts_of("answered.model")
    parts["knowledge"].data["trained"] = (1, parts_of("trained.model")["network"].data)
    model = doings.Model.from_parts(parts)
    events = doings.read_events(OLD / "events.csv", model.home)
    assert model.recognize(events).frame.equals(doings.Model.load(OLD / "trained.model").recognize(events).frame)
    assert doings.feedback(model).items
