"""Each kind of worry: when it falls due as things stand, in what words, and what ends it."""

from collections.abc import Callable
from datetime import datetime, time, timedelta
from itertools import pairwise, takewhile
from typing import NamedTuple

from doings.care.signs import BATHROOM, BEDROOM, DOOR, ELSEWHERE, LEAVING, MOVED, SAT
from doings.care.situation import Situation
from doings.core.clock import HOUR, MINUTE, NEVER, to_instant

NOT_UP, LONG_BATHROOM, STILL, OUT_AT_NIGHT, UNSEEN = "not_up", "long_bathroom", "still", "out_at_night", "unseen"
LONGEST_OUTAGE = 30 * MINUTE
LOOKING_OUT = 2 * MINUTE  # people check the door on their way to bed
MORNING = 7 * HOUR  # before the time to be up by
UP_FOR = 15 * MINUTE  # longer than a trip to the toilet
STIRRING = 30 * MINUTE  # someone who stirs in bed is often about to get up
EVENING = time(18)


class Worry(NamedTuple):
    due: int
    text: str
    discreet: str
    """For a locked screen: it names no room."""


class Kind(NamedTuple):
    worry: Callable[[Situation], Worry | None]
    is_over: Callable[[Situation, int], bool]
    """Given when it was raised."""
    ending: str


def _unseen(at: Situation) -> Worry | None:
    start, end = at.outage
    if end < NEVER:
        return None
    text = f"The home has been out of sight since {at.said(start)}: its sensors are silent, or recording is paused."
    return Worry(start + LONGEST_OUTAGE, text, text)


def _out_at_night(at: Situation) -> Worry | None:
    if at.door and at.now < at.door.time + LEAVING and at.is_night(at.door.time) and not at.is_indoors:
        first = min(sign.time for sign in at.signs.since(at.door.time - LOOKING_OUT) if sign.zone == DOOR)
        text = f"The outside door was opened at {at.said(first)}."
        return Worry(first + LOOKING_OUT, text, text)
    if not at.is_out or at.outage[1] == NEVER:
        return None
    today, dusk = at.local(at.now), at.home.carers.night[0]
    tonight = to_instant(datetime.combine(today.date() + timedelta(today.time() >= dusk), dusk), at.zone)
    text = f"Not home tonight, after going out at about {at.said(at.last.time)}."
    return Worry(at.now if at.is_night(at.now) else tonight, text, "Not home tonight.")


def _long_bathroom(at: Situation) -> Worry | None:
    stay = [sign.time for sign in takewhile(lambda sign: sign.zone == BATHROOM, reversed(at.signs.own))]
    if not stay or at.is_out or at.signs.visited > at.last.time:
        return None
    since, limit = stay[-1], at.home.carers.bathroom_minutes * MINUTE
    if not {BEDROOM, ELSEWHERE} <= at.signs.sensing:  # leaving may go unseen, so the signs must keep coming
        since = next((later for later, earlier in pairwise(stay) if later - earlier > limit / 2), since)
        if at.last.time < since + limit * 3 / 4:
            return None
    elif _is_stray(at):
        return None
    text = f"In the bathroom since {at.said(since)}, with no sign of coming out."
    return Worry(at.once_seen(since + limit), text, f"A long time in one room, since {at.said(since)}.")


def _is_stray(at: Situation) -> bool:
    """One blip, long after the last in a bedroom whose own sensors saw nobody leave."""
    before, last = [at.last, *at.signs.own][-2:]
    return last.act == MOVED and before.zone == BEDROOM and last.time > before.time + LEAVING


def _not_up(at: Situation) -> Worry | None:
    due = at.up_by(at.local(at.now).date())
    dawn = due - MORNING
    in_bed = at.last.time < dawn or at.last.zone == BEDROOM
    if not in_bed or at.is_out or at.raised or at.began > dawn:
        return None
    about = [sign for sign in at.signs.since(dawn) if sign.zone in (ELSEWHERE, DOOR)]
    if any(sign.zone == DOOR or sign.time >= due or UP_FOR <= about[0].time - sign.time < HOUR for sign in about):
        return None
    text = f"Not up by {at.said(due)}."
    due = max(due, min(at.last.time, due + STIRRING) + STIRRING)
    return Worry(at.once_seen(due), f"{text} The last sign of life was at {at.said(at.last.time)}.", text)


def _still(at: Situation) -> Worry | None:
    if at.is_out:
        return None
    lively, door = at.lively, at.door
    faint = at.last.time > lively.time + LEAVING
    patience = 0.5 if faint and door and door.room == at.last.room else 1.5 if lively.act == SAT else 1
    due = max(lively.time, at.began, *at.raised.values()) + int(patience * at.still_for)
    if faint and at.faint_movement_is_usual:
        due = max(due, min(at.last.time, lively.time + at.still_for) + at.still_for)
    if at.state == "asleep" or at.last.zone == BEDROOM or BEDROOM not in at.signs.zones.values():
        settled = at.local(lively.time)
        due = max(due, at.up_by(settled.date() + timedelta(settled.time() >= EVENING)))
    since = f"the outside door at {at.said(door.time)}" if door else at.said(lively.time)
    text = f"{'Only faint movement' if faint else 'No sign of life'} since {since}."
    if at.signs.visited > at.last.time:
        text += f" A visitor was in until {at.said(at.signs.visited)}."
    return Worry(at.once_seen(due), text, f"Little or no movement since {at.said(lively.time)}.")


def _is_back(at: Situation, raised: int) -> bool:
    """A blip long after the door may be a draught, and must not reassure anyone."""
    doubtful = at.last.zone != BEDROOM and at.signs.door_before_faint_movement()
    return at.last.time > raised and at.is_indoors and not doubtful


def _is_moving_about(at: Situation, raised: int) -> bool:
    return at.lively.time > raised and not at.signs.door_before_faint_movement()


KINDS = {
    UNSEEN: Kind(_unseen, lambda at, _: at.outage[1] < NEVER, "in sight again"),
    OUT_AT_NIGHT: Kind(_out_at_night, _is_back, "back indoors"),
    LONG_BATHROOM: Kind(
        _long_bathroom, lambda at, raised: at.last.time > raised and at.last.zone != BATHROOM, "moving about again"
    ),
    NOT_UP: Kind(_not_up, lambda at, raised: at.last.time > raised and at.last.zone in (ELSEWHERE, DOOR), "up now"),
    STILL: Kind(_still, _is_moving_about, "moving about again"),
}
