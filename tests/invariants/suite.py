"""The invariants of every tracker. To run them against one, subclass `Invariants` beside this file."""

import io
from dataclasses import replace

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from doings import Events, Timeline
from doings.core.clock import DAY, HOUR, MINUTE, SECOND
from doings.core.spans import Change
from doings.core.tracker import Decider
from doings.io import archive
from doings.stream.cleaning import Cleaner
from doings.stream.outages import OutageMask
from tests import support

HOME = support.world().home
GAPS = (0, SECOND, 4 * SECOND, 10 * SECOND, MINUTE, 3 * MINUTE, 40 * MINUTE, 7 * HOUR, 22 * HOUR)
CASES = settings(max_examples=20)


def rows_of(events):
    return [
        (time, events.sensors[sensor], events.values[value])
        for time, sensor, value in zip(events.time.tolist(), events.sensor, events.value, strict=True)
    ]


ORDINARY = rows_of(support.world().events)


@st.composite
def streams(draw):
    """A stretch of an ordinary day, and then nonsense."""
    first = draw(st.integers(0, len(ORDINARY) - 300))
    rows = ORDINARY[first : first + draw(st.integers(1, 300))]
    sensors = st.sampled_from([*HOME.sensors, "stranger", "*"])
    values = st.sampled_from(["ON", "ON", "OFF", "OFF", "1900", "0.5", "", "unavailable"])
    for gap, sensor, value in draw(st.lists(st.tuples(st.sampled_from(GAPS), sensors, values), max_size=40)):
        rows.append((rows[-1][0] + gap, sensor, value))
    return rows


class Run:
    """A cleaner and the tracker under test."""

    def __init__(self, tracker):
        self.cleaner, self.tracker, self.decisions = Cleaner(HOME), tracker, []

    def feed(self, rows, now=None):
        self.decisions += self.tracker.update(self.cleaner.update(Events.from_rows(rows, HOME.timezone), now))
        return self

    def save(self):
        file = io.BytesIO()
        archive.pack({name: archive.Part(1, getattr(self, name).snapshot()) for name in ("cleaner", "tracker")}, file)
        return file

    def load(self, file):
        for name, part in archive.unpack(file).items():
            getattr(self, name).restore(part.data)
        return self


class Invariants:
    def tracker(self):
        """A new tracker for HOME, whose `update` takes operations and gives a list of tuples that start with a time."""
        raise NotImplementedError

    def settled(self, decisions, end):
        """The decisions before `end`. Of changes at one instant only the last counts."""
        if decisions and isinstance(decisions[0], Change):
            return Timeline.from_changes(decisions, end, None).frame.rows()
        return [decision for decision in decisions if decision[0] < end]

    def outcome(self, *chunks, end):
        run = Run(self.tracker())
        for chunk in chunks:
            run.feed(chunk)
        return self.settled(run.feed([], end).decisions, end)

    @CASES
    @given(streams(), st.data())
    def test_the_future_does_not_change_the_past(self, rows, data):
        cut = data.draw(st.integers(1, len(rows)))
        end = rows[cut][0] if cut < len(rows) else rows[-1][0] + HOUR
        assert self.outcome(rows[:cut], end=end) == self.outcome(rows, end=end)

    @CASES
    @given(streams(), st.randoms(use_true_random=False))
    def test_chunks_and_clock_ticks_make_no_difference(self, rows, random):
        end, run, before = rows[-1][0] + DAY, Run(self.tracker()), rows[0][0]
        for row in rows:
            if row[0] - before > MINUTE:
                run.feed([], random.randint(before, row[0]))
            run.feed([row])
            before = row[0]
        assert self.settled(run.feed([], end).decisions, end) == self.outcome(rows, end=end)

    @CASES
    @given(streams(), st.data())
    def test_a_restored_tracker_carries_on(self, rows, data):
        cut, end = data.draw(st.integers(0, len(rows))), rows[-1][0] + DAY
        before = Run(self.tracker()).feed(rows[:cut])
        after = Run(self.tracker()).load(before.save()).feed(rows[cut:], end)
        assert self.settled(before.decisions + after.decisions, end) == self.outcome(rows, end=end)

    @CASES
    @given(streams())
    def test_repeated_states_change_nothing(self, rows):
        repeated, been_off, end = [], set(), rows[-1][0] + DAY
        for row, following in zip(rows, [*rows[1:], (end,)], strict=True):
            time, sensor, value = row
            been_off |= {sensor} if value == "OFF" else set()
            repeats = sensor in been_off and sensor != "*" and value in ("ON", "OFF")
            repeated += [row, ((time + following[0]) // 2, sensor, value)][: 1 + repeats]
        assert self.outcome(repeated, end=end) == self.outcome(rows, end=end)

    def test_memory_is_bounded(self):
        run, fortnight, sizes = Run(self.tracker()), support.world().events, []
        for lap in range(8):
            laps = replace(fortnight, time=fortnight.time + lap * 14 * DAY)
            run.tracker.update(run.cleaner.update(laps))
            sizes.append(_size(run.tracker.snapshot()))
        assert sizes[-1] <= 1.1 * max(sizes[:5]) + 100

    def test_new_and_missing_sensors_are_tolerated(self):
        rows = [(time, sensor.replace("hall", "new"), value) for time, sensor, value in ORDINARY if sensor != "fridge"]
        times = [decision[0] for decision in Run(self.tracker()).feed(rows).decisions]
        assert times
        assert times == sorted(times)


class Masked(Decider):
    """A decider that says `unknown` during outages."""

    STATE = ("decider", "mask")

    def __init__(self, decider):
        self.decider = decider
        self.mask = OutageMask()

    def update(self, operations):
        return self.mask.update(operations, self.decider.update(operations))


class DeciderInvariants(Invariants):
    """For a `Decider`, run as the pipeline runs it."""

    def decider(self):
        raise NotImplementedError

    def tracker(self):
        return Masked(self.decider())


def _size(data):
    if isinstance(data, dict):
        return sum(map(_size, data.values()))
    return sum(map(_size, data)) if isinstance(data, list | tuple) else np.size(data)
