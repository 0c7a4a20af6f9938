from dataclasses import replace

import numpy as np
import polars as pl
import pytest

import doings
from doings import InputError, Labels, Timeline
from doings.evaluation.supervision import answered
from doings.io.writing import write_home
from doings.pipeline import registry
from doings.pipeline.transfer import match_sensors


def renamed(flat, rename):
    return flat._replace(labels=replace(flat.labels, frame=flat.labels.frame.with_columns(rename)))


def rewired(flat):
    """The same home with each sensor under the next one's name."""
    own = list(flat.home.sensors)
    names = dict(zip(own, own[1:] + own[:1], strict=True))
    home = flat.home.model_copy(update={"sensors": {names[name]: each for name, each in flat.home.sensors.items()}})
    return flat._replace(
        home=home, events=replace(flat.events, sensors=tuple(names.get(n, n) for n in flat.events.sensors))
    )


@pytest.fixture
def told(monkeypatch):
    """The truth that each fit was given."""
    truths = []
    real = registry.for_method

    def for_method(method):
        def fit(operations, truth, *arguments, **keywords):
            truths.append(truth)
            return real(method).fit(operations, truth, *arguments, **keywords)

        real(method)
        return type("Watched", (), {"fit": staticmethod(fit)})

    monkeypatch.setattr(registry, "for_method", for_method)
    return truths


@pytest.mark.parametrize(("method", "split"), [("knowledge", "time"), ("nectar", "time"), ("nectar", "day")])
def test_a_method_without_labels_is_given_none(flat, told, method, split):
    assert doings.evaluate({"flat": flat}, methods=[method], split=split).card().f1()[1] > 0.25
    assert [len(truth) for truth in told] == [0]


@pytest.mark.parametrize("method", ["doings(answers=2)", "nectar(answers=2)"])
def test_only_the_answers_are_given(flat, told, method):
    doings.evaluate({"flat": flat}, methods=[method])
    assert len(told[0]) == 0 < len(told[1]) <= 2 * 4


def test_only_the_labelled_days_are_given(flat, told):
    doings.evaluate({"flat": flat}, methods=["tree(days=1, max_depth=4)"])
    assert told[0].to_polars()["start"].dt.day().unique().to_list() == [9]


def test_an_answer_is_what_fills_most_of_the_span():
    truth = Timeline.from_rows([(0, 4, "a"), (4, 7, "b"), (7, 10, "a")])
    assert answered(Labels.from_rows([(3, 7, ""), (20, 30, "")]), truth).frame.rows() == [(3, 8, "b")]


@pytest.mark.parametrize(
    "method", ["tree(answers=3)", "knowledge(days=1)", "doings(days=0)", "doings(days=1,answers=1)"]
)
def test_supervision_that_makes_no_sense_is_refused(flat, method):
    with pytest.raises(InputError):
        doings.evaluate({"flat": flat}, methods=[method])


def test_homes_with_no_activity_name_in_common_are_refused(flats):
    homes = flats(2)
    homes["flat2"] = renamed(homes["flat2"], pl.col("activity") + "_there")
    with pytest.raises(InputError, match="--label-map"):
        doings.evaluate(homes, methods=["tree"], split="home")
    with pytest.raises(InputError, match="among the ontology's"):
        doings.evaluate({"flat2": homes["flat2"]}, methods=["nectar"])


def test_a_home_may_be_given_in_any_form(flat, folders):
    [folder] = folders(1)
    forms = {
        "path": folder,
        "pair": (flat.events, flat.labels),
        "frames": (flat.events.to_polars(), flat.labels.to_pandas(), flat.home),
        "object": flat,
    }
    table = doings.evaluate(forms, home=flat.home, methods=["hmm-last"]).to_polars()
    assert (table["home"].to_list()[:4], np.ptp(table["time_f1"].to_numpy()) < 1e-9) == (list(forms), True)
    with pytest.raises(InputError, match="must be a path"):
        doings.evaluate({"odd": 3})


def test_a_model_transfers_through_both_home_files(flats, cli, tmp_path):
    first, second = flats(2).values()
    model = doings.train(first.events, first.labels, home=first.home, method="tree")
    other = rewired(second)
    expected = model.recognize(second.events)
    moved = doings.recognize(other.events, model, home=other.home, transfer=True)
    assert doings.score(moved, expected.to_labels(), second.events).by_time.accuracy > 0.98
    assert doings.evaluate({"other": other}, models=[model]).card().f1()[1] > 0.4
    model.save(tmp_path / "model")
    write_home(other.home, tmp_path / "home.toml")
    doings.write(other.events, tmp_path / "events.csv")
    done = cli(
        "recognize",
        tmp_path / "events.csv",
        "--model",
        tmp_path / "model",
        "--home",
        tmp_path / "home.toml",
        "--transfer",
    )
    assert pl.read_csv(done.out.encode())["activity"].to_list() == moved.label.to_list()


def test_sensors_are_matched_by_what_they_are():
    def sensors(**listed):
        fields = {
            name: dict(zip(("kind", "room", "object"), words.split(), strict=False)) for name, words in listed.items()
        }
        return list(doings.Home.from_data({"sensors": fields}).catalogue)

    known = sensors(a="contact kitchen fridge", b="motion bedroom", c="flow kitchen sink")
    new = sensors(a="presence bedroom_2", x="contact pantry refrigerator", y="flow bathroom sink", z="motion office")
    assert match_sensors(new, known) == {"a": "b", "x": "a"}


def test_seeds_give_a_mean_a_spread_and_wider_intervals(world, tmp_path):
    methods = {"a_b": "tree(max_features=1)", "hmm": "hmm-last"}
    outcome = doings.evaluate({"50% & more": world}, methods=methods, seeds=3, seed=4)
    by_seed = outcome.by_seed().filter(method="a_b")
    assert by_seed["time_f1"][2] == doings.evaluate({"w": world}, methods=[methods["a_b"]], seed=6).card().f1()[0]
    table = outcome.to_polars()
    assert table["time_f1"][0] == pytest.approx(by_seed["time_f1"].mean())
    assert table["time_f1_sd"].to_list() == pytest.approx([by_seed["time_f1"].std(), 0])
    bounds = outcome.intervals().row(0, named=True)
    assert bounds["low"] < bounds["f1"] == pytest.approx(table["time_f1"][0]) and bounds["f1"] < bounds["high"]
    assert f"{table['time_f1'][0]:.3f} $\\pm$ {table['time_f1_sd'][0]:.3f}" in outcome.to_latex()
    assert "\na\\_b & " in outcome.to_latex()
    outcome.plot_comparison().save(tmp_path / "comparison.svg")
    assert "a_b" in (tmp_path / "comparison.svg").read_text()


@pytest.mark.parametrize("unit", ["slice", "event"])
def test_sequences_have_a_label_for_each_step(flat, cli, folders, tmp_path, unit):
    [folder] = folders(1)
    files = folder / "events.csv", "--labels", folder / "activities.csv", "--home", folder / "home.toml"
    assert cli("sequences", *files, "--unit", unit, "--length", 50, "--out", tmp_path / "x.npz").status == 0
    saved = np.load(tmp_path / "x.npz")
    assert saved["x"].shape == (*saved["y"].shape, len(saved["features"]))
    known = saved["y"] >= 0
    middles = saved["time"][known].astype(np.int64) + 15_000_000 * (unit == "slice")
    names = saved["activities"].tolist()
    assert (flat.labels.to_timeline().codes_at(middles, names, names.index("other")) == saved["y"][known]).all()
    assert known.mean() > 0.95
