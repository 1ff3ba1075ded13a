"""The likelihood of correlated repeated unions."""

from hedgerow.core.array_types import Array
from hedgerow.core.jit.decorators import njit_no_allocation


@njit_no_allocation
def run_forward_backward(
    repeat_counts: Array,
    indptr: Array,
    masks: Array,
    sizes: Array,
    source_weights: Array,
    step_probabilities: Array,
    popcounts: Array,
    workspace: Array,
    likelihoods: Array,
    positive_gradient: Array,
    negative_gradient: Array,
) -> None:
    """Fill in the likelihood of each event and, unless they are empty, the two parts of its log's gradient.

    Event t collects ``repeat_counts[t]`` elements from the sources ``indptr[t]:indptr[t + 1]``, each a bit mask of
    those elements, a size and a weight. A state is the mask of the elements collected. With u of a source's elements
    remaining, ``step_probabilities[0, u, d]`` is the probability of adding d given ones, ``[1, u, d]`` that of
    finishing with them, and ``[2, u, 0]`` that of adding any.
    """
    forward = workspace[0]
    backward = workspace[1]
    exit_rates = workspace[2]
    for event in range(len(repeat_counts)):
        final_state = (1 << repeat_counts[event]) - 1
        for state in range(final_state + 1):
            forward[state] = backward[state] = exit_rates[state] = 0.0
        forward[0] = backward[final_state] = 1.0
        for state in range(final_state):
            if forward[state] == 0:
                continue
            for source in range(indptr[event], indptr[event + 1]):
                exit_rates[state] += (
                    source_weights[source]
                    * step_probabilities[2, sizes[source] - popcounts[masks[source] & state], 0]
                )
            for source in range(indptr[event], indptr[event + 1]):
                remaining_count = sizes[source] - popcounts[masks[source] & state]
                available = masks[source] & ~state
                added = available
                while added:
                    step = step_probabilities[
                        int(state | added == final_state), remaining_count, popcounts[added]
                    ]
                    forward[state | added] += (
                        forward[state] * source_weights[source] * step / exit_rates[state]
                    )
                    added = (added - 1) & available
        likelihoods[event] = forward[final_state]
        if len(positive_gradient) == 0 or forward[final_state] == 0:
            continue
        for state in range(final_state - 1, -1, -1):
            if forward[state] == 0:
                continue
            visits = forward[state] / exit_rates[state] / forward[final_state]
            for source in range(indptr[event], indptr[event + 1]):
                remaining_count = sizes[source] - popcounts[masks[source] & state]
                available = masks[source] & ~state
                continuation = 0.0
                added = available
                while added:
                    continuation += (
                        step_probabilities[
                            int(state | added == final_state), remaining_count, popcounts[added]
                        ]
                        * backward[state | added]
                    )
                    added = (added - 1) & available
                positive_gradient[source] += visits * continuation
                backward[state] += source_weights[source] * continuation / exit_rates[state]
            for source in range(indptr[event], indptr[event + 1]):
                negative_gradient[source] += (
                    visits
                    * backward[state]
                    * step_probabilities[2, sizes[source] - popcounts[masks[source] & state], 0]
                )
