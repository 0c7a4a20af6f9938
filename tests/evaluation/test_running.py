import json
import sys
from xml.etree import ElementTree

import polars as pl
import pytest
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import doings
from doings import DoingsWarning

QUICK = "--method", "hmm-change", "--workers", 0
MARKS = "begin", "end"
MINE = """from sklearn.naive_bayes import GaussianNB
class Mine(GaussianNB): pass
"""


def test_the_command_states_its_protocol_and_writes_a_manifest(cli, folders, tmp_path):
    done = cli("evaluate", *folders(1), *QUICK, "--out", tmp_path / "scores.csv")
    assert done.status == 0
    assert "first two thirds" in done.err
    assert "the one that started last wins" in done.err
    manifest = json.loads((tmp_path / "scores.manifest.json").read_text())
    assert manifest["scores"][0]["time_f1"] == pytest.approx(pl.read_csv(tmp_path / "scores.csv")["time_f1"][0])
    assert (manifest["options"]["seed"], len(manifest["data"]["flat1"]["events"])) == (0, 64)
    assert "scikit-learn" in manifest["versions"]


def test_a_log_and_its_labels_are_one_home(cli, folders):
    [home] = folders(1)
    apart = cli(
        "evaluate", home / "events.csv", "--labels", home / "activities.csv", "--home", home / "home.toml", *QUICK
    )
    assert apart.out == cli("evaluate", home, *QUICK, "--fresh").out != ""


def test_a_bad_home_is_reported_and_a_rerun_does_only_that_one(cli, folders, source):
    homes = folders(3)
    labels = homes[1] / "activities.csv"
    good = labels.read_text()
    labels.write_text("")
    first = cli("evaluate", homes[0].parent, *QUICK, "--markdown")
    assert first.status == 1
    assert f"flat2 was left out: {labels}" in first.err
    assert first.out.startswith("| method | flat1 | flat3 | time F1 |")
    labels.write_text(good)
    second = cli("evaluate", *homes, *QUICK)
    assert (second.status, "2 of 3 results were reused" in second.err) == (0, True)
    assert second.out == cli("evaluate", *homes, *QUICK, "--fresh").out


def test_a_home_folder_without_its_log_is_reported(cli, folders):
    homes = folders(2)
    (homes[1] / "events.csv").unlink()
    done = cli("evaluate", homes[0].parent, *QUICK)
    assert (done.status, "flat2 was left out" in done.err) == (1, True)


def write_casas(flat, path):
    events, labels = flat.events.to_polars().rows(), flat.labels.to_polars()[:, :3].rows()
    marks = [
        (time, "M1", f"OFF {name} {mark}") for *span, name in labels for time, mark in zip(span, MARKS, strict=True)
    ]
    path.parent.mkdir(parents=True, exist_ok=True)
    lines = (f"{time:%F %T.%f} {sensor} {value}\n" for time, sensor, value in sorted(events + marks))
    path.write_text("".join(lines))


def test_casas_logs_in_one_folder_are_never_taken_for_one_home(cli, flats, tmp_path):
    for name, flat in flats(2).items():
        write_casas(flat, tmp_path / "flat" / f"{name}.txt")
        write_casas(flat, tmp_path / "nested" / name / "data")
    refused = cli("evaluate", tmp_path / "flat", *QUICK)
    assert (refused.status, "if each is a home" in refused.err) == (2, True)
    each = cli("evaluate", *sorted(tmp_path.glob("flat/*")), *QUICK)
    assert each.out == cli("evaluate", tmp_path / "nested", *QUICK).out
    assert pl.read_csv(each.out.encode())["home"].to_list() == ["flat1", "flat2", "(mean)"]


def test_a_terminal_gets_each_activity_and_the_confusion_matrix(cli, folders, monkeypatch):
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    activities, matrix = cli("evaluate", *folders(1), *QUICK).out.split("Confusion")
    assert "sleeping" in activities
    number, _, *shares = next(line for line in matrix.splitlines() if "sleeping" in line).split()
    assert int(shares[int(number) - 1]) > 50


def test_a_manifest_repeats_its_run_and_tells_of_changed_data(cli, folders, source, tmp_path):
    [home], manifest = folders(1), tmp_path / "run.json"
    first = cli("evaluate", home, "--method", "tree(max_features=5)", "--seed", 3, "--online", "--manifest", manifest)
    again = cli("evaluate", "--repeat", manifest)
    assert (again.out, "warning" in again.err) == (first.out, False)
    labels = home / "activities.csv"
    labels.write_text(labels.read_text().replace("cooking", "eating"))
    with pytest.warns(DoingsWarning) as warned:
        doings.repeat_evaluation(manifest)
    assert "flat1 is not what the manifest records: labels" in str(warned[0].message)


def test_a_manifest_records_a_method_and_not_only_its_name(flats, source, tmp_path):
    first = doings.evaluate(flats(1), methods={"tree": "hmm-last", "mine": GaussianNB()})
    first.save_manifest(tmp_path / "run.json")
    again = doings.repeat_evaluation(tmp_path / "run.json", flats(1), methods=GaussianNB())
    assert again.to_polars().equals(first.to_polars())


