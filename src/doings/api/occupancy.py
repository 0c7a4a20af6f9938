"""Active, asleep or away, with no labels."""

from typing import TYPE_CHECKING

import polars as pl

from doings import presence
from doings.api.guessing import home_or_guess
from doings.core.errors import InputError
from doings.core.events import Events
from doings.core.spans import Labels, Timeline
from doings.core.tracks import STATE
from doings.home.home import Home
from doings.numeric import routines
from doings.pipeline.model import Model
from doings.pipeline.occupancy import prepare, states
from doings.pipeline.pipeline import Pipeline
from doings.published.walksense import walksense_offline, walksense_online

if TYPE_CHECKING:
    from doings.evaluation.occupancy import OccupancyScores


def occupancy(
    events: Events,
    home: Home | None = None,
    *,
    online: bool = False,
    comfort: float | None = None,
    expected: bool = False,
    model: Model | None = None,
    method: str = "doings",
) -> Timeline:
    """The household's states, each span with a confidence and a reason.

    `comfort`, from 0 to 1, replaces the home's setting. `expected` adds `expected_end`: when, going by the weeks
    before it, each night or outing was likely to end as it began. For one that is still going on, it is as of now.
    With a `model`, the states are those that agree with its activities, so its labels and answers correct them.
    `method="walksense"` is the published method, which takes neither a model nor `comfort`.
    """
    if method not in ("doings", "walksense"):
        raise InputError(f"there is no occupancy method '{method}'; choose doings or walksense")
    if method == "walksense" and (model or comfort is not None):
        raise InputError("walksense takes neither a model nor a comfort setting")
    home = _with_comfort(home_or_guess(home or (model.home if model else None), events, online), comfort)
    operations = prepare(events, home)
    if model:
        timeline = model.with_home(home).occupancy(events, online)
    elif method == "walksense":
        timeline = states(operations, (walksense_online if online else walksense_offline)(operations, home), online)
    elif online:
        timeline = Pipeline(home).replay(events, STATE)
    else:
        timeline = states(operations, presence.hindsight(operations, home), online)
    return presence.with_expected_ends(timeline) if expected else timeline


def weekly_pattern(timeline: Timeline) -> pl.DataFrame:
    """From what `occupancy` gives: for each hour of the week, the share of it spent in each state."""
    if timeline.label.name != "state":
        raise InputError("the weekly pattern needs a timeline of states, as occupancy gives", timeline.source)
    return routines.weekly_pattern(timeline, presence.STATES)


def evaluate_occupancy(
    events: Events, truth: Labels | Timeline, home: Home | None = None, *, comfort: float | None = None
) -> "OccupancyScores":
    """Score ours, plain WalkSense, an HMM and a timeout against the spans known to be asleep or away."""
    from doings.evaluation.occupancy import evaluate

    home = _with_comfort(home or Home(), comfort)
    return evaluate(prepare(events, home), truth.to_labels() if isinstance(truth, Timeline) else truth, home)


def _with_comfort(home: Home, comfort: float | None) -> Home:
    if comfort is None:
        return home
    if not 0 <= comfort <= 1:
        raise InputError("comfort must be from 0 to 1")
    return home.model_copy(update={"occupancy": home.occupancy.model_copy(update={"comfort": comfort})})
