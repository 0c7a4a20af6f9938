"""A task's model: the measurements of its faultless runs."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple, Self, TypedDict

from doings.core.clock import SECOND
from doings.core.tracker import Data
from doings.home.home import Home
from doings.home.settings import as_term
from doings.prompting.run import Run, Use
from doings.stream.firings import Firing, thing_of

_ROOM_SHARE = 0.25  # of the signs of life, in the average run


class RecordedRun(NamedTuple):
    firings: Sequence[Firing]
    start: int
    end: int


class RunSummary(TypedDict):
    """The measures of one faultless run. Times are in seconds."""

    seconds: float
    pause: float
    absence: float
    firings: int
    uses: dict[str, Use]
    excused: list[str]
    longest_on: dict[str, float]
    left_on: list[str]
    levels: dict[str, float]


class Task(NamedTuple):
    name: str
    rooms: tuple[str, ...]
    hazards: tuple[str, ...]
    """The sensors of taps and burners."""
    summaries: list[RunSummary]
    detector: Data | None = None
    """What a published method has learned of the task, where one judges its runs in place of the default."""

    @classmethod
    def learn(cls, name: str, recordings: Sequence[RecordedRun]) -> Self:
        shares: Counter[str] = Counter()
        for recording in recordings:
            seen = Counter(firing.room for firing in recording.firings if firing.is_sign_of_life)
            shares.update({room: count / seen.total() for room, count in seen.items() if room})
        rooms = tuple(sorted(room for room, share in shares.items() if share >= _ROOM_SHARE * len(recordings)))
        hazards = {firing.sensor for recording in recordings for firing in recording.firings if firing.is_hazard}
        return cls(as_term(name), rooms, tuple(sorted(hazards)), [_summarise(run, rooms) for run in recordings])

    @classmethod
    def from_data(cls, data: Data) -> Self:
        return cls(data["name"], tuple(data["rooms"]), tuple(data["hazards"]), data["lessons"], data.get("detector"))

    def in_words_of(self, home: Home) -> Self:
        """With the catalogue's names for the rooms and things that release 0.1.0 stored as the home file had them."""
        rooms = {}
        things = {}
        for name, written in home.sensors.items():
            rooms[written.room] = home.catalogue[name].room.name
            if thing := thing_of(name, home):
                things[f"{written.room or ''}/{written.object or name}"] = thing
        rooms |= {room: room for room in rooms.values()}
        things |= {thing: thing for thing in things.values()}
        summaries = [summary.copy() for summary in self.summaries]
        for summary in summaries:
            summary["uses"] = {things.get(thing, thing): use for thing, use in summary["uses"].items()}
            summary["levels"] = {things.get(thing, thing): level for thing, level in summary["levels"].items()}
            summary["excused"] = [things.get(thing, thing) for thing in summary["excused"]]
        return self._replace(rooms=tuple(rooms.get(room, room) for room in self.rooms), summaries=summaries)

    def to_data(self) -> Data:
        return {"lessons" if key == "summaries" else key: value for key, value in self._asdict().items()}

    def support(self) -> dict[str, float]:
        """The share of runs in which each thing is used."""
        counts = Counter(thing for summary in self.summaries for thing in summary["uses"])
        return {thing: count / len(self.summaries) for thing, count in counts.most_common()}


def _summarise(recording: RecordedRun, rooms: tuple[str, ...]) -> RunSummary:
    run = Run(recording.start, rooms)
    for firing in recording.firings:
        run.see(firing)
    return RunSummary(
        seconds=(recording.end - recording.start) / SECOND,
        pause=max(run.longest_pause, recording.end - run.stirred) / SECOND,
        absence=run.longest_absence / SECOND,
        firings=run.firings,
        uses={thing: use | {"last": use["last"] - run.start} for thing, use in run.uses.items()},
        excused=run.excused,
        longest_on={sensor: held / SECOND for sensor, held in run.longest_on.items()},
        left_on=list(run.on()),
        levels=run.levels(recording.end),
    )
