"""The lazy greedy algorithm (Minoux, 1978), for covers in which a candidate's gain never increases."""

import heapq
from collections.abc import Callable, Iterable, Iterator


def iter_lazy_greedy(
    gains: Iterable[float], compute_gain: Callable[[int], float], tiebreaks: Iterable[float] | None = None
) -> Iterator[tuple[int, float]]:
    """Yield ``(index, gain)`` of each candidate, always the one whose current gain is highest.

    `gains` are the initial gains. `compute_gain` gives a candidate's current gain, after the caller has applied
    those yielded so far. Equal gains are ordered by ascending `tiebreaks`, by default the index.
    """
    keys = [-gain for gain in gains]
    indices = range(len(keys))
    heap = sorted(zip(keys, indices if tiebreaks is None else tiebreaks, indices, strict=True))
    while heap:
        key, tiebreak, index = heapq.heappop(heap)
        gain = compute_gain(index)
        if gain < -key:
            heapq.heappush(heap, (-gain, tiebreak, index))
        else:
            yield index, gain
