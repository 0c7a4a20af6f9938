"""Das, Krishnan and Cook's cluster-based undersampling, for classes that overlap."""

from numbers import Integral, Real
from typing import Any, ClassVar

import numpy as np
from imblearn.under_sampling.base import BaseCleaningSampler
from sklearn.cluster import DBSCAN
from sklearn.neighbors import NearestNeighbors
from sklearn.utils import _safe_indexing
from sklearn.utils._param_validation import Interval

from doings.imbalance.sampler import Sampler
from doings.imbalance.table import Categorical, Coding, Rows, embedding

EPS_QUANTILES = 0.1, 0.3, 0.5, 0.7, 0.9  # the quantiles of the k-distance curve that are tried as eps


class ClusBUS(Sampler, BaseCleaningSampler):
    """Cluster with DBSCAN, and drop the common rows of each cluster whose share of rare rows reaches `threshold`.

    With `quantile`, the threshold is that quantile of the mixed clusters' shares. With no `eps`, the one that frees
    the most rare rows is chosen. Noise points stay, and so does a class that would otherwise vanish.
    """

    _parameter_constraints: ClassVar[dict] = {
        **Sampler._parameter_constraints,
        **BaseCleaningSampler._parameter_constraints,
        "threshold": [Interval(Real, 0, 1, closed="both")],
        "quantile": ["boolean"],
        "eps": [Interval(Real, 0, None, closed="neither"), None],
        "min_samples": [Interval(Integral, 1, None, closed="left")],
    }

    def __init__(
        self,
        *,
        sampling_strategy: Any = "auto",
        categorical_features: Categorical = "auto",
        threshold: float = 0.25,
        quantile: bool = False,
        eps: float | None = None,
        min_samples: int = 4,
    ) -> None:
        self.sampling_strategy = sampling_strategy
        self.categorical_features = categorical_features
        self.threshold = threshold
        self.quantile = quantile
        self.eps = eps
        self.min_samples = min_samples

    def _fit_resample(self, X: Rows, y: np.ndarray) -> tuple[Rows, np.ndarray]:
        coding = Coding(X, self.categorical_features)
        # Equal rows become one weighted point, or their neighbourhoods would fill the memory.
        distinct, point, copies = np.unique(
            embedding(coding.categorical).fit_transform(coding.encode(X)),
            return_inverse=True,
            return_counts=True,
            axis=0,
        )
        neighbours = NearestNeighbors(n_neighbors=min(self.min_samples, len(distinct))).fit(distinct)
        curve = neighbours.kneighbors(distinct)[0][:, -1]
        candidates = [self.eps] if self.eps else np.unique(np.quantile(curve, EPS_QUANTILES).round(6)) + 1e-6
        graph = neighbours.radius_neighbors_graph(distinct, max(candidates), "distance", sort_results=True)
        common = np.isin(y, list(self.sampling_strategy_))
        overlaps = {}
        for eps in candidates:
            clusters = DBSCAN(eps, min_samples=self.min_samples, metric="precomputed").fit(graph, sample_weight=copies)
            overlap = self._overlap(clusters.labels_[point], common)
            overlaps[eps] = overlap & np.isin(y, y[~overlap | ~common])
        self.eps_ = max(overlaps, key=lambda eps: (overlaps[eps] & ~common).sum() * (overlaps[eps] & common).any())
        self.sample_indices_ = np.flatnonzero(~(overlaps[self.eps_] & common))
        return _safe_indexing(X, self.sample_indices_), y[self.sample_indices_]

    def _overlap(self, clusters: np.ndarray, common: np.ndarray) -> np.ndarray:
        """The rows of mixed clusters that have enough rare rows."""
        share = np.bincount(clusters + 1, ~common) / np.bincount(clusters + 1).clip(1)
        mixed = (share > 0) & (share < 1) & (np.arange(len(share)) > 0)
        least = np.quantile(share[mixed], self.threshold) if self.quantile and mixed.any() else self.threshold
        return (mixed & (share >= least))[clusters + 1]

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.sampler_tags.sample_indices = True
        return tags
