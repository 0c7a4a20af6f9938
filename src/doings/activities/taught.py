"""What a home's labels and answers taught. It is all held by name, so that it outlasts a change to the home."""

from typing import NamedTuple, Self

import numpy as np

from doings.activities.decoder import EpisodeModel
from doings.activities.features import Channels
from doings.activities.knowledge.correlations import Rows
from doings.activities.network import Network
from doings.core.tracker import Data

VIEWS = {"online": True, "hindsight": False}


class Taught(NamedTuple):
    activities: tuple[str, ...]
    naming: Rows
    """For each activity of the ontology, the share of it that this home calls by each of its `activities`."""
    prior_weight: float
    """What the scores that need no labels count for, from 1 down to 0."""
    channels: Channels
    networks: dict[bool, Network]
    """By whether online: what to add to those scores, from the home's own channels."""
    calibrations: dict[bool, np.ndarray]
    """By whether online: see `confidence`."""
    episodes: EpisodeModel

    def to_data(self) -> Data:
        views = {
            name: {"network": self.networks[online]._asdict(), "calibration": self.calibrations[online]}
            for name, online in VIEWS.items()
        }
        plain = {"activities": self.activities, "naming": self.naming, "prior_weight": self.prior_weight}
        return plain | views | {"channels": self.channels.to_data(), "episodes": self.episodes._asdict()}

    @classmethod
    def from_data(cls, data: Data) -> Self:
        return cls(
            tuple(data["activities"]),
            data["naming"],
            data["prior_weight"],
            Channels(**data["channels"]),
            {online: Network(**data[name]["network"]) for name, online in VIEWS.items()},
            {online: data[name]["calibration"] for name, online in VIEWS.items()},
            EpisodeModel(**data["episodes"]),
        )
