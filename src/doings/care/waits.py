"""The watch on how long the home stays silent, or the resident in one place."""

from collections.abc import Iterator
from datetime import time
from typing import NamedTuple

from doings.care import kinds
from doings.care.bounds import BRIEF_WAITS, DAYTIME, FIRST_LIMIT, IN_BED, bound
from doings.care.history import CEILING, HALF_HOUR, NEARBY_HOURS, NOTICED, ORDINARY, RESCUED, SHORTEST_WAIT, WaitHistory
from doings.care.model import CareParameters, WaitModel, general_model
from doings.care.situation import (
    ARRIVAL,
    BEDROOM,
    DOOR,
    KITCHEN,
    NOBODY,
    OTHER_ROOM,
    PASSAGE,
    RESIDENT,
    VISITOR,
    WASHROOM,
    Place,
    Sign,
    Situation,
)
from doings.care.watch import PendingNotice, Watch
from doings.core.clock import HOUR, MINUTE, NEVER, is_within
from doings.core.language import _, time_of_day
from doings.core.tracks import STATE

ASKING = 5 * MINUTE  # the resident has this long to answer before a carer is told
DAY_OUT = int(7.5 * HOUR)  # an exit that is proved may last a day trip, whatever is usual
STILL_MOVING = 20 * MINUTE  # a stay goes on while its signs are no older than this
STAY_MARGIN = 1.25  # over the longest ordinary stay in that place at that time of day
VISIT_GRACE = HOUR  # for the resident to be seen after a visit
BRIEF_CALL = 15 * MINUTE
BEDTIME = (time(18), time(6))
LIE_IN = time(10)
UP_EARLY = 4 * HOUR  # someone who was about this long before `up_by` has been up
UP_BY_HOLDS = 2 * HOUR
USUAL_SHARE = 3 / 4  # of its limit, after which a silence is no longer taken for ordinary


class Silence(NamedTuple):
    """For the verdict: all looks well only before `explained_until`, and otherwise `reason` says why not."""

    since: int | None
    """The resident's last sign of life."""
    explained_until: int
    reason: str


