"""The scripted tasks: each is learned from three quarters of its faultless runs, and checked on the rest and on
the runs with a real error."""

from collections import Counter

import numpy as np

import doings
from benchmarks.figures.cache import measured
from benchmarks.figures.tables import table
from benchmarks.measure import DATA
from doings.pipeline.tasks import FALSE_ALARMS
from doings.published.puck.classifier import BALANCES

FOLDER = DATA / "tasks"
FOLDS = 4
SVM = "a one-class SVM on sensor counts"
METHODS = ("doings", SVM, "gaussian", *(f"puck {balance}" for balance in BALANCES))


def scripted_errors():
    tasks = sorted(path.name for path in FOLDER.glob("normal/*"))
    files = sorted(path for path in FOLDER.rglob("*") if path.is_file())
    rows = []
    for method in METHODS:
        rates = measured(method, "tasks", files, lambda method=method: [_rates(task, method) for task in tasks])
        name = method if method == SVM else ", ".join(f"`{word}`" for word in method.split())
        rows.append([name, *(f"{caught:.2f}, {false:.2f}" for caught, false in [np.mean(rates, 0), *rates])])
    return table(["caught, false alarms", "mean", *(task.replace("_", " ") for task in tasks)], rows)


def _rates(task, method):
    """The share of erroneous runs that draw a prompt, and of unseen faultless ones."""
    home = doings.Home.load(FOLDER / "home.toml")
    normal = doings.tasks.read_runs(FOLDER / "normal" / task, home)
    errors = doings.tasks.read_runs(FOLDER / "error" / task, home)
    rates = []
    for fold in range(FOLDS):
        training = [run for number, run in enumerate(normal) if number % FOLDS != fold]
        flags = _one_class_svm(training) if method == SVM else _prompts(training, home, *method.split())
        rates.append([np.mean([flags(run) for run in runs]) for runs in (errors, normal[fold::FOLDS])])
    return np.mean(rates, 0).tolist()


def _prompts(training, home, *method):
    model = doings.tasks.learn(training, home, "task", *method)
    return lambda run: len(model.check([run])) > 0


def _one_class_svm(training):
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler
    from sklearn.svm import OneClassSVM

    sensors = sorted({sensor for run in training for sensor in run.sensors})

    def counts(run):
        seen = Counter(sensor for _, sensor, _ in run.rows())
        return np.log1p([seen[sensor] for sensor in sensors])

    # A wide kernel: with scikit-learn's default, a dozen runs make nearly every new one an outlier.
    svm = make_pipeline(StandardScaler(), OneClassSVM(nu=FALSE_ALARMS, gamma=0.1 / len(sensors)))
    svm.fit([counts(run) for run in training])
    return lambda run: svm.predict([counts(run)])[0] < 0
