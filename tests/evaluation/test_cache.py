import time

import pytest
from sklearn.naive_bayes import GaussianNB

import doings
from doings.evaluation import provenance


@pytest.fixture
def reused(flat, source, tmp_path):
    def run(events=flat.events, labels=flat.labels, **options):
        options = {"methods": ["hmm-last"], "home": flat.home, "cache": tmp_path / "kept"} | options
        return doings.evaluate(events, labels, **options).reused

    assert [run(), run()] == [0, 1]
    return run


def test_other_data_or_options_are_worked_out_again(reused, flat):
    assert not reused(events=flat.events[:-1])
    assert not reused(labels=flat.labels.between(flat.labels.start[9]))
    assert not reused(home=flat.home.model_copy(update={"pets": True}))
    assert not reused(methods=["hmm-last(seconds=120)"])
    assert not any(reused(**option) for option in ({"seed": 1}, {"online": True}, {"split": "day"}))


def test_a_method_is_known_by_what_it_is_and_not_by_its_name(reused):
    assert [reused(methods={"hmm-last": "hmm-raw"}), reused(methods={"mine": "hmm-last"})] == [0, 1]


@pytest.mark.parametrize("method", [GaussianNB(), f"{__name__}:GaussianNB"])
def test_a_users_own_code_always_runs(reused, method):
    assert [reused(methods=[method]), reused(methods=[method])] == [0, 0]


def test_another_version_of_a_library_is_worked_out_again(reused, monkeypatch):
    monkeypatch.setattr("sklearn.__version__", "99")
    assert not reused()


def test_code_edited_under_a_running_process_is_never_taken_for_the_new_code(reused, source, monkeypatch):
    source.write_text("window = 10")
    assert [reused(), reused()] == [0, 0]
    monkeypatch.setattr(provenance, "STARTED", time.time())
    assert [reused(), reused()] == [0, 1]


def test_nothing_is_kept_after_an_edit_in_the_middle_of_a_run(reused, source, tmp_path):
    class Editing(GaussianNB):
        def fit(self, rows, classes):
            source.write_text("window = 10")
            return super().fit(rows, classes)

    reused(methods=[Editing(), "hmm-raw"])
    assert len(list(tmp_path.glob("kept/*"))) == 1


def test_a_damaged_score_is_worked_out_again(reused, tmp_path):
    [path] = tmp_path.glob("kept/*")
    path.write_bytes(path.read_bytes()[:99])
    assert [reused(), reused()] == [0, 1]


def test_a_cache_that_cannot_be_written_costs_no_result(cli, folders, source):
    done = cli("evaluate", *folders(1), "--method", "hmm-last", "--cache", source / "inside_a_file")
    assert (done.status, done.out.count("\n")) == (0, 2)
    assert "scores are not being kept" in done.err


def test_the_environment_moves_the_cache(cli, folders, source, tmp_path, monkeypatch):
    monkeypatch.setenv("DOINGS_CACHE", str(tmp_path / "cache"))
    cli("evaluate", *folders(1), "--method", "hmm-last")
    assert sorted(path.suffix for path in tmp_path.glob("cache/*")) == [".json", ".scores"]
