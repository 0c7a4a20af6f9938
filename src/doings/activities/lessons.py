"""Training the default recogniser."""

from collections.abc import Iterator

import numpy as np

from doings.activities import episodes, features, network, view
from doings.activities.episodes import PHASES, Decoder
from doings.activities.features import Channels
from doings.activities.network import Network
from doings.activities.view import View
from doings.core.clock import SECOND
from doings.core.operations import Operations
from doings.core.parallel import in_parallel
from doings.core.progress import track
from doings.core.spans import OTHER, Timeline
from doings.numeric.calibration import fit_logistic
from doings.numeric.sequence import log_softmax
from doings.stream.evidence import openings
from doings.stream.moments import Moments, durations

MEMBERS = 6, 3  # online, where rows are half as wide, and with hindsight
FOLDS = 3
MOST_ROWS = 100_000


class TrainingSet:
    """The moments of a log, with the activity at each where it is known."""

    def __init__(self, operations: Operations, moments: Moments, truth: Timeline, activities: tuple[str, ...]) -> None:
        self.operations, self.moments, self.count = operations, moments, len(activities)
        self.seconds = durations(moments.time, operations.now + SECOND)
        # A moment at an event stands for that event, and one in a pause for the time until the next.
        at_event = operations.time[moments.seen - 1] == moments.time
        middle = moments.time + (self.seconds * SECOND / 2).astype(np.int64)
        self.activity = truth.codes_at(np.where(at_event, moments.time, middle), activities)
        self.classes = episodes.with_phases(self.activity)
        self.grammar = episodes.learn_grammar(self.activity, self.seconds, self.count)
        self.grammar.spread[np.array(activities) == OTHER] = np.inf  # it is many things, and has no usual length
        known = np.cumsum(self.activity >= 0)
        self.fold = (known - 1).clip(0) * FOLDS // max(known[-1], 1)

    def learn(self, channels: Channels, priors: list[np.ndarray | None], seed: int) -> list[View]:
        """The online view and that of hindsight, each on top of its prior."""
        weights = self._weights()
        # A long log is thinned: light rows are kept now and then, and weigh more for it.
        least = weights.sum() / MOST_ROWS * (np.count_nonzero(weights) > MOST_ROWS)
        kept = np.random.default_rng(seed).random(len(weights)) * least < weights
        rows = np.vstack([block[kept[span]] for span, block in self._rows(channels)])
        widths, weights = (channels.width, rows.shape[1]), np.maximum(weights, least)[kept]
        inputs = [np.ascontiguousarray(rows[:, :width]) for width in widths]
        offsets = [view.offsets(prior, len(kept), PHASES * self.count) for prior in priors]

        def fit(side: int, number: int) -> Network:
            """The first networks each leave out a fold, to show on it how far to trust the others."""
            drawn = weights * (self.fold[kept] != number)
            lessons = inputs[side], self.classes[kept], drawn if drawn.any() else weights, offsets[side][kept]
            return network.fit(*lessons, network.Recipe(), seed * (FOLDS + max(MEMBERS)) + number)

        jobs = [(side, number) for side in (1, 0) for number in range(FOLDS + MEMBERS[side])]
        fitted = in_parallel(lambda job: fit(*job), jobs)
        networks = dict(zip(track(jobs, "Learning"), fitted, strict=True))
        for span, block in self._rows(channels):
            for side, width in enumerate(widths):
                for fold in np.unique(self.fold[span]):
                    held = self.fold[span] == fold
                    offsets[side][span][held] += networks[side, fold](block[held, :width])
        members = [[networks[side, FOLDS + number] for number in range(MEMBERS[side])] for side in (0, 1)]
        return [
            View(network.average(members[side]), self._calibrate(log_softmax(offsets[side]), not side))
            for side in (0, 1)
        ]

    def _rows(self, channels: Channels) -> Iterator[tuple[slice, np.ndarray]]:
        spans = (slice(first, first + features.BLOCK) for first in range(0, len(self.activity), features.BLOCK))
        return zip(spans, features.looking_both_ways(channels, self.operations, self.moments), strict=True)

    def _weights(self) -> np.ndarray:
        """Long moments count for more, but long episodes and common classes do not drown the rest."""
        weights = self.seconds.clip(1) ** 0.3 * (self.activity >= 0)
        episode = np.cumsum(np.diff(self.activity, prepend=-2) != 0)
        for group, power in ((episode, 0.4), (self.classes + 1, 0.45)):
            weights /= (np.bincount(group, weights)[group] + 1e-9) ** power
        return weights

    def _calibrate(self, scores: np.ndarray, online: bool) -> np.ndarray:
        """Fit confidence to spans found in held-out time. One is right if its activity filled most of it."""
        time = self.moments.time
        if online:
            path = Decoder(self.grammar, view.ONLINE).update(time, scores)
            cues = view.online_cues(scores, path)[openings(path)]
        else:
            path = Decoder(self.grammar, view.HINDSIGHT).hindsight(time, scores)
            cues = view.hindsight_cues(scores, path, self.seconds)
        steps = openings(path)
        right, known = (
            np.add.reduceat(self.seconds * part, steps) for part in (path == self.activity, self.activity >= 0)
        )
        inputs = np.hstack([cues, np.eye(self.count)[path[steps]]])
        return fit_logistic(inputs[known > 0], (2 * right > known)[known > 0], default=np.eye(inputs.shape[1])[0])
