"""From a log and what people said about it to a model."""

from collections import Counter
from dataclasses import replace

import numpy as np
import polars as pl

from doings.activities.default import ActivityRecognizer
from doings.activities.knowledge.beliefs import Beliefs
from doings.activities.knowledge.correlations import Rows
from doings.activities.knowledge.names import in_known_names
from doings.core.clock import HOUR, SECOND
from doings.core.errors import InputError, warn
from doings.core.events import Events
from doings.core.operations import Operations
from doings.core.spans import OTHER, UNKNOWN, Labels, Timeline
from doings.home.home import Home
from doings.pipeline import registry
from doings.pipeline.model import Model
from doings.pipeline.ontology import with_ontology
from doings.stream.cleaning import clean, require_use
from doings.stream.outages import outages

MOST_BUSY_HOURS = 30  # no one activity goes on through so many hours with signs of life


def fit(
    events: Events,
    labels: Labels,
    home: Home,
    method: str,
    complete: bool = True,
    seed: int = 0,
    rows: Rows | None = None,
) -> Model:
    """Where the labels are `complete`, time without one is `other`; otherwise it is not known.

    `rows` are correlations from other homes, on top of which the default method learns.
    """
    kind = registry.for_method(method)
    operations, inside, home = prepared(events, labels, home, complete)
    truth = truth_of(inside if complete else _believable(inside, operations), operations, complete)
    if not complete and home.is_described:  # answers are typed by hand
        truth = in_known_names(truth, list(home.catalogue.vocabulary.activities))
    if rows:
        return Model(home, ActivityRecognizer.taught_by(truth, operations, Beliefs(home, rows), seed))
    return Model(home, kind.fit(operations, truth, home, method=method, seed=seed))


def prepared(events: Events, labels: Labels, home: Home, complete: bool = True) -> tuple[Operations, Labels, Home]:
    """The clean log, the labels within it, and the home in its zone. Refuses what cannot be learned from."""
    operations = clean(events, home)
    require_use(operations, events)
    labels = labels.in_zone(operations.zone)
    inside = labels.between(int(operations.time[0]), operations.now + SECOND)
    if not len(inside) and (complete or len(labels)):
        raise InputError(
            f"none of the labels overlaps the log, {_dates(events.in_zone(operations.zone))}", labels.source
        )
    if complete and (single := sorted(name for name, count in Counter(inside.label).items() if count == 1)):
        warn(f"only one example of {', '.join(single)}: expect it to be missed or mistaken")
    return operations, inside, with_ontology(home).model_copy(update={"timezone": operations.zone})


def truth_of(labels: Labels, operations: Operations, complete: bool = True) -> Timeline:
    """What is known to have happened, with gaps where it is not: in outages that no label explains."""
    timeline = labels.in_zone(operations.zone).to_timeline()
    layers = [timeline]
    if complete:
        whole = Timeline.from_rows([(int(operations.time[0]), operations.now + SECOND, OTHER)])
        layers = [whole, outages(operations), timeline]
    stacked = Timeline.stack(layers)
    return Timeline(stacked.frame.filter(pl.col("activity") != UNKNOWN), operations.zone)


def _believable(answers: Labels, operations: Operations) -> Labels:
    """Without the answers that must be slips, as when a correction is given the wrong month."""
    busy_hours = np.unique(operations.time[operations.is_sign] // HOUR) * HOUR
    covered = np.searchsorted(busy_hours, answers.end) - np.searchsorted(busy_hours, answers.start)
    is_slip = pl.Series(covered > MOST_BUSY_HOURS)
    for name in answers.label.filter(is_slip).unique(maintain_order=True):
        warn(f"an answer of {name} goes on for days while people move about, so nothing is learned from it")
    return replace(answers, frame=answers.frame.filter(~is_slip))


def _dates(events: Events) -> str:
    first, last = events[:: max(len(events) - 1, 1)].to_polars()["time"].dt.date().gather([0, -1])
    return f"which runs from {first} to {last}"
