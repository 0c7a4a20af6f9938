import gzip
import json
import sqlite3
from contextlib import closing

import pytest

import doings
from doings.io.drafting import draft
from doings.io.homeassistant import describe
from doings.stream.cleaning import clean
from tests.io.samples import rows

NOON = 1737374400  # 2025-01-20 12:00 UTC
HALL = "binary_sensor.pir_1"


@pytest.fixture
def recorder(tmp_path):
    """A database that is still open, its rows only in the write-ahead log. Its first run crashed."""
    with closing(sqlite3.connect(tmp_path / "home-assistant_v2.db")) as database:
        database.executescript(f"""PRAGMA journal_mode = WAL;
            CREATE TABLE schema_changes AS SELECT 53 schema_version;
            CREATE TABLE recorder_runs (start, "end", closed_incorrect);
            INSERT INTO recorder_runs VALUES ('2025-01-20 11:00:00', '2025-01-20 13:00:00', 1),
                ('2025-01-20 13:00:00', NULL, 0);
            CREATE TABLE states_meta (metadata_id, entity_id);
            INSERT INTO states_meta VALUES (1, '{HALL}'), (2, 'sun.sun'), (3, 'sensor.plug');
            CREATE TABLE state_attributes (attributes_id, shared_attrs);
            INSERT INTO state_attributes VALUES (1, '{{"device_class": "motion"}}'),
                (2, '{{"device_class": "voltage"}}');
            CREATE TABLE states (state_id, metadata_id, state, last_updated_ts, last_changed_ts, attributes_id);
            INSERT INTO states VALUES (1, 1, 'on', {NOON}, NULL, 1), (2, 1, 'on', {NOON + 1}, {NOON}, 1),
                (3, 2, 'above_horizon', {NOON}, NULL, NULL), (4, 1, 'on', {NOON + 3601}, NULL, 1),
                (5, 1, NULL, {NOON + 3609}, NULL, NULL), (6, 3, '230', {NOON + 3605}, NULL, 2);
            ALTER TABLE states ADD old_state_id;
            ALTER TABLE states ADD context_id_bin;
            ALTER TABLE states ADD context_parent_id_bin;
            ALTER TABLE states ADD context_user_id_bin;""")
        yield database


def test_a_running_recorder_gives_its_changes_and_its_downtime(recorder, tmp_path, saved):
    path = tmp_path / "home-assistant_v2.db"
    read = [(time[11:19], *rest) for time, *rest in rows(doings.read_events(path))]
    assert read == [
        ("12:00:00", HALL, "on [automated]"),
        ("12:00:01", "*", "unavailable"),
        ("13:00:00", "*", "available"),
        ("13:00:05", "sensor.plug", "230 [automated]"),
        ("13:00:09", HALL, "unavailable"),
    ]
    recorder.close()
    before = sorted(tmp_path.iterdir())
    assert len(doings.read_events(path)) == 5 and sorted(tmp_path.iterdir()) == before
    assert len(doings.read_events(saved(gzip.compress(path.read_bytes())))) == 5


def test_an_old_recorder_is_refused(recorder, tmp_path):
    recorder.executescript("UPDATE schema_changes SET schema_version = 30")
    with pytest.raises(doings.InputError, match="schema 30 is too old"):
        doings.read_events(tmp_path)


def test_a_draft_takes_rooms_and_the_zone_from_the_registries(recorder, tmp_path, saved):
    (tmp_path / ".storage").mkdir()
    stored = {
        "entity_registry": {"entities": [{"entity_id": HALL, "device_id": "child"}]},
        "device_registry": {
            "devices": [{"id": "hub", "area_id": "a"}],
            "child_devices": [{"id": "child", "parent_device_id": "hub"}],
        },
        "area_registry": {"areas": [{"id": "a", "name": "Lounge"}]},
        "config": {"time_zone": "Europe/Oslo"},
    }
    for name, data in stored.items():
        saved(json.dumps({"data": data}), f".storage/core.{name}")
    home = doings.draft_home(tmp_path).home
    assert (home.timezone, home.sensors[HALL].kind, home.sensors[HALL].room) == ("Europe/Oslo", "motion", "living_room")
    assert home.sensors["sensor.plug"].kind == "ignored"


def test_history_by_rest_websocket_and_panel_is_the_same(saved):
    first, second = "2025-01-20T12:00:00+00:00", "2025-01-20T12:00:01.5Z"
    rest = [[{"entity_id": HALL, "state": "off", "last_changed": first}, {"state": "on", "last_changed": second}], []]
    socket = {
        HALL: [{"s": "off", "lu": NOON}, {"s": "on", "lu": NOON + 1.5}, {"s": "on", "lu": NOON + 3, "lc": NOON + 1.5}]
    }
    reply = json.dumps({"id": 1, "type": "result", "success": True, "result": socket})
    panel = f"entity_id,state,last_changed,mode,mode\n{HALL},on,{second}\n{HALL},off,{first},heat,\n"
    logs = [doings.read_events(saved(text)) for text in (json.dumps(rest), json.dumps(socket), reply, panel)]
    for events in logs:
        assert rows(events) == [("2025-01-20 12:00:00", HALL, "off"), ("2025-01-20 12:00:01.500000", HALL, "on")]


