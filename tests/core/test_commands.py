import json
import subprocess
import sys
import zipfile

import polars as pl
import pytest

import doings
from doings.io.writing import atomic


@pytest.fixture(scope="module")
def folder(world, model, tmp_path_factory):
    folder = tmp_path_factory.mktemp("home")
    world.save(folder)
    model.save(folder / "model")
    return folder


def refusal(result):
    assert result.status == 2
    assert result.err.count("\n") == 1
    return result.err


@pytest.mark.parametrize("online", [False, True])
def test_a_saved_model_recognises_as_the_one_in_memory(cli, folder, world, model, online, tmp_path):
    out = tmp_path / "timeline.parquet"
    words = ["--online"] * online
    assert cli("recognize", folder / "events.csv", "--model", folder / "model", *words, "--out", out).status == 0
    assert pl.read_parquet(out).equals(model.recognize(world.events, online).to_polars())


def test_a_model_is_plain_data_and_private(folder):
    assert {name.rpartition(".")[2] for name in zipfile.ZipFile(folder / "model").namelist()} == {"json", "npy"}
    assert (folder / "model").stat().st_mode & 0o077 == 0


@pytest.mark.parametrize("damage", [lambda b: b[: len(b) // 2], lambda b: b[:900] + bytes(99) + b[999:], lambda b: b""])
def test_a_damaged_model_is_refused(cli, folder, tmp_path, damage):
    (tmp_path / "bad").write_bytes(damage((folder / "model").read_bytes()))
    assert "bad: damaged" in refusal(cli("recognize", folder / "events.csv", "--model", tmp_path / "bad"))


@pytest.mark.parametrize("newer", [{"version": 99}, {"parts": {"home": 1, "activities": 99}}])
def test_a_newer_model_is_refused(cli, folder, tmp_path, newer):
    with zipfile.ZipFile(folder / "model") as old, zipfile.ZipFile(tmp_path / "new", "w") as new:
        for name in old.namelist():
            data = old.read(name)
            new.writestr(name, json.dumps(json.loads(data) | newer) if name == "manifest.json" else data)
    assert "newer doings" in refusal(cli("recognize", folder / "events.csv", "--model", tmp_path / "new"))


@pytest.mark.parametrize(
    ("name", "text", "words", "cause"),
    [
        ("l.csv", "start,end,activity\n2001-01-01 09:00,2001-01-01 10:00,x", "train LOG --labels", "overlaps the log"),
        ("h.toml", 'name = "x"\ntimezone = "Mars/Olympus"', "recognize LOG --home", "line 2: timezone: unknown time"),
        ("h.toml", '[sensors]\na = { kind = "smell" }', "recognize LOG --home", "line 2: sensors.a.kind"),
        ("h.toml", "version = 99", "recognize LOG --home", "newer doings"),
        ("e.csv", "time,sensor,value\n2025-01-06 09:00,stranger,on", "recognize --model MODEL", "shares no sensor"),
        ("e.csv", "", "recognize --model MODEL", "empty"),
    ],
)
def test_bad_input_gets_one_line_and_leaves_the_old_output(cli, folder, tmp_path, name, text, words, cause):
    (tmp_path / name).write_text(text)
    (out := tmp_path / "out").write_text("old")
    words = [{"LOG": folder / "events.csv", "MODEL": folder / "model"}.get(word, word) for word in words.split()]
    said = refusal(cli(*words, tmp_path / name, "--out", out))
    assert name in said and cause in said
    assert out.read_text() == "old"


@pytest.mark.parametrize(("command", "found"), [("recognize", "cooking"), ("occupancy", "asleep"), ("ask", "guess_1")])
def test_with_no_home_file_the_names_are_read(cli, folder, command, found):
    done = cli(command, folder / "events.csv")
    assert found in done.out and "guessed from the sensors' names" in done.err


def test_a_result_never_replaces_an_input(cli, folder):
    assert "would replace" in refusal(cli("recognize", folder / "events.csv", "--out", folder / "events.csv"))


def test_a_write_that_fails_midway_leaves_the_old_file(tmp_path):
    (out := tmp_path / "out.csv").write_text("old")
    with pytest.raises(doings.InputError, match="no space"), atomic(out) as draft:
        draft.write_text("half")
        raise OSError(28, "No space left on device")
    assert [(file.name, file.read_text()) for file in tmp_path.iterdir()] == [("out.csv", "old")]


def imported_by(*words):
    done = subprocess.run([sys.executable, "-X", "importtime", "-m", "doings", *words], capture_output=True, text=True)
    assert done.returncode == 0
    return {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}


def test_help_imports_no_numeric_stack():
    assert not imported_by("--help") & {"numpy", "polars", "numba", "pandas", "pydantic"}


def test_recognising_imports_no_learner(folder):
    assert not imported_by("recognize", folder / "events.csv", "--model", folder / "model") & {"sklearn", "pandas"}
