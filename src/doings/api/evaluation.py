"""Comparing methods on labelled homes."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any, Unpack

import polars as pl

from doings.core.errors import InputError, warn
from doings.core.events import Events
from doings.core.progress import track
from doings.core.spans import Labels, Timeline
from doings.evaluation import cluster, exchange, manifest, running
from doings.evaluation.cache import Cache
from doings.evaluation.exchange import Predictions
from doings.evaluation.options import Options
from doings.evaluation.protocols import Split
from doings.evaluation.recordings import Recording, locate
from doings.evaluation.results import Evaluation
from doings.home.home import Home
from doings.io.reading import ReadOptions, read_labels
from doings.pipeline import registry

File = str | Path
Homes = Events | File | Sequence[File] | Mapping[str, Any]
"""Events; paths of home folders or labelled logs; or by name anything with a `home`, `events` and `labels`."""
Methods = Sequence[Any] | Mapping[str, Any]
"""Names or scikit-learn estimators; in a mapping, under the names to show them by."""


def evaluate(
    homes: Homes,
    labels: Labels | File | None = None,
    *,
    home: Home | None = None,
    methods: Methods = (),
    predictions: Sequence[File] | Mapping[str, Timeline] = (),
    split: Split = "time",
    online: bool = False,
    shuffled: bool = False,
    curve: bool = False,
    residents: bool = False,
    seed: int = 0,
    cache: File | None = None,
    workers: int = 0,
    scheduler: str | None = None,
    **reading: Unpack[ReadOptions],
) -> Evaluation:
    """Train and score each of `methods` (names or scikit-learn estimators), and score `predictions` made elsewhere.

    Scores kept in the folder `cache` are not worked out again. The work is done in this process, unless there are
    local Dask `workers` or a `scheduler`.
    """
    if unknown := reading.keys() - ReadOptions.__annotations__:
        raise TypeError(f"evaluate() got an unexpected keyword argument '{min(unknown)}'")
    options = Options.checked(
        split=split, online=online, shuffled=shuffled, curve=curve, residents=residents, seed=seed
    )
    entrants = _named(methods) or _named([] if predictions else [registry.DEFAULT])
    if isinstance(renames := reading.get("label_map"), str | Path):
        reading["label_map"] = _absolute(renames)
    predictions = [predictions] if isinstance(predictions, str | Path) else predictions
    request = {
        "homes": [str(path.resolve()) for path in _paths(homes)] or None,
        "labels": None if labels is None or isinstance(labels, Labels) else _absolute(labels),
        "home": home and home.to_data(),
        "methods": {name: _written(method) for name, method in entrants.items()},
        "predictions": [] if isinstance(predictions, Mapping) else [_absolute(path) for path in predictions],
        "reading": reading,
    }
    spelling: Any = {name: value for name, value in reading.items() if name in ("encoding", "date_order", "strict")}
    if isinstance(predictions, Mapping):
        entrants |= {name: Predictions(timeline) for name, timeline in predictions.items()}
    else:
        names = [Path(path).name for path in predictions]
        for name, path in zip(names, predictions, strict=True):
            entrants[name if names.count(name) == 1 else _absolute(path)] = Predictions(read_labels(path, **spelling))
    kept = Cache(Path(cache) if cache else None)
    run = running.Run(_readers(homes, labels, home, dict(reading)), entrants, options, kept)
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
    options = Options.checked(split=split, residents=residents)
    whole = [read() for read in track(_readers(homes, labels, home, dict(reading)).values(), "Homes")]
    recordings = [part for each in whole for part in (each.by_resident() if residents else [each])]
    return exchange.export(recordings, options.split, Path(folder))


def _named(methods: Methods) -> dict[str, Any]:
    """A mistyped name is refused before any work is done."""
    if not isinstance(methods, Mapping):
        every = [registry.DEFAULT, *(name for name in registry.CLASSIC if name != "lstm")]
        given = methods if isinstance(methods, list | tuple) else [methods]
        given = [each for method in given for each in (every if method == "all" else [method])]
        methods = {_written(method): method for method in given}
    for method in methods.values():
        registry.for_method(method)
    return dict(methods)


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
        return {name: partial(Recording.of, name, home or h.home, h.events, h.labels) for name, h in homes.items()}
    given, file = (labels, None) if isinstance(labels, Labels) or labels is None else (None, Path(labels))
    return {files.name: partial(files.read, home, given, reading) for files in locate(_paths(homes), file)}
