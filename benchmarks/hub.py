"""The hub among many homes, and among lying ones."""

import random
import warnings
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from statistics import fmean

import doings
from benchmarks.measure import DATA, Figure, seconds
from doings.activities.knowledge.beliefs import Beliefs
from doings.activities.knowledge.collaboration import feedback, updated
from doings.activities.knowledge.feedback import (
    MOST_ANSWERS,
    Advice,
    Feedback,
    Policy,
    Profile,
    Update,
    Words,
    personalise,
)
from doings.evaluation.collaboration import DRAWS, ENTROPY, MISSING
from doings.evaluation.collaboration_trial import Trial
from doings.evaluation.recordings import locate
from doings.hub import Database, tables


def run(scratch: Path) -> Iterator[Figure]:
    few, many = (update_seconds(scratch / f"{count}.db", count) for count in (1_000, 10_000))
    detail = f"{many * 1000:.0f} ms and {few * 1000:.0f} ms"
    yield Figure("an update among 10,000 homes, over one among 1,000", many / few, at_most=10, detail=detail)
    if not (DATA / "interleaved").is_dir():
        raise FileNotFoundError(DATA / "interleaved")
    recordings = [files.read(None, None, {}) for files in locate([DATA / "interleaved"], None)]
    trials = [Trial(recordings, MISSING, (0, draw)) for draw in range(DRAWS)]
    with warnings.catch_warnings(action="ignore", category=doings.DoingsWarning):  # of updates that are not believed
        yield from among_liars(trials)
        yield from under_a_lying_hub(trials)


def update_seconds(path: Path, count: int) -> float:
    """Each home has a random part of the simulated flat's sensors, and answers drawn from their correlations."""
    draw = random.Random(0)
    beliefs = Beliefs(doings.simulate(days=1, seed=0).home)
    rows = {key: {name: 10 * share for name, share in row.items()} for key, row in beliefs.correlations.rows().items()}
    usual = feedback(beliefs, rows, Words.builtin()).items

    def home(number: int) -> dict:
        types = [name for name in usual if draw.random() < 0.7]
        items = {name: dict.fromkeys(draw.choices([*usual[name]], [*usual[name].values()], k=4), 2) for name in types}
        said = Feedback(profile=Profile(event_types=types, residents=draw.randint(1, 3)), items=items)
        return {"token_hash": str(number), "hour": 0, "calls": 0} | tables.columns(said)

    with Database(path) as database:
        with database.engine.begin() as connection:
            connection.execute(tables.homes.insert(), [home(number) for number in range(count)])
        assert database.update_for(1, Policy()).items
        return seconds(lambda: database.update_for(draw.randint(1, count), Policy()), repeats=15)


def among_liars(trials: Sequence[Trial]) -> Iterator[Figure]:
    """Two liars among 20 cannot make up an item, so the subjects also stand for five homes each, with other answers."""
    for copies in (1, 5):
        gains = {lie: fmean([gain(trial, copies, lie) for trial in trials]) for lie in (None, *LIES)}
        detail = ", ".join(f"{lie.__name__ if lie else 'no lies'} {100 * each:+.1f}" for lie, each in gains.items())
        what = f"gain kept with a tenth of {copies * len(trials[0].subjects)} homes lying in concert, at worst"
        yield Figure(
            what, min(gains[lie] for lie in LIES) / gains[None], at_least=0.8, detail=f"points of F1: {detail}"
        )


def gain(trial: Trial, copies: int, lie: Callable | None) -> float:
    """In mean F1, where each subject stands for `copies` homes, and a tenth of all the homes tell the `lie`."""
    draw = random.Random(0)
    asked = trial.by_entropy(ENTROPY)
    count = len(trial.subjects)
    homes = trial.feedback(asked)
    for _ in range(copies - 1):
        homes += trial.feedback([[each for each in own if draw.random() < 0.7] for own in asked])
    if lie:
        false = {key: {name: MOST_ANSWERS} for key, name in lie(trial.beliefs[0], homes, draw).items()}
        for number in draw.sample(range(len(homes)), len(homes) // 10):
            homes[number] = homes[number].model_copy(update={"items": homes[number].items | false})
    others = ([home for n, home in enumerate(homes) if n % count != subject] for subject in range(count))
    updates = [personalise(homes[subject].profile, each, Policy()) for subject, each in enumerate(others)]
    return trial.score(updates).macro_f1 - trial.score().macro_f1


def under_a_lying_hub(trials: Sequence[Trial]) -> Iterator[Figure]:
    """The hub itself makes up the update. A home's own answers serve only to check it here, not to learn from."""
    for name, threshold in ("before it has answered anything", 1.0), ("once it has answered its questions", ENTROPY):
        changes = {lie.__name__: 100 * fmean(harm(trial, lie, threshold) for trial in trials) for lie in LIES}
        detail = ", ".join(f"{lie} {change:+.1f}" for lie, change in changes.items())
        yield Figure(
            f"points of F1 that a lying hub costs a home {name}, at worst", -min(changes.values()), detail=detail
        )


def harm(trial: Trial, lie: Callable, threshold: float) -> float:
    """The change in mean F1, for homes that have answered about the segments whose entropy is over `threshold`."""
    false = lie(trial.beliefs[0], trial.feedback(trial.segments), random.Random(0))
    items = [Advice(event_type=e, activity=a, support=1e6, predictiveness=1, similarity=1) for e, a in false.items()]
    updates = []
    for beliefs, own in zip(trial.beliefs, trial.feedback(trial.by_entropy(threshold)), strict=True):
        believed = updated(beliefs, Update(items=items), trial.words, own.items)
        updates.append(Update(items=[item for item in items if item.event_type in believed]))
    return trial.score(updates).macro_f1 - trial.score().macro_f1


def wild(beliefs: Beliefs, homes: Sequence[Feedback], draw: random.Random) -> dict[str, str]:
    """Any activity, for every event type."""
    return {key: draw.choice(beliefs.activities) for key in beliefs.correlations.types}


def plausible(beliefs: Beliefs, homes: Sequence[Feedback], draw: random.Random) -> dict[str, str]:
    """For every event type, the activity that the ontology allows and the honest homes name least."""
    rows = beliefs.correlations.rows()
    return {key: min(row, key=lambda name: _named(homes, key, name)) for key, row in rows.items() if row}


def targeted(beliefs: Beliefs, homes: Sequence[Feedback], draw: random.Random) -> dict[str, str]:
    """The same, but only of objects that the ontology cannot check; the truth about all else."""
    return {key: name for key, name in plausible(beliefs, homes, draw).items() if key in beliefs.unexplained}


LIES = wild, plausible, targeted


def _named(homes: Sequence[Feedback], key: str, activity: str) -> int:
    return sum(home.items.get(key, {}).get(activity, 0) for home in homes)
