"""The watch on going out at night, and on being left alone."""

from collections.abc import Iterator

from doings.care import kinds
from doings.care.history import WaitHistory
from doings.care.situation import DOOR, PASSAGE, VISITOR, Place, Situation
from doings.care.watch import PendingNotice, Watch
from doings.core.clock import HOUR, MINUTE, NEVER
from doings.core.language import _
from doings.core.tracks import STATE, track_of
from doings.home.catalogue import Sensor
from doings.home.settings import as_term
from doings.presence import resident_names

LOOKING_OUT = 10 * MINUTE  # people check the door, or let the cat in, and go back to bed
DOORWAY = 2 * MINUTE  # a sensor by the door still sees someone who is leaving
LATE_EVENING = 2 * HOUR  # someone who went out this little before the night has as long to come back
LOCKING_UP = 3 * HOUR  # how long before the night people may go to bed
ALONE_FOR = 30 * MINUTE  # longer than putting the bins out, or a phone's drift


class OutingWatch(Watch):
    KINDS = frozenset((kinds.OUT_AT_NIGHT, kinds.LEFT_ALONE))
    STATE = ("opened",)

    def __init__(self, situation: Situation, history: WaitHistory) -> None:
        super().__init__(situation)
        self.history = history
        self.opened = NEVER
        """When the outside door was opened at night, if nobody has been seen further in since."""
        names = resident_names(self.home)
        self.watched = self.home.carers.watched if self.home.carers.watched in names else None
        self._own_track = track_of(STATE, self.watched or "")
        others = [track_of(STATE, name) for name in names if name != self.watched]
        self._other_tracks = others if self.watched and len(others) >= self.home.residents - 1 else []

    def see(self, instant: int, place: Place, origin: int) -> None:
        """Take a sign that is the outside door's, or any while `opened` is set, before the situation does."""
        situation = self.situation
        if place.zone == DOOR:
            if self.opened == NEVER and origin != VISITOR and situation.is_night(instant):
                self.opened = instant
            return
        door = situation.last.time if situation.last.zone == DOOR else situation.last.left[DOOR]
        is_further_in = place.zone != PASSAGE or instant > max(door, self.opened) + DOORWAY
        # With two residents, whoever moves may be the one who stayed.
        if is_further_in and (self.home.residents == 1 or instant > self.opened + LOOKING_OUT):
            self.opened = NEVER

    def may_be_a_door(self, sensor: Sensor) -> bool:
        """Whether the home file leaves it out, though it is named as an outside door."""
        is_unknown = not (sensor.is_listed or sensor.kind)
        return is_unknown and self.home.catalogue.vocabulary.concept(as_term(sensor.name)).is_a("outside_door")

    def see_unlisted_door(self, instant: int) -> None:
        """It proves no life, so it never reassures. Just after a movement at night it is still cause to worry."""
        if instant <= self.situation.last.time + DOORWAY:
            self.see(instant, Place("", DOOR, True), self.situation.last.origin)

    def pending(self, now: int) -> Iterator[PendingNotice]:
        situation = self.situation
        own_state = situation.label(self._own_track)
        if self.opened < NEVER and own_state != "asleep":
            text = _("The outside door was opened at {time}.").format(time=situation.spoken(self.opened, now))
            yield PendingNotice(self.opened + LOOKING_OUT, kinds.OUT_AT_NIGHT, self.opened, text, text)
        elif situation.is_out and not situation.is_blind and not self._may_have_locked_up():
            text = _("Not home tonight, after going out at about {time}.")
            yield self._overnight(situation.last.time, text, now)
        elif own_state == "away" and self._company():
            text = _("{name} has been out alone since about {time}.")
            yield self._overnight(situation.since(self._own_track), text, now)
        if self._is_alone():
            since = max(map(situation.since, self._other_tracks))
            text = _("{name} has been at home alone since about {time}.")
            text = text.format(name=self.watched, time=situation.spoken(since, now))
            yield PendingNotice(since + ALONE_FOR, kinds.LEFT_ALONE, since, text, _("Someone is at home alone."))

    def ending(self, notice: PendingNotice, now: int) -> str | None:
        situation = self.situation
        if notice.kind == kinds.LEFT_ALONE:
            return _("No longer at home alone.") if self._company() or self._is_visited(now) else None
        own_state = situation.label(self._own_track)
        if own_state == "asleep" or (own_state == "active" and situation.since(self._own_track) > notice.due):
            return _("{name} is at home again.").format(name=self.watched)
        came_in = self.home.residents == 1 or situation.last.left[DOOR] > notice.due
        is_back = came_in and own_state != "away" and situation.last_move > notice.due
        return _("Someone is moving about indoors again.") if is_back else None

    def _overnight(self, left: int, text: str, now: int) -> PendingNotice:
        """For an absence that began at the instant `left`."""
        situation = self.situation
        due = left + LOOKING_OUT
        if not situation.is_night(left):
            due = max(situation.next_time(self.home.carers.night[0], left), left + LATE_EVENING)
        text = text.format(name=self.watched, time=situation.spoken(left, now))
        return PendingNotice(due, kinds.OUT_AT_NIGHT, left, text, _("Not home tonight."))

    def _may_have_locked_up(self) -> bool:
        """Whether the door may have been checked on the way to bed, in a home that does not always sense bedtime."""
        situation = self.situation
        last = situation.last
        is_late = situation.is_night(last.time) or situation.is_night(last.time + LOCKING_UP)
        return is_late and not situation.took_phone and self.history.misses_bedtime(last)

    def _company(self) -> bool:
        """Whether another resident is known to be at home."""
        return any(self.situation.label(track) in ("active", "asleep") for track in self._other_tracks)

    def _is_visited(self, now: int) -> bool:
        return self.situation.visit[1] >= now

    def _is_alone(self) -> bool:
        situation = self.situation
        others_out = bool(self._other_tracks) and all(situation.label(each) == "away" for each in self._other_tracks)
        is_in = not situation.is_out and situation.label(self._own_track) != "away"
        return others_out and is_in and situation.last.origin != VISITOR
