"""The default recogniser beside the LSTM: F1 on the last third of each real home, and the CPU time of training."""

import time

import numpy as np

import doings
from benchmarks.measure import DATA, Figure
from doings.evaluation.protocols import tested_spans
from doings.evaluation.recordings import locate

METHODS = ("doings", "lstm")


def run(scratch):
    folders = sorted(path.parent for path in DATA.glob("homes/*/activities.csv"))
    if not folders:
        raise FileNotFoundError("the real homes are not among the recordings")
    home, events, labels, *_ = doings.simulate(days=3)
    for method in ("doings", "lstm(updates=1)"):  # so that neither is timed importing or compiling
        doings.train(events, labels, home=home, method=method)
    recordings = [files.read(None, None, {}) for files in locate(folders, None)]
    ours, theirs = (np.mean([_measured(recording, method) for recording in recordings], 0) for method in METHODS)
    for column, mode in enumerate(("with hindsight", "online")):
        detail = f"{ours[column]:.3f} against {theirs[column]:.3f}"
        yield Figure(f"F1 by time {mode}: lead over the LSTM", ours[column] - theirs[column], at_least=0, detail=detail)
    detail = f"{ours[2]:.1f} against {theirs[2]:.1f} CPU seconds a home"
    yield Figure("training: speed over the LSTM", theirs[2] / ours[2], at_least=5, detail=detail)


def _measured(recording, method):
    """F1 by time with hindsight and online, and the CPU seconds that training took for both."""
    cut = tested_spans(recording, "time")[0, 0]
    began = time.process_time()
    model = doings.train(recording.events.between(end=cut), recording.labels, home=recording.home, method=method)
    seconds = time.process_time() - began
    tested = recording.events.between(cut)
    f1 = [doings.score(model.recognize(tested, online), recording.labels, tested).f1()[0] for online in (False, True)]
    return [*f1, seconds]
