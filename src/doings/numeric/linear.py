"""A linear map that rounds one row alone exactly as it does among many, which BLAS does not."""

import numpy as np

from doings.core.errors import InputError
from doings.core.jit import kernel


def affine(rows: np.ndarray, weights: np.ndarray, bias: np.ndarray) -> np.ndarray:
    """`rows @ weights + bias`, quickest where most of a row is zero."""
    if weights.shape != (rows.shape[1], *bias.shape):
        raise InputError("the model is damaged: its weights do not fit its features")
    return _affine(*(np.ascontiguousarray(array, float) for array in (rows, weights, bias)))


@kernel
def _affine(rows: np.ndarray, weights: np.ndarray, bias: np.ndarray) -> np.ndarray:
    result = np.zeros((len(rows), len(bias))) + bias
    for row in range(len(rows)):
        for feature in range(len(weights)):
            if rows[row, feature]:
                for column in range(len(bias)):
                    result[row, column] += rows[row, feature] * weights[feature, column]
    return result
