"""Sums, means, softmax and attention over segments: the members of each edge, or the edges of each node.

Row ``i`` of ``values`` belongs to segment ``index[i]``, in any order. An empty segment gives zeros. Sums are
in float32 or better, also under mixed precision. To gather rows use ``index_select``: unlike ``x[index]``, its
gradient is reproducible on a CPU with several threads.
"""

import torch
from torch import Tensor, nn

from hedgerow.core.errors import InputError


def sum_segments(values: Tensor, index: Tensor, n_segments: int) -> Tensor:
    """Return the sum of each segment's rows.

    Examples
    --------
    >>> sum_segments(torch.tensor([1.0, 2.0, 4.0]), torch.tensor([2, 0, 2]), 3).tolist()
    [2.0, 0.0, 5.0]
    """
    values = _promote_to_float32(values)
    return values.new_zeros((n_segments, *values.shape[1:])).index_add_(0, index, values)


def average_segments(values: Tensor, index: Tensor, n_segments: int) -> Tensor:
    """Return the mean of each segment's rows."""
    counts = sum_segments(values.new_ones(len(index)), index, n_segments).clamp(min=1)
    return sum_segments(values, index, n_segments) / _reshape_for_broadcast(counts, values)


def compute_segment_softmax(scores: Tensor, index: Tensor, n_segments: int) -> Tensor:
    """Return the softmax of the scores within each segment, for each column apart. Same shape as ``scores``."""
    scores = _promote_to_float32(scores)
    expanded_index = _reshape_for_broadcast(index.long(), scores).expand_as(scores)
    maxima = scores.new_zeros((n_segments, *scores.shape[1:]))
    maxima.scatter_reduce_(0, expanded_index, scores.detach(), "amax", include_self=False)
    exponentials = (scores - maxima.index_select(0, index)).exp()
    return exponentials / sum_segments(exponentials, index, n_segments).index_select(0, index)


def compute_segment_attention(
    queries: Tensor, keys: Tensor, values: Tensor, targets: Tensor, sources: Tensor
) -> Tensor:
    """Return scaled dot-product attention in which query ``targets[i]`` sees only the keys ``sources[i]``.

    Queries, keys and values have the shape (rows, heads, width). Costs O(pairs × heads × width).
    """
    scores = (queries.index_select(0, targets) * keys.index_select(0, sources)).sum(dim=-1)
    weights = compute_segment_softmax(scores * queries.shape[-1] ** -0.5, targets, len(queries))
    return sum_segments(weights[..., None] * values.index_select(0, sources), targets, len(queries))


class SegmentAttention(nn.Module):
    """Multi-head `compute_segment_attention` with its query, key, value and output maps."""

    def __init__(self, width: int, heads: int = 1, *, bias: bool = False) -> None:
        super().__init__()
        if heads < 1 or width % heads:
            raise InputError(f"width must be a multiple of heads; got width={width}, heads={heads}.")
        self.heads = heads
        self.query, self.key, self.value, self.output = (nn.Linear(width, width, bias) for _ in range(4))

    def forward(self, queries: Tensor, context: Tensor, targets: Tensor, sources: Tensor) -> Tensor:
        """Let row ``targets[i]`` of ``queries`` attend to row ``sources[i]`` of ``context``."""
        projections = self.query(queries), self.key(context), self.value(context)
        q, k, v = (rows.unflatten(-1, (self.heads, -1)) for rows in projections)
        result: Tensor = self.output(compute_segment_attention(q, k, v, targets, sources).flatten(1))
        return result


def _promote_to_float32(values: Tensor) -> Tensor:
    return values.to(torch.promote_types(values.dtype, torch.float32))


def _reshape_for_broadcast(vector: Tensor, template: Tensor) -> Tensor:
    return vector.reshape(len(vector), *[1] * (template.dim() - 1))
