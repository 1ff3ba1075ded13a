"""Cross-validation of transductive classifiers. Labels are class indices (``codes``), and -1 is unlabelled."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from hedgerow.core.array_types import FloatArray, IntArray
from hedgerow.core.runtime.parallel import parallel_map
from hedgerow.core.runtime.progress import track_items


class Split(NamedTuple):
    """One training run: its labels, the rows that it scores, and its random stream."""

    codes: IntArray
    test_indices: IntArray
    rng: np.random.Generator


def split_stratified_folds(codes: IntArray, n_folds: int, rng: np.random.Generator) -> list[IntArray]:
    """Split the indices where ``codes >= 0`` into at most `n_folds` stratified folds."""
    indices = rng.permutation(np.flatnonzero(codes >= 0))
    indices = indices[np.argsort(codes[indices], kind="stable")]
    return [indices[fold::n_folds] for fold in range(min(n_folds, len(indices)))]


def split_validation_set(codes: IntArray, stride: int, rng: np.random.Generator) -> IntArray:
    """Return a random ``1 / stride`` of the indices of each class, rounded down."""
    classes = (rng.permutation(np.flatnonzero(codes == code)) for code in range(codes.max() + 1))
    return np.concatenate([indices[stride - 1 :: stride] for indices in classes])


def mask_labels(codes: IntArray, indices: IntArray) -> IntArray:
    """Return a copy of `codes` in which `indices` are unlabelled."""
    masked = codes.copy()
    masked[indices] = -1
    return masked


def make_splits(codes: IntArray, folds: Sequence[IntArray], rng: np.random.Generator) -> list[Split]:
    """Return a split for each fold, in which the labels of that fold are masked."""
    streams = rng.spawn(len(folds))
    return [
        Split(mask_labels(codes, fold), fold, stream) for fold, stream in zip(folds, streams, strict=True)
    ]


def score_splits(
    score_split: Callable[..., FloatArray], splits: Sequence[Split], *shared: Any, sequential: bool = False
) -> list[FloatArray]:
    """Return ``score_split(split, *shared)`` for each split, computed in parallel unless `sequential`."""
    if sequential:
        return [score_split(split, *shared) for split in track_items(splits, "Cross-validating")]
    return parallel_map(score_split, splits, *shared, description="Cross-validating")


def cross_validate(
    score_split: Callable[..., FloatArray],
    codes: IntArray,
    folds: Sequence[IntArray],
    rng: np.random.Generator,
    *shared: Any,
) -> FloatArray:
    """Return the out-of-fold scores, of shape ``(..., rows, classes)``, with the rows in the order of `folds`."""
    return np.concatenate(score_splits(score_split, make_splits(codes, folds, rng), *shared), axis=-2)
