"""From a log to its report."""

from typing import TYPE_CHECKING

from doings.api.activities import model_for, train
from doings.api.guessing import home_or_guess, require_daily_life
from doings.core.events import Events
from doings.core.residents import ResidentTimelines
from doings.core.spans import Labels, Spans
from doings.home.home import Home
from doings.insights import read_values
from doings.insights.diary import Diary, needs_occupancy
from doings.io.reading import Source
from doings.pipeline.model import Model
from doings.reporting.page import Report, as_counted
from doings.reporting.sensors import sensor_table
from doings.stream.cleaning import clean
from doings.stream.health_review import health

if TYPE_CHECKING:
    from doings.evaluation.scoring import Scorecard


def report(
    events: Events,
    model: Model | None = None,
    *,
    home: Home | None = None,
    labels: Labels | None = None,
    visits: Spans | None = None,
    values: Source | None = None,
) -> Report:
    """The days, the routine, trends and sensor health; `.save` writes them as one page that needs no network.

    The activities come from `model`, or else are learned from `labels`, or else follow from `home` alone. Labels also
    add an evaluation. `visits` are left out of every figure. `values` is a dated table, such as mood, to correlate.
    """
    home = home or (model.home if model else Home() if labels else home_or_guess(None, events))
    require_daily_life(events, home)
    own = None if values is None else read_values(values, home)
    # A given model may have learned from these very labels, so it is never the one that is scored.
    scorecard = None if labels is None else _held_out(events, labels, home)
    if model is None:
        model = Model.from_knowledge(home) if labels is None else train(events, labels, home=home)
    model = model_for(events, model, home)
    timeline = model.household(events)
    operations = clean(events.in_zone(timeline.zone), home)
    states = None
    if needs_occupancy(model.activities) and any(sensor.room for sensor in home.sensors.values()):
        from doings.api.occupancy import occupancy

        states = occupancy(events, home)
    sensors = sensor_table(operations, home, health(operations, home))
    told = model.recognize(events) if model.residents else None
    residents = {}
    if isinstance(told, ResidentTimelines):
        residents = {name: as_counted(told.of(name), Diary(told.of(name), visits, states)) for name in told.residents}
    return Report(home, timeline, Diary(timeline, visits, states), sensors, scorecard, own, residents)


def _held_out(events: Events, labels: Labels, home: Home) -> "Scorecard":
    from doings.api.evaluation import evaluate

    return evaluate(events, labels, home=home).card()
