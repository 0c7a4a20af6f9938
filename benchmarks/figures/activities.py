"""Activities: from every label, from none to all, and interleaved. Each trial is one that `doings evaluate` runs."""

import numpy as np

from benchmarks.figures.cache import measured
from benchmarks.figures.tables import table
from benchmarks.measure import DATA
from doings.evaluation.metrics import Confusion
from doings.evaluation.options import EvaluationOptions
from doings.evaluation.recordings import locate
from doings.evaluation.results import F1, MEAN, Evaluation
from doings.evaluation.scoring import Scorecard
from doings.evaluation.trials import MethodTrial, TrialKey
from doings.pipeline.registry import CLASSIC

MODES = {"hindsight": False, "online": True}
UNITS = ("time", "event", "episode")
SCALE = {
    "none": ("knowledge", "nectar"),
    "3 answers a day": ("doings(answers=3)", "nectar(answers=3)"),
    "1 day": ("doings(days=1)", "forest-slices(days=1)"),
    "3 days": ("doings(days=3)", "forest-slices(days=3)"),
    "all": ("doings", "forest-slices", "lstm", "forest"),
}
INTERLEAVED = {
    "knowledge": "none",
    "nectar": "none",
    "nectar(answers=6, support=7.5)": "6 answers from each other person",
    "hmm-change(seconds=5)": "all of the other people's",
    "forest(window=10)": "all of the other people's",
}


def from_labels():
    homes = _homes("activities.csv")
    cards = {method: _by_time(method, homes) for method in ("doings", *CLASSIC)}
    means = {method: np.mean([[card.f1() for card in pair] for pair in own], 0) for method, own in cards.items()}
    ranked = sorted(means, key=lambda method: -means[method][0, 0])
    titles = ["method", *(f"{mode}: {unit}" if unit == "time" else unit for mode in MODES for unit in UNITS)]
    rows = [[f"`{method}`", *means[method].ravel()] for method in ranked]
    leads = [_lead(cards, means, mode, unit) for mode in range(len(MODES)) for unit in range(len(UNITS))]
    rows.append(["lead over the best rival (95% interval)", *leads])
    by_home = [
        [f"`{method}`", *(f"{hindsight.f1()[0]:.3f}, {online.f1()[0]:.3f}" for hindsight, online in cards[method])]
        for method in ranked[:3]
    ]
    names = (f"`{files.name}`" for files, _ in homes)
    return f"{table(titles, rows)}\n\n{table(['by time: hindsight, online', *names], by_home)}"


def from_no_labels_to_all():
    homes = _homes("everyday.csv")
    rows = []
    for given, methods in SCALE.items():
        for method in methods:
            summaries = [[card.summary() for card in pair] for pair in _by_time(method, homes)]
            f1 = np.mean([[(each["labelled_f1"], each["time_f1"]) for each in pair] for pair in summaries], 0)
            rows.append([f"`{method}`", given, *f1.ravel()])
    return table(
        ["method", "labels", "hindsight: labelled time", "all time", "online: labelled time", "all time"], rows
    )


def interleaved():
    """Leaving one person out, with everyone's labelled events pooled."""
    files = locate([DATA / "interleaved"], None)
    people = [each.read(None, None, {}) for each in files]
    names = sorted({name for person in people for name in person.labels.label})

    def pooled_f1(method):
        counts = np.zeros((len(MODES), len(names) + 1, len(names) + 1))
        for person in people:
            others = tuple(other for other in people if other is not person)
            trial = MethodTrial(TrialKey(person.name, method, "home"), person, method, False, 0, others)
            for mode, card in enumerate(trial.cards(list(MODES.values()))):
                codes = np.array([names.index(name) if name in names else -1 for name in card.names])
                np.add.at(counts[mode], (codes[:, None], codes), card.events)
        counts[:, -1] = 0
        return [Confusion((*names, "other"), each).macro_f1 for each in counts]

    paths = [path for each in files for path in _paths(each)]
    rows = [
        [f"`{method}`", given, *measured(method, "interleaved", paths, lambda method=method: pooled_f1(method))]
        for method, given in INTERLEAVED.items()
    ]
    return table(["method", "labels", *MODES], rows)


def _homes(labels):
    """The files and the recording of each home that has a file of labels by this name."""
    found = [locate([path.parent], path)[0] for path in sorted(DATA.glob(f"homes/*/{labels}"))]
    return [(files, files.read(None, None, {})) for files in found]


def _paths(files):
    return [*files.log, files.labels, files.home]


def _by_time(method, homes):
    """For each home, a scorecard for each of the MODES."""

    def cards(files, recording):
        trial = MethodTrial(TrialKey(files.name, method, "time"), recording, method, False, 0)
        data = measured(method, "time", _paths(files), lambda: [vars(c) for c in trial.cards(list(MODES.values()))])
        return [Scorecard.from_data(each) for each in data]

    return [cards(*home) for home in homes]


def _lead(cards, means, mode, unit):
    rival = max(CLASSIC, key=lambda method: means[method][mode, unit])
    both = {
        TrialKey(str(home), method, "time"): pair[mode]
        for method in ("doings", rival)
        for home, pair in enumerate(cards[method])
    }
    row = Evaluation(EvaluationOptions(), both).differences().filter(home=MEAN, measure=F1[unit]).row(0, named=True)
    return f"{row['difference']:.2f} ({row['low']:.2f} to {row['high']:.2f})"
