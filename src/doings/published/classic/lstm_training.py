"""Training the LSTM baseline. This is the only module that imports PyTorch."""

import numpy as np
import torch
from torch import nn

from doings.core.progress import track
from doings.published.classic.lstm import LstmLayer, LstmSettings

_UNLABELLED = -1


class Tagger(nn.Module):
    """From features by sequence and slice, to activity logits by sequence and slice."""

    def __init__(self, features: int, activities: int, settings: LstmSettings, bidirectional: bool) -> None:
        super().__init__()
        self.dropout = nn.Dropout(settings.dropout)
        self.lstm = nn.LSTM(features, settings.units, batch_first=True, bidirectional=bidirectional)
        self.output = nn.Linear(settings.units * (1 + bidirectional), activities)

    def forward(self, rows: torch.Tensor) -> torch.Tensor:
        return self.output(self.dropout(self.lstm(rows)[0]))

    def to_layers(self) -> list[LstmLayer]:
        """The weights as arrays, the forward direction first."""
        weights = {name: value.detach().numpy() for name, value in self.lstm.named_parameters()}
        suffixes = ["l0", "l0_reverse"][: 1 + self.lstm.bidirectional]
        outputs = np.split(self.output.weight.detach().numpy().T, len(suffixes))
        return [
            LstmLayer(
                weights[f"weight_ih_{suffix}"].T.copy(),
                weights[f"weight_hh_{suffix}"].T.copy(),
                weights[f"bias_ih_{suffix}"] + weights[f"bias_hh_{suffix}"],
                output.copy(),
                self.output.bias.detach().numpy() / len(suffixes),
            )
            for suffix, output in zip(suffixes, outputs, strict=True)
        ]


def train_lstm(
    rows: np.ndarray, classes: np.ndarray, settings: LstmSettings, seed: int, bidirectional: bool
) -> list[LstmLayer]:
    """Fit to random sequences of `rows`, whose `classes` are -1 where they are not known.

    A sequence is drawn around a slice, and a slice's chance falls with the root of its class's size, so that rare
    activities are seen. The loss is weighted by the fourth root for the same reason.
    """
    labelled = np.flatnonzero(classes != _UNLABELLED)
    sizes = np.bincount(classes[labelled])
    chance = sizes[classes[labelled]] ** -0.5
    length = min(settings.length, len(rows))
    random = np.random.default_rng(seed)
    anchors = random.choice(labelled, (settings.updates, settings.batch), p=chance / chance.sum())
    starts = (anchors - random.integers(length, size=anchors.shape)).clip(0, len(rows) - length)
    loss = nn.CrossEntropyLoss(torch.tensor(sizes**-0.25, dtype=torch.float32), ignore_index=_UNLABELLED)
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(seed)
        tagger = Tagger(rows.shape[1], len(sizes), settings, bidirectional)
        optimizer = torch.optim.Adam(tagger.parameters(), settings.rate)
        schedule = torch.optim.lr_scheduler.CosineAnnealingLR(optimizer, settings.updates)
        for batch in track(list(starts), "Training the LSTM"):
            slices = batch[:, None] + np.arange(length)
            logits = tagger(torch.from_numpy(rows[slices]))
            optimizer.zero_grad()
            loss(logits.flatten(0, 1), torch.from_numpy(classes[slices]).flatten()).backward()
            nn.utils.clip_grad_norm_(tagger.parameters(), 1.0)
            optimizer.step()
            schedule.step()
    return tagger.to_layers()
