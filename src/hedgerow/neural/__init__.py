"""What the neural methods share: devices, sparse and segment operations, layers and the training loop.

Every module here requires PyTorch, the ``neural`` extra.
"""

lazy from hedgerow.neural.device import choose_device, seed_torch, use_mixed_precision
lazy from hedgerow.neural.estimator import OMIT_DEFAULT, TrainableMixin
lazy from hedgerow.neural.layers import Linear, apply_dropout
lazy from hedgerow.neural.losses import compute_softmax_loss
lazy from hedgerow.neural.segments import (
    SegmentAttention,
    average_segments,
    compute_segment_attention,
    compute_segment_softmax,
    sum_segments,
)
lazy from hedgerow.neural.sparse import SparseMatrix, to_device
lazy from hedgerow.neural.training import TrainingHistory, train_model

__all__ = [
    "OMIT_DEFAULT",
    "Linear",
    "SegmentAttention",
    "SparseMatrix",
    "TrainableMixin",
    "TrainingHistory",
    "apply_dropout",
    "average_segments",
    "choose_device",
    "compute_segment_attention",
    "compute_segment_softmax",
    "compute_softmax_loss",
    "seed_torch",
    "sum_segments",
    "to_device",
    "train_model",
    "use_mixed_precision",
]
