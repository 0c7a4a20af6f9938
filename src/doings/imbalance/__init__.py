"""Learning from rare classes, in the conventions of scikit-learn and imbalanced-learn."""

from doings.imbalance.clusbus import ClusBUS
from doings.imbalance.puck import PuckSMOTE
from doings.imbalance.racog import RACOG, WRACOG
from doings.imbalance.smoteboost import SMOTEBoost

__all__ = ["RACOG", "WRACOG", "ClusBUS", "PuckSMOTE", "SMOTEBoost"]
