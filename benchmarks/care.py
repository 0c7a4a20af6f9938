"""Care on the TIHM homes: how many urgent notices ordinary life draws, and how soon one comes after a collapse.

Each half of the homes is scored with a model fitted to the other half. The curve is saved beside docs/carers.md.
"""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import altair as alt
import numpy as np

import doings
from benchmarks.measure import DATA, DOINGS, Figure, process
from doings.care import CHOICES, CareTracker
from doings.care.kinds import URGENT
from doings.care.model import WaitModel
from doings.care.tracker import RAISE
from doings.charts.saving import save
from doings.core.clock import DAY, HOUR, MINUTE
from doings.core.operations import Operations
from doings.core.tracks import WHEREABOUTS
from doings.presence import SignTracker
from fitting.care import CareHome, care_homes, fit

BREAK = 20 * HOUR  # a carer should hear of so long with nothing recorded, so a notice then is not counted
COLLAPSES = 25  # of each sort, in each home
TIMEOUTS = (3, 4, 6, 8, 10, 12)
CURVE = Path(__file__).parents[1] / "docs" / "images" / "care-curve.png"


class CareScore(NamedTuple):
    notices: int
    days: int
    delays: list[float]
    """Hours to a notice from a collapse at the first sign of a quarter of an hour that has any."""
    delays_on_the_move: list[float]
    """The same from any sign alike."""


class _Replay:
    """Care without presence's estimate of sleep, which only things left on and the owner's limits read."""

    def __init__(self, home: doings.Home, model: WaitModel) -> None:
        self.signs = SignTracker(home)
        self.care = CareTracker(home)
        self.care.waits.model = model

    def urgent(self, operations: Operations) -> list[int]:
        origin, whereabouts = self.signs.update(operations)
        decisions = self.care.update(operations, origin, {WHEREABOUTS: whereabouts})
        return [decision.time for decision in decisions if decision.action == RAISE and decision.kind in URGENT]


def run(scratch: Path) -> Iterator[Figure]:
    homes = list(care_homes())
    models = [fit(homes[1::2]), fit(homes[::2])]
    points = []
    for choice in CHOICES:
        scores = [_score(recording, models[index % 2], choice) for index, recording in enumerate(homes)]
        rate = 30 * sum(score.notices for score in scores) / sum(score.days for score in scores)
        rates = [30 * score.notices / score.days for score in scores]
        delays = np.concatenate([score.delays for score in scores])
        on_the_move = np.concatenate([score.delays_on_the_move for score in scores])
        has_target = choice == "balanced"
        detail = f"median home {np.median(rates):.1f}, worst {max(rates):.1f}"
        yield Figure(f"urgent notices a month, {choice}", rate, at_most=3 if has_target else None, detail=detail)
        for what, hours in ((choice, delays), (f"{choice}, on the move", on_the_move)):
            detail = f"mean {hours.mean():.1f}, nine in ten within {np.quantile(hours, 0.9):.1f}, all {hours.max():.1f}"
            target = 3 if has_target and hours is delays else None
            yield Figure(f"median hours to notice a collapse, {what}", float(np.median(hours)), None, target, detail)
        points.append({"method": "learned limits", "label": choice, "rate": rate, "hours": delays.mean()})
    signs = [recording.operations.time[recording.operations.is_sign] for recording in homes]
    gaps = np.concatenate([np.diff(times) for times in signs])
    days = sum(len(np.unique(times // DAY)) for times in signs)
    for timeout in TIMEOUTS:
        rate = 30 * float(np.sum((gaps > timeout * HOUR) & (gaps <= BREAK))) / days
        yield Figure(f"urgent notices a month, a fixed {timeout} hours of silence", rate)
        points.append({"method": "fixed timeout", "label": f"{timeout} h", "rate": rate, "hours": timeout})
    save(_curve(points), CURVE)
    yield _speed(scratch)


def _score(recording: CareHome, model: WaitModel, choice: str) -> CareScore:
    home = recording.home.model_copy(update={"carers": recording.home.carers.model_copy(update={"tell": choice})})
    operations = recording.operations
    signs = operations.time[operations.is_sign]
    later = signs[signs > signs[0] + DAY]
    random = np.random.default_rng(0)
    moments = later[np.unique(later // (15 * MINUTE), return_index=True)[1]]
    samples = [random.choice(times, COLLAPSES, replace=False).tolist() for times in (moments, later)]
    replay = _Replay(home, model)
    raised = []
    delays = {}
    done = 0
    for time in sorted({*samples[0], *samples[1]}):
        end = int(operations.time.searchsorted(time, "right"))
        raised += replay.urgent(replace(operations[done:end], now=time))
        done = end
        collapsed = _Replay(home, model)
        collapsed.signs.restore(replay.signs.snapshot())
        collapsed.care.restore(replay.care.snapshot())
        delays[time] = (
            min(collapsed.urgent(replace(operations[:0], now=time + DAY)), default=time + DAY) - time
        ) / HOUR
    raised += replay.urgent(operations[done:])
    after = signs.searchsorted(raised).clip(1, len(signs) - 1)
    notices = int(np.sum(signs[after] - signs[after - 1] <= BREAK))
    return CareScore(notices, len(np.unique(signs // DAY)), *([delays[time] for time in times] for times in samples))


def _curve(points: list[dict]) -> alt.LayerChart:
    base = alt.Chart(alt.Data(values=points), width=460, height=240).encode(
        x=alt.X("hours:Q", title="mean hours from a collapse to a notice"),
        y=alt.Y("rate:Q", title="urgent notices a month"),
        color=alt.Color("method:N", title=None, legend=alt.Legend(orient="top-right")),
    )
    return base.mark_line(point=True) + base.mark_text(align="left", dx=6, dy=-7).encode(text="label:N")


def _speed(scratch: Path) -> Figure:
    folder = DATA / "homes" / "home2"
    given = (folder / "events.csv", "--home", folder / "home.toml", "--out", scratch / "out.csv")
    notices = process(*DOINGS, "notices", *given, repeats=3).cpu
    occupancy = process(*DOINGS, "occupancy", "--online", *given, repeats=3).cpu
    detail = f"{notices:.2f} s and {occupancy:.2f} s of CPU on home2"
    return Figure("`doings notices` beside `doings occupancy --online`", notices / occupancy, at_most=2, detail=detail)
