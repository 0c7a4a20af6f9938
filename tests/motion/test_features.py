import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import doings
from doings.motion.resampling import resampled
from doings.numeric.statistics import statistics


def test_the_worked_example_of_five_yaws(tmp_path):
    yaws = -1.7854, -1.6375, -1.2686, -1.0639, -1.1032
    (tmp_path / "phone.txt").write_text("".join(f"2015-09-09 21:57:{8 + n:02} Yaw {y}\n" for n, y in enumerate(yaws)))
    (row,) = doings.motion.features(tmp_path / "phone.txt").to_dicts()
    expected = {
        "max": -1.0639, "min": -1.7854, "sum": -6.8586, "mean": -1.3717, "median": -1.2686, "std": 0.3238,
        "mean_abs_dev": 0.2718, "zero_crossings": 1, "mean_crossings": 1, "iqr": 0.5343,
        # Cook's slides have -1.2686 (the median itself), -0.3292 and -2.1163 (with two different divisors).
        "median_abs_dev": 0.2047, "skewness": -0.3290, "kurtosis": -1.6186,
    }  # fmt: skip
    assert {name: row[f"yaw_{name}"] for name in expected} == pytest.approx(expected, abs=1e-4)
    assert [row[name] for name in ("day_of_year", "day_of_week", "hour", "minute", "second")] == [
        251,
        3,
        21,
        1317,
        79028,
    ]


@given(st.lists(st.integers(-50, 50), min_size=2, max_size=40).filter(np.ptp))
def test_statistics_agree_with_scipy(numbers):
    x = np.array(numbers) / 4
    found = statistics(np.concatenate([[9], x, [9]]), np.array([0, 1, 1]), np.array([1, len(x) + 1, 1]))
    crossings = [np.diff(x > level).sum() for level in (np.median(x), x.mean())]
    assert found[1] == pytest.approx(
        [
            *(x.max(), x.min(), x.sum(), x.mean(), np.median(x), x.std(ddof=1), abs(x - x.mean()).mean()),
            *(stats.median_abs_deviation(x), *crossings, stats.iqr(x), stats.skew(x), stats.kurtosis(x)),
            *((x**2).mean(), abs(np.diff(x)).mean()),
        ],
        abs=1e-9,
    )
    assert np.isfinite(found[0]).all() and np.isnan(found[2]).all()


def test_spectra_magnitudes_and_correlations_at_an_irregular_rate():
    time = np.sort(np.random.default_rng(0).uniform(0, 10.2, 2000))
    wave = np.sin(2 * np.pi * 2 * time)
    table = doings.motion.features(pl.DataFrame({"time": time, "x": 3 * wave, "y": -4 * wave, "z": 0 * wave}))
    assert table["x_peak_frequency"].to_list() == pytest.approx([2, 2], abs=0.01)
    assert table["x_power_1.5hz"].to_list() == pytest.approx([4.5, 4.5], rel=0.05)
    assert table["acceleration_magnitude_max"][0] == pytest.approx(5, abs=0.01)
    assert table.select("^.*correlation$").row(0) == pytest.approx((-1, 0, 0), abs=1e-5)


def test_distance_from_slow_fixes_among_quick_readings():
    time = np.arange(200) / 10
    north = [[0, 0.001, 0.002, 0.001][row // 10] if row % 10 == 0 and row < 40 else None for row in range(200)]
    frame = pl.DataFrame({"time": time, "heart": time, "Latitude": north}, strict=False)
    table = doings.motion.features(frame.with_columns(Longitude=pl.col("Latitude") * 0), 10)
    assert table.select("distance", "displacement").row(0) == pytest.approx((333.6, 111.2), abs=0.1)
    assert table.select("distance", "latitude_mean", "latitude_peak_frequency").row(1) == (None, None, None)


def test_windows_overlap_follow_segments_and_never_cross_a_gap(person):
    frame = person(0, ("walking", "sitting"), seconds=10)
    assert len(doings.motion.features(frame, 4, 1)) == 17
    assert doings.motion.features(frame, None)["activity"].to_list() == ["walking", "sitting"]
    broken = doings.motion.features(pl.concat([frame[:300], frame[500:]]), 4, groups=["time"])
    assert broken["second"].to_list() == [32400, 32410, 32414] and broken.width == 8


def test_resampling_averages_rather_than_aliases():
    time = np.arange(1000) * 10_000
    values = np.array([time / 1e6, np.cos(2 * np.pi * 25 * time / 1e6)])
    (window,) = resampled((time, values), np.array([5e6]), np.array([40_000.0]), np.array([[0, 10**7]]), 50)
    assert window[0] == pytest.approx(4.02 + np.arange(50) * 0.04) and abs(window[1]).max() < 1e-5


@pytest.mark.parametrize("options", [["--seconds", 0], ["--step", "nan"], ["--group", "colour"], ["--segments"]])
def test_bad_options_get_one_line(cli, person, tmp_path, options):
    person(0, seconds=2).drop("activity").write_csv(tmp_path / "a.csv")
    done = cli("motion", "features", tmp_path / "a.csv", *options)
    assert done.status == 2 and done.err.count("\n") == 1
