"""Kernel of the Kuramoto model."""

import numpy as np

from hedgerow.core.array_types import FloatArray, IntArray
from hedgerow.core.jit.decorators import njit_cached


@njit_cached(fastmath=True)
def integrate_phases(
    indptr: IntArray,
    members: IntArray,
    couplings: FloatArray,
    is_pairwise: bool,
    frequencies: FloatArray,
    phases: FloatArray,
    time_step: float,
    step_count: int,
) -> FloatArray:
    """Advance `phases` by Euler's method, and return the order parameter before the first step and after each.

    With z = exp(iθ), an edge's sum over pairs of members follows from its sums of z and z², in O(size).
    """
    order_parameters = np.empty(step_count + 1)
    points = np.empty(len(phases), np.complex128)
    fields = np.empty(len(phases), np.complex128)
    for step in range(step_count + 1):
        total = 0j
        for node, phase in enumerate(phases):
            points[node] = complex(np.cos(phase), np.sin(phase))
            fields[node] = 0
            total += points[node]
        order_parameters[step] = abs(total) / len(phases)
        if step == step_count:
            break
        for edge, coupling in enumerate(couplings):
            start = indptr[edge]
            stop = indptr[edge + 1]
            if stop - start == 2:
                fields[members[start]] += coupling * points[members[start + 1]]
                fields[members[start + 1]] += coupling * points[members[start]]
            elif stop - start > 2:
                first_sum = second_sum = 0j
                for incidence in range(start, stop):
                    point = points[members[incidence]]
                    first_sum += point
                    second_sum += point * point
                for incidence in range(start, stop):
                    point = points[members[incidence]]
                    others = first_sum - point
                    field = (
                        others if is_pairwise else (second_sum - point * point) * others.conjugate() - others
                    )
                    fields[members[incidence]] += coupling * field
        for node in range(len(phases)):
            phases[node] += time_step * (frequencies[node] + (fields[node] * points[node].conjugate()).imag)
    return order_parameters
