"""The solver of the linear support-vector machines."""

import numpy as np

from hedgerow.core.array_types import FloatArray, IntArray
from hedgerow.core.jit.decorators import njit_cached


@njit_cached(fastmath=True)
def run_dual_coordinate_descent(
    indptr: IntArray,
    edges: IntArray,
    values: FloatArray,
    codes: IntArray,
    order: IntArray,
    feature_weights: FloatArray,
    bias: float,
    weights: FloatArray,
    intercepts: FloatArray,
) -> None:
    """Fit one-versus-rest squared-hinge SVMs with C = 1 by dual coordinate descent, all classes at once.

    Class c has the kernel X diag(feature_weights[:, c]) Xᵀ + bias. Rows are visited in ``order``, and ``weights`` and
    ``intercepts`` start at zero.
    """
    n_classes = feature_weights.shape[1]
    duals = np.zeros((len(codes), n_classes), np.float32)
    margins = np.zeros(n_classes, np.float32)
    for row in order:
        for code in range(n_classes):
            margins[code] = intercepts[code]
        for entry in range(indptr[row], indptr[row + 1]):
            edge = edges[entry]
            value = values[entry]
            for code in range(n_classes):
                margins[code] += value * weights[edge, code]
        for code in range(n_classes):
            sign = 1.0 if codes[row] == code else -1.0
            dual = duals[row, code]
            gradient = sign * margins[code] - 1 + dual / 2
            if dual == 0 and gradient >= 0:
                continue
            curvature = bias + 0.5
            for entry in range(indptr[row], indptr[row + 1]):
                curvature += values[entry] * values[entry] * feature_weights[edges[entry], code]
            duals[row, code] = max(0.0, dual - gradient / curvature)
            step = sign * (duals[row, code] - dual)
            intercepts[code] += bias * step
            for entry in range(indptr[row], indptr[row + 1]):
                weights[edges[entry], code] += step * values[entry] * feature_weights[edges[entry], code]
