"""Comparing methods on labelled homes."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, Unpack

import polars as pl

from doings.core.errors import InputError, warn
from doings.core.events import Events
from doings.core.progress import track
from doings.core.spans import Labels, Timeline
from doings.evaluation import cluster, folds, manifest, running
from doings.evaluation.cache import ScoreCache
from doings.evaluation.options import EvaluationOptions
from doings.evaluation.predictions import Predictions
from doings.evaluation.protocols import Split
from doings.evaluation.recordings import Recording, locate
from doings.evaluation.results import Evaluation
from doings.evaluation.supervision import split_supervision
from doings.home.home import Home
from doings.io.reading import ReadOptions, read_events, read_labels
from doings.pipeline import registry
from doings.pipeline.model import Model

File = str | Path
Homes = Events | File | Sequence[File] | Mapping[str, Any]
"""Events; paths of home folders or labelled logs; or by name, each a path, `(events, labels)`,
`(events, labels, home)`, or anything with those three as attributes."""
Methods = Sequence[Any] | Mapping[str, Any]
"""Names or scikit-learn estimators; in a mapping, under the names to show them by."""


def evaluate(
    homes: Homes,
    labels: Labels | File | None = None,
    *,
    home: Home | None = None,
    methods: Methods = (),
    predictions: Any = (),
    models: Sequence[File | Model] | Mapping[str, File | Model] = (),
    split: Split = "time",
    online: bool = False,
    shuffled: bool = False,
    curve: bool = False,
    residents: bool = False,
    seed: int = 0,
    seeds: int = 1,
    cache: File | None = None,
    workers: int = 0,
    scheduler: str | None = None,
    **reading: Unpack[ReadOptions],
) -> Evaluation:
    """Train and score each of `methods` (names or scikit-learn estimators), each with `seeds` seeds.

    `predictions` made elsewhere (files, frames or timelines) and saved `models`, which may be of another home, are
    scored on the same time. Like the methods, they may be given in a mapping, under the names to show them by.

    Scores kept in the folder `cache` are not worked out again. The work is done in this process, unless there are
    local Dask `workers` or a `scheduler`.
    """
    if unknown := reading.keys() - ReadOptions.__annotations__:
        raise TypeError(f"evaluate() got an unexpected keyword argument '{min(unknown)}'")
    options = EvaluationOptions.checked(
        split=split, online=online, shuffled=shuffled, curve=curve, residents=residents, seed=seed, seeds=seeds
    )
    predictions = _by_name(predictions, "predictions")
    models = _by_name(models, "model")
    entrants = _named(methods) or _named([] if predictions or models else [registry.DEFAULT])
    if isinstance(renames := reading.get("label_map"), str | Path):
        reading["label_map"] = _absolute(renames)
    request = {
        "homes": [str(path.resolve()) for path in _paths(homes)] or None,
        "labels": None if labels is None or isinstance(labels, Labels) else _absolute(labels),
        "home": home and home.to_data(),
        "methods": {name: _written(method) for name, method in entrants.items()},
        "predictions": [_absolute(each) for each in predictions.values() if isinstance(each, str | Path)],
        "models": [_absolute(each) for each in models.values() if isinstance(each, str | Path)],
        "reading": reading,
    }
    spelling: Any = {name: value for name, value in reading.items() if name in ("encoding", "date_order", "strict")}
    if shared := (entrants.keys() & {*predictions, *models}) | (predictions.keys() & models.keys()):
        raise InputError(f"two of the things to compare are called {min(shared)}")
    entrants |= {name: each if isinstance(each, Model) else Model.load(each) for name, each in models.items()}
    entrants |= {name: Predictions(source, spelling) for name, source in predictions.items()}
    kept = ScoreCache(Path(cache) if cache else None)
    run = running.EvaluationRun(_readers(homes, labels, home, dict(reading)), entrants, options, kept)
    on_dask = partial(cluster.on_dask, workers=workers, scheduler=scheduler)
    return run.finish(on_dask if workers or scheduler else running.in_process, request)


def repeat_evaluation(path: File, homes: Homes | None = None, *, methods: Methods = (), **more: Any) -> Evaluation:
    """Do again what a manifest records, and warn of whatever has changed. `homes` says where the data now is.

    A file is not trusted to name code: estimators run only if they are among `methods`. `more` goes to `evaluate`.
    """
    before = manifest.Manifest.load(path)
    asked = before.request
    allowed = {_written(method): method for method in _named(methods).values()}
    for method in asked.methods.values():
        if method not in allowed and method.partition("(")[0].strip() not in registry.METHODS:
            raise InputError(f"names the estimator {method}; if you trust it, give it again with --method", path)
    if homes is None and not asked.homes:
        raise InputError("was made from data in memory; give that data again", path)
    arguments: dict[str, Any] = {
        "labels": asked.labels,
        "home": Home.from_data(asked.home) if asked.home else None,
        "methods": {name: allowed.get(method, method) for name, method in asked.methods.items()},
        "predictions": asked.predictions,
        "models": asked.models,
    }
    arguments = asked.reading | arguments | before.options.model_dump() | more
    again = evaluate(asked.homes or [] if homes is None else homes, **arguments)
    for change in before.changes(again.manifest):
        warn(change)
    return again


def export_folds(
    homes: Homes,
    folder: File,
    labels: Labels | File | None = None,
    *,
    home: Home | None = None,
    split: Split = "time",
    residents: bool = False,
    **reading: Unpack[ReadOptions],
) -> pl.DataFrame:
    """Write the homes and the folds that `evaluate` would use, for a method that runs elsewhere."""
    options = EvaluationOptions.checked(split=split, residents=residents)
    whole = [read() for read in track(_readers(homes, labels, home, dict(reading)).values(), "Homes")]
    recordings = [part for each in whole for part in (each.by_resident() if residents else [each])]
    return folds.export(recordings, options.split, Path(folder))


def _named(methods: Methods) -> dict[str, Any]:
    """A mistyped name is refused before any work is done."""
    if not isinstance(methods, Mapping):
        every = [registry.DEFAULT, *(name for name in registry.CLASSIC if name != "lstm")]
        given = methods if isinstance(methods, list | tuple) else [methods]
        given = [each for method in given for each in (every if method == "all" else [method])]
        methods = {_written(method): method for method in given}
    for method in methods.values():
        registry.for_method(split_supervision(method)[0])
    return dict(methods)


def _by_name(given: Any, noun: str) -> dict[str, Any]:
    """One thing, several, or a mapping, as a mapping. A file goes by its name, and anything else by `noun`."""
    if isinstance(given, Mapping):
        return dict(given)
    items = list(given) if isinstance(given, list | tuple) else [given]
    names = [Path(item).name if isinstance(item, str | Path) else noun for item in items]
    return {
        name if names.count(name) == 1 else _absolute(item) if isinstance(item, str | Path) else f"{noun} {n}": item
        for n, (name, item) in enumerate(zip(names, items, strict=True), 1)
    }


def _written(method: object) -> str:
    return " ".join(str(method).split())


def _paths(homes: Homes) -> list[Path]:
    if isinstance(homes, Events | Mapping):
        return []
    return [Path(path) for path in ([homes] if isinstance(homes, str | Path) else homes)]


def _absolute(path: File) -> str:
    """A name that is no file here is one to look for in each home's folder."""
    return str(Path(path).resolve() if Path(path).exists() else path)


