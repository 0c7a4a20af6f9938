import numpy as np
import polars as pl
import pytest

import doings
from doings import InputError, Labels
from tests.support import at, log

SENSORS = "FrontDoor", "Entry", "Hall", "Kitchen", "KitchenCabinet", "LivingRoom"
# The worked example of Cook's activity learning lectures: seconds after 11:42, and a sensor.
SECONDS = """50.57 51.15 51.57 51.99 53.01 54.82 55.74 56.95 57.18 58.15 59.78 60.22 68.21 69.47 71.02
73.84 74.91 79.27 81.71 86.15 87.44 96.90 98.03 103.40 104.67 109.21 110.95 113.96 116.01 116.64"""
FIRED = "012110111223333333334333433335"
START = at("2017-02-22 11:42")
COMING_HOME = doings.Events.from_rows(
    (START + round(float(second) * 1e6), SENSORS[int(code)], "")
    for second, code in zip(SECONDS.split(), FIRED, strict=True)
)


def of(table, kind):
    return table.select(f"{kind}_{sensor}" for sensor in SENSORS).to_numpy()


def test_the_lectures_three_windows():
    table = doings.windows(COMING_HOME, size=10, step=10)
    assert table.select("day_of_year", "day_of_week", "hour", "minute", "second").rows() == [
        (53, 4, 11, 702, 42178),
        (53, 4, 11, 703, 42206),
        (53, 4, 11, 703, 42236),
    ]
    assert of(table, "count").tolist() == [[2, 6, 2, 0, 0, 0], [0, 0, 1, 9, 0, 0], [0, 0, 0, 7, 2, 1]]
    # The lecture drops fractions of a second, and takes the last use of the other sensors from before its log.
    assert table["duration"].to_list() == pytest.approx([8, 27, 29], abs=1)
    elapsed = of(table, "elapsed")
    assert [*elapsed[0, :3], *elapsed[1, :4], *elapsed[2]] == pytest.approx(
        [4, 1, 0, 32, 29, 27, 0, 62, 59, 57, 0, 12, 0], abs=1
    )


def test_the_shape_of_a_window():
    table = doings.windows(COMING_HOME, size=10, step=10)
    assert table.select("last_sensor", "previous_dominant", "earlier_dominant").rows() == [
        ("Hall", None, None),
        ("Kitchen", "Entry", None),
        ("LivingRoom", "Kitchen", "Entry"),
    ]
    assert table.select("transitions", "distinct_sensors").row(0) == (6, 3)
    assert table.select("pause", "level_change", "complexity").row(0) == pytest.approx(
        (0.97, 2.44 / 7.58, 1.371), abs=1e-3
    )


def test_windows_overlap_unless_they_step_by_their_length():
    assert len(doings.windows(COMING_HOME, size=10)) == 21
    apart, overlapping = (doings.windows(COMING_HOME, seconds=30, step=step) for step in (None, 10))
    assert of(apart, "count").sum(1).tolist() == [11, 10, 9]
    assert apart["duration"].to_list() == [30] * 3
    assert overlapping.gather_every(3).equals(apart)


def test_a_segment_includes_the_event_at_its_end():
    segments = Labels.from_rows([(*COMING_HOME.time[[10, 29]], "unpack"), (*COMING_HOME.time[[0, 9]], "enter")])
    table = doings.windows(COMING_HOME, segments=segments)
    assert (table["activity"].to_list(), of(table, "count").sum(1).tolist()) == (["enter", "unpack"], [10, 20])


def test_time_decay():
    table = doings.windows(COMING_HOME, size=10, weighting="decay")
    assert table["count_FrontDoor"][0] == pytest.approx(np.exp(-7.58 / 8) + np.exp(-3.33 / 8))


def test_mutual_information_weights():
    """Of 29 neighbouring pairs, two are Entry and then Hall, one is Hall twice, and none is FrontDoor and then Hall."""
    table = doings.windows(COMING_HOME, size=10, weighting="mutual")
    assert of(table, "count")[0, :3] == pytest.approx([0, 6 * 2 / 29, 2 * 1 / 29])


def test_dynamic_windows_follow_the_length_of_each_sensors_activity():
    names = ["tap"] * 2 + ["stove"] * 10 + ["sofa"] * 20
    events = doings.Events.from_rows((second * 10**6, name, "") for second, name in enumerate(names * 3))
    lengths = {"tap": 2, "stove": 10, "sofa": 20}
    starts = [(lap * 32 + names.index(name), name) for lap in range(3) for name in lengths]
    labels = Labels.from_rows([(start * 10**6, (start + lengths[name]) * 10**6 - 1, name) for start, name in starts])
    table = doings.windows(events, labels, size="dynamic").tail(32)
    sizes = table.select("last_sensor", pl.sum_horizontal(pl.selectors.starts_with("count_"))).unique()
    assert dict(sizes.rows()) == {"tap": 2, "stove": 10, "sofa": 10}


def test_numeric_sensors_get_statistics():
    home = doings.Home.from_data({"sensors": {"warmth": {"kind": "temperature"}}})
    events = log("09:00 hall\n09:01 warmth 18\n09:02 warmth 21\n09:03 hall\n09:09 hall")
    table = doings.windows(events, home=home, size=2)
    assert table.select("mean_of_warmth", "max_of_warmth").rows() == [(19.5, 21), (None, None)]


def test_earlier_activities_are_recognised_ones_and_never_the_labels(world):
    model = doings.train(world.events[:1500], world.labels, home=world.home, method="tree")
    table = doings.windows(world.events[:3000], world.labels, model=model)
    assert table["earlier_activity"][2:].equals(table["previous_activity"][1:-1])
    assert 0.5 < (table["previous_activity"] == table["activity"].shift()).mean() < 1


def test_the_command(cli, tmp_path):
    doings.write(COMING_HOME, tmp_path / "log.csv")
    assert cli("windows", tmp_path / "log.csv", "--size", 10, "--step", 10).out.count("\n") == 4
    assert cli("windows", tmp_path / "log.csv", "--size", "ten").status == 2


@pytest.mark.parametrize(
    "options",
    [
        {"size": 0},
        {"size": 5, "seconds": 5},
        {"seconds": float("nan")},
        {"step": 0.5},
        {"size": "dynamic"},
        {"weighting": "x"},
    ],
)
def test_bad_options(options):
    with pytest.raises(InputError):
        doings.windows(COMING_HOME, **options)


@pytest.mark.parametrize("options", [{"size": 1}, {"seconds": 1}])
def test_a_table_too_large_for_memory_is_refused(monkeypatch, options):
    monkeypatch.setattr("doings.published.classic.features.MOST_CELLS", 500)
    with pytest.raises(InputError, match="take a longer step"):
        doings.windows(COMING_HOME, **options)
    assert len(doings.windows(COMING_HOME, step=10, **options))


def test_a_table_is_the_same_in_blocks(monkeypatch):
    whole = doings.windows(COMING_HOME, size=3)
    monkeypatch.setattr("doings.published.classic.base.BLOCK", 4)
    assert doings.windows(COMING_HOME, size=3).equals(whole)


def test_a_log_too_long_for_memory_is_learned_from_some_of_its_windows(monkeypatch, world):
    monkeypatch.setattr("doings.published.classic.features.MOST_CELLS", len(world.events) * 20)
    with pytest.warns(doings.DoingsWarning, match="so one in . is learned from"):
        model = doings.train(world.events, world.labels, home=world.home, method="tree")
    assert doings.score(model.recognize(world.events), world.labels, world.events).by_event.accuracy > 0.7
