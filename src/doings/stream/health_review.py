"""Which sensors look ill over a whole log, with hindsight: stuck on, fallen silent, unavailable, or flapping."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from doings.core import clock
from doings.core.clock import DAY, HOUR, MINUTE
from doings.core.operations import Op, Operations
from doings.home.home import Home

LONGEST_ON = {"motion": DAY, "presence": 2 * DAY, "pressure": 2 * DAY, "flow": DAY // 2}
FLIPS = 100  # within the window, with hardly another sensor firing meanwhile
FLIP_WINDOW = 10 * MINUTE
LONGEST_PAUSE = 30 * MINUTE  # of someone who stays by one sensor
DROPS = 5
DROP_WINDOW = HOUR
SHORTEST_SILENCE = 36  # in hours during which other sensors fired, so that a trip or an outage silences nobody
SELDOM = 400  # likewise: about four weeks, for which a cupboard or a machine may well go unused
SHORTEST_STUCK = 8  # likewise
_NEVER_ILL = ("ignored", "player", "robot", "appliance", "button", "room_name", "charging", "sleep_focus")
_SCHEMA = {"sensor": pl.String, "problem": pl.String, "start": pl.Int64, "end": pl.Int64, "detail": pl.String}

Finding = tuple[str, int, int, str]
"""A problem, its start, its end and its detail."""


def health(operations: Operations, home: Home) -> pl.DataFrame:
    """A row for each sensor and `problem`: stuck, silent or flapping.

    It gives the problem's latest `start` and `end`, the `times` it has happened, whether it is `ongoing`, and the
    `detail` in plain words. Machines are left out: a television that is unavailable when off is not ill.
    """
    order = np.argsort(operations.sensor.astype(np.int16), kind="stable")  # 16 bits get a radix sort
    bounds = np.searchsorted(operations.sensor[order], np.arange(len(operations.sensors) + 1))
    is_change = operations.op <= Op.PULSE
    change_times = operations.time[is_change]
    changes_so_far = np.cumsum(is_change)
    busy_hours = np.unique(operations.time[operations.is_sign] // HOUR)
    rows = []
    for code, name in enumerate(operations.sensors):
        sensor = home.catalogue[name]
        if sensor.kind in _NEVER_ILL or (sensor.kind == "switch" and not sensor.proves_life):
            continue
        places = order[bounds[code] : bounds[code + 1]]
        own = operations[places]
        findings = (
            *_stuck(own, LONGEST_ON.get(sensor.kind or "", clock.NEVER), busy_hours),
            *_silent(own, busy_hours, sensor.senses_movement),
            *_flapping(own, changes_so_far[places], change_times),
        )
        rows += [(name, *finding) for finding in findings]
    found = pl.DataFrame(rows, _SCHEMA, orient="row").sort("end", "start", maintain_order=True)
    latest = (
        found.group_by("sensor", "problem")
        .agg(pl.col("start", "end", "detail").last(), times=pl.len())
        .sort("sensor", "problem")
    )
    start = clock.datetimes(latest["start"], operations.zone)
    end = clock.datetimes(latest["end"], operations.zone)
    ongoing = (pl.col("end") >= operations.now).alias("ongoing")
    return latest.select("sensor", "problem", start, end, "times", ongoing, "detail")


def _stuck(own: Operations, longest: int, busy_hours: np.ndarray) -> Iterator[Finding]:
    own = own[(own.op != Op.LEVEL) & (own.op != Op.AMBIENT)]
    flagged = own.op == Op.STUCK
    until = np.append(own.time[1:], own.now)
    for row in np.flatnonzero(flagged).tolist():
        start = own.time[max(row - 1, 0)]
        yield "stuck", start, until[row], f"on for {_spoken(until[row] - start)} while other rooms were in use"
    on = (own.op == Op.ON) | ((own.op == Op.STATE) & (own.level == 1))
    if (own.op == Op.OFF).any():  # some sensors never say that they are off
        seen = np.searchsorted(busy_hours, until // HOUR) - np.searchsorted(busy_hours, own.time // HOUR)
        too_long = (until - own.time > longest) & (seen >= SHORTEST_STUCK)
        for row in np.flatnonzero(on & ~np.append(flagged[1:], False) & too_long).tolist():
            yield "stuck", own.time[row], until[row], f"on for {_spoken(until[row] - own.time[row])}"


def _silent(own: Operations, busy_hours: np.ndarray, daily: bool) -> Iterator[Finding]:
    if not len(own):
        if len(busy_hours) >= (SHORTEST_SILENCE if daily else SELDOM):
            yield "silent", busy_hours[0] * HOUR, own.now, "it has never reported"
    elif own.op[-1] == Op.LOST:
        if own.now - own.time[-1] >= HOUR:
            yield "silent", own.time[-1], own.now, f"unavailable for {_spoken(own.now - own.time[-1])}"
    elif own.op[-1] != Op.STUCK:
        times = np.append(own.time, own.now)
        gaps = np.diff(np.searchsorted(busy_hours, times // HOUR))
        if len(usual := gaps[:-1][gaps[:-1] > 0]) >= 5:
            for row in np.flatnonzero(gaps > max(SHORTEST_SILENCE, 8 * np.quantile(usual, 0.95))):
                gap = _spoken(times[row + 1] - times[row])
                yield "silent", times[row], times[row + 1], f"nothing for {gap} while other sensors fired"


def _flapping(own: Operations, changes_so_far: np.ndarray, change_times: np.ndarray) -> Iterator[Finding]:
    """Someone busy in view of one sensor flips it often too, but they passed other sensors on their way there."""
    flips = own.op <= Op.PULSE
    time = own.time[flips]
    nth = changes_so_far[flips] - 1
    alone = nth[FLIPS - 1 :] - nth[: 1 - FLIPS] < FLIPS * 1.02
    begins = (np.diff(nth, prepend=-2) > 1) | (np.diff(time, prepend=time[:1]) > LONGEST_PAUSE)
    arrived = (nth > 0) & (time - change_times[nth - 1] < LONGEST_PAUSE)
    attended = arrived[begins][np.cumsum(begins) - 1][: 1 - FLIPS]
    too_quick = time[FLIPS - 1 :] - time[: 1 - FLIPS] < FLIP_WINDOW / 3
    yield from _bursts(time, FLIPS, FLIP_WINDOW, "changes", own.now, alone & (too_quick | ~attended))
    yield from _bursts(own.time[own.op == Op.LOST], DROPS, DROP_WINDOW, "dropouts", own.now)


def _bursts(
    time: np.ndarray, count: int, window: int, what: str, now: int, also: np.ndarray | bool = True
) -> Iterator[Finding]:
    """The stretches in which `count` of these times fall within any `window`."""
    firsts = np.flatnonzero((time[count - 1 :] - time[: 1 - count] <= window) & also)
    for run in np.split(firsts, np.flatnonzero(np.diff(firsts) >= count) + 1) if len(firsts) else ():
        start = time[run[0]]
        end = time[run[-1] + count - 1]
        detail = f"{run[-1] - run[0] + count} {what} in {_spoken(end - start)}"
        yield "flapping", start, now if now - end < window / count else end, detail


def _spoken(length: int) -> str:
    for unit, name in ((DAY, "days"), (HOUR, "hours"), (MINUTE, "minutes")):
        if length >= 2 * unit:
            return f"{round(length / unit)} {name}"
    return f"{round(length / clock.SECOND)} seconds"
