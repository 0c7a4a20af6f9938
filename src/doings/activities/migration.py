"""Models of release 0.1.0, which had one recogniser for labels and another for answers, in today's form."""

import numpy as np

from doings.activities import features, naming
from doings.activities.confidence import CUES
from doings.activities.decoder import CLOSING, OPENING, PHASES, EpisodeModel
from doings.activities.default import ActivityRecognizer
from doings.activities.episodes import usual_episodes
from doings.activities.features import HOURS, RAMPS, Channel, Channels
from doings.activities.knowledge.beliefs import Beliefs
from doings.activities.knowledge.correlations import PRIVATE, EventType, Rows, rows_of, table_of
from doings.activities.network import Network, on_grids
from doings.activities.taught import Taught
from doings.core.errors import refuse_newer
from doings.core.tracker import Data
from doings.home.home import Home

VERSION = 1
_OLD_TRAITS = (*range(features.DWELLS), features.FINE_AGE)  # all but the dwells


def from_network(data: Data, home: Home) -> ActivityRecognizer:
    """A model trained on labels keeps its networks, which learned with no prior."""
    return ActivityRecognizer(Beliefs(home), _networks(data))


def from_knowledge(data: Data, home: Home) -> ActivityRecognizer:
    """A model taught by answers keeps its tallies and rows, and its networks if it had come to have any."""
    for part in data.keys() & {"household", "trained"}:
        refuse_newer(data[part][0], VERSION)
    ontology = Beliefs(home)
    old = data["taught"] | {
        part: _rekeyed(data["taught"][part], ontology) for part in ("answered", "shares", "weights")
    }
    beliefs = Beliefs(home, _rekeyed(data["rows"], ontology), old["answered"])
    if "trained" in data:
        return ActivityRecognizer(beliefs, _networks(data["trained"][1]))
    untaught = ActivityRecognizer(beliefs)
    return ActivityRecognizer(beliefs, _rule_weights(old, untaught)) if old["minutes"] else untaught


MIGRATIONS = {"network": from_network, "knowledge": from_knowledge}
"""By the name of the part in a model file."""


def _rekeyed(rows: Rows, beliefs: Beliefs) -> Rows:
    """Under today's event types. Words that 0.1.0 did not know, such as kühlschrank, now resolve and bring a room."""
    rekeyed: Rows = {}
    for key, row in rows.items():
        if key.startswith(("use:", "near:")) and key not in beliefs.correlations.types:
            sort, room, thing = key.split(":")
            kind = EventType(sort == "near", beliefs.words.kinds(room, "room"), beliefs.words.kinds(thing))
            alike = (new.key for new in beliefs.kinds.values() if new._replace(room=kind.room).key == kind.key)
            key = kind.key if room else next(alike, kind.key)
        known = rekeyed.get(key, {})
        rekeyed[key] = known | {name: value + known.get(name, 0) for name, value in row.items()}
    return rekeyed


def _networks(data: Data) -> Taught:
    sensors, rooms, lasting = (data["channels"][key] for key in ("sensors", "rooms", "lasting"))
    groups = [Channel((name,), own) for name, own in zip(sensors, lasting, strict=True)]
    for room in sorted(set(rooms) - {-1}):
        groups.append(Channel(tuple(name for name, its in zip(sensors, rooms, strict=True) if its == room), True))
    left_on = [name for name, own in zip(sensors, lasting, strict=True) if not own]
    channels = Channels([*groups, Channel(tuple(sensors), True)], left_on)
    networks = {}
    calibrations = {}
    for online, view in ((True, data["online"]), (False, data["offline"])):
        old = Network(**view["network"])
        networks[online] = old.reading(_old_columns(len(channels), online), np.zeros(0), channels.width(online))
        calibrations[online] = np.insert(view["calibration"], CUES - 1, 0) if online else view["calibration"]
    episodes = EpisodeModel(*(data["grammar"][key] for key in ("transitions", "usual", "spread")))
    return Taught(tuple(data["activities"]), {}, 0.0, channels, networks, calibrations, episodes)


def _old_columns(count: int, online: bool) -> np.ndarray:
    """Where each feature of an old row is now."""
    traits, of_home = features.row_shape(online)
    by_trait = np.arange(traits * count).reshape(traits, count)
    rest = traits * count + np.arange(of_home)
    past = [*by_trait[list(_OLD_TRAITS)], rest[: RAMPS + HOURS]]
    if online:
        return np.concatenate(past)
    future = [*by_trait[features.TRAITS + np.array(_OLD_TRAITS)], rest[RAMPS + HOURS : -RAMPS]]
    return np.concatenate([*past, *future, *by_trait[-2:], rest[-RAMPS:]])


def _rule_weights(old: Data, untaught: ActivityRecognizer) -> Taught:
    """What answers added to the weights of the old rules, as a linear network and a model of episodes."""
    beliefs = untaught.beliefs
    general = beliefs.activities
    activities = (*general, *(name for name in old["minutes"] if name not in general))
    meanings = [naming.meaning_of(name, general) for name in activities]
    is_new = np.array([meaning is None for meaning in meanings])

    def weights(keys: list[str]) -> np.ndarray:
        return table_of(old["weights"], keys, activities)

    types = {name: kind.key for name, kind in beliefs.kinds.items()}
    types |= {key.removeprefix(PRIVATE): key for key in old["shares"] if key.startswith(PRIVATE)}
    channels = Channels.of([*([name] for name in types), list(types)], beliefs.home)
    shares = table_of(old["shares"], list(types.values()), activities)
    # A use weighed about 3 in the rules. A new activity must also make up for having no prior.
    by_sensor = 3 * weights(list(types.values())) + shares / (shares + 1) * np.where(is_new, 16, 4)
    hours = (np.arange(HOURS) * 24 // HOURS).tolist()
    by_hour = weights([f"start {hour}" for hour in hours]) / 2 + weights([f"dwell {hour}" for hour in hours])
    networks = {}
    for online in (True, False):
        hidden = np.zeros((channels.width(online), len(activities)))
        hidden[features.LATEST * len(channels) :][: len(types)] = by_sensor / 128
        of_home = hidden[-features.row_shape(online)[1] :]
        of_home[RAMPS // 2 : RAMPS] = weights(["silence"]) / 160
        of_home[RAMPS : RAMPS + HOURS] = by_hour / 632  # the sum of the peaks at any time of day
        lifted = np.full(len(activities), 16.0)  # keeps every unit in its linear range
        networks[online] = on_grids(
            Network(hidden, lifted, np.eye(len(activities)).repeat(PHASES, 1), -lifted.repeat(PHASES))
        )

    transitions, log_seconds, spread = usual_episodes([name or "" for name in meanings], beliefs.words.activities)
    transitions[CLOSING::PHASES, OPENING::PHASES] += weights([f"after {name}" for name in activities])
    answered = np.log1p([60 * old["minutes"].get(name, 1) for name in activities])
    episodes = EpisodeModel(transitions, np.where(is_new, answered, log_seconds) + weights(["length"])[0], spread)
    borrowed = np.array(general)[:, None] == np.array(meanings)
    table = borrowed / borrowed.sum(1, keepdims=True)
    calibrations = {online: naming.renamed_calibration(untaught.calibration(online), table) for online in networks}
    return Taught(activities, rows_of(table, general, activities), 1.0, channels, networks, calibrations, episodes)