class WaitWatch(Watch):
    """A wait is a silence from one sign to the next, or a stay from the first sign in a place to the last."""

    KINDS = kinds.WAITS
    STATE = ("history", "limits", "noticed", "about", "others_came", "half_hour")

    def __init__(self, situation: Situation) -> None:
        super().__init__(situation)
        self.history = WaitHistory(situation)
        self.parameters = CareParameters()
        self.model: WaitModel | None = None
        """In place of the general one, for fitting."""
        self.limits: dict[str, int] = {}
        """Those lately worked out, which hold for the whole of their wait."""
        self.noticed: list[int] = []
        """When the latest waits that drew a notice began."""
        self.about = -NEVER
        """The resident's last sign in a room that is used by day."""
        self.others_came = -NEVER
        """The first sign after the resident's last, when someone else has made any."""
        self.half_hour = -1
        """Changes whenever a sign may add to the history of activity."""
        bathroom = (self.home.carers.bathroom_minutes or NEVER) * MINUTE
        self.first_look = min(SHORTEST_WAIT, bathroom) - ASKING
        """How long a wait must last before anything can come of it."""

    def see(self, instant: int, place: Place, origin: int) -> None:
        """Pass a sign of life on to the situation, and learn from the waits that it ends."""
        situation = self.situation
        last = situation.last
        stay = situation.stay
        situation.see(instant, place, origin)
        if origin == RESIDENT:
            if place.zone in (KITCHEN, OTHER_ROOM, DOOR):
                self.about = instant
        elif last.origin in (RESIDENT, NOBODY):
            self.others_came = instant
        if origin == VISITOR:
            return
        if instant - last.time >= SHORTEST_WAIT:
            self.learn(last, instant - last.time, False)
        if last.time - stay.time >= SHORTEST_WAIT and situation.stay is not stay and situation.stay.time == instant:
            self.learn(stay, last.time - stay.time, True)
        half_hour = instant // (HALF_HOUR // 2) * 2 + (place.zone == BEDROOM)
        if half_hour != self.half_hour:
            self.half_hour = half_hour
            self.history.note_activity(situation.last)

    def hear_from_resident(self, now: int) -> None:
        """Take the resident's word that all is well as a sign of life, which ends their stay too."""
        situation = self.situation
        self.see(now, Place(situation.last.place, situation.last.zone, False), RESIDENT)
        situation.last = situation.last._replace(entered=now)
        situation.stay = situation.last
        situation.note_move(now)
        self.about = now

    def learn(self, start: Sign, length: int, is_stay: bool) -> None:
        """Remember a wait that has ended, unless it was partly unseen."""
        fate = ORDINARY
        if start.time in self.noticed:
            fate = NOTICED if self.situation.last.origin == RESIDENT else RESCUED
        was_seen = start.origin >= ARRIVAL and self.situation.outage[1] < start.time
        if was_seen and length <= CEILING:
            self.history.add(start, length, is_stay, fate)

    def note_notice(self, since: int) -> None:
        self.noticed = [*self.noticed[-3:], since]

    def set_normal(self, since: int, is_normal: bool) -> None:
        """Let a wait that drew a notice count as any other, or take that back."""
        self.history.set_fate(since, ORDINARY if is_normal else NOTICED)
        self.noticed = [began for began in self.noticed if began != since] + [since] * (not is_normal)

    def limit(self, start: Sign, is_stay: bool = False) -> int:
        """How long the model lets a wait last that began with this sign."""
        choice = self.home.carers.tell
        key = f"{start.time} {start.zone} {is_stay} {choice}"
        if key not in self.limits:
            self.limits = dict([*self.limits.items()][-3:]) | {key: self.fresh_limit(start, is_stay)}
        return self.limits[key]

    def fresh_limit(self, start: Sign, is_stay: bool = False) -> int:
        false_chance = (self.model or general_model()).false_chance(self.history.features(start, is_stay), is_stay)
        over_budget = self.history.over_budget(start.time)
        price = self.parameters.price(is_stay, self.home.carers.tell, over_budget)
        limit = round(self.parameters.limit(false_chance, price) * HOUR)
        if is_stay:
            limit = max(limit, int(STAY_MARGIN * self.history.longest_in_place(start, is_stay, NEARBY_HOURS)))
        return min(limit, CEILING if over_budget else bound(self.history, start, is_stay))

    def pending(self, now: int) -> Iterator[PendingNotice]:
        situation = self.situation
        if situation.is_blind:
            return
        for notice in (self._silence(now), self._stay(now), self._unseen_by_others(now), self._not_up(now)):
            if notice:
                yield notice._replace(due=max(min(notice.due, notice.ceiling), situation.outage[1]))

    def ending(self, notice: PendingNotice, now: int) -> str | None:
        return _("Moving about again.") if self.situation.last_move > notice.due else None

    def silence(self, now: int, due: int) -> Silence:
        """`due` is when the next notice of a wait falls due. By day no learning explains hours of silence indoors."""
        situation = self.situation
        own = situation.latest(RESIDENT)
        last = situation.last
        since = own.time if own else None
        if last.origin == NOBODY:
            if last.time == NEVER or not own:
                return Silence(since, -NEVER, _("No sign of life has been sensed yet."))
            return Silence(since, -NEVER, _("Nobody has been sensed since the sensors came back."))
        was_visited = last.origin == VISITOR and now > situation.visit[1] + VISIT_GRACE
        if was_visited or (last.origin == ARRIVAL and last.time < self.others_came + BRIEF_CALL):
            reason = _("Someone has come in or visited, and the resident has not been seen since.")
            return Silence(since, -NEVER, reason)
        if due == NEVER:
            due = last.time + self.fresh_limit(last)
        until = last.time + int((due - last.time) * USUAL_SHARE)
        if last.zone == WASHROOM and is_within(last.time, DAYTIME, situation.zone):
            until = min(until, last.entered + BRIEF_WAITS[WASHROOM, False])
        elif not situation.is_out and is_within(last.time, DAYTIME, situation.zone):
            until = min(until, last.time + FIRST_LIMIT)
        reason = _("Little or no movement since {time}, which is longer than usual.")
        return Silence(since, until, reason.format(time=situation.spoken(last.time, now)))

    def ceiling(self, start: Sign, is_out: bool = False) -> int:
        """The instant by which a wait is noticed whatever has been learned. `still_hours` spares a night's sleep."""
        settings = self.home.carers
        ceiling = start.time + CEILING
        if is_out:
            return ceiling
        if settings.bathroom_minutes and start.zone == WASHROOM:
            ceiling = min(ceiling, start.entered + settings.bathroom_minutes * MINUTE)
        if settings.still_hours and not self._may_be_the_night(start):
            ceiling = min(ceiling, start.time + int(settings.still_hours * HOUR))
        return ceiling

    def _may_be_the_night(self, start: Sign) -> bool:
        situation = self.situation
        sees_bedroom = any(place.zone == BEDROOM for place in situation.places)
        in_bed = start.zone == BEDROOM or start.origin == NOBODY or situation.label(STATE) == "asleep"
        return (in_bed or not sees_bedroom) and is_within(start.time, BEDTIME, situation.zone)

    def _after_sleep(self, start: Sign, due: int) -> int:
        """A night on a bed sensor lasts until the morning. The model cannot know, as its homes had none."""
        situation = self.situation
        if situation.beds and start.zone == BEDROOM and is_within(start.time, IN_BED, situation.zone):
            got_out = max(situation.beds.values())
            return max(due, min(situation.next_time(LIE_IN, start.time), got_out + SHORTEST_WAIT))
        return due

    def _silence(self, now: int) -> PendingNotice | None:
        situation = self.situation
        last = situation.last
        if now < last.time + self.first_look:
            return None
        due = self._after_sleep(last, last.time + self.limit(last))
        if situation.is_out:
            due = max(due, last.time + (CEILING if situation.took_phone else DAY_OUT))
        return self._notice(last, due, self.ceiling(last, situation.is_out), now)

    def _stay(self, now: int) -> PendingNotice | None:
        """It falls due only while faint signs keep coming, or at the owner's limit. Otherwise silence is watched."""
        situation = self.situation
        stay = situation.stay
        if now < stay.time + self.first_look or situation.last.time == stay.time or situation.is_out:
            return None
        ceiling = self.ceiling(stay)
        if situation.last.time <= stay.time + SHORTEST_WAIT - STILL_MOVING and ceiling == stay.time + CEILING:
            return None  # no limit is short enough yet, which spares working one out
        due = self._after_sleep(stay, stay.time + self.limit(stay, True))
        if situation.last.time > due - STILL_MOVING:
            return self._notice(stay, due, ceiling, now)
        return self._notice(stay, ceiling, ceiling, now) if ceiling < stay.time + CEILING else None

    def _unseen_by_others(self, now: int) -> PendingNotice | None:
        """Others' steps do not put off a notice: not a caller's, nor a visitor's who found the home already still."""
        situation = self.situation
        last = situation.last
        if last.origin in (RESIDENT, NOBODY) or situation.is_out or not (own := situation.latest(RESIDENT, NOBODY)):
            return None
        if last.origin == VISITOR and own.time < situation.visit[0] - VISIT_GRACE:
            earliest = max(situation.visit[1], last.time) + VISIT_GRACE
        elif last.origin == ARRIVAL and last.zone >= PASSAGE and last.time < self.others_came + BRIEF_CALL:
            earliest = last.time + BRIEF_CALL
        else:
            return None
        text = _("No sign of the resident since {time}. Someone else was in until {left}.")
        text = text.format(time=situation.spoken(own.time, now), left=situation.spoken(last.time, now))
        discreet = _("Little or no movement since {time}.").format(time=situation.spoken(own.time, now))
        due = max(own.time + self.limit(own), earliest)
        return PendingNotice(
            due, kinds.STILL, own.time, text, discreet, own.place, "", max(self.ceiling(own), earliest)
        )

    def _not_up(self, now: int) -> PendingNotice | None:
        situation = self.situation
        if not (up_by := self.home.carers.up_by) or situation.is_out:
            return None
        due = situation.next_time(up_by, now - UP_BY_HOLDS)
        dawn = due - UP_EARLY
        own = situation.latest(RESIDENT, ARRIVAL, NOBODY)
        was_up = max(self.about, situation.outage[1]) > dawn or situation.is_today(situation.got_up, due)
        if was_up or not own or (own.origin != RESIDENT and own.time > dawn) or situation.visit[1] > dawn:
            return None
        discreet = _("Not up by {time}.").format(time=time_of_day(up_by))
        text = _("Not up by {time}. The last sign of life was at {last}.")
        text = text.format(time=time_of_day(up_by), last=situation.spoken(own.time, due))
        return PendingNotice(due, kinds.NOT_UP, min(own.time, dawn), text, discreet, own.place, "", due)

    def _notice(self, start: Sign, due: int, ceiling: int, now: int) -> PendingNotice:
        situation = self.situation
        is_faint = situation.last.time > start.time
        kind = kinds.STILL
        discreet = _("Little or no movement since {time}.")
        text = _("Only faint movement since {time}.") if is_faint else _("No sign of life since {time}.")
        if situation.is_out:
            kind = kinds.LONG_OUT
            text = _("Not home since going out at about {time}, which is far longer than usual.")
            discreet = _("Not home since {time}.")
        elif start.zone == WASHROOM:
            kind = kinds.LONG_BATHROOM
            text = _("In the bathroom since {time}, with no sign of coming out.")
            discreet = _("A long time in one room, since {time}.")
        elif start.zone == BEDROOM and is_within(situation.stay.time, BEDTIME, situation.zone):
            kind = kinds.NOT_UP
            text = _("In the bedroom since {time}, which is far longer than usual.")
            text = text if is_faint else _("Not up, and no sign of life since {time}.")
        elif start.zone == DOOR:
            text = _("No sign of life since the outside door at {time}.")
        began = start.entered if kind == kinds.LONG_BATHROOM else start.time
        spoken = situation.spoken(began, now)
        words = (text.format(time=spoken), discreet.format(time=spoken))
        return PendingNotice(due, kind, start.time, *words, start.place, "", ceiling)
