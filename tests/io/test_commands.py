import doings
from doings.core.clock import DAY, HOUR, MINUTE, SECOND
from doings.stream.cleaning import clean
from doings.stream.health_review import health
from tests.io.test_research import DIALECTS

START = 20_000 * DAY


def test_init_drafts_the_simulated_flat(world, cli, tmp_path):
    doings.write(world.events, log := tmp_path / "events.csv")
    assert cli("init", log, "--out", tmp_path / "home.toml", "--timezone", "Europe/Oslo").status == 0
    home = doings.Home.load(tmp_path / "home.toml")
    assert home.timezone == "Europe/Oslo"
    for name in ("kitchen_motion", "front_door", "fridge", "kettle", "bed", "shower"):
        assert home.sensors[name] == world.home.sensors[name]
    assert "--force" in cli("init", log, "--out", tmp_path / "home.toml").err


def test_init_marks_what_it_could_not_tell(saved, cli):
    draft = cli("init", saved("2025-01-20 08:00:00 M001 ON\n2025-01-20 08:00:01 FrontDoorTemp 21\n")).out
    assert 'M001 = {kind = "motion"} # check: could not tell room' in draft
    assert "outside_door" not in draft and "could not tell the time zone" in draft


def test_init_reads_the_room_and_object_in_a_run_together_name(saved):
    stove = doings.draft_home(saved("2012-07-20,10:00:00,KitchenAStove,ON\n")).home.sensors["KitchenAStove"]
    assert (stove.room, stove.object) == ("kitchen", "stove")


def test_convert_writes_labels_and_never_over_its_input(saved, cli, tmp_path):
    log, labels = saved(DIALECTS["tabs"].format(d="2012-07-20")), tmp_path / "labels.csv"
    assert cli("convert", log, "--labels-out", labels, "--label-map", "sleep=sleeping").out.count("M01") == 2
    assert labels.read_text() == "start,end,activity\n2012-07-20T10:00:00.500,2012-07-20T10:05:00,sleeping\n"
    assert cli("convert", log, "--out", log).status == 2


def problems(*extra):
    """What is ill in five days when the kitchen fires every daytime hour, beside the extra rows."""
    rooms = {"kitchen": "motion", "hall": "motion", "bedroom": "presence"}
    listed = {name for _, name, _ in extra} | {"kitchen"}
    home = doings.Home.from_data({"sensors": {name: {"kind": rooms[name], "room": name} for name in listed}})
    hours = [START + hour * HOUR for hour in range(120) if hour % 24 > 6]
    usual = [(time + nth * SECOND, "kitchen", value) for time in hours for nth, value in enumerate(("ON", "OFF"))]
    found = health(clean(doings.Events.from_rows([*usual, *extra]), home), home)
    return found.select("sensor", "problem").rows()


def flips(name, start, count, every):
    return [(START + start + nth * every, name, ("OFF", "ON")[nth % 2]) for nth in range(count)]


def test_a_motion_sensor_left_on_is_stuck_but_a_night_of_presence_is_not():
    assert problems(*flips("hall", 80 * HOUR, 3, 14 * HOUR), *flips("bedroom", 85 * HOUR, 3, 9 * HOUR)) == [
        ("hall", "stuck")
    ]


def test_a_sensor_that_was_on_when_recording_paused_is_not_stuck():
    assert problems(*flips("hall", 119 * HOUR, 2, MINUTE), (START + 200 * HOUR, "hall", "OFF")) == []


def test_a_sensor_that_stops_or_stays_unavailable_is_silent():
    assert problems(*flips("hall", 7 * HOUR, 25, 30 * MINUTE)) == [("hall", "silent")]
    assert problems((START + 110 * HOUR, "hall", "unavailable")) == [("hall", "silent")]


def test_flips_in_the_night_are_flapping_but_someone_busy_is_not():
    assert problems(*flips("hall", 99 * HOUR, 121, 5 * SECOND)) == [("hall", "flapping")]
    assert problems(*flips("hall", 110 * HOUR + MINUTE, 121, 5 * SECOND)) == []
