"""Fit the recogniser that needs no labels: `python -m fitting.activities`.

It learns from the first two thirds of the days of each real home, from coarser copies of those, from every other one
of the interleaved people, and from simulated homes. It also fits weights that leave each real home
out, prints how they score on it, and calibrates confidence on those scores.
"""

import argparse
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import numpy as np
from sklearn.metrics import f1_score

from doings import Model, presence
from doings.activities import confidence, features, network
from doings.activities.decoder import PHASES, Decoder, with_phases
from doings.activities.default import DECODER_WEIGHTS, ActivityRecognizer
from doings.activities.examples import activity_at, balanced_weights, episode_numbers
from doings.activities.knowledge.beliefs import Beliefs
from doings.activities.network import Hyperparameters, Network
from doings.activities.prior import GENERAL_ACTIVITIES, IMPOSSIBLE, WEIGHTS, Inputs, Prior, weight_name
from doings.core import clock
from doings.core.clock import DAY, HOUR, SECOND
from doings.core.spans import OTHER
from doings.numeric.calibration import fit_logistic
from doings.pipeline.training import truth_of
from doings.stream.cleaning import clean
from doings.stream.moments import Pacer, durations
from fitting.activities_homes import (
    EVERYDAY,
    LabelledHome,
    aras_home,
    coarsened,
    interleaved_people,
    public_home,
    tapia_home,
)
from fitting.activities_simulated import simulated

SLOTS = len(GENERAL_ACTIVITIES)  # every home's activities are padded to this many
ONTOLOGY = Hyperparameters(units=16, steps=1200, learning_rate=0.01, weight_decay=0.2, input_noise=0.4, mixup_alpha=0.2)
GENERAL = Hyperparameters(units=96, steps=2500, learning_rate=0.006, weight_decay=0.3, input_noise=0.5, mixup_alpha=0.2)
CALIBRATED_SPANS = 400  # of each home, so that a long recording does not drown the rest
SIMULATED_HOMES = 600
COARSE_COPIES = 8
SHARES = {"real": 0.22, "coarsened": 0.22, "simulated": 0.56, "interleaved": 0.15}
"""How much of the training each sort of home makes up."""


Weights = dict[str, np.ndarray]


class Examples(NamedTuple):
    """Moments drawn from one home."""

    name: str
    sort: str
    ontology: dict[bool, np.ndarray]
    """By whether online: rows shaped (moments, SLOTS, width)."""
    general: dict[bool, np.ndarray]
    offsets: np.ndarray
    classes: np.ndarray
    allowed: np.ndarray
    """The classes that each label leaves open: `other` may be any activity that the home never labels."""
    weights: np.ndarray


def examples(source: LabelledHome, sort: str, count: int) -> Examples:
    prior = Prior(Beliefs(source.home), weights={})
    operations = clean(source.events, source.home)
    moments = Pacer().update(operations)
    truth = truth_of(source.labels.between(int(operations.time[0]), operations.now), operations, sort != "interleaved")
    activity = activity_at(moments, operations, truth, prior.activities)
    classes = with_phases(activity)
    weights = balanced_weights(classes, episode_numbers(activity), durations(moments.time, operations.now + SECOND))
    drawn = np.random.default_rng(0).multinomial(count, weights / weights.sum())
    blocks = features.describe(prior.channels, operations, moments, online=False)
    both_ways = np.vstack([rows[drawn[n * features.BLOCK :][: len(rows)] > 0] for n, rows in enumerate(blocks)])
    rows = {False: both_ways, True: features.past_of(both_ways, prior.channels)}

    def read(inputs: Inputs, online: bool) -> np.ndarray:
        return np.hstack(
            [rows[online][:, prior.columns(inputs, online)], np.tile(inputs.constants, (len(both_ways), 1))]
        )

    padding = SLOTS - len(prior.activities)
    slots = [*prior.ontology_inputs, *prior.ontology_inputs[:1] * padding]
    ontology = {online: np.stack([read(inputs, online) for inputs in slots], 1) for online in rows}
    general = {online: read(prior.general_inputs, online) for online in rows} if prior.general_inputs else {}
    hour = clock.wall_times(moments.time[drawn > 0], operations.zone) % DAY // HOUR
    offsets = np.pad(prior.by_hour[hour], ((0, 0), (0, PHASES * padding)), constant_values=IMPOSSIBLE)
    allowed = np.eye(PHASES * SLOTS, dtype=bool)
    if sort != "simulated":
        allowed[:PHASES] |= ~np.isin(np.arange(SLOTS), [0, *np.unique(activity)]).repeat(PHASES)
    return Examples(
        source.name, sort, ontology, general, offsets, classes[drawn > 0], allowed, drawn[drawn > 0] / count
    )


