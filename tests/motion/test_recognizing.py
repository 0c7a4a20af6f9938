import numpy as np
import polars as pl
import pytest

import doings
from doings import DoingsWarning, InputError
from doings.motion.signals import signals_of

DAY = ["running", "sitting", "walking", "standing"]


def android(frame):
    """Gravity left in, in m/s², with the other sign."""
    total = {f"acc_{a}": -9.81 * (pl.col(f"gravity_{a}") + pl.col(f"user_acceleration_{a}")) for a in "xyz"}
    return frame.select("time", **total, **{f"Gyro {a.upper()}": f"rotation_rate_{a}" for a in "xyz"})


@pytest.mark.parametrize(
    "change",
    [
        lambda frame: frame,
        android,
        lambda frame: frame[::4],
        lambda frame: frame.filter(np.random.default_rng(0).random(len(frame)) < 0.5),
        lambda frame: frame.with_columns(-pl.col("^.*_[xy]$")),
    ],
    ids=["same", "android", "slow", "lossy", "upside down"],
)
def test_a_new_person_on_any_phone(motion_model, person, change):
    timeline = motion_model.recognize(change(person(9, DAY).drop("activity")))
    assert timeline.label.to_list() == DAY
    assert (timeline.end - timeline.start) / 1e6 == pytest.approx([20] * 4, abs=3.1)


def test_a_missing_gyroscope_warns_and_a_missing_accelerometer_refuses(motion_model, person):
    with pytest.warns(DoingsWarning, match="no rotation rate"):
        assert motion_model.recognize(person(9, DAY).drop("^rotation.*$")).label.to_list() == DAY
    with pytest.raises(InputError, match="needs acceleration with gravity"):
        motion_model.recognize(person(9).drop("^gravity.*$"))


def test_gaps_stay_gaps_and_a_silent_sensor_is_unknown(motion_model, person):
    frame = person(9, ["walking"] * 3).with_columns(heart=pl.lit(70))
    timeline = motion_model.recognize(pl.concat([frame[:1000], frame[1500:1501], frame[2000:]]))
    assert (timeline.end - timeline.start).tolist() == [20_000_000, 20_000, 20_000_000]
    timeline = motion_model.recognize(pl.concat([frame[:1000], frame[1000:].select("time", "heart")], how="diagonal"))
    assert timeline.label.to_list() == ["walking", "unknown"] and timeline.end[0] - timeline.start[0] < 24_000_000


def test_where_and_when_it_was_recorded_is_not_learned(person):
    frame = person(0).with_columns(yaw=1.0, latitude=52.0, longitude=4.0, altitude=9.0, magnetometer_x=3.0)
    frame = frame.with_columns(direction=90.0, height=9.0)
    names = {"acceleration with gravity", "rotation rate", "ground speed", "change of altitude", "change of height"}
    assert set(signals_of(doings.motion.read(frame))) == names


def test_a_strap_tells_the_left_side_from_the_right():
    def lying(seed):
        random = np.random.default_rng(seed)
        angle = np.repeat(np.array([0.4, -0.4] * 2) + random.normal(0, 0.08, 4), 375)
        axes = np.array([np.cos(angle), np.sin(angle), 0 * angle]) + random.normal(0, 0.01, (3, len(angle)))
        side = np.where(angle > 0, "left", "right")
        return pl.DataFrame(axes, list("xyz")).with_columns(time=np.arange(len(angle)) / 25, activity=side)

    model = doings.motion.train([lying(seed) for seed in range(6)])
    assert doings.motion.evaluate([lying(seed) for seed in range(6, 10)], model=model).confusion.accuracy > 0.9


def test_a_change_across_unlabelled_time_is_learned(person):
    frame = person(0, ["sitting", "walking"] * 5, seconds=5)
    frame = frame.with_columns(pl.when(pl.col("time").dt.second() % 5 > 0).then("activity"))
    assert np.exp(doings.motion.train(frame).transitions[0, 1]) == pytest.approx(9 / 39, abs=0.02)


def test_any_channels_at_a_slow_rate():
    def pulse(seed):
        beats = np.repeat([60, 130, 60], 100) + np.random.default_rng(seed).normal(0, 5, 300)
        return pl.DataFrame({"time": np.arange(300) * 2, "heart": beats, "activity": np.repeat(["a", "b", "a"], 100)})

    assert doings.motion.train(pulse(0)).recognize(pulse(1)).label.to_list() == ["a", "b", "a"]


def test_the_commands(cli, person, tmp_path):
    (people := tmp_path / "people").mkdir()
    for seed in range(2):
        person(seed).write_csv(people / f"{seed}.csv")
    assert cli("motion", "train", people, "--out", tmp_path / "m").status == 0
    found = cli("motion", "recognize", people / "0.csv", "--model", tmp_path / "m").out.splitlines()
    assert (
        found[0] == "start,end,activity,confidence" and found[1].startswith("2025-01-06T09:00:00,") and len(found) == 5
    )
    scores = cli("motion", "evaluate", people, "--model", tmp_path / "m", "--by-activity")
    assert pl.read_csv(scores.out.encode())["f1"].min() > 0.85
    assert "not a doings model" in cli("motion", "recognize", people / "0.csv", "--model", people / "0.csv").err
    assert "two or more" in cli("motion", "evaluate", people / "0.csv").err


def test_a_person_is_never_scored_by_a_model_that_saw_them(person):
    swapped = person(1).with_columns(pl.col("activity").reverse())
    table = pl.concat([person(0).with_columns(subject=1), swapped.with_columns(subject=2)])
    scores = doings.motion.evaluate(table)
    assert list(scores.people) == ["1", "2"] and scores.confusion.accuracy < 0.1


@pytest.mark.parametrize(("activity", "cause"), [(None, "nothing is labelled"), ("walking", "only 'walking'")])
def test_too_few_labels(person, activity, cause):
    with pytest.raises(InputError, match=cause):
        doings.motion.train(person(0).with_columns(activity=pl.lit(activity, pl.String)))