@pytest.mark.parametrize(
    ("entity", "attributes", "entry", "kind"),
    [
        ("sensor.kitchen_plug_energy", {"device_class": "energy"}, {}, "ignored"),
        ("sensor.living_room_tv_channel", {}, {}, "ignored"),
        ("sensor.hall_motion_linkquality", {}, {"entity_category": "diagnostic"}, "ignored"),
        ("binary_sensor.phone_charging", {"device_class": "plug"}, {"platform": "mobile_app"}, "ignored"),
        ("device_tracker.printer", {"source_type": "router"}, {}, "ignored"),
        ("device_tracker.phone", {"source_type": "gps"}, {"entity_category": "diagnostic"}, "person"),
        ("cover.bedroom_blind", {"device_class": "blind"}, {}, "ignored"),
        ("cover.garage", {"device_class": "garage"}, {}, "contact"),
        ("binary_sensor.study", {"device_class": "occupancy"}, {}, "presence"),
        ("media_player.tv", {"device_class": "tv"}, {}, "player"),
    ],
)
def test_only_what_tells_of_people_is_drafted_as_a_sensor(entity, attributes, entry, kind):
    clues = describe([{"entity_id": entity, "attributes": attributes}], [{"entity_id": entity} | entry])
    assert draft(clues).home.sensors[entity].kind == kind


def test_a_plug_in_kilowatts_gets_its_unit():
    clues = describe([{"entity_id": "sensor.kettle", "attributes": {"unit_of_measurement": "kW"}}])
    kettle = draft(clues).home.sensors["sensor.kettle"]
    assert (kettle.kind, kettle.unit) == ("power", "kW")


def test_the_sun_in_a_panel_export_is_ignored(saved):
    log = saved("entity_id,state,last_changed\nsun.sun,above_horizon,2025-01-20T12:00:00.000Z\n")
    assert doings.draft_home(log).home.sensors["sun.sun"].is_ignored


def test_a_sensor_that_only_ever_says_on_keeps_each_firing(recorder, tmp_path):
    recorder.executescript("UPDATE states SET old_state_id = 2 WHERE state_id IN (1, 4)")
    assert [row[2] for row in rows(doings.read_events(tmp_path))].count("on") == 2


def test_another_database_in_the_folder_is_passed_over(recorder, tmp_path):
    with closing(sqlite3.connect(tmp_path / "zigbee.db")) as other:
        other.execute("CREATE TABLE devices (id)")
    assert len(doings.inspect(tmp_path).events) == 5


def test_a_row_that_an_upgrade_has_not_reached_is_reported(recorder, tmp_path):
    recorder.executescript(f"INSERT INTO states VALUES (7, NULL, 'on', {NOON + 3700}, NULL, NULL, NULL, 0, 0, 0)")
    assert doings.inspect(tmp_path).notes.filter(action="skipped")["line"].to_list() == [7]


def test_what_an_automation_or_an_app_commanded_is_marked(recorder, tmp_path):
    recorder.executescript(f"""INSERT INTO states_meta VALUES (4, 'switch.coffee'), (5, 'automation.morning');
        INSERT INTO states VALUES (10, 5, 'on', {NOON + 4000}, {NOON}, NULL, 1, x'01', NULL, NULL),
            (11, 4, 'on', {NOON + 4000}, NULL, NULL, 1, x'01', NULL, NULL),
            (12, 4, 'off', {NOON + 4100}, NULL, NULL, 1, x'02', x'09', NULL),
            (13, 4, 'on', {NOON + 4200}, NULL, NULL, 1, x'03', NULL, x'07'),
            (14, 4, 'off', {NOON + 4300}, NULL, NULL, 1, x'04', NULL, NULL);""")
    values = [value for _, sensor, value in rows(doings.read_events(tmp_path)) if sensor == "switch.coffee"]
    assert values == ["on [automated]", "off [automated]", "on [automated]", "off"]


def test_the_state_with_which_a_history_opens_is_no_sign_of_life(saved):
    states = [{"s": "on", "lu": NOON}, {"s": "off", "lu": NOON + 60}, {"s": "on", "lu": NOON + 90}]
    operations = clean(doings.read_events(saved(json.dumps({HALL: states}))), doings.Home())
    assert operations.is_sign.tolist() == [False, False, True]
