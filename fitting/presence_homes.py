"""Training homes for occupancy: the public recordings, made-up homes of many kinds, and faulty copies of both.

Times in this file are minutes from the recording's start.
"""

from collections import defaultdict
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import polars as pl

import doings
from benchmarks.measure import DATA
from doings.core import clock
from doings.core.clock import DAY, HOUR, MINUTE
from doings.core.operations import Op, Operations
from doings.core.spans import UNKNOWN, Timeline
from doings.evaluation.occupancy import true_states
from doings.presence.zones import ACTIVE, ASLEEP, AWAY, STATES
from doings.stream.cleaning import clean

DAYS = 10
ROOMS = ("hall", "kitchen", "living_room", "office", "bedroom", "bathroom")
Random = np.random.Generator


class Recording(NamedTuple):
    home: doings.Home
    operations: Operations
    truth: Timeline


class Plan(NamedTuple):
    """A home that can still be altered. Each sensor has its settings and the [n, 2] minutes for which it is on."""

    settings: dict
    sensors: dict[str, tuple[dict, np.ndarray]]
    states: np.ndarray
    """[minute]: an index into STATES, or -1."""
    start: int
    """The wall time of minute 0."""


class Stay(NamedTuple):
    start: float
    end: float
    state: int
    room: str
    spot: str
    stirs_every: float


def public_homes() -> list[str]:
    return sorted(path.parent.name for path in DATA.glob("homes/*/occupancy.csv"))