def test_a_manifest_cannot_choose_where_to_write(flats, tmp_path):
    manifest = doings.evaluate(flats(1), methods=["hmm-last"]).manifest
    manifest["request"]["reading"]["cache"] = str(tmp_path / "chosen")
    (tmp_path / "run.json").write_text(json.dumps(manifest))
    with pytest.raises(doings.InputError, match="damaged"):
        doings.repeat_evaluation(tmp_path / "run.json", flats(1))


def test_a_mistyped_keyword_is_not_ignored(flats):
    with pytest.raises(TypeError, match="'method'"):
        doings.evaluate(flats(1), method="tree")


def test_an_estimator_in_a_manifest_runs_only_if_it_is_named_again(cli, folders, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", sys.path.copy())
    (tmp_path / "my_method.py").write_text(MINE)
    first = cli("evaluate", *folders(1), "--method", "my_method:Mine", "--manifest", "run.json")
    del sys.modules["my_method"]
    refused = cli("evaluate", "--repeat", "run.json")
    assert (refused.status, "if you trust it" in refused.err, "my_method" in sys.modules) == (2, True, False)
    assert cli("evaluate", "--repeat", "run.json", "--method", "my_method:Mine").out == first.out != ""


def test_an_estimator_object_joins_in(flat):
    methods = {"mine": make_pipeline(StandardScaler(), GaussianNB())}
    row = doings.evaluate(flat.events, flat.labels, methods=methods).to_polars().row(0, named=True)
    assert (row["method"], row["auc"] > 0.7) == ("mine", True)


@pytest.mark.parametrize("split", ["time", "day", "home"])
def test_perfect_predictions_on_exported_folds_score_one(cli, folders, tmp_path, split):
    homes, exported, answers = folders(2), tmp_path / "folds", []
    assert cli("folds", *homes, "--split", split, "--out", exported).status == 0
    folds = pl.read_csv(exported / "folds.csv")
    assert set(folds["role"]) == {"train", "test"}
    for _, _, home, folder, start, end in folds.filter(role="test").iter_rows():
        [(start, end, _)] = doings.read_labels(
            pl.DataFrame({"start": [start], "end": [end], "activity": "-"})
        ).frame.rows()
        truth = doings.read_labels(exported / folder / "activities.csv").to_timeline().between(start, end)
        answers.append(truth.to_polars().with_columns(Home=pl.lit(home)))
    doings.write(pl.concat(answers), tmp_path / "mine.csv")
    done = cli("evaluate", *homes, "--predictions", tmp_path / "mine.csv", "--split", split, "--workers", 0)
    assert pl.read_csv(done.out.encode()).select("method", "time_f1", "event_f1").rows() == [("mine.csv", 1, 1)] * 3


def test_predictions_under_other_names_get_a_warning(flats):
    homes = flats(1)
    truth = homes["flat1"].labels.to_timeline()
    shouted = doings.Timeline(truth.frame.with_columns(pl.col("activity").replace("cooking", "Cooking")), truth.zone)
    with pytest.warns(DoingsWarning, match="is called Cooking"):
        outcome = doings.evaluate(homes, predictions={"mine": shouted})
    assert "predictions in mine" in outcome.manifest["data"]["flat1"]


@pytest.mark.parametrize("table", ["activities", "confusion", "differences", "roc", "curve"])
def test_each_table(cli, folders, table):
    done = cli("evaluate", *folders(1), *QUICK, "--method", "tapia", "--table", table)
    assert done.out.startswith("home,method,")
    assert done.out.count("\n") > 3


def test_plots_keep_names_as_text(flat, tmp_path):
    labels = doings.Labels(
        flat.labels.frame.with_columns(pl.col("activity").replace("cooking", "<b>'s")), flat.labels.zone
    )
    doings.evaluate({"../up": flat._replace(labels=labels)}, methods=["hmm-last"], curve=True).save_plots(tmp_path)
    texts = {
        path.name.split(".")[-2]: "".join(ElementTree.parse(path).getroot().itertext()) for path in tmp_path.iterdir()
    }
    assert "<b>'s" in texts["confusion"]
    assert "<b>'s" in texts["roc"]
    assert "hmm-last" in texts["curve"]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--method", "forrest"], "no method is called 'forrest'"),
        (["--method", "tree(max_depth=-1)"], "max_depth"),
        (["--method", "tree(window=0)"], "window"),
        (["--method", "tree(3)"], "cannot read the method"),
        (["--method", "tree(max_depth=len('ab'))"], "cannot read the method"),
        (["--method", "bayes(alpha=1)"], "no such setting"),
        (["--method", "doings(x=1)"], "takes no settings"),
        (["--method", "absent_module:Thing"], "No module named"),
        (["--method", "json:loads"], "not a scikit-learn estimator"),
        (["--method", "sklearn.linear_model:Ridge"], "not a classifier"),
        (["--labels", "absent.csv"], "absent.csv"),
        (["--split", "home"], "at least two"),
        (["--split", "day", "--curve"], "split by time"),
        (["--repeat", __file__], "not the manifest"),
        (["--repeat", __file__, "--online"], "leave out --online"),
    ],
)
def test_bad_input_gets_one_line(cli, folders, arguments, cause):
    done = cli("evaluate", *folders(1), *arguments)
    assert (done.status, done.err.count("\n")) == (2, 1)
    assert cause in done.err
