"""The default embedding: diffusion and two decompositions, with no training."""

import math
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from scipy.sparse.linalg import aslinearoperator

from hedgerow.core.array_types import FloatArray
from hedgerow.core.errors import check_range
from hedgerow.core.features import scale_features
from hedgerow.core.hypergraph import Hypergraph
from hedgerow.core.numerics.linalg import compute_principal_components, normalize_rows
from hedgerow.core.numerics.neighbors import build_neighbor_transition_matrix
from hedgerow.core.operators import propagate, walk
from hedgerow.core.runtime.parallel import parallel_map
from hedgerow.embedding.base import Embedding
from hedgerow.embedding.noise_detection import is_noise
lazy from hedgerow.embedding.diffusion import diffuse_noise

_MIN_COLUMNS = 16
"""Fewer features cannot tell the nodes apart, so a structural embedding fills the remaining columns."""

_MIN_TESTED_NODES = 100
"""With fewer nodes, the test for noise would also reject useful features."""

_MIN_PARALLEL_NODES = 10_000
"""From this size on, blocks of `_BLOCK_COLUMNS` diffuse in parallel."""

_BLOCK_COLUMNS = 64


@dataclass(kw_only=True, eq=False)
class FastEmbedding(Embedding):
    """Embed nodes by diffusion, with or without features. Needs no PyTorch and no tuning.

    With features, their principal components diffuse along a walk that follows the edges or, with probability 0.4,
    moves to a node of similar features. Without, random vectors diffuse along the edges, and the steps are averaged.
    Either way the leading components are kept and randomly rotated, so that z-scoring the columns later does not undo
    their weights. Sixteen or more features that are unrelated to the edges, and have the spectrum of random noise, are
    left out with a warning.

    Uses edge and incidence weights. An isolated node is placed by its features, or else at random.
    Costs O((incidences + n log n) × n_components).

    Parameters
    ----------
    n_components : int, default=128
        Length of each vector.
    n_steps : int, optional
        Steps of the walk. Fewer are quicker and more local. Default: 6 with features and 100 without.
    n_neighbours : int, default=20
        With features, the number of similar nodes that each node is joined to.
    random_state : int or numpy.random.Generator, optional
        Seed of every random choice.

    Attributes
    ----------
    embedding_ : ndarray of shape (n_nodes, n_components)
        The vectors as float32, in node order.
    walk_ : scipy.sparse.linalg.LinearOperator
        The walk's transition matrix.

    Examples
    --------
    >>> H = Hypergraph.from_edges([["a", "b", "c"], ["a", "b"], ["c", "d"], ["d", "e", "f"], ["e", "f"]])
    >>> a, b, c, d, e, f = FastEmbedding(n_components=4, random_state=0).fit_transform(H)
    >>> bool(a @ b > 0 > a @ f)
    True
    """

    used_fields = ("edge_weights", "incidence_weights")

    n_steps: int | None = None
    n_neighbours: int = 20
    walk_: Any = field(init=False, repr=False)

    def _compute_embedding(self, H: Hypergraph, X: Any, rng: np.random.Generator) -> FloatArray:
        if self.n_steps is not None:
            check_range("n_steps", self.n_steps, 1)
        check_range("n_neighbours", self.n_neighbours, 1)
        self.walk_ = P = walk(H).astype(np.float32)
        if X is None:
            return self._rotate_columns(diffuse_noise(P, self.n_components, self.n_steps or 100, rng), rng)
        scaled = scale_features(X)
        Z = compute_principal_components(scaled, max(self.n_components, 128), power=0.75, random_state=rng)
        if Z.shape[1] >= _MIN_COLUMNS and len(Z) >= _MIN_TESTED_NODES and is_noise(scaled, Z, P):
            self._has_features = False
            return self._compute_embedding(H, None, rng)
        del scaled
        if (missing_count := _MIN_COLUMNS - Z.shape[1]) > 0:
            structure = diffuse_noise(P, missing_count, 10, rng)
            Z = np.hstack([block / (np.linalg.norm(block) or 1) for block in (Z, structure)])
        Z = normalize_rows(Z)
        feature_walk = build_neighbor_transition_matrix(Z + P @ Z, self.n_neighbours, random_state=rng)
        self.walk_ = P * np.float32(0.6) + aslinearoperator(0.4 * feature_walk)
        block_count = 1 if len(Z) < _MIN_PARALLEL_NODES else math.ceil(Z.shape[1] / _BLOCK_COLUMNS)
        blocks = np.array_split(Z, block_count, axis=1)
        Z = normalize_rows(
            np.hstack(
                parallel_map(
                    _propagate_columns, blocks, self.walk_, self.n_steps or 6, description="Diffusing"
                )
            )
        )
        del blocks
        Z = compute_principal_components(Z, self.n_components, power=2.25, random_state=rng)
        return np.asarray(normalize_rows(self._rotate_columns(Z, rng)))

    def _rotate_columns(self, Z: FloatArray, rng: np.random.Generator) -> FloatArray:
        """Map `Z` isometrically and at random into `n_components` columns."""
        rotation = np.linalg.qr(rng.standard_normal((self.n_components, Z.shape[1])))[0]
        return np.asarray(Z @ rotation.T.astype(Z.dtype))


def _propagate_columns(columns: FloatArray, transition: Any, n_steps: int) -> FloatArray:
    return propagate(transition, np.ascontiguousarray(columns), restart=0.2, max_iter=n_steps)