def _readers(
    homes: Homes, labels: Labels | File | None, home: Home | None, reading: dict[str, Any]
) -> dict[str, Callable[[], Recording]]:
    if isinstance(homes, Events):
        if labels is None:
            raise InputError("give the labels that go with these events")
        labels = labels if isinstance(labels, Labels) else read_labels(labels, home, **reading)
        home = home or Home()
        return {home.name: partial(Recording.of, home.name, home, homes, labels)}
    if not homes:
        raise InputError("no home was given")
    if isinstance(homes, Mapping):
        return {name: partial(_recording, name, each, labels, home, reading) for name, each in homes.items()}
    given, file = (labels, None) if isinstance(labels, Labels) or labels is None else (None, Path(labels))
    return {files.name: partial(files.read, home, given, reading) for files in locate(_paths(homes), file)}


def _recording(name: str, given: Any, labels: Labels | File | None, home: Home | None, reading: dict) -> Recording:
    """One entry of a mapping of homes. `home` replaces its own."""
    if isinstance(given, str | Path):
        readers = list(_readers(given, labels, home, reading).values())
        if len(readers) > 1:
            raise InputError(f"holds {len(readers)} homes, and not only {name}", given)
        return replace(readers[0](), name=name)
    if all(hasattr(given, part) for part in ("events", "labels", "home")):
        given = given.events, given.labels, given.home
    if not isinstance(given, tuple | list) or len(given) not in (2, 3):
        raise InputError(f"the home {name} must be a path, (events, labels) or (events, labels, home)")
    events, spans, own = (*given, None)[:3]
    home = home or (Home.load(own) if isinstance(own, str | Path) else own) or Home()
    events = events if isinstance(events, Events) else read_events(events, home, **reading)
    spans = spans.to_labels() if isinstance(spans, Timeline) else spans
    return Recording.of(name, home, events, spans if isinstance(spans, Labels) else read_labels(spans, home, **reading))
