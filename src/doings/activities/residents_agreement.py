"""The household's activity follows from the residents', and none of them contradicts a published state."""

from collections.abc import Mapping, Sequence
from itertools import groupby

from doings.activities.agreement import ACTIVE, STATES, Agreement
from doings.core.operations import Operations
from doings.core.spans import OTHER, UNKNOWN, Change
from doings.core.tracker import Tracker
from doings.core.tracks import ACTIVITY, STATE, track_of
from doings.stream.outages import OutageMask

Allowed = dict[str, tuple[str, ...]]
"""The states in which each activity may be published, its own first. See `agreement.states_allowed`."""


class HouseholdActivity(Tracker):
    """Follows the resident who is most awake, and of those the one who began something last."""

    STATE = ("latest", "sensed", "shown")

    def __init__(self, allowed: Allowed) -> None:
        self.allowed = allowed
        self.latest: dict[str, Sequence] = {}
        """Each resident's last change."""
        self.sensed = UNKNOWN
        self.shown = UNKNOWN

    def update(self, states: Sequence[Change], activities: Mapping[str, list[Change]]) -> list[Change]:
        """`states` are the household's as sensed, and `activities` are by resident."""
        steps: list[tuple[Change, str | None]] = [(change, None) for change in states]
        steps += [(change, name) for name, changes in activities.items() for change in changes]
        steps.sort(key=lambda step: step[0].time)
        changes = []
        for time, at_once in groupby(steps, lambda step: step[0].time):
            for change, name in at_once:
                if name is None:
                    self.sensed = change.label
                else:
                    self.latest[name] = change
            if self.latest:
                leader = Change(time, *self.latest[min(sorted(self.latest), key=self._rank)][1:])
                changes += [leader] * (leader.label != self.shown)
                self.shown = leader.label
        return changes

    def _rank(self, name: str) -> tuple[int, bool, int]:
        """The lowest leads. An activity that may stand for being out is taken so while the household is not active."""
        began, activity = self.latest[name][:2]
        states = self.allowed[activity]
        state = states[0] if self.sensed in (ACTIVE, UNKNOWN) else max(states, key=STATES.index)
        return STATES.index(state), activity == OTHER, -began


class ResidentAgreement(Tracker):
    """Settles one resident's activity with the household's published state, and then her own state with that."""

    STATE = ("mask", "with_household", "with_own")

    def __init__(self, name: str, allowed: Allowed) -> None:
        self.name = name
        self.mask = OutageMask()
        self.with_household = Agreement(_in_household(allowed))
        self.with_own = Agreement(allowed, corrects=True)

    def update(self, operations: Operations, changes: Mapping[str, list[Change]]) -> dict[str, list[Change]]:
        """Her changes to publish, by track. Her state has a track only where sensors of her own give it one."""
        activity_track = track_of(ACTIVITY, self.name)
        state_track = track_of(STATE, self.name)
        masked = self.mask.update(operations, changes[activity_track])
        held = self.with_household.update(changes[STATE], masked)[1]
        states, activities = self.with_own.update(changes.get(state_track, []), held)
        return {activity_track: activities} | ({state_track: states} if states or state_track in changes else {})


def _in_household(allowed: Allowed) -> Allowed:
    """The household is as awake as its most awake member, so one who is out may be in a household in any state."""
    return {
        activity: tuple(dict.fromkeys([*states, *STATES[: max(map(STATES.index, states))]]))
        for activity, states in allowed.items()
    }
