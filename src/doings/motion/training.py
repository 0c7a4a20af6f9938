"""Learning a motion recogniser from labelled recordings."""

from collections.abc import Iterator, Sequence

import numpy as np

from doings.activities import network
from doings.core.clock import SECOND
from doings.core.errors import InputError, warn
from doings.core.progress import track
from doings.motion import augmentation, views
from doings.motion.recognizer import FeatureView, MotionRecognizer, TimeSlices, ViewClassifier, blocks
from doings.motion.recording import MotionRecording, Signal
from doings.motion.signals import ROTATION, TOTAL_ACCELERATION, signals_of
from doings.motion.views import Windows
from doings.numeric import sequence

RATE = 25.0  # values a second; human movement has little power above half of this
TRAINING_WINDOWS = 20_000  # at most this many windows as they were read, and as many again augmented
MOST_VARIANTS = 8  # windows from one slice of a rare activity
SLOW_SHARE = 0.25  # of the augmented windows, which are downsampled
NETWORK = network.Hyperparameters(units=96, steps=1000, learning_rate=0.005, weight_decay=0.1, mixup_alpha=0.2)
QUANTILES = 33


def fit(recordings: Sequence[MotionRecording], seed: int = 0) -> MotionRecognizer:
    random = np.random.default_rng(seed)
    recordings, activities = _labelled(recordings)
    rate = min(RATE, float(np.median([SECOND / recording.period for recording in recordings])))
    signals = _shared([signals_of(recording) for recording in recordings])
    chosen = _views(list(signals[0]))
    slices = [TimeSlices.of(recording, rate) for recording in recordings]
    truth = [each.labels.codes_at(own.middles, activities) for each, own in zip(recordings, slices, strict=True)]
    quotas = _quotas(np.concatenate(truth), len(activities))
    classes = []
    feature_blocks = []
    for own, own_signals, codes in track(list(zip(slices, signals, truth, strict=True)), "Describing"):
        for rows, windows in _training_windows(own, own_signals, quotas[codes], rate, random):
            classes.append(codes[rows])
            feature_blocks.append([view.features(windows, rate) for view in chosen])
    classifiers = [
        _learn(view, np.concatenate(classes), [block[at] for block in feature_blocks], len(activities), seed)
        for at, view in enumerate(track(chosen, "Learning"))
    ]
    segments = [part for own, codes in zip(slices, truth, strict=True) for part in np.split(codes, own.segment_starts)]
    return MotionRecognizer(activities, rate, classifiers, _transitions(segments, len(activities)))


def _labelled(recordings: Sequence[MotionRecording]) -> tuple[list[MotionRecording], list[str]]:
    activities = sorted({name for recording in recordings for name in recording.labels.label})
    if len(activities) < 2:
        found = f"only '{activities[0]}' is labelled" if activities else "nothing is labelled"
        raise InputError(f"{found}; give two or more activities, in an activity column or with --labels")
    for recording in recordings:
        if not len(recording.labels):
            warn(f"{recording.source} has no labels, and is left out")
    return [recording for recording in recordings if len(recording.labels)], activities


def _shared(signals: list[dict[str, Signal]]) -> list[dict[str, Signal]]:
    shared = sorted(set.intersection(*map(set, signals)))
    if not shared:
        raise InputError("the recordings have no channel of movement in common")
    if others := sorted(set.union(*map(set, signals)) - set(shared)):
        warn(f"not every recording has {', '.join(others)}, which the model therefore ignores")
    return [{name: own[name] for name in shared} for own in signals]


def _views(names: list[str]) -> list[FeatureView]:
    """The feature views that these signals allow, from the one that needs the fewest to the one that needs all."""
    body_frame = [
        FeatureView(needs, True)
        for needs in ([TOTAL_ACCELERATION], [TOTAL_ACCELERATION, ROTATION])
        if set(needs) <= set(names)
    ]
    return [*body_frame, FeatureView(names, False)]


def _quotas(classes: np.ndarray, count: int) -> np.ndarray:
    """How many windows to take, on average, from a slice of each class; the last entry is for unlabelled ones."""
    sizes = np.bincount(classes[classes >= 0], minlength=count)
    if not sizes.any():
        raise InputError("the labelled spans are too short to learn from")
    return np.append((TRAINING_WINDOWS / np.sqrt(sizes).sum() / np.sqrt(sizes.clip(1))).clip(max=MOST_VARIANTS), 0)


def _training_windows(
    slices: TimeSlices, signals: dict[str, Signal], quotas: np.ndarray, rate: float, random: np.random.Generator
) -> Iterator[tuple[np.ndarray, Windows]]:
    """Blocks of slices with their windows: as they were read, and augmented."""
    drawn = np.arange(len(quotas)).repeat((quotas + random.random(len(quotas))).astype(int))
    for rows in blocks(drawn):
        yield rows, slices.windows(signals, rows, rate, np.ones(len(rows)))
    slow = random.random(len(drawn)) < SLOW_SHARE
    downsampled_signals = {n: augmentation.downsampled(s) for n, s in signals.items()}
    for source, share in ((signals, drawn[~slow]), (downsampled_signals, drawn[slow])):
        for rows in blocks(share):
            warped = slices.windows(source, rows, rate, augmentation.time_warps(len(rows), random))
            yield rows, augmentation.augmented(warped, random)


def _learn(
    view: FeatureView, classes: np.ndarray, feature_blocks: list[tuple], count: int, seed: int
) -> ViewClassifier:
    rows, complete = map(np.concatenate, zip(*feature_blocks, strict=True))
    if not complete.any():
        raise InputError(f"{', '.join(view.signals)} are never read together while an activity is labelled")
    knots = np.quantile(
        rows[np.flatnonzero(complete)[:: complete.sum() // 5000 + 1]], np.linspace(0, 1, QUANTILES), axis=0
    )
    knots = np.ascontiguousarray(knots.T, np.float32)
    offsets = np.zeros((len(rows), count), np.float32)
    settings = NETWORK._replace(steps=min(NETWORK.steps, 200 + len(rows) // 20))
    return ViewClassifier(
        view, knots, network.fit(views.quantile_codes(rows, knots), classes, complete * 1.0, offsets, settings, seed)
    )


def _transitions(segments: list[np.ndarray], count: int) -> np.ndarray:
    """Log transition probabilities with one learned switching rate, spread evenly over the other activities.

    The order of activities is not learned, since it only reflects a study's script. A switch across unlabelled time
    counts, and one across a gap does not.
    """
    chain = np.concatenate([np.append(codes[codes >= 0], -1) for codes in segments])
    stay = np.exp(sequence.log_transitions(chain, count).diagonal())
    change = np.average(1 - stay, weights=np.bincount(chain[chain >= 0], minlength=count))
    return np.log(np.where(np.eye(count), 1 - change, change / (count - 1)))
