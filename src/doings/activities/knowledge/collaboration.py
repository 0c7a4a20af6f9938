"""A home's side of NECTAR's collaboration: what it tells other homes, and what it makes of their feedback."""

from collections import Counter, defaultdict
from statistics import fmean

from doings.activities.knowledge.beliefs import Beliefs
from doings.activities.knowledge.correlations import EventType, Rows
from doings.activities.knowledge.feedback import (
    MANY_RESIDENTS,
    MOST_ANSWERS,
    MOST_TYPES,
    Advice,
    Feedback,
    Profile,
    Update,
    Words,
)
from doings.core.errors import InputError, warn

HALF_SUPPORT = 3.0  # the support at which an update counts for half
MOVEMENT_WEIGHT = 0.3  # movements count for less: answers about them lean towards whatever was asked about
GUESS_WEIGHT = 0.05  # what is left of a correlation that went by an object's room alone
ENOUGH_ANSWERS = 3  # of a home's own, on one event type, to need no advice on it
LEAST_ROW_AGREEMENT = 0.3  # with what the home knows, for the advice on one event type to be used
LEAST_MEAN_AGREEMENT = 0.5  # and for any of the update to be


def own_words(beliefs: Beliefs) -> Words:
    """What a vocabulary needs, for this home to say everything in its own terms."""
    rooms = [("rooms", kind.room[0]) for kind in beliefs.kinds.values() if kind.room]
    objects = [("objects", kind.object[0]) for kind in beliefs.kinds.values() if kind.object]
    return Words.of([*rooms, *objects, *(("activities", name) for name in beliefs.activities)])


def feedback(beliefs: Beliefs, answered: Rows, words: Words) -> Feedback:
    """A home's answers in the shared `words`, less what its settings keep back. Sorted, so order tells nothing."""
    home = beliefs.home
    never = _never(beliefs)
    kept_back = {kind.key for kind in beliefs.kinds.values() if never.intersection(kind.room + kind.object)}
    told = {key: name for key, name in _shared_names(beliefs, words).items() if key not in kept_back}
    activities = words.activities - never
    types = sorted(set(told.values()))[:MOST_TYPES]
    counts: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for key in answered.keys() & told:
        counts[told[key]] += {name: round(n) for name, n in answered[key].items() if name in activities}
    profile = Profile(
        event_types=tuple(types),
        residents=min(home.residents, MANY_RESIDENTS),
        pets=home.pets,
        age=home.sharing.age,
        out_by_day=home.sharing.out_by_day,
    )
    return Feedback(profile=profile, items={name: _scaled_down(counts[name]) for name in types if counts[name]})


def updated(ontology: Beliefs, update: Update, words: Words, answered: Rows) -> Rows:
    """The correlation updater: new rows for the event types that the update speaks of.

    Advice that goes against both the ontology and the home's own answers is left out. Where much of it does, the
    rest is not believed either.
    """
    rows = ontology.correlations.rows()
    guessed = ontology.unexplained
    advice = defaultdict(list)
    for item in update.items:
        if item.activity in ontology.activities and item.predictiveness:
            advice[item.event_type].append(item)
    heard = {key: advice[name] for key, name in _shared_names(ontology, words).items() if advice[name]}
    known = {key: [answered.get(key, {}), {} if key in guessed else rows[key]] for key in heard}
    agreement = {key: _agreement(heard[key], known[key]) for key in heard if any(known[key])}
    # Unexplained objects are tested apart, since a hub could repeat the ontology and lie only about those.
    tests = agreement.values(), [agreement[key] for key in guessed & agreement.keys()]
    if any(fmean(test) < LEAST_MEAN_AGREEMENT for test in tests if test):
        warn("the other homes' update goes against what this home knows, so it is not used")
        return {}
    return {
        key: _raised(rows[key], key in guessed, items)
        for key, items in heard.items()
        if agreement.get(key, 1) >= LEAST_ROW_AGREEMENT and sum(answered.get(key, {}).values()) < ENOUGH_ANSWERS
    }


def _agreement(items: list[Advice], known: list[dict[str, float]]) -> float:
    """The share of the predictiveness that goes to activities which some known row favours."""
    fits = [max(_relative(row).get(item.activity, 0) for row in known) for item in items]
    return fmean(fits, [item.predictiveness for item in items])


def _raised(row: dict[str, float], guessed: bool, items: list[Advice]) -> dict[str, float]:
    """One event type's correlations after the advice, relative to its strongest.

    What the ontology knows is never passed or weakened: an activity that nobody named may not have been asked about.
    """
    trust = 1 - HALF_SUPPORT / (HALF_SUPPORT + sum(item.support for item in items))
    trust *= 1 if items[0].event_type.startswith("use:") else MOVEMENT_WEIGHT
    fit = {activity: share * (GUESS_WEIGHT if guessed else 1) for activity, share in _relative(row).items()}
    advised = _relative({item.activity: item.predictiveness for item in items})
    for item in items:
        weight = trust * advised[item.activity] * (1 if guessed else item.similarity)
        fit[item.activity] = max(fit.get(item.activity, 0), weight)
    return fit


def _relative(row: dict[str, float]) -> dict[str, float]:
    return {activity: weight / max(row.values()) for activity, weight in row.items()}


def _shared_names(beliefs: Beliefs, words: Words) -> dict[str, str]:
    """Each event type as near as the shared words come: annas_bedroom is a bedroom. Some have no such name."""
    names = {}
    for kind in beliefs.kinds.values():
        room = tuple(term for term in kind.room if term in words.rooms)
        thing = tuple(term for term in kind.object if term in words.objects)
        if thing or (room and not kind.object):
            names[kind.key] = EventType(kind.near, room, thing).key
    return names


def _never(beliefs: Beliefs) -> set[str]:
    """The terms to keep back. A misspelt one would keep back nothing, so it is refused."""
    words = beliefs.words
    things = (term for kind in beliefs.kinds.values() for term in kind.room + kind.object)
    known = {*words.things, *beliefs.activities, *things}
    never = {name: {name, words.term(name), words.term(name, "room")} for name in beliefs.home.sharing.never}
    if misspelt := [name for name, terms in never.items() if known.isdisjoint(terms)]:
        raise InputError(f"sharing.never: '{misspelt[0]}' is no activity, room or object of this home")
    return set().union(*never.values())


def _scaled_down(counts: Counter[str]) -> dict[str, int]:
    """To at most MOST_ANSWERS, which hides how often someone does a thing."""
    scale = min(1.0, MOST_ANSWERS / max(counts.values()))
    return {name: few for name, count in sorted(counts.items()) if (few := round(count * scale))}