def all_examples() -> Iterator[Examples]:
    random = np.random.default_rng(0)
    for real in (*map(public_home, EVERYDAY), tapia_home(1), tapia_home(2), aras_home()):
        yield examples(real.past(), "real", 6000)
        for _ in range(COARSE_COPIES):
            yield examples(coarsened(real.past(), random), "coarsened", 1000)
    for person in islice(interleaved_people(), 0, None, 2):
        yield examples(person, "interleaved", 1000)
    for seed in range(SIMULATED_HOMES):
        yield examples(LabelledHome("simulated", *simulated(seed, days=4)), "simulated", 250)


def fit(homes: Sequence[Examples], views: Sequence[bool] = (False, True)) -> Weights:
    """The ontology's network first, and then the general one on what that leaves over."""
    homes = sorted(homes, key=lambda home: not home.general)
    sorts = [home.sort for home in homes]
    weights = np.concatenate([home.weights * SHARES[home.sort] / sorts.count(home.sort) for home in homes])
    labels = np.concatenate([home.classes + number * PHASES * SLOTS for number, home in enumerate(homes)])
    allowed = np.vstack([home.allowed for home in homes])
    offsets = np.vstack([home.offsets for home in homes])
    arrays: Weights = {}
    for online in views:
        rows = np.vstack([home.ontology[online] for home in homes])
        ontology = network.fit(rows, labels, weights, offsets, ONTOLOGY, 0, allowed)
        scores = offsets + np.hstack([ontology(rows[:, slot]) for slot in range(SLOTS)])
        rows = np.vstack([home.general[online] for home in homes if home.general])
        builtin = slice(len(rows))
        general = network.fit(rows, labels[builtin], weights[builtin], scores[builtin], GENERAL, 0, allowed)
        for part, fitted in (("ontology", ontology), ("general", general)):
            arrays |= {weight_name(part, online, layer): getattr(fitted, layer) for layer in Network._fields}
    return arrays


def everyday_f1(recognizer: ActivityRecognizer, real: LabelledHome, online: bool = False) -> tuple[float, float]:
    """Macro F1 by time over labelled time, and over all time. What the home never labels counts as `other`."""
    timeline = Model(real.home, recognizer).recognize(real.events, online)
    operations = clean(real.events, real.home)
    truth = truth_of(real.labels.between(int(operations.time[0]), operations.now), operations)
    names = (OTHER, *sorted(set(truth.label) - {OTHER}))
    instants = np.arange(operations.time[0], operations.now, 2 * SECOND)
    actual = truth.codes_at(instants, names)
    found = timeline.codes_at(instants, names, 0)
    over_labelled, over_all = (
        f1_score(actual[scored], found[scored], labels=np.unique(actual[scored]), average="macro")
        for scored in (actual > 0, actual >= 0)
    )
    return over_labelled, over_all


def judged_spans(real: LabelledHome, weights: Weights, online: bool) -> tuple[np.ndarray, np.ndarray]:
    """For calibration. A span of an activity that the home never labels cannot be judged."""
    recognizer = ActivityRecognizer(Beliefs(real.home), weights=weights)
    operations = clean(real.events, real.home)
    states = (presence.online if online else presence.hindsight)(operations, real.home)
    moments, scores = recognizer.class_scores(operations, states, online)
    decoder = Decoder(recognizer.episodes, DECODER_WEIGHTS[online])
    path = (decoder.update if online else decoder.hindsight)(moments.time, scores)
    seconds = durations(moments.time, operations.now + SECOND)
    truth = activity_at(moments, operations, truth_of(real.labels, operations), recognizer.activities)
    truth[~np.isin(path, truth)] = -1
    cues = confidence.span_cues(confidence.chance_of(scores, path), path, seconds, online)
    inputs, right = confidence.judged(cues, path, truth, seconds, SLOTS)
    some = np.random.default_rng(0).permutation(len(right))[:CALIBRATED_SPANS]
    return inputs[some], right[some]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--left-out", type=Path, help="a folder in which to keep the weights that leave each home out")
    folder = parser.parse_args().left_out
    homes = list(all_examples())
    reals = [public_home(name) for name in EVERYDAY]
    left_out = {real.name: fit([home for home in homes if home.name != real.name]) for real in reals}
    calibrations = {}
    for online in (False, True):
        inputs, right = zip(*(judged_spans(real.past(), left_out[real.name], online) for real in reals), strict=True)
        calibration = fit_logistic(np.vstack(inputs), np.concatenate(right), confidence.uncalibrated(SLOTS))
        calibrations[weight_name("confidence", online, "weights")] = calibration
    shipped = fit(homes) | calibrations
    np.savez_compressed(str(WEIGHTS), allow_pickle=False, **shipped)
    print("F1 on the last third, over labelled time and all time: left out, the same online, seen, the same online")
    for real in reals:
        if folder:
            np.savez_compressed(folder / real.name, allow_pickle=False, **left_out[real.name], **calibrations)
        recognizers = [ActivityRecognizer(Beliefs(real.home), weights=each) for each in (left_out[real.name], shipped)]
        scores = [everyday_f1(each, real.future(), online) for each in recognizers for online in (False, True)]
        print(f"{real.name:12}", *("{:.3f} / {:.3f}  ".format(*pair) for pair in scores), flush=True)


if __name__ == "__main__":
    main()
