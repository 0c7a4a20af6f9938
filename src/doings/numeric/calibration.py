"""Turning a method's own belief into the chance that it is right."""

import numpy as np

RIDGE = 1.0  # the precision of the prior: a weight is expected within about 1 of its default


def log_odds(probability: np.ndarray) -> np.ndarray:
    """The logit, kept finite."""
    bounded = np.minimum(np.maximum(probability, 1e-3), 1 - 1e-3)
    return np.log(bounded / (1 - bounded))


def sigmoid(odds: np.ndarray) -> np.ndarray:
    return 1 / (1 + np.exp(-odds))


def fit_logistic(inputs: np.ndarray, right: np.ndarray, default: np.ndarray) -> np.ndarray:
    """Logistic regression by Newton's method, with a Gaussian prior about `default`, so few examples change little.

    scikit-learn can only draw weights towards zero.
    """
    weights = default.astype(float)
    for _ in range(25):
        chance = sigmoid(inputs @ weights)
        gradient = inputs.T @ (chance - right) + RIDGE * (weights - default)
        hessian = (inputs.T * (chance * (1 - chance))) @ inputs + RIDGE * np.eye(len(weights))
        weights -= np.linalg.solve(hessian, gradient).clip(-0.5, 0.5)
    return weights
