from functools import cache
from random import Random

import pytest

import doings
from doings import Home
from doings.core.clock import DAY
from doings.home.settings import as_term
from doings.home.words import lexicon, names_medicine
from tests import support

VOCABULARY = Home().catalogue.vocabulary


def test_every_word_means_the_term_of_its_row_and_every_term_is_in_the_ontology():
    for (group, term), words in lexicon().synonyms.items():
        if group in ("room", "object", "alarm"):
            assert {VOCABULARY.concept(as_term(word), group).name for word in words} == {term}
            assert VOCABULARY.term(term, group) in {*VOCABULARY.things, "visitor", "carer"}


def test_a_narrower_thing_keeps_its_name_and_counts_as_its_class():
    oatmeal, raisins, back_door = map(VOCABULARY.concept, ("oatmeal", "raisins", "achterdeur"))
    assert oatmeal != raisins and oatmeal.kinds[0] == raisins.kinds[0] == "food"
    assert (back_door.name, back_door.kinds[0]) == ("back_door", "outside_door")
    assert VOCABULARY.concept("bedroom_2", "room") == ("bedroom_2", ("bedroom_2", "bedroom", "room"))


@pytest.mark.parametrize(
    "text",
    [
        "Your pills",
        "Blutdrucktabletten",
        "medicijnen",
        "Les comprimés",
        "pastillas",
        "farmaci",
        "remédios",
        "läkemedel",
        "Weź leki",
    ],
)
def test_medicine_is_known_in_nine_languages(text):
    assert names_medicine(text)


@pytest.mark.parametrize("text", ["pillow", "Steckdose", "water the plants", "caterpillar"])
def test_other_words_are_no_medicine(text):
    assert not names_medicine(text)


@pytest.mark.parametrize(
    ("name", "entry", "kind"),
    [
        ("media_player.kitchen_radio", {"kind": "switch", "object": "kettle"}, "player"),
        ("lock.front_door", {"kind": "contact", "object": "outside_door"}, "lock"),
        ("binary_sensor.front_door_lock", {"kind": "contact", "object": "outside_door"}, "lock"),
        ("door", {"kind": "contact", "aliases": ["lock.front_door"]}, "lock"),
        ("event.front_door_ding", {"kind": "contact", "object": "outside_door"}, "contact"),
        ("cover.garage", {"kind": "contact", "object": "outside_door"}, "contact"),
        ("binary_sensor.doorbell_motion", {"kind": "motion", "room": "hall"}, "motion"),
    ],
)
def test_a_machine_that_an_older_home_file_trusts_proves_nothing(name, entry, kind):
    sensor = Home(sensors={name: entry}).catalogue[name]
    assert (sensor.kind, sensor.proves_life, sensor.is_outside_door) == (kind, False, False)


def test_an_unlisted_battery_or_player_proves_nothing():
    catalogue = Home().catalogue
    assert [catalogue[name].proves_life for name in ("hall_battery", "media_player.tv", "hall")] == [False, False, True]


@cache
def days():
    """Days of ordinary life that end in stillness, so that care has something to say."""
    events = support.world().events
    return events.between(end=int(events.time[0]) + 4 * DAY + DAY // 5)


def outputs(home):
    events = days()
    model = doings.train(events.between(end=int(events.time[0]) + DAY), support.world().labels, home=home)
    tables = {"notices": doings.notices(events, home=home, until="2025-01-12 00:00")}
    for online in (False, True):
        tables["activities", online] = doings.recognize(events, home=home, online=online)
        tables["trained", online] = model.recognize(events, online)
        tables["occupancy", online] = doings.occupancy(events, home=home, online=online)
    rows = {name: getattr(table, "frame", table).rows() for name, table in tables.items()}
    return rows | doings.Model.from_knowledge(home).pipeline().update(events).changes


@cache
def plain_outputs():
    return outputs(support.world().home)


@pytest.mark.parametrize("seed", range(2))
def test_swapping_rooms_and_objects_for_synonyms_changes_no_output(seed):
    random = Random(seed)
    data = support.world().home.to_data()
    for entry in data["sensors"].values():
        for root in entry.keys() & {"room", "object"}:
            entry[root] = random.choice(lexicon().synonyms[root, VOCABULARY.concept(entry[root], root).name])
    swapped = outputs(Home.from_data(data))
    assert [name for name, output in plain_outputs().items() if swapped[name] != output] == []