def public_recording(name: str) -> Recording:
    """Its first two thirds of days. The rest is kept for scoring."""
    folder = DATA / "homes" / name
    home = doings.Home.load(folder / "home.toml")
    operations = clean(doings.read_events(folder / "events.csv", home), home)
    days = np.unique(clock.wall_times(operations.time, operations.zone) // DAY)
    cut = int(clock.instants_of(days[len(days) * 2 // 3 :][:1] * DAY, operations.zone)[0])
    truth = true_states(doings.read_labels(folder / "occupancy.csv", home), operations).between(end=cut)
    # Time with no label is active, but two hours of it with no sign at all is an unlabelled night or outing.
    signs = operations.time[operations.is_sign]
    gaps = np.flatnonzero(np.diff(signs) > 2 * HOUR)
    gaps = gaps[truth.codes_at((signs[gaps] + signs[gaps + 1]) // 2, STATES) == ACTIVE]
    if not any(sensor.kind == "pressure" for sensor in home.catalogue):
        truth = Timeline.stack([truth, Timeline.from_rows((int(signs[i]), int(signs[i + 1]), UNKNOWN) for i in gaps)])
    return Recording(home, operations.between(end=cut), truth)


def excerpt(recording: Recording, random: Random) -> Plan:
    """DAYS of a recording, from a random operation on."""
    home, operations, truth = recording
    start = int(random.choice(operations.time[operations.time <= max(operations.now - DAYS * DAY, operations.time[0])]))
    part = operations.between(start, start + DAYS * DAY)
    minutes = (part.time - start) / MINUTE
    described = home.to_data()
    sensors = {}
    for code, name in enumerate(part.sensors):
        own = part.sensor == code
        on = minutes[own & ((part.op == Op.ON) | (part.op == Op.PULSE))]
        off = np.append(minutes[own & (part.op == Op.OFF)], minutes[-1])
        sensors[name] = described["sensors"].get(name, {}), np.column_stack([on, off[np.searchsorted(off, on)]])
    states = truth.codes_at(start + np.arange(int(minutes[-1])) * MINUTE + MINUTE // 2, STATES)
    wall = int(clock.wall_times(np.array([start]), part.zone)[0])
    return Plan({"residents": home.residents}, sensors, states, wall)


def simulated(random: Random) -> Plan:
    """The flat of `doings simulate`."""
    world = doings.simulate(DAYS, int(random.integers(1000, 10**6)), residents=1 + (random.random() < 0.3))
    return excerpt(Recording(world.home, clean(world.events, world.home), world.occupancy), random)


def made_up(random: Random) -> Plan:
    """One or two residents with habits of their own, and a random choice of sensors."""
    residents = 1 + (random.random() < 0.35)
    has_sofa_bed = residents == 2 and random.random() < 0.3
    habits = random.integers(2**32, size=2)
    days = random.integers(2**32, size=(2, DAYS))
    days[1] = np.where(random.random(DAYS) < random.random(), days[0], days[1])  # days spent together
    lives = [_life(habits[0], days[0], "bed", random)]
    if residents == 2:
        lives.append(_life(habits[int(random.random() < 0.4)], days[1], "sofa" if has_sofa_bed else "bed", random))
    states = np.full(DAYS * 1440, AWAY)
    for state in (ASLEEP, ACTIVE):
        for stay in (stay for life in lives for stay in life if stay.state == state):
            states[round(stay.start) : round(stay.end)] = state
    sensors = _sensed(lives, random)
    if has_sofa_bed:
        sensors["sofa_bed"] = {"kind": "contact", "room": "living_room", "object": "sofa_bed"}, np.zeros((0, 2))
    return Plan({"residents": residents}, sensors, states, 0)


def _life(habits: int, days: np.ndarray, bed: str, random: Random) -> list[Stay]:
    """One resident's stays. Those with the same seeds for `habits` and for a day go out and come home together."""
    usual = np.random.default_rng(habits)
    rising = usual.normal(450, 60)
    awake = usual.normal(960, 45)
    outings = usual.uniform(0.3, 2)
    works = usual.random() < 0.3
    stillness = random.lognormal(0, 0.5)
    turning = random.lognormal(3.6, 0.7)
    stays: list[Stay] = []

    def add(minutes: float, room: str, spot: str = "", stirs_every: float = 0.5, state: int = ACTIVE) -> None:
        start = stays[-1].end if stays else 0
        stays.append(Stay(start, start + max(minutes, 0.1), state, room, spot, stirs_every))

    def sleep(until: float, in_view: bool = True) -> None:
        room = "bedroom" if bed == "bed" else "living_room"
        if not in_view and stays[-1].end - stays[-1].start < 6:
            add(until - stays[-1].end, "unseen", state=ASLEEP)
            return
        add(random.uniform(0.1, 6), room)
        add(until - stays[-1].end, room, bed, turning, ASLEEP)
        add(random.uniform(0.1, 3), room)

    def potter(until: float) -> None:
        while (left := until - stays[-1].end) > 1:
            room, spot, minutes, stirs_every, _ = _PASTIMES[random.choice(len(_PASTIMES), p=_PASTIME_SHARES)]
            if spot == "nap":
                if left > 60 and stays[-1].end % 1440 > 720:
                    sleep(stays[-1].end + min(random.lognormal(np.log(minutes), 0.4), left))
                continue
            if spot in ("sofa", "desk"):
                stirs_every *= stillness
            add(min(random.lognormal(np.log(minutes), 0.7), left), room, spot, stirs_every * random.uniform(0.7, 1.4))

    add(0.1, "bathroom")
    for day, seed in enumerate(days):
        today = np.random.default_rng(seed)
        up = 1440 * day + rising + today.normal(0, 30) + (today.random() < 0.2) * 90 + random.normal(0, 20)
        in_view = random.random() < 0.7  # or the sensors miss the way to bed and back
        for trip in np.sort(random.uniform(stays[-1].end, max(up, stays[-1].end), random.poisson(0.8))):
            sleep(trip, in_view)
            add(random.uniform(1, 7), "bathroom", stirs_every=0.3)
        if up > stays[-1].end + 30:
            sleep(up, in_view)
        add(random.uniform(4, 20), "bathroom")
        trips = [(today.uniform(60, awake - 60), today.lognormal(4.4, 0.9)) for _ in range(today.poisson(outings))]
        if works and day % 7 < 5:
            trips.append((50, today.normal(540, 50)))
        for after, minutes in sorted(trips):
            if (leaving := 1440 * day + rising + after) > stays[-1].end - 60:
                potter(leaving)
                add(random.uniform(0.2, 2), "hall")
                add(minutes, "outside", state=AWAY)
                add(random.uniform(0.2, 1), "hall")
        potter(1440 * day + rising + awake + today.normal(0, 40) + random.normal(0, 25))
        add(random.uniform(2, 12), "bathroom")
    sleep(1440 * (DAYS + 1))
    return stays


_PASTIMES = (  # room, spot, median minutes, mean minutes between movements, and how often it is chosen
    ("kitchen", "", 10, 0.6, 8),
    ("bathroom", "", 4, 0.6, 5),
    ("living_room", "sofa", 45, 7, 7),
    ("living_room", "", 8, 1.5, 2),
    ("office", "desk", 60, 5, 2),
    ("bedroom", "", 5, 0.7, 2),
    ("bedroom", "bed", 60, 3.5, 0.4),  # reading
    ("bedroom", "nap", 70, 0, 0.4),
    ("unseen", "", 15, 1, 1),
    ("hall", "door", 1, 0.4, 0.7),  # a caller, or the post
)
_PASTIME_SHARES = np.array([row[-1] for row in _PASTIMES]) / sum(row[-1] for row in _PASTIMES)


def _sensed(lives: list[list[Stay]], random: Random) -> dict[str, tuple[dict, np.ndarray]]:
    spans = defaultdict(list)
    regular = random.choice([1, 1, 6])  # the gamma shape of the pauses between movements
    mats = random.choice(["steady", "steady", "chattering", "weak"])
    passing = random.choice([0.3, 0.9, 1])
    sensitivity = random.choice([0.05, 0.3, 1, 1])
    left_open = random.random() < 0.5
    for life in lives:
        for before, stay in pairwise(life):
            length = stay.end - stay.start
            if stay.room != before.room:
                if random.random() < passing and "unseen" not in (stay.room, before.room):
                    spans["motion", "hall"].append((stay.start - 0.1, stay.start - 0.1))
                spans["room_door", stay.room].append((stay.start - 0.05, stay.start + 0.02))
                ajar = length * (left_open and random.random() < 0.5)
                spans["room_door", before.room].append((stay.start - 0.05, stay.start + ajar))
            if AWAY in (stay.state, before.state) or stay.spot == "door":
                spans["door"].append((stay.start, stay.start + random.lognormal(-1.7, 0.8)))
            if stay.state == AWAY:
                continue
            pauses = random.gamma(regular, stay.stirs_every / regular, int(2 * length / stay.stirs_every) + 2).cumsum()
            stirs = stay.start + np.array([0.05, *pauses[pauses < length], length - 0.15])
            noticed = random.random(len(stirs)) < (1 if stay.spot == "bed" and stay.state == ACTIVE else sensitivity)
            noticed[[0, -1]] = True
            spans["motion", stay.room] += zip(stirs[noticed], stirs[noticed], strict=True)
            spans["presence", stay.room].append((stay.start + 0.03, stay.end + 0.5))
            spans["pressure", stay.spot] += _pressed(stay, stirs, mats, random)
            if stay.spot == "sofa" and stay.state == ACTIVE and random.random() < 0.7:
                spans["tv"].append((stay.start, stay.end + random.choice([0, 0, 30])))
            for use in random.uniform(stay.start, stay.end, random.poisson(2.5) * (not stay.spot)):
                spans["thing", stay.room, random.integers(2)].append((use, use + 0.15))

    def on(key: object, hold: float = 0) -> np.ndarray:
        return np.array(spans[key]).reshape(-1, 2) + np.array([0, hold])

    hold = random.choice([0.06, 0.5, 1, 1, 1.5, 3])
    motion = random.choice([0.1, 0.4, 0.8, 1, 1])
    radar = random.choice([0, 0, 0.2, 0.6])
    options = [(0.96, {"kind": "contact", "room": "hall", "object": "outside_door"}, on("door"))]
    for room in ROOMS:
        named = "entrance" if room == "hall" and random.random() < 0.3 else room
        options.append(
            (motion * (0.5 if room == "office" else 1), {"kind": "motion", "room": named}, on(("motion", room), hold))
        )
        options.append((radar, {"kind": "presence", "room": room}, on(("presence", room))))
    for chance, room, spot in ((0.45, "bedroom", "bed"), (0.35, "living_room", "sofa"), (0.15, "office", "desk")):
        options.append((chance, {"kind": "pressure", "room": room, "object": spot}, on(("pressure", spot))))
    for room, thing in (("kitchen", "fridge"), ("bathroom", "cabinet"), ("bedroom", "wardrobe")):
        for nth in range(2):
            options.append((1.2 - motion, {"kind": "contact", "room": room, "object": thing}, on(("thing", room, nth))))
    for room in ("bedroom", "bathroom"):
        options.append(
            (1.1 - motion, {"kind": "contact", "room": room, "object": f"{room}_door"}, on(("room_door", room)))
        )
    options.append((0.4, {"kind": "player", "room": "living_room", "object": "tv"}, on("tv")))
    sensors = {
        f"s{n}": (settings, spans) for n, (chance, settings, spans) in enumerate(options) if random.random() < chance
    }
    if random.random() < 0.35:
        for n, life in enumerate(lives[: random.integers(1, 4)]):
            sensors[f"phone{n}"] = _phone([(stay.start, stay.end) for stay in life if stay.state == AWAY], random)
    return sensors


def _pressed(stay: Stay, stirs: np.ndarray, mat: str, random: Random) -> list[tuple[float, float]]:
    """A mat may hold steadily, let go whenever its user shifts, or notice nothing but the shifting."""
    if mat == "steady" or not stay.spot:
        return [(stay.start + 0.1, stay.end - 0.1)]
    shifts = np.sort(np.append(stirs, np.repeat(stirs, 3) + random.exponential(2, 3 * len(stirs))))
    shifts = shifts[shifts < stay.end]
    if mat == "weak":
        return list(zip(shifts, shifts + 0.1, strict=True))
    return list(zip(shifts + 0.05, shifts[1:], strict=False))


def _phone(outings: list[tuple[float, float]], random: Random) -> tuple[dict, np.ndarray]:
    """It notices late, is sometimes left at home, and sometimes drifts."""
    away = [
        (start + random.exponential(3), end - random.normal(1, 1)) for start, end in outings if random.random() < 0.88
    ]
    away += [(start, start + random.lognormal(4, 1)) for start in random.uniform(0, DAYS * 1440, random.poisson(1))]
    edges = _merged(np.array([span for span in away if span[0] < span[1]]).reshape(-1, 2)).ravel()
    return {"kind": "person"}, np.array([0, *edges, np.inf]).reshape(-1, 2)


def with_faults(plan: Plan, random: Random) -> Plan:
    """A copy with sensors missing, misfiring, flapping or stuck, perhaps a pet, and other hours."""
    settings = dict(plan.settings)
    end = len(plan.states)
    kept = random.choice([1, 1, 1, 0.85, 0.6, 0.3])
    hold = random.choice([0, 0, 0, 1, 2])
    has_home_file = random.random() > 0.03
    faulty = random.choice([0, 0.05, 0.3])
    settings["residents"] += random.random() < 0.1  # two who keep the same hours
    settings["pets"] = bool(random.random() < 0.15)
    settings["unsensed_exits"] = bool(random.random() < 0.15)
    prowls = random.uniform(0, end, random.poisson(end / random.uniform(40, 200)) * settings["pets"])
    sensors = {}
    for name, (sensor, spans) in plan.sensors.items():
        kind = sensor.get("kind")
        if sensor.get("object") == "outside_door":
            if settings["unsensed_exits"]:
                spans = spans[(spans[:, 0] // 720 * 0.618) % 1 < 0.6]
            returns = plan.states[np.clip(spans[:, 0].astype(int) - 2, 0, end - 1)] == AWAY
            spans = spans[~returns | (random.random(len(spans)) > 0.05)]
        elif random.random() > (kept**0.3 if sensor.get("room") == "bedroom" else kept):
            continue
        elif kind != "person":
            extra = [spans + np.array([0, hold * (kind == "motion")])]
            # A lone firing in a bathroom had better be taken for someone, as a trip there at night matters.
            proneness = 0.1 if sensor.get("room") == "bathroom" else {"motion": 2.5, "pressure": 0.3}.get(kind, 0.7)
            if random.random() < faulty * proneness:
                extra.append(_misfires(end, random))
            if kind in ("motion", "presence"):
                seen = prowls[random.random(len(prowls)) < 0.35]
                seen += random.uniform(0, 3, len(seen))
                extra.append(np.column_stack([seen, seen + max(hold, 0.3)]))
            if kind == "pressure":
                naps = prowls[random.random(len(prowls)) < 0.04]
                extra.append(np.column_stack([naps, naps + random.lognormal(4.5, 0.8, len(naps))]))
            spans = np.concatenate(extra)
        described = has_home_file and (sensor.get("object") == "outside_door" or random.random() > 0.03)
        described |= kind == "person"
        sensors[name] = sensor if described else {}, spans
    if settings["residents"] == 1 and "phone0" not in sensors and random.random() < 0.15:
        outings = np.flatnonzero(np.diff(plan.states == AWAY, prepend=False, append=False)).reshape(-1, 2)
        sensors["phone0"] = _phone(outings.tolist(), random)
    shift = random.uniform(0, 1440) if random.random() < 0.04 else random.normal(0, 50)
    return Plan(settings, sensors, plan.states, plan.start + int(shift * MINUTE))


def _misfires(end: int, random: Random) -> np.ndarray:
    """Single blips throughout, spells of flapping, and spells of being stuck on."""
    blips = [random.uniform(0, end, random.poisson(end / random.lognormal(5, 1)))]
    for start in random.uniform(0, end, random.poisson(random.choice([0, 3, 12]))):
        pause = random.lognormal(1, 1.2)
        blips.append(start + random.exponential(pause, int(random.lognormal(4, 1) / pause) + 1).cumsum())
    times = np.concatenate(blips)
    stuck = random.uniform(0, end, random.poisson(random.choice([0, 4])))
    lengths = np.append(random.uniform(0.03, 0.6, len(times)), random.lognormal(5, 0.8, len(stuck)))
    starts = np.append(times, stuck)
    return np.column_stack([starts, starts + lengths])


def _merged(spans: np.ndarray) -> np.ndarray:
    """The union of [n, 2] spans, in order."""
    if not len(spans):
        return spans
    spans = spans[np.argsort(spans[:, 0])]
    reach = np.maximum.accumulate(spans[:, 1])
    first = np.flatnonzero(np.append(True, spans[1:, 0] > reach[:-1]))
    return np.column_stack([spans[first, 0], reach[np.append(first[1:], len(spans)) - 1]])


def recorded(plan: Plan) -> Recording:
    home = doings.Home.from_data(plan.settings | {"sensors": {name: s for name, (s, _) in plan.sensors.items() if s}})
    frames = []
    for name, (settings, spans) in plan.sensors.items():
        edges = _merged(spans[spans[:, 1] >= spans[:, 0]]).ravel()
        values = np.tile(["home", "not_home"] if settings.get("kind") == "person" else ["ON", "OFF"], len(edges) // 2)
        frames.append(
            pl.DataFrame({"minute": edges, "value": pl.Series(values, dtype=pl.String)}).with_columns(
                sensor=pl.lit(name)
            )
        )
    log = pl.concat(frames).filter(pl.col("minute").is_between(0, len(plan.states))).sort("minute", maintain_order=True)
    time = plan.start + (log["minute"].to_numpy() * MINUTE).astype(np.int64)
    operations = clean(doings.Events.from_columns(time, log["sensor"], log["value"], None), home)
    edges = np.flatnonzero(np.diff(plan.states, prepend=-2, append=-2))
    instants = (plan.start + edges * MINUTE).tolist()
    labels = [(*STATES, UNKNOWN)[state] for state in plan.states[edges[:-1]]]
    return Recording(home, operations, Timeline.from_rows(zip(instants, instants[1:], labels, strict=False)))
