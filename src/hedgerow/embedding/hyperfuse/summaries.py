"""Stage B: low-rank summaries of the diffused features and of the incidences."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse, special
from scipy.sparse.linalg import LinearOperator

from hedgerow.core import operators
from hedgerow.core.array_types import FloatArray, SparseArray
from hedgerow.core.hypergraph import Hypergraph
from hedgerow.core.numerics.arrays import build_indptr, safe_divide
from hedgerow.core.numerics.linalg import (
    compute_randomized_svd,
    normalize_rows,
    to_dense,
)
from hedgerow.core.runtime.progress import track_items

_BLOCK_COLUMNS = 64


@dataclass(frozen=True)
class SummarySettings:
    """The parameters of `HyperFuse` that shape the summaries."""

    residual_weight: float
    mask_rate: float
    step_weight: float
    n_steps: int

    def diffuse_scales(self, R: SparseArray, Y: FloatArray) -> list[FloatArray]:
        """Return Y, TY and the mean of TY, ..., TᴷY, for the lazy step T = (1 − α)I + αRRᵀ."""
        steps = [Y]
        for _ in range(self.n_steps):
            step = R @ (R.T @ steps[-1])
            step *= self.step_weight
            step += (1 - self.step_weight) * steps[-1]
            steps.append(step)
        return [Y, steps[1], sum(steps[2:], steps[1]) / self.n_steps]


@dataclass(frozen=True)
class Summaries:
    """The summaries F and G, and each node's cosines between views, from which the utilities are computed."""

    features: FloatArray
    structure: FloatArray
    agreement: FloatArray
    stability: FloatArray
    cross_agreement: FloatArray


def compute_summaries(
    H: Hypergraph, X: Any, S: FloatArray, width: int, settings: SummarySettings, rng: np.random.Generator
) -> Summaries:
    """Compare masked views of the features at three scales, a block of columns at a time, and summarise them."""
    graphs = H, _drop_members(H, settings.mask_rate, rng)
    R, R_dropped = (operators.zhou_factor(graph).astype(np.float32) for graph in graphs)
    keep_rate = 1 - settings.mask_rate
    X = normalize_rows(X).astype(np.float32)
    X = X.tocsc() if sparse.issparse(X) else X
    masked = np.empty(X.shape, dtype=np.float32)
    # The views are named by letters. Of the residual: a has masked features, b has dropped members.
    # Of the centred features: p is unchanged, q has masked features, r has dropped members.
    pairs = ["ab", "pq", "pr", "qr"]
    dots = {pair: np.zeros((H.n_nodes, 3)) for pair in [*pairs, "aa", "bb", "pp", "qq", "rr"]}
    for start in track_items(range(0, X.shape[1], _BLOCK_COLUMNS), "Summarising features"):
        centered = np.ascontiguousarray(to_dense(X[:, start : start + _BLOCK_COLUMNS]))
        centered = centered - centered.mean(axis=0)
        residual = centered - settings.residual_weight * S @ (S.T @ centered)
        mask = (rng.random(centered.shape, dtype=np.float32) < keep_rate) / np.float32(keep_rate)
        masked[:, start : start + _BLOCK_COLUMNS] = mask * residual
        inputs = (
            (R, mask * residual),
            (R_dropped, residual),
            (R, centered),
            (R, mask * centered),
            (R_dropped, centered),
        )
        views = {
            name: settings.diffuse_scales(*arguments) for name, arguments in zip("abpqr", inputs, strict=True)
        }
        for pair, total in dots.items():
            for scale in range(3):
                total[:, scale] += np.einsum("ij,ij->i", views[pair[0]][scale], views[pair[1]][scale])
    ab, pq, pr, qr = (
        safe_divide(dots[pair], np.sqrt(dots[pair[0] * 2] * dots[pair[1] * 2])) for pair in pairs
    )
    gates = (0.85 * special.softmax(ab / 0.25, axis=1) + 0.05).astype(np.float32)
    return Summaries(
        features=_compute_low_rank_summary(
            _build_gated_operator(R, masked, gates, settings), max(width // 2, 1), 6, rng
        ),
        structure=_compute_low_rank_summary(R, max(width // 4, 1), 30, rng),
        agreement=ab,
        stability=(pq + pr).mean(axis=1) / 4,
        cross_agreement=qr.mean(axis=1),
    )


def _drop_members(H: Hypergraph, fraction: float, rng: np.random.Generator) -> Hypergraph:
    """Remove a random `fraction` of each edge's members, rounded down, and leave at least two."""
    dropped_counts = np.minimum((fraction * H.sizes + 1e-9).astype(np.int64), np.maximum(H.sizes - 2, 0))
    shuffled = np.lexsort((rng.random(H.n_incidences), H.owners))
    kept = np.sort(shuffled[np.arange(H.n_incidences) - H.indptr[H.owners] >= dropped_counts[H.owners]])
    return H.replace(indptr=build_indptr(H.sizes - dropped_counts), members=H.members[kept])


def _build_gated_operator(R: SparseArray, Y: FloatArray, gates: FloatArray, settings: SummarySettings) -> Any:
    """Return the three gated scales of Y side by side, as an operator. Each scale's map is symmetric."""

    def multiply(V: FloatArray) -> Any:
        blocks = np.hsplit(Y @ np.hstack(np.vsplit(V, 3)), 3)
        return sum(
            gates[:, [scale]] * settings.diffuse_scales(R, block)[scale] for scale, block in enumerate(blocks)
        )

    def multiply_transposed(U: FloatArray) -> Any:
        blocks = [settings.diffuse_scales(R, gates[:, [scale]] * U)[scale] for scale in range(3)]
        return np.vstack(np.hsplit(Y.T @ np.hstack(blocks), 3))

    return LinearOperator((len(Y), 3 * Y.shape[1]), None, None, multiply, Y.dtype, multiply_transposed)


def _compute_low_rank_summary(A: Any, width: int, max_iter: int, rng: np.random.Generator) -> FloatArray:
    U, singular_values, _ = compute_randomized_svd(A, width, max_iter=max_iter, random_state=rng)
    return np.asarray(
        U
        * singular_values
        * safe_divide(np.sqrt(len(singular_values)), float(np.linalg.norm(singular_values))),
        dtype=np.float32,
    )
