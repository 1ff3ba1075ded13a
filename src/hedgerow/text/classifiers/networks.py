"""The base class of the neural text classifiers."""

from dataclasses import dataclass

import numpy as np

from hedgerow.core.array_types import IntArray
from hedgerow.learning.cross_validation import split_validation_set
from hedgerow.neural import TrainableMixin
from hedgerow.text.classifiers.base import Classifier


@dataclass(kw_only=True, eq=False, repr=False)
class Network(Classifier, TrainableMixin):
    """A trained classifier. Its only fold is the validation set, which selects the epoch."""

    selects_on_fold = True


def split_train_validation(codes: IntArray, rng: np.random.Generator) -> tuple[IntArray, IntArray]:
    """Return the indices of the training documents, and of a tenth of each class for validation."""
    validation_indices = split_validation_set(codes, 10, rng)
    return np.setdiff1d(np.flatnonzero(codes >= 0), validation_indices), validation_indices
